//! How a cell of a table, or a flag's value, becomes bytes.

use super::notation::Notation;
use crate::outcome::{Failure, Result};
use hushgrid_operations::{Role, Spelling};
use hushgrid_tables::CellKind;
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
    #[error("not {0}")]
    Not(&'static str),
    #[error("over {0} digits")]
    TooManyDigits(usize),
    #[error("a number that may have been rounded")]
    Rounded,
    /// It stops the run, as every row would be read the same wrong way.
    #[error("a number, whose digits may be decimal or hex")]
    Ambiguous,
}

/// Replaces the content of `bytes` with the cell's. `chosen` is what `--as` says of its column.
pub fn read_cell(
    (spelling, chosen): (Spelling, Option<Notation>),
    (cell, kind): (Option<&str>, CellKind),
    bytes: &mut Vec<u8>,
) -> std::result::Result<(), BadCell> {
    let cell = cell.ok_or(BadCell::Null)?;
    bytes.clear();
    let is_number = matches!(spelling, Spelling::Scalar | Spelling::Number);
    match (kind, chosen) {
        // The table has spelled the bytes themselves in hex.
        (CellKind::Binary, None | Some(Notation::Hex)) => hex::decode(cell, bytes)?,
        // Some writers do not mark their strings.
        (CellKind::Binary, Some(notation)) => {
            let mut text = Zeroizing::new(Vec::new());
            hex::decode(cell, &mut text)?;
            notation.decode(&String::from_utf8_lossy(&text), bytes)?;
        }
        (CellKind::Text | CellKind::Number, None) if spelling == Spelling::Indices => {
            read_indices(cell, bytes).ok_or(BadCell::Not("whole numbers with spaces between"))?;
        }
        (CellKind::RoundedNumber, _) => return Err(BadCell::Rounded),
        (_, None) if spelling == Spelling::Text => bytes.extend_from_slice(cell.as_bytes()),
        (CellKind::Number, _) => {
            // A column of integers with a null becomes one of floats in pandas.
            let digits = cell.strip_suffix(".0").unwrap_or(cell);
            if chosen.is_none() && digits.len() > 1 {
                return Err(BadCell::Ambiguous);
            } else if !digits.bytes().all(|digit| digit.is_ascii_digit()) {
                return Err(BadCell::Not("a whole decimal number"));
            }
            return read_cell((spelling, chosen), (Some(digits), CellKind::Text), bytes);
        }
        (CellKind::Text, _) => match chosen.unwrap_or(Notation::Hex).decode(cell, bytes) {
            Err(BadCell::Hex(HexError::OddLength)) if is_number => {
                let cell = cell.trim();
                let digits = cell.split_once(['x', 'X']).map_or(cell, |(_, digits)| digits);
                hex::decode(&Zeroizing::new(["0", digits].concat()), bytes)?;
            }
            // The operation reads a key in PEM.
            Err(BadCell::Hex(_)) if cell.trim_start().starts_with("-----BEGIN PUBLIC KEY-----") => {
                bytes.clear();
                bytes.extend_from_slice(cell.trim().as_bytes());
            }
            decoded => decoded?,
        },
    }
    if bytes.is_empty() && !matches!(spelling, Spelling::AnyBytes | Spelling::Text) {
        return Err(BadCell::Empty);
    }
    Ok(())
}

/// Decimal numbers with spaces between, or a list of JSON or Parquet.
fn read_indices(cell: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let list = cell.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    // Outside a list, a comma could be a thousands' mark.
    let is_gap = |c: char| c.is_whitespace() || (list.is_some() && matches!(c, ',' | '"'));
    for digits in list.unwrap_or(cell).split(is_gap).filter(|digits| !digits.is_empty()) {
        bytes.extend(digits.parse::<u32>().ok()?.to_le_bytes());
    }
    Some(())
}

/// Reads a flag's value as a cell would be read.
pub fn parse_flag(spelling: Spelling, flag: &str, value: &str) -> Result<Zeroizing<Vec<u8>>> {
    let mut bytes = Zeroizing::new(Vec::new());
    let decoded = read_cell((spelling, None), (Some(value), CellKind::Text), &mut bytes);
    decoded.map_err(|bad| Failure::input(format!("--{flag}: {bad}")))?;
    Ok(bytes)
}

pub fn to_hex(bytes: &[u8]) -> String {
    let mut digits = Vec::new();
    hex::encode(bytes, &mut digits);
    String::from_utf8_lossy(&digits).into_owned()
}
