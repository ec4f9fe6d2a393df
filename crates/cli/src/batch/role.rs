//! The columns that commands read, and how a cell of each becomes bytes.

use crate::outcome::{Failure, Result};
use hushgrid_algebra::Curve;
use hushgrid_tables::hex::{self, HexError};
use zeroize::Zeroizing;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Spelling {
    /// Hex, of at least one byte.
    Bytes,
    /// Hex, perhaps of no bytes.
    AnyBytes,
    /// A big-endian number in hex, which may have an odd number of digits.
    Number,
    Text,
}

/// What a column means to a command.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Role {
    pub name: &'static str,
    spelling: Spelling,
    /// Whether the engine has a faster path for one value in all rows.
    pub gains_from_repeating: bool,
}

/// Why a cell has no bytes to give.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum BadCell {
    #[error("missing")]
    Null,
    #[error("empty")]
    Empty,
    #[error(transparent)]
    Hex(#[from] HexError),
}

impl Role {
    pub const SECRET: Self = Self::key("secret", Spelling::Bytes);
    pub const PUBLIC: Self = Self::key("public", Spelling::Bytes);
    pub const POINT: Self = Self::key("point", Spelling::Bytes);
    pub const BIG_ENDIAN_SCALAR: Self = Self::key("scalar", Spelling::Number);
    pub const SIGNATURE: Self = Self::new("signature", Spelling::Bytes);
    pub const MESSAGE: Self = Self::new("message", Spelling::Text);
    pub const MESSAGE_HEX: Self = Self::new("message_hex", Spelling::AnyBytes);
    pub const DIGEST: Self = Self::new("digest", Spelling::Bytes);
    pub const P: Self = Self::new("p", Spelling::Bytes);
    pub const Q: Self = Self::new("q", Spelling::Bytes);
    pub const A: Self = Self::new("a", Spelling::Number);
    pub const B: Self = Self::new("b", Spelling::Number);
    pub const VALUE: Self = Self::new("value", Spelling::Bytes);
    pub const INPUT: Self = Self::new("input", Spelling::AnyBytes);
    /// The points of each pairing in a product.
    pub const PAIRS: [[Self; 2]; 8] = [
        Self::pair("g1", "g2"),
        Self::pair("g1_2", "g2_2"),
        Self::pair("g1_3", "g2_3"),
        Self::pair("g1_4", "g2_4"),
        Self::pair("g1_5", "g2_5"),
        Self::pair("g1_6", "g2_6"),
        Self::pair("g1_7", "g2_7"),
        Self::pair("g1_8", "g2_8"),
    ];

    /// Little-endian scalars are byte strings, where half a byte would be a guess.
    pub fn scalar(curve: &Curve) -> Self {
        let little_endian = matches!(curve.name(), "ristretto255" | "ed25519" | "x25519");
        if little_endian { Self::key("scalar", Spelling::Bytes) } else { Self::BIG_ENDIAN_SCALAR }
    }

    const fn new(name: &'static str, spelling: Spelling) -> Self {
        Self { name, spelling, gains_from_repeating: false }
    }

    const fn key(name: &'static str, spelling: Spelling) -> Self {
        Self { name, spelling, gains_from_repeating: true }
    }

    const fn pair(g1: &'static str, g2: &'static str) -> [Self; 2] {
        [Self::new(g1, Spelling::Bytes), Self::key(g2, Spelling::Bytes)]
    }

    /// Replaces the content of `bytes` with the cell's.
    pub fn decode(
        self,
        cell: Option<&str>,
        bytes: &mut Vec<u8>,
    ) -> std::result::Result<(), BadCell> {
        let cell = cell.ok_or(BadCell::Null)?;
        bytes.clear();
        if self.spelling == Spelling::Text {
            bytes.extend_from_slice(cell.as_bytes());
            return Ok(());
        }
        match hex::decode(cell, bytes) {
            Err(HexError::OddLength) if self.spelling == Spelling::Number => {
                let cell = cell.trim();
                let digits = cell.split_once(['x', 'X']).map_or(cell, |(_, digits)| digits);
                hex::decode(&Zeroizing::new(["0", digits].concat()), bytes)?;
            }
            decoded => decoded?,
        }
        if bytes.is_empty() && self.spelling != Spelling::AnyBytes {
            return Err(BadCell::Empty);
        }
        Ok(())
    }

    /// Reads a flag's value as a cell of this column would be read.
    pub fn parse_flag(self, flag: &str, value: &str) -> Result<Zeroizing<Vec<u8>>> {
        let mut bytes = Zeroizing::new(Vec::new());
        let decoded = self.decode(Some(value), &mut bytes);
        decoded.map_err(|bad| Failure::input(bad.to_string()).about(flag))?;
        Ok(bytes)
    }
}
