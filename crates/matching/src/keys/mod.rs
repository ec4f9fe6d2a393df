//! From a row's cells to the 128-bit digest that stands for its key.

mod date;
mod digester;
mod doubts;
mod email;
pub(crate) mod frequent;
mod number;
mod phone;
mod rounded;
mod soundex;
mod text;

pub(crate) use digester::{Cleaner, Digested, Digester};
pub(crate) use doubts::{Advice, advise};

use crate::{Error, Result};
use hushgrid_channel::unknown_name;
use std::fmt;
use std::str::FromStr;
use strum::{Display, EnumString, VariantNames};

/// The edition of the rules that clean keys. Two sides whose editions differ refuse each other, so
/// it must grow with any change, here or in a library, that gives a cell another spelling.
pub const KEY_CLEANING: u32 = 2;

/// Which spellings of a cell count as the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum KeyKind {
    /// Ignores case, width, invisible marks, the kind and number of spaces, the kind of apostrophe
    /// and hyphen, and a spreadsheet's guards. Named `text`.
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
    /// As text, and ignores accents, punctuation and spaces. Named `name`.
    Name,
    /// Letters and digits alone, in any case. Named `id`.
    Id,
    /// 64 hex digits, or an email address that is cleaned and then hashed. Named `email-sha256`.
    EmailSha256,
    /// 64 hex digits, or a phone number that is put in E.164 and then hashed. Named `phone-sha256`.
    PhoneSha256,
    /// The American Soundex of a name. Named `soundex`.
    Soundex,
    /// So many characters from the start of a name, one at least. Named `prefix3` and so on.
    Prefix(u8),
}

impl KeyKind {
    /// The kinds that have these [`VARIANTS`](Self::VARIANTS) for their names.
    const NAMED: [Self; 11] = {
        use KeyKind::*;
        [Text, Exact, Email, Phone, Date, Number, Name, Id, EmailSha256, PhoneSha256, Soundex]
    };
}

impl VariantNames for KeyKind {
    const VARIANTS: &[&str] = &[
        "text",
        "exact",
        "email",
        "phone",
        "date",
        "number",
        "name",
        "id",
        "email-sha256",
        "phone-sha256",
        "soundex",
        "prefixN",
    ];
}

impl FromStr for KeyKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let lower = name.to_ascii_lowercase();
        let length = lower.strip_prefix("prefix").and_then(|digits| digits.parse().ok());
        let mut kinds = Self::NAMED.into_iter().chain(length.filter(|&n| n > 0).map(Self::Prefix));
        kinds.find(|kind| kind.to_string() == lower).ok_or_else(|| unknown_name::<Self>(name))
    }
}

impl fmt::Display for KeyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Self::Prefix(length) = self {
            return f.pad(&format!("prefix{length}"));
        }
        let named = Self::NAMED.iter().zip(Self::VARIANTS).find(|(kind, _)| *kind == self);
        f.pad(named.expect("every other kind has a name").1)
    }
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
    /// For years of two digits: `01/02/03` is in 2001. Named `ymd`.
    #[strum(serialize = "ymd")]
    YearFirst,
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

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            KeyKind::Text if !self.column.contains(':') => f.write_str(&self.column),
            kind => write!(f, "{}:{kind}", self.column),
        }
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
    /// The earliest year that one of two digits stands for: with 1930, `29` is 2029.
    pub year_pivot: Option<u16>,
    /// The decimal mark of numbers.
    pub decimal_mark: Option<DecimalMark>,
    /// The calling code, such as 44, of phone numbers that are written without one.
    pub phone_country: Option<u16>,
    /// Cells that mean "no value", such as `NULL`, in any case.
    pub nulls: Vec<String>,
}

impl Conventions {
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(code) = self.phone_country.filter(|&code| phone::region_of(code).is_none()) {
            return Err(Error::Input(format!(
                "--phone-country: {code} is no country's calling code"
            )));
        }
        if self.year_pivot.is_some_and(|year| !(1000..=9900).contains(&year)) {
            return Err(Error::Input("--year-pivot is a year of four digits, such as 1930".into()));
        }
        Ok(())
    }
}

/// Why a row has no key.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum NoKey {
    Empty,
    /// The cell is not of its column's kind.
    Invalid,
    /// It has two readings. The text says which, and what settles it.
    Ambiguous(&'static str),
    /// It is a number that has lost its last digits.
    Rounded,
}

type Spelled = std::result::Result<(), NoKey>;

#[cfg(test)]
mod tests;
