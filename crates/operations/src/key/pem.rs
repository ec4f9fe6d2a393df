//! PEM blocks. Keys get indented, rewrapped and pasted among other text, so each block is cut out
//! and laid out afresh for the strict decoder, whose time does not depend on the key.

use super::{Refusal, Result};
use zeroize::Zeroizing;

pub struct Block<'a> {
    pub label: String,
    body: &'a str,
}

impl Block<'_> {
    pub fn has_old_encryption(&self) -> bool {
        self.body.contains("4,ENCRYPTED")
    }

    pub fn decode(&self) -> Result<Zeroizing<Vec<u8>>> {
        let Self { label, body } = self;
        let mut strict = Zeroizing::new(String::with_capacity(body.len() + 2 * label.len() + 64));
        strict.extend(["-----BEGIN ", label, "-----\n"]);
        // A key copied out of JSON or an environment file has its line ends spelled `\n`.
        strict.extend(body.split("\\n").flat_map(str::split_whitespace));
        strict.extend(["\n-----END ", label, "-----"]);
        let mut der = Zeroizing::new(Vec::with_capacity(body.len()));
        pem_rfc7468::Decoder::new_wrapped(strict.as_bytes(), strict.len())
            .and_then(|mut decoder| decoder.decode_to_end(&mut der).map(drop))
            .map_err(|_| format!("the {label} block is not valid Base64"))?;
        Ok(der)
    }
}

/// Every block in the text, in order.
pub fn blocks(text: &str) -> Result<Vec<Block<'_>>> {
    let starts = text.split("-----BEGIN ").skip(1).filter_map(|rest| rest.split_once("-----"));
    starts
        .map(|(label, rest)| {
            let label = label.escape_debug().to_string();
            match rest.split_once(&format!("-----END {label}-----")) {
                Some((body, _)) => Ok(Block { label, body }),
                None => Err(Refusal::from(format!("the {label} block has no END line"))),
            }
        })
        .collect()
}
