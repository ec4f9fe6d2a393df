//! The access token of one record.

use crate::derive::{Secret, Verifier, digest};
use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;
use zeroize::Zeroizing;

const PREFIX: &str = "hgt1";
const BYTES: usize = 32 + 32 + 4;

/// The right to read one record of one store. It displays and parses as 140 letters and digits,
/// which are secret.
#[derive(Clone)]
pub struct Token {
    /// The key that signed the store.
    pub(super) store: Verifier,
    /// The OPRF's input.
    pub(super) secret: Secret,
}

impl Token {
    /// Without it, a slip of the hand would read as "no such record".
    fn checksum(&self) -> [u8; 4] {
        digest("hushgrid token", &[&self.store, &*self.secret])
    }

    pub(super) fn text(&self) -> Zeroizing<String> {
        let mut text = Vec::with_capacity(PREFIX.len() + 2 * BYTES);
        text.extend(PREFIX.bytes());
        for part in [&self.store[..], &*self.secret, &self.checksum()] {
            hushgrid_tables::hex::encode(part, &mut text);
        }
        Zeroizing::new(String::from_utf8(text).expect("hex is ASCII"))
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text())
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Token").finish_non_exhaustive()
    }
}

impl FromStr for Token {
    type Err = Error;

    /// Takes either case, and the line breaks that mail adds.
    fn from_str(text: &str) -> Result<Self> {
        let mut text = Zeroizing::new(text.to_ascii_lowercase());
        text.retain(|c| !c.is_whitespace());
        let digits = text.strip_prefix(PREFIX).ok_or_else(|| {
            Error::Input(format!("it is not a token of this version, which starts with {PREFIX}"))
        })?;
        let mut bytes = Zeroizing::new([0; BYTES]);
        let is_hex = hex::decode_to_slice(digits, &mut *bytes).is_ok();
        let (keys, checksum) = bytes.as_chunks();
        let token = Self { store: keys[0], secret: keys[1].into() };
        if !is_hex || token.checksum() != checksum {
            return Err(Error::Input("the token is mistyped or cut short".into()));
        }
        Ok(token)
    }
}
