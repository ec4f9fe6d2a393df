//! Lengths of time as text.

use std::fmt::{self, Write};

pub(crate) const NANOS_PER_SECOND: i64 = 1_000_000_000;

/// Writes a duration of ISO 8601, such as `P1M2DT3H4M5.5S`. Hours never become days, since a day
/// of the calendar may have 23 or 25.
pub(crate) fn write_duration(months: i32, days: i32, nanos: i128, out: &mut String) -> fmt::Result {
    out.push_str(if nanos < 0 && (months, days) == (0, 0) { "-P" } else { "P" });
    for (count, unit) in [(months / 12, 'Y'), (months % 12, 'M'), (days, 'D')] {
        if count != 0 {
            write!(out, "{count}{unit}")?;
        }
    }
    if nanos == 0 {
        return out.write_str(if (months, days) == (0, 0) { "T0S" } else { "" });
    }
    let per_second = NANOS_PER_SECOND as u128;
    let (seconds, fraction) =
        (nanos.unsigned_abs() / per_second, nanos.unsigned_abs() % per_second);
    out.push('T');
    for (count, unit) in [(seconds / 3600, 'H'), (seconds / 60 % 60, 'M')] {
        if count != 0 {
            write!(out, "{count}{unit}")?;
        }
    }
    match (seconds % 60, fraction) {
        (0, 0) => Ok(()),
        (seconds, 0) => write!(out, "{seconds}S"),
        (seconds, _) => {
            write!(out, "{seconds}.{}S", format!("{fraction:09}").trim_end_matches('0'))
        }
    }
}
