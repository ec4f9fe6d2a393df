//! Text and email keys.

use super::NoKey;
use caseless::Caseless;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// Also drops the invisible marks that come along when text is pasted.
pub(super) fn trim(cell: &str) -> &str {
    cell.trim_matches(|c: char| {
        c.is_whitespace()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{feff}')
    })
}

/// A phone number, date or number, with East Asian full-width characters as ASCII.
pub(super) fn plain_value(cell: &str) -> Cow<'_, str> {
    // Spreadsheets, and our own output, put an apostrophe before what looks like a formula.
    let cell = cell.strip_prefix('\'').unwrap_or(cell);
    let narrow = |c| match c {
        '！'..='～' => char::from((c as u32 - '！' as u32) as u8 + b'!'),
        _ => c,
    };
    if cell.is_ascii() { cell.into() } else { cell.chars().map(narrow).collect() }
}

/// Unicode's canonical caseless form. `letter_case` takes in the spelling before folding.
pub(super) fn fold(text: &str, out: &mut String, letter_case: &mut u32) {
    let mut note = |unit: u32| *letter_case = (*letter_case ^ unit).wrapping_mul(0x0100_0193);
    if text.is_ascii() {
        out.push_str(text);
        out.make_ascii_lowercase();
        if out != text {
            text.bytes().map(u32::from).for_each(&mut note);
        }
    } else {
        out.extend(text.nfd().default_case_fold().nfc());
        if !out.chars().eq(text.nfc()) {
            text.nfc().map(u32::from).for_each(&mut note);
        }
    }
    note(1);
}

/// The bare address in `Name <address>` or `mailto:address`.
pub(super) fn address(cell: &str) -> Result<&str, NoKey> {
    let bracketed = cell.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    let mut address = bracketed.map_or(cell, |(_, inside)| inside.trim());
    if let Some((scheme, rest)) = address.split_at_checked(7)
        && scheme.eq_ignore_ascii_case("mailto:")
    {
        address = rest;
    }
    match address.split_once('@') {
        Some((user, domain)) if !user.is_empty() && !domain.is_empty() && !domain.contains('@') => {
            Ok(address)
        }
        _ => Err(NoKey::Invalid),
    }
}
