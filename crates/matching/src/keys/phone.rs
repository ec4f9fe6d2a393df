//! Phone keys: the digits of the international form where that is known, else those written.

use super::{NoKey, Spelled};
use std::fmt::Write;

const DIGITS: std::ops::RangeInclusive<usize> = 5..=15;

pub(super) fn spell(cell: &str, country: Option<u16>, out: &mut String) -> Spelled {
    let cell = cell.to_ascii_lowercase();
    let cell = cell.strip_prefix("tel:").unwrap_or(&cell);
    let (number, extension) = cell.split_at(cell.find(['x', 'e', '#']).unwrap_or(cell.len()));
    // A number that went through a floating-point column.
    let number = number.strip_suffix(".0").filter(|rest| !rest.contains('.')).unwrap_or(number);
    let number = number.trim_end_matches([',', ';', ' ']).trim_start_matches(['(', ' ']);
    let international = number.strip_prefix('+').or_else(|| number.strip_prefix("00"));
    // "+44 (0)20" shows a trunk prefix that is dialled only at home.
    let digits = digits_of(&international.map_or(number.into(), |rest| rest.replace("(0)", "")))?;
    if !DIGITS.contains(&digits.len()) || digits.bytes().all(|digit| digit == b'0') {
        return Err(NoKey::Invalid);
    }
    match (international, country) {
        (None, Some(country)) => write_national(&digits, country, out),
        _ => out.push_str(&digits),
    }
    if !extension.is_empty() {
        let labels = ["extension", "ext", "x", "#"];
        let rest = labels.iter().find_map(|label| extension.strip_prefix(label));
        out.push('x');
        out.push_str(&digits_of(rest.ok_or(NoKey::Invalid)?.trim_start_matches(['=', ':']))?);
    }
    Ok(())
}

fn digits_of(text: &str) -> Result<String, NoKey> {
    let is_filler =
        |c: char| c.is_whitespace() || matches!(c, '-' | '.' | '/' | '(' | ')' | '‐'..='―');
    text.chars()
        .filter(|&c| !is_filler(c))
        .map(|c| if c.is_ascii_digit() { Ok(c) } else { Err(NoKey::Invalid) })
        .collect()
}

fn write_national(digits: &str, country: u16, out: &mut String) {
    let trunk = match (country, digits.len()) {
        (1, 12..) if digits.starts_with("011") => return out.push_str(&digits[3..]),
        (1, 11) => "1",
        (7, 11) => "8",
        (36, _) => "06",
        // Here a leading zero is part of the number.
        (39 | 225 | 229 | 242 | 378, _) => "",
        _ => "0",
    };
    // Writing to a string cannot fail.
    let _ = write!(out, "{country}{}", digits.strip_prefix(trunk).unwrap_or(digits));
}
