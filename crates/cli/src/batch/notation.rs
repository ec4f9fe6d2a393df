//! The ways of writing bytes and numbers as text, which `--as` chooses among.

use super::spelling::BadCell;
use base64ct::{Base64Unpadded, Base64UrlUnpadded, Encoding};
use clap::ValueEnum;
use hushgrid_tables::hex;
use num_bigint::BigUint;
use zeroize::Zeroizing;

/// Changing a number's base takes time as the square of its length.
const MOST_DIGITS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Notation {
    Hex,
    Base64,
    Base64url,
    Base58,
    Decimal,
    /// Decimal, for a scalar of Curve25519.
    #[value(skip)]
    LittleEndianDecimal,
}

/// The value of `--as`: a column and its notation.
pub fn parse_choice(text: &str) -> Result<(String, Notation), &'static str> {
    let (column, name) = text.rsplit_once('=').unwrap_or_default();
    match Notation::from_str(name, true) {
        Ok(notation) => Ok((column.into(), notation)),
        Err(_) => Err("it is COLUMN= and one of hex, base64, base64url, base58 and decimal"),
    }
}

impl Notation {
    /// Puts the bytes that `text` spells into an empty buffer.
    pub fn decode(self, text: &str, bytes: &mut Vec<u8>) -> Result<(), BadCell> {
        match self {
            Self::Hex => Ok(hex::decode(text, bytes)?),
            Self::Base64 => base64::<Base64Unpadded>(text, bytes).ok_or(BadCell::Not("base64")),
            Self::Base64url => {
                base64::<Base64UrlUnpadded>(text, bytes).ok_or(BadCell::Not("base64url"))
            }
            _ if text.len() > MOST_DIGITS => Err(BadCell::TooManyDigits(MOST_DIGITS)),
            _ if text.trim().is_empty() => Ok(()),
            Self::Base58 => {
                bs58::decode(text.trim()).onto(bytes).map(drop).map_err(|_| BadCell::Not("base58"))
            }
            Self::Decimal => decimal(text).map(|number| *bytes = number.to_bytes_be()),
            Self::LittleEndianDecimal => decimal(text).map(|number| {
                *bytes = number.to_bytes_le();
                bytes.resize(bytes.len().max(32), 0);
            }),
        }
    }
}

/// Padding is optional, and long values come wrapped in lines.
fn base64<E: Encoding>(text: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let mut digits = Zeroizing::new(String::with_capacity(text.len()));
    digits.extend(text.split_ascii_whitespace());
    bytes.resize(digits.len(), 0);
    let length = E::decode(digits.trim_end_matches('='), bytes).ok()?.len();
    bytes.truncate(length);
    Some(())
}

fn decimal(text: &str) -> Result<BigUint, BadCell> {
    let digits = text.trim();
    let is_plain = digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|_| is_plain).ok_or(BadCell::Not("a whole decimal number"))
}
