//! PEM blocks, read leniently: keys get indented, rewrapped and pasted among other text.

use crate::outcome::{Failure, Result};
use base64ct::{Base64, Encoding};
use zeroize::Zeroizing;

pub struct Block {
    pub label: String,
    body: Zeroizing<String>,
}

impl Block {
    pub fn is_encrypted(&self) -> bool {
        self.label.starts_with("ENCRYPTED") || self.body.contains("4,ENCRYPTED")
    }

    pub fn decode(&self) -> Result<Zeroizing<Vec<u8>>> {
        let mut digits = Zeroizing::new(String::with_capacity(self.body.len()));
        // A key copied out of JSON or an environment file has its line ends spelled `\n`.
        digits.extend(self.body.split("\\n").flat_map(str::split_whitespace));
        Base64::decode_vec(&digits)
            .map(Zeroizing::new)
            .map_err(|_| Failure::input(format!("the {} block is not valid Base64", self.label)))
    }
}

/// Every block in the text, in order.
pub fn blocks(mut text: &str) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    while let Some((label, rest)) =
        text.split_once("-----BEGIN ").and_then(|(_, rest)| rest.split_once("-----"))
    {
        let label = label.escape_debug().to_string();
        let Some((body, rest)) = rest.split_once(&format!("-----END {label}-----")) else {
            return Err(Failure::input(format!("the {label} block has no END line")));
        };
        blocks.push(Block { label, body: body.to_owned().into() });
        text = rest;
    }
    Ok(blocks)
}
