//! Number keys: exact decimals, never floating point, so long identifiers keep every digit.

use super::{DecimalMark, NoKey, Spelled};
use std::fmt::Write;

pub(super) fn spell(cell: &str, mark: Option<DecimalMark>, out: &mut String) -> Spelled {
    let negative = cell.strip_prefix('-');
    let unsigned = negative.or_else(|| cell.strip_prefix('+')).unwrap_or(cell);
    let (mantissa, exponent) = unsigned.split_once('e').unwrap_or((unsigned, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| NoKey::Invalid)?;
    let mark = match mark.map_or_else(|| find_mark(mantissa), Ok)? {
        DecimalMark::Point => '.',
        DecimalMark::Comma => ',',
    };
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let digits = ungroup(whole).ok_or(NoKey::Invalid)? + fraction;
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return Err(NoKey::Invalid);
    }
    let scale = i64::from(exponent) - fraction.len() as i64;
    let significant = digits.trim_end_matches('0');
    let scale = scale + (digits.len() - significant.len()) as i64;
    // Writing to a string cannot fail.
    let _ = match significant.trim_start_matches('0') {
        "" => write!(out, "0"),
        digits => write!(out, "{}{digits}e{scale}", if negative.is_some() { "-" } else { "" }),
    };
    Ok(())
}

/// A lone point is a decimal point, as in every machine format.
fn find_mark(mantissa: &str) -> Result<DecimalMark, NoKey> {
    let count = |mark| mantissa.matches(mark).count();
    Ok(match (count('.'), count(',')) {
        (0, 1) if ungroup(mantissa).is_some() => {
            return Err(NoKey::Ambiguous(
                "its comma may mark thousands or a fraction; give --decimal-mark point or comma",
            ));
        }
        (0, 1) | (2.., 0) => DecimalMark::Comma,
        (1.., 1) if mantissa.rfind(',') > mantissa.rfind('.') => DecimalMark::Comma,
        _ => DecimalMark::Point,
    })
}

/// Drops thousands separators if they stand where such separators can, Indian style included.
fn ungroup(whole: &str) -> Option<String> {
    let groups: Vec<_> = whole.split([' ', ',', '.', '\'']).collect();
    let plausible = match groups[..] {
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                && last.len() == 3
        }
        _ => true,
    };
    plausible.then(|| groups.concat())
}
