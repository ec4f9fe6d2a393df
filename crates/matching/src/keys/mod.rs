//! From a row's cells to the 128-bit digest that stands for its key.

mod date;
mod number;
mod phone;
mod text;

use crate::{Error, Result};
use hushgrid_channel::unknown_name;
use hushgrid_ot::symmetric::hash;
use hushgrid_tables::Row;
use std::str::FromStr;
use strum::{Display, EnumString, VariantNames};

/// Which spellings of a cell count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum KeyKind {
    /// Trimmed, in Unicode's NFC, and with case folded. Named `text`.
    Text,
    /// Exactly as written. Named `exact`.
    Exact,
    /// As text, without `mailto:` or a display name. Named `email`.
    Email,
    /// The digits of a phone number. Named `phone`.
    Phone,
    /// A calendar day. Named `date`.
    Date,
    /// An exact decimal value. Named `number`.
    Number,
}

/// How to read `01/02/2003`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum DateOrder {
    /// The first of February. Named `dmy`.
    #[strum(serialize = "dmy")]
    DayFirst,
    /// The second of January. Named `mdy`.
    #[strum(serialize = "mdy")]
    MonthFirst,
}

/// What separates a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown_name::<Self>)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5` Named `point`.
    Point,
    /// `1.234,5` Named `comma`.
    Comma,
}

/// A key column. Parses from `COLUMN` or `COLUMN:KIND`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    pub(crate) column: String,
    pub(crate) kind: KeyKind,
}

impl Key {
    /// The column of this name, in any case.
    pub fn new(column: impl Into<String>, kind: KeyKind) -> Self {
        Self { column: column.into(), kind }
    }
}

impl FromStr for Key {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some((column, kind)) = text.rsplit_once(':') else {
            return Ok(Self::new(text, KeyKind::Text));
        };
        kind.parse().map(|kind| Self::new(column, kind)).map_err(|error| {
            Error::Input(format!("{error}; if the colon is part of the name, write {text}:text"))
        })
    }
}

/// What one side knows about its own file. Without it, an ambiguous cell is refused.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Conventions {
    /// The order of day and month in dates that end with the year.
    pub date_order: Option<DateOrder>,
    /// The decimal mark of numbers.
    pub decimal_mark: Option<DecimalMark>,
    /// The calling code, such as 44, of phone numbers that are written without one.
    pub phone_country: Option<u16>,
    /// Cells that mean "no value", such as `NULL`, in any case.
    pub nulls: Vec<String>,
}

/// Why a row has no key.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum NoKey {
    Empty,
    /// The cell is not of its column's kind.
    Invalid,
    /// It has two readings. The text says which, and what settles it.
    Ambiguous(&'static str),
}

type Spelled = std::result::Result<(), NoKey>;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Digested {
    pub digest: u128,
    /// Differs, but for chance, between rows that have one digest only because case was folded.
    pub letter_case: u32,
}

/// Digests rows. Each thread has its own, for the buffers.
pub(crate) struct Digester<'a> {
    keys: &'a [Key],
    columns: &'a [usize],
    conventions: &'a Conventions,
    part: String,
    whole: Vec<u8>,
}

impl<'a> Digester<'a> {
    pub fn new(keys: &'a [Key], columns: &'a [usize], conventions: &'a Conventions) -> Self {
        Self { keys, columns, conventions, part: String::new(), whole: Vec::new() }
    }

    /// A failure comes with the position of the key column at fault.
    pub fn digest(&mut self, row: Row<'_>) -> std::result::Result<Digested, (usize, NoKey)> {
        self.whole.clear();
        let mut letter_case = 0;
        for (position, (key, &column)) in self.keys.iter().zip(self.columns).enumerate() {
            self.part.clear();
            spell(key.kind, row.text(column), self.conventions, &mut self.part, &mut letter_case)
                .map_err(|why| (position, why))?;
            // The length keeps ("a,b", "c") apart from ("a", "b,c").
            self.whole.extend_from_slice(&(self.part.len() as u32).to_le_bytes());
            self.whole.extend_from_slice(self.part.as_bytes());
        }
        Ok(Digested { digest: hash(&[&self.whole]), letter_case })
    }
}

/// Writes the one spelling that all equal cells share.
fn spell(
    kind: KeyKind,
    cell: &str,
    conventions: &Conventions,
    out: &mut String,
    letter_case: &mut u32,
) -> Spelled {
    let trimmed = text::trim(cell);
    if trimmed.is_empty() || conventions.nulls.iter().any(|null| null.eq_ignore_ascii_case(trimmed))
    {
        return Err(NoKey::Empty);
    }
    let value = || text::plain_value(trimmed);
    match kind {
        KeyKind::Exact => out.push_str(cell),
        KeyKind::Text => text::fold(trimmed, out, letter_case),
        KeyKind::Email => text::fold(text::address(trimmed)?, out, letter_case),
        KeyKind::Phone => phone::spell(&value(), conventions.phone_country, out)?,
        KeyKind::Date => date::spell(&value(), conventions.date_order, out)?,
        KeyKind::Number => number::spell(&value(), conventions.decimal_mark, out)?,
    }
    Ok(())
}

#[cfg(test)]
mod tests;
