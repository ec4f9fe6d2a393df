//! Keys of the kinds `text`, `name` and `id`, and the cleaning that the other kinds start from.

use icu_casemap::CaseMapper;
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use icu_properties::props::{
    BinaryProperty, Dash, DefaultIgnorableCodePoint, EnumeratedProperty, GeneralCategory,
    GeneralCategoryGroup,
};
use std::borrow::Cow;

fn is_invisible(c: char) -> bool {
    // Unicode's property leaves out the control characters.
    if c.is_control() {
        !c.is_whitespace()
    } else {
        !c.is_ascii() && DefaultIgnorableCodePoint::for_char(c)
    }
}

/// Without the spaces and invisible marks around it.
pub(super) fn trim(cell: &str) -> &str {
    let is_solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
    if is_solid(cell.as_bytes().first()) && is_solid(cell.as_bytes().last()) {
        return cell;
    }
    cell.trim_matches(|c: char| c.is_whitespace() || is_invisible(c))
}

/// Replaces `out` by the text in Unicode's NFKC case folding, with one kind of space, apostrophe
/// and hyphen, and without a spreadsheet's guards.
pub(super) fn fold(text: &str, out: &mut String) {
    out.clear();
    // No branch in the loop, so that it is vectorised.
    if text.bytes().fold(true, |all, byte| all & byte.is_ascii_graphic() & (byte != b'`')) {
        out.push_str(text);
    } else if text.is_ascii() {
        push_plain(text, out);
    } else {
        push_plain(&nfkc_casefold(text), out);
    }
    out.make_ascii_lowercase();
    if out.starts_with(['\'', '=']) {
        *out = unguarded(out).to_owned();
    }
}

/// The same, as a new string.
pub(super) fn folded(text: &str) -> String {
    let mut out = String::new();
    fold(text, &mut out);
    out
}

/// The Unicode Standard's identifier caseless form (D147).
fn nfkc_casefold(text: &str) -> String {
    // The spacing accent would decompose into a space and a mark.
    let visible =
        text.chars().filter(|&c| !is_invisible(c)).map(|c| if c == '´' { '\'' } else { c });
    let visible = String::from_iter(visible);
    let decomposed = DecomposingNormalizer::new_nfkd().normalize(&visible);
    let folded = CaseMapper::new().fold_string(&decomposed);
    ComposingNormalizer::new_nfkc().normalize(&folded).into_owned()
}

fn push_plain(text: &str, out: &mut String) {
    let mut is_spaced = false;
    for c in text.chars() {
        if c.is_whitespace() {
            is_spaced = !out.is_empty();
        } else if !is_invisible(c) {
            if std::mem::take(&mut is_spaced) {
                out.push(' ');
            }
            out.push(match c {
                '`' | '‘' | '’' | '‛' | 'ʹ' | 'ʻ' | 'ʼ' | '′' | 'ꞌ' => '\'',
                _ if !c.is_ascii() && Dash::for_char(c) => '-',
                _ => c,
            });
        }
    }
}

/// Without what keeps a spreadsheet from running a cell or dropping its zeros: `'@a`, `'0012` and
/// `="0012"`. The apostrophe of `'t Hooft` is no guard.
pub(super) fn unguarded(cell: &str) -> &str {
    let is_guarded = |rest: &&str| {
        rest.starts_with(['=', '+', '-', '@']) || rest.bytes().any(|byte| byte.is_ascii_digit())
    };
    let cell = cell.strip_prefix('\'').map(str::trim_start).filter(is_guarded).unwrap_or(cell);
    let quoted = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    quoted.map_or(cell, str::trim)
}

/// Adds to `hash` which of the letters are capitals.
pub(super) fn note_capitals(text: &str, hash: &mut u32) {
    let mut note = |unit: u32| *hash = (*hash ^ unit).wrapping_mul(0x0100_0193);
    if text.bytes().fold(false, |any, byte| any | byte.is_ascii_uppercase() | !byte.is_ascii()) {
        let letters = (2..).zip(text.chars().filter(|c| c.is_alphabetic()));
        letters.filter(|(_, letter)| letter.is_uppercase()).for_each(|(place, _)| note(place));
    }
    note(1);
}

/// Marks count, since many scripts write their vowels with them.
fn is_part_of_word(c: char) -> bool {
    c.is_alphanumeric()
        || !c.is_ascii() && GeneralCategoryGroup::Mark.contains(GeneralCategory::for_char(c))
}

/// Appends the letters and digits of folded text.
pub(super) fn identifier(folded: &str, out: &mut String) {
    out.extend(folded.chars().filter(|&c| is_part_of_word(c)));
}

/// Appends the letters and digits of folded text, without their accents.
pub(super) fn name(folded: &str, out: &mut String) {
    let decomposed = match folded.is_ascii() {
        true => Cow::Borrowed(folded),
        false => DecomposingNormalizer::new_nfd().normalize(folded),
    };
    for c in decomposed.chars().filter(|&c| is_part_of_word(c)) {
        match c {
            // The accents of Latin, Greek and Cyrillic.
            '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}' => {}
            // Hebrew's points, and Arabic's short vowels and stretching, which are mostly left out.
            '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{670}' | '\u{640}' => {}
            // Unicode does not decompose these.
            'ı' => out.push('i'),
            'ø' => out.push('o'),
            'ł' => out.push('l'),
            'đ' | 'ð' => out.push('d'),
            'ħ' => out.push('h'),
            'ŧ' => out.push('t'),
            'æ' => out.push_str("ae"),
            'œ' => out.push_str("oe"),
            'þ' => out.push_str("th"),
            _ => out.push(c),
        }
    }
}
