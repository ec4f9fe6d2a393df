//! Numbers that lost their last digits on the way, and would match a neighbour's.

/// From here on, a double cannot hold every whole number.
const FIRST_INEXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// No program prints more digits of a double in scientific notation, unless it is told to.
const DOUBLE_DIGITS: usize = 17;
/// From this exponent on, a spreadsheet saves a whole number rounded, as `1.23457E+11`.
const SPREADSHEET_EXPONENT: usize = 11;

/// Whether a cell is a whole number as a spreadsheet or a double leaves it. Hex such as `12e34`
/// is one only if the column is known to hold numbers.
pub(super) fn is_rounded(cell: &str, holds_numbers: bool) -> bool {
    let cell = cell.strip_prefix(['-', '+']).unwrap_or(cell);
    let (whole, rest) = split_digits(cell);
    if whole.is_empty() || rest.is_empty() {
        return false;
    }
    let (fraction, rest) = rest.strip_prefix(['.', ',']).map_or(("", rest), split_digits);
    if rest.is_empty() {
        return fraction.bytes().all(|digit| digit == b'0')
            && fraction.len() != 3
            && is_large_double(whole);
    }
    let Some(exponent) = rest.strip_prefix(['e', 'E']) else { return false };
    let is_signed = exponent.starts_with('+');
    let Ok(exponent) = exponent.parse::<u16>().map(usize::from) else { return false };
    let by_spreadsheet = is_signed && exponent >= SPREADSHEET_EXPONENT && exponent > fraction.len();
    let value = format!("{whole}.{fraction}e{exponent}").parse().unwrap_or(0.0);
    let digits = whole.len() + fraction.len();
    let by_double =
        value >= FIRST_INEXACT && (digits <= DOUBLE_DIGITS || is_printed(value, whole, fraction));
    (holds_numbers || is_signed || !fraction.is_empty())
        && (by_double || by_spreadsheet && (rest.starts_with('E') || digits > 1))
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Whether these digits, which had `.0` after them, are how a double past the exact ones prints.
fn is_large_double(whole: &str) -> bool {
    let value = whole.parse().unwrap_or(0.0);
    value >= FIRST_INEXACT
        && [format!("{value}"), format!("{value:.0}")].iter().any(|text| text == whole)
}

/// Whether these are a double's own digits, as NumPy prints 19 of them.
fn is_printed(value: f64, whole: &str, fraction: &str) -> bool {
    let places = fraction.len().min(64);
    format!("{value:.places$e}").starts_with(&format!("{whole}.{fraction}"))
}
