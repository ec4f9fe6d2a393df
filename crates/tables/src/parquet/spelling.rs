//! Parquet values in their usual spelling.

use super::arrow::Hint;
use super::guard::damaged;
use crate::chunk::CellKind;
use crate::limits;
use crate::time::{NANOS_PER_SECOND, write_duration};
use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, SecondsFormat};
use chrono_tz::Tz;
use hushgrid_files::Fault;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;
use std::fmt::{Display, Write};

/// 256 bits, the widest decimal that common writers make, hold 77 digits.
const MOST_DECIMAL_BYTES: usize = 32;
const MOST_DECIMAL_SCALE: usize = 77;

/// What a column's stored numbers or bytes stand for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Plain,
    Text,
    /// Bytes that are text or binary, as the first of them will show.
    Unmarked,
    UnmarkedText,
    Unsigned,
    Uuid,
    Float16,
    Date,
    Decimal {
        scale: usize,
    },
    Time {
        per_second: i64,
    },
    Timestamp {
        per_second: i64,
        zone: Zone,
    },
    Duration {
        per_second: i64,
    },
    Interval,
}

/// The clock that a timestamp is read on.
#[derive(Clone, Copy)]
pub(super) enum Zone {
    Unstated,
    Utc,
    Fixed(FixedOffset),
    Named(Tz),
}

impl Meaning {
    pub fn of(leaf: &ColumnDescriptor, finds_unmarked_text: bool) -> Self {
        use ConvertedType as Old;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => NANOS_PER_SECOND,
        };
        // Cells of exactly 16 bytes are UUIDs or digests, one in a million of which reads as text.
        let may_be_text = leaf.physical_type() == Type::BYTE_ARRAY
            || leaf.physical_type() == Type::FIXED_LEN_BYTE_ARRAY && leaf.type_length() != 16;
        // The library derives the older annotation from the newer wherever one corresponds.
        match (leaf.logical_type_ref(), leaf.converted_type()) {
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Time(time)), _) => Self::Time { per_second: per_second(&time.unit) },
            (Some(LogicalType::Timestamp(time)), _) => Self::Timestamp {
                per_second: per_second(&time.unit),
                zone: if time.is_adjusted_to_u_t_c { Zone::Utc } else { Zone::Unstated },
            },
            (_, Old::UTF8 | Old::ENUM | Old::JSON) => Self::Text,
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: leaf.type_scale().unsigned_abs() as usize },
            (_, Old::TIME_MILLIS) => Self::Time { per_second: 1_000 },
            (_, Old::TIME_MICROS) => Self::Time { per_second: 1_000_000 },
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { per_second: 1_000, zone: Zone::Utc },
            (_, Old::TIMESTAMP_MICROS) => {
                Self::Timestamp { per_second: 1_000_000, zone: Zone::Utc }
            }
            (_, Old::INTERVAL) => Self::Interval,
            _ if finds_unmarked_text && may_be_text => Self::Unmarked,
            _ => Self::Plain,
        }
    }

    /// With what Arrow's schema adds. It fails with the name of a zone that is unknown.
    pub fn refined(self, hint: &Hint) -> Result<Self, &str> {
        Ok(match (self, hint) {
            (Self::Timestamp { per_second, zone: Zone::Utc }, Hint::Zone(name)) => {
                let zone = name.parse().map(Zone::Named).or_else(|_| name.parse().map(Zone::Fixed));
                Self::Timestamp { per_second, zone: zone.map_err(|_| name.as_str())? }
            }
            (Self::Plain, &Hint::Duration { per_second }) => Self::Duration { per_second },
            _ => self,
        })
    }

    /// A column is judged as a whole, since a short hash can be text by chance.
    pub fn settled_by(self, values: &[impl Spell]) -> Self {
        if !matches!(self, Self::Unmarked) {
            return self;
        }
        let verdicts = values.iter().filter_map(Spell::bytes).filter_map(is_text);
        match verdicts.fold((0, 0), |(text, all), is_text| (text + usize::from(is_text), all + 1)) {
            (_, 0) => self,
            (text, all) if 10 * text >= 9 * all => Self::UnmarkedText,
            _ => Self::Plain,
        }
    }
}

pub(super) trait Spell {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Spelled;

    /// For a value that is stored as bytes.
    fn bytes(&self) -> Option<&[u8]> {
        None
    }
}

/// For bytes that are not empty, whether they read as text.
fn is_text(bytes: &[u8]) -> Option<bool> {
    let is_printable = |c: char| !c.is_control() || c.is_ascii_whitespace();
    let is_text = str::from_utf8(bytes).is_ok_and(|text| text.chars().all(is_printable));
    (!bytes.is_empty()).then_some(is_text)
}

type Spelled = Result<CellKind, Fault>;

fn display(value: impl Display, kind: CellKind, out: &mut String) -> Spelled {
    write!(out, "{value}").map(|()| kind).map_err(Fault::new)
}

/// `digits` is the number of bits in its type's significand.
fn float(value: impl Display + Copy + Into<f64>, digits: u32, out: &mut String) -> Spelled {
    let size = value.into().abs();
    let is_rounded = size.is_finite() && size >= (1u64 << digits) as f64;
    display(value, if is_rounded { CellKind::RoundedNumber } else { CellKind::Number }, out)
}

fn duration(months: i32, days: i32, nanos: i128, out: &mut String) -> Spelled {
    write_duration(months, days, nanos, out).map(|()| CellKind::Text).map_err(Fault::new)
}

impl Spell for bool {
    fn spell(&self, _: Meaning, out: &mut String) -> Spelled {
        display(self, CellKind::Text, out)
    }
}

impl Spell for f32 {
    fn spell(&self, _: Meaning, out: &mut String) -> Spelled {
        float(*self, Self::MANTISSA_DIGITS, out)
    }
}

impl Spell for f64 {
    fn spell(&self, _: Meaning, out: &mut String) -> Spelled {
        float(*self, Self::MANTISSA_DIGITS, out)
    }
}

impl Spell for i32 {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Spelled {
        match meaning {
            Meaning::Unsigned => display(self.cast_unsigned(), CellKind::Number, out),
            _ => i64::from(*self).spell(meaning, out),
        }
    }
}

impl Spell for i64 {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Spelled {
        let split = |per_second: i64| {
            let nanos = self.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
            (self.div_euclid(per_second), nanos as u32)
        };
        let nanos = |per_second: i64| i128::from(*self) * i128::from(NANOS_PER_SECOND / per_second);
        match meaning {
            Meaning::Unsigned => display(self.cast_unsigned(), CellKind::Number, out),
            Meaning::Decimal { scale } => decimal(&self.to_be_bytes(), scale, out),
            Meaning::Date => match i32::try_from(*self).ok().and_then(NaiveDate::from_epoch_days) {
                Some(date) => display(date, CellKind::Text, out),
                None => infinity(*self, out),
            },
            Meaning::Time { per_second } => {
                let (seconds, fraction) = split(per_second);
                let time = u32::try_from(seconds).ok().and_then(|seconds| {
                    NaiveTime::from_num_seconds_from_midnight_opt(seconds, fraction)
                });
                match time {
                    Some(time) => display(time, CellKind::Text, out),
                    // Databases have a 24:00, and some longer times.
                    None => duration(0, 0, nanos(per_second), out),
                }
            }
            // In nanoseconds, these two would be dates within the calendar.
            Meaning::Timestamp { .. } if self.unsigned_abs() >= Self::MAX.unsigned_abs() => {
                infinity(*self, out)
            }
            Meaning::Timestamp { per_second, zone } => {
                let (seconds, nanos) = split(per_second);
                timestamp(seconds, nanos, zone, out)
            }
            Meaning::Duration { per_second } => duration(0, 0, nanos(per_second), out),
            _ => display(self, CellKind::Number, out),
        }
    }
}

/// Spark's older timestamp: nanoseconds into the day, then the Julian day.
impl Spell for Int96 {
    fn spell(&self, _: Meaning, out: &mut String) -> Spelled {
        const JULIAN_DAY_OF_1970: i64 = 2_440_588;
        let words = self.data();
        let nanos = (i64::from(words[1]) << 32) | i64::from(words[0]);
        let midnight = (i64::from(words[2]) - JULIAN_DAY_OF_1970) * 86_400;
        let seconds = midnight + nanos.div_euclid(NANOS_PER_SECOND);
        timestamp(seconds, nanos.rem_euclid(NANOS_PER_SECOND) as u32, Zone::Unstated, out)
    }
}

impl Spell for ByteArray {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Spelled {
        spell_bytes(self.data(), meaning, out)
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(self.data())
    }
}

impl Spell for FixedLenByteArray {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Spelled {
        ByteArray::spell(self, meaning, out)
    }

    fn bytes(&self) -> Option<&[u8]> {
        Some(self.data())
    }
}

pub(super) fn spell_bytes(bytes: &[u8], meaning: Meaning, out: &mut String) -> Spelled {
    if bytes.len() > limits::CELL_BYTES {
        return Err(limits::cell_too_long());
    }
    match (meaning, bytes) {
        (Meaning::Text | Meaning::UnmarkedText, _) => match str::from_utf8(bytes) {
            Ok(text) => out.push_str(text),
            Err(_) if matches!(meaning, Meaning::Text) => {
                return Err(damaged("its text is not UTF-8"));
            }
            Err(_) => return spell_bytes(bytes, Meaning::Plain, out),
        },
        (Meaning::Decimal { scale }, _) => return decimal(bytes, scale, out),
        (Meaning::Float16, &[low, high]) => {
            return float(half::f16::from_le_bytes([low, high]), half::f16::MANTISSA_DIGITS, out);
        }
        (Meaning::Interval, _) if bytes.len() == 12 => {
            let field = |index: usize| i32::from_le_bytes(bytes.as_chunks().0[index]);
            let nanos = i128::from(field(2).cast_unsigned()) * 1_000_000;
            return duration(field(0), field(1), nanos, out);
        }
        (Meaning::Uuid, _) if bytes.len() == 16 => {
            for group in [0..4, 4..6, 6..8, 8..10] {
                push_hex(&bytes[group], out);
                out.push('-');
            }
            push_hex(&bytes[10..], out);
        }
        _ => {
            push_hex(bytes, out);
            return Ok(CellKind::Binary);
        }
    }
    Ok(CellKind::Text)
}

fn push_hex(bytes: &[u8], out: &mut String) {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    out.extend(digits.map(|nibble| char::from(crate::hex::digit(nibble))));
}

/// Databases store their infinite dates far outside the calendar, which spans 500,000 years.
fn infinity(sign: i64, out: &mut String) -> Spelled {
    display(if sign < 0 { "-infinity" } else { "infinity" }, CellKind::Text, out)
}

fn timestamp(seconds: i64, nanos: u32, zone: Zone, out: &mut String) -> Spelled {
    let Some(moment) = DateTime::from_timestamp(seconds, nanos) else {
        return infinity(seconds, out);
    };
    let local = match zone {
        Zone::Fixed(offset) => moment.with_timezone(&offset),
        Zone::Named(zone) => moment.with_timezone(&zone).fixed_offset(),
        Zone::Utc | Zone::Unstated => {
            let (date, time) = (moment.date_naive(), moment.time());
            let mark = if matches!(zone, Zone::Utc) { "Z" } else { "" };
            return display(format_args!("{date}T{time}{mark}"), CellKind::Text, out);
        }
    };
    display(local.to_rfc3339_opts(SecondsFormat::AutoSi, true), CellKind::Text, out)
}

/// Spells a big-endian two's complement number with `scale` digits after the point.
fn decimal(bytes: &[u8], scale: usize, out: &mut String) -> Spelled {
    if bytes.len() > MOST_DECIMAL_BYTES || scale > MOST_DECIMAL_SCALE {
        return Err(Fault::new("the decimal is wider than 256 bits"));
    }
    let negative = bytes.first().is_some_and(|byte| byte & 0x80 != 0);
    // Least significant digit first. A negative number's magnitude is its complement plus one.
    let mut digits = [0u8; MOST_DECIMAL_SCALE + 1];
    let mut used = 1;
    let mut multiply_add = |factor: u32, mut carry: u32| {
        let mut place = 0;
        while place < used || carry > 0 {
            carry += u32::from(digits[place]) * factor;
            (digits[place], carry, place) = ((carry % 10) as u8, carry / 10, place + 1);
        }
        used = place;
    };
    for &byte in bytes {
        multiply_add(256, u32::from(if negative { !byte } else { byte }));
    }
    if negative {
        multiply_add(1, 1);
        out.push('-');
    }
    for place in (0..used.max(scale + 1)).rev() {
        out.push(char::from(b'0' + digits[place]));
        if place == scale && scale > 0 {
            out.push('.');
        }
    }
    Ok(CellKind::Number)
}
