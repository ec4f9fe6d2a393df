//! How a cell of a table, or a flag's value, becomes bytes.

use crate::outcome::{Failure, Result};
use hushgrid_operations::{Role, Spelling};
use hushgrid_tables::hex::{self, HexError};
use zeroize::Zeroizing;

/// What a table of text has in place of `message`, when the messages are not text.
pub const MESSAGE_HEX: Role = Role::new("message_hex", Spelling::AnyBytes);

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

/// Replaces the content of `bytes` with the cell's.
pub fn read_cell(
    spelling: Spelling,
    cell: Option<&str>,
    bytes: &mut Vec<u8>,
) -> std::result::Result<(), BadCell> {
    let cell = cell.ok_or(BadCell::Null)?;
    bytes.clear();
    if spelling == Spelling::Text {
        bytes.extend_from_slice(cell.as_bytes());
        return Ok(());
    }
    match hex::decode(cell, bytes) {
        Err(HexError::OddLength) if matches!(spelling, Spelling::Scalar | Spelling::Number) => {
            let cell = cell.trim();
            let digits = cell.split_once(['x', 'X']).map_or(cell, |(_, digits)| digits);
            hex::decode(&Zeroizing::new(["0", digits].concat()), bytes)?;
        }
        decoded => decoded?,
    }
    if bytes.is_empty() && spelling != Spelling::AnyBytes {
        return Err(BadCell::Empty);
    }
    Ok(())
}

/// Reads a flag's value as a cell would be read.
pub fn parse_flag(spelling: Spelling, flag: &str, value: &str) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    let decoded = read_cell(spelling, Some(value), &mut bytes);
    decoded.map_err(|bad| Failure::input(format!("--{flag}: {bad}")))?;
    Ok(bytes)
}

pub fn to_hex(bytes: &[u8]) -> String {
    let mut digits = Vec::new();
    hex::encode(bytes, &mut digits);
    String::from_utf8_lossy(&digits).into_owned()
}
