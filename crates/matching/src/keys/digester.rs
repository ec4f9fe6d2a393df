//! Cleaning a row's cells, and hashing them.

use super::doubts::{is_placeholder, is_sha256};
use super::rounded::is_rounded;
use super::{
    Conventions, DecimalMark, Key, KeyKind, NoKey, Spelled, date, email, number, phone, soundex,
    text,
};
use hushgrid_ot::symmetric::hash;
use hushgrid_tables::{CellKind, Row};
use sha2::{Digest, Sha256};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digested {
    pub digest: u128,
    /// Differs, but for chance, between rows that have one digest only because case was folded.
    pub letter_case: u32,
    /// The position of a key column whose cell seems to stand for "no value".
    pub placeholder: Option<usize>,
}

/// Digests rows. Each thread has its own, for the buffers.
pub(crate) struct Digester<'a> {
    keys: &'a [Key],
    columns: &'a [usize],
    cleaner: Cleaner<'a>,
    whole: Vec<u8>,
}

impl<'a> Digester<'a> {
    pub fn new(keys: &'a [Key], columns: &'a [usize], conventions: &'a Conventions) -> Self {
        Self { keys, columns, cleaner: Cleaner::new(conventions), whole: Vec::new() }
    }

    /// A failure comes with the position of the key column at fault.
    pub fn digest(&mut self, row: Row<'_>) -> Result<Digested, (usize, NoKey)> {
        self.whole.clear();
        let (cleaner, mut placeholder) = (&mut self.cleaner, None);
        cleaner.letter_case = 0;
        for (position, (key, &column)) in self.keys.iter().zip(self.columns).enumerate() {
            cleaner
                .clean(key.kind, row.text(column), row.kind(column))
                .map_err(|why| (position, why))?;
            placeholder = placeholder.or(cleaner.is_placeholder.then_some(position));
            // The length keeps ("a,b", "c") apart from ("a", "b,c").
            self.whole.extend_from_slice(&(cleaner.cleaned.len() as u32).to_le_bytes());
            self.whole.extend_from_slice(cleaner.cleaned.as_bytes());
        }
        Ok(Digested { digest: hash(&[&self.whole]), letter_case: cleaner.letter_case, placeholder })
    }
}

/// Finds the one spelling that all equal cells share.
pub(crate) struct Cleaner<'a> {
    conventions: &'a Conventions,
    /// Folded.
    nulls: Vec<String>,
    folded: String,
    pub cleaned: String,
    pub is_placeholder: bool,
    letter_case: u32,
}

impl<'a> Cleaner<'a> {
    pub fn new(conventions: &'a Conventions) -> Self {
        let nulls = conventions.nulls.iter().map(|null| text::folded(null)).collect();
        let (folded, cleaned) = Default::default();
        Self { conventions, nulls, folded, cleaned, is_placeholder: false, letter_case: 0 }
    }

    pub fn clean(&mut self, kind: KeyKind, cell: &str, was: CellKind) -> Spelled {
        let trimmed = text::trim(cell);
        text::fold(trimmed, &mut self.folded);
        let (folded, out, with) = (&mut self.folded, &mut self.cleaned, self.conventions);
        let is_no_number = was == CellKind::Number && matches!(cell, "NaN" | "inf" | "-inf");
        if folded.is_empty() || is_no_number || self.nulls.contains(folded) {
            return Err(NoKey::Empty);
        }
        let is_rounded = match was {
            CellKind::RoundedNumber => true,
            CellKind::Binary => false,
            _ if matches!(kind, KeyKind::Exact | KeyKind::Email | KeyKind::Date) => false,
            _ => is_rounded(
                text::unguarded(trimmed),
                kind == KeyKind::Number || was == CellKind::Number,
            ),
        };
        if is_rounded {
            return Err(NoKey::Rounded);
        }
        out.clear();
        match kind {
            KeyKind::Exact => out.push_str(cell),
            KeyKind::Text => out.push_str(folded),
            KeyKind::Name | KeyKind::Soundex | KeyKind::Prefix(_) => text::name(folded, out),
            KeyKind::Id => text::identifier(folded, out),
            KeyKind::EmailSha256 | KeyKind::PhoneSha256 if is_sha256(without_0x(folded)) => {
                out.push_str(without_0x(folded));
                self.is_placeholder = out == SHA256_OF_NOTHING;
                return Ok(());
            }
            KeyKind::Email | KeyKind::EmailSha256 => email::spell(folded, out)?,
            KeyKind::Phone => phone::spell(folded, with.phone_country, out)?,
            KeyKind::PhoneSha256 => phone::spell_e164(folded, with.phone_country, out)?,
            KeyKind::Date => date::spell(folded, with, out)?,
            KeyKind::Number => number::spell(folded, with.decimal_mark, out)?,
        }
        self.is_placeholder = match kind {
            KeyKind::Email | KeyKind::EmailSha256 => is_placeholder(email::user(out)),
            KeyKind::Date | KeyKind::Name | KeyKind::Soundex | KeyKind::Prefix(_) => {
                is_placeholder(out)
            }
            _ => is_placeholder(folded),
        };
        match kind {
            KeyKind::Text => text::note_capitals(trimmed, &mut self.letter_case),
            KeyKind::Email => text::note_capitals(email::written(trimmed), &mut self.letter_case),
            KeyKind::EmailSha256 | KeyKind::PhoneSha256 => {
                *out = hex::encode(Sha256::digest(&*out))
            }
            KeyKind::Soundex => soundex::soundex(out),
            KeyKind::Prefix(length) => soundex::prefix(out, length),
            _ => {}
        }
        if out.is_empty() { Err(NoKey::Invalid) } else { Ok(()) }
    }

    /// A cell that is to be added up, spelled as a key of the kind `number` is.
    pub fn number(&mut self, cell: &str, mark: Option<DecimalMark>) -> Result<&str, NoKey> {
        text::fold(text::trim(cell), &mut self.folded);
        if self.folded.is_empty() || self.nulls.contains(&self.folded) {
            return Err(NoKey::Empty);
        }
        self.cleaned.clear();
        number::spell(&self.folded, mark, &mut self.cleaned).map(|()| &*self.cleaned)
    }
}

/// What hashing a column makes of its blank cells.
const SHA256_OF_NOTHING: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";

fn without_0x(cell: &str) -> &str {
    cell.strip_prefix("0x").unwrap_or(cell)
}
