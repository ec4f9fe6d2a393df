//! What in a table's keys is likely to link strangers or to lose matches, though it is legal.

use super::{Conventions, Key, KeyKind, date, email, phone, text};

/// Cells that stand for "no value", as they are after cleaning. The dates are databases' defaults.
fn is_listed(cleaned: &[u8]) -> bool {
    matches!(
        cleaned,
        b"null"
            | b"(null)"
            | b"<null>"
            | b"\\n"
            | b"nil"
            | b"none"
            | b"nan"
            | b"nat"
            | b"na"
            | b"n/a"
            | b"n.a."
            | b"<na>"
            | b"#n/a"
            | b"#value!"
            | b"#ref!"
            | b"#name?"
            | b"#div/0!"
            | b"unk"
            | b"unknown"
            | b"undefined"
            | b"missing"
            | b"empty"
            | b"blank"
            | b"(blank)"
            | b"tbd"
            | b"not available"
            | b"notavailable"
            | b"not provided"
            | b"notprovided"
            | b"redacted"
            | b"noemail"
            | b"nomail"
            | b"-1"
            | b"0001-01-01"
            | b"1753-01-01"
            | b"1899-12-30"
            | b"1900-01-01"
            | b"9999-12-31"
    )
}

/// Whether a folded cell is one that many tables put where they have no value.
#[inline]
pub(super) fn is_placeholder(folded: &str) -> bool {
    let mut signs = folded.bytes().filter(|byte| !byte.is_ascii_punctuation() && *byte != b' ');
    // Ordinary serial numbers reach 999, so it takes a long run of nines.
    let (sign, fewest) = match signs.next() {
        None => return true,
        Some(sign @ (b'0' | b'x')) => (sign, 3),
        Some(sign @ b'9') => (sign, 8),
        Some(_) => return is_listed(folded.as_bytes()),
    };
    let run = signs.try_fold(1, |run, next| (next == sign).then_some(run + 1));
    run.map_or_else(|| is_listed(folded.as_bytes()), |run| run >= fewest)
}

/// What to try with a column, judging by some of its cells.
pub(crate) struct Advice {
    pub sentence: String,
    /// Whether matches are likely to be lost whatever the peer's file looks like.
    pub is_pressing: bool,
}

/// `cells` are the column's first that are not empty.
pub(crate) fn advise<'a>(
    key: &Key,
    cells: impl Iterator<Item = &'a str>,
    with: &Conventions,
) -> Option<Advice> {
    const LONGEST_JUDGED: usize = 320;
    let cells = Vec::from_iter(cells.filter(|cell| cell.len() <= LONGEST_JUDGED).map(text::folded));
    let (column, kind) = (&key.column, key.kind);
    let count = |test: &dyn Fn(&str) -> bool| cells.iter().filter(|cell| test(cell)).count();
    let most = |test: &dyn Fn(&str) -> bool| 2 * count(test) > cells.len();
    let tell = |sentence: &str, is_pressing| {
        Some(Advice { sentence: format!("column {column:?} {sentence}"), is_pressing })
    };
    let suggest = |what: &str, kind: KeyKind, is_pressing| {
        tell(&format!("seems to hold {what}; try --key {column}:{kind} on both sides"), is_pressing)
    };
    match kind {
        KeyKind::Email if most(&is_sha256) => suggest("hashes", KeyKind::EmailSha256, true),
        KeyKind::Phone if most(&is_sha256) => suggest("hashes", KeyKind::PhoneSha256, true),
        KeyKind::Phone | KeyKind::PhoneSha256 if with.phone_country.is_none() => {
            let is_national = |cell: &str| {
                !is_sha256(cell) && !cell.contains('+') && !cell.starts_with("00") && is_phone(cell)
            };
            (count(&is_national) > 0).then_some(())?;
            let sentence = "has numbers without a +, which match only the same digits; \
                if they are national, give --phone-country";
            tell(sentence, count(&is_national) < cells.len() || kind == KeyKind::PhoneSha256)
        }
        KeyKind::Date if most(&is_midnight_elsewhere) => tell(
            "has times in UTC that seem to be midnight in another zone, where the day is the \
             next; export it as dates, or with its zone",
            true,
        ),
        KeyKind::Text | KeyKind::Id if most(&is_whole_float) => {
            suggest("numbers such as 12.0, which do not match 12", KeyKind::Number, true)
        }
        KeyKind::Text if !cells.is_empty() => {
            let address = |cell: &str| spelling(|out| email::spell(cell, out));
            let day = |cell: &str| spelling(|out| date::spell(cell, with, out));
            let is_date = |cell: &str| {
                !is_digits(cell)
                    && date::spell(cell, with, &mut String::new()) != Err(super::NoKey::Invalid)
            };
            if most(&|cell| address(cell).is_some()) {
                let differ = count(&|cell| address(cell).is_some_and(|address| address != cell));
                suggest("email addresses", KeyKind::Email, differ > 0)
            } else if most(&is_date) {
                suggest(
                    "dates",
                    KeyKind::Date,
                    count(&|cell| is_date(cell) && day(cell).as_deref() != Some(cell)) > 0,
                )
            } else if most(&|cell| {
                cell.starts_with(['+', '(', '0']) && !is_digits(cell) && is_phone(cell)
            }) {
                suggest(
                    "phone numbers",
                    KeyKind::Phone,
                    most(&|cell| cell.contains([' ', '-', '('])),
                )
            } else if most(&is_sha256) {
                tell(
                    "seems to hold hashes; if the peer's does not, try the kind email-sha256 or phone-sha256",
                    false,
                )
            } else if most(&is_digits) {
                suggest("numbers, whose leading zeros count as text", KeyKind::Number, false)
            } else if most(&|cell| cell.contains(|c: char| c.is_ascii_digit())) {
                suggest("identifiers, whose punctuation counts as text", KeyKind::Id, false)
            } else {
                suggest("names, whose accents and punctuation count as text", KeyKind::Name, false)
            }
        }
        _ => None,
    }
}

fn spelling(spell: impl FnOnce(&mut String) -> super::Spelled) -> Option<String> {
    let mut out = String::new();
    spell(&mut out).ok().map(|()| out)
}

pub(super) fn is_sha256(folded: &str) -> bool {
    folded.len() == 64 && folded.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn is_digits(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|digit| digit.is_ascii_digit())
}

fn is_whole_float(cell: &str) -> bool {
    cell.strip_suffix(".0").is_some_and(|whole| is_digits(whole.trim_start_matches('-')))
}

fn is_phone(cell: &str) -> bool {
    cell.len() >= 8 && spelling(|out| phone::spell(cell, None, out)).is_some()
}

/// Midnight east of Greenwich falls on a whole or half hour of the evening before.
fn is_midnight_elsewhere(cell: &str) -> bool {
    let time = cell.split_once('t').and_then(|(_, time)| time.strip_suffix('z'));
    let time = time.map(|time| time.strip_suffix(".000").unwrap_or(time));
    let hour = time.and_then(|time| time.strip_suffix(":00:00").or(time.strip_suffix(":30:00")));
    hour.is_some_and(|hour| hour >= "10")
}
