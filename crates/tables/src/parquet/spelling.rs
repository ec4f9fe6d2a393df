//! Parquet values in their usual spelling.

use super::guard::damaged;
use crate::limits;
use chrono::{DateTime, NaiveDate, NaiveTime};
use hushgrid_files::Fault;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::data_type::{ByteArray, FixedLenByteArray, Int96};
use parquet::schema::types::ColumnDescriptor;
use std::fmt::{Display, Write};

const NANOS_PER_SECOND: i64 = 1_000_000_000;
/// 256 bits, the widest decimal that common writers make, hold 77 digits.
const MOST_DECIMAL_BYTES: usize = 32;
const MOST_DECIMAL_SCALE: usize = 77;

/// What a column's stored numbers or bytes stand for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Plain,
    Text,
    Unsigned,
    Uuid,
    Float16,
    Date,
    Decimal { scale: usize },
    Time { per_second: i64 },
    Timestamp { per_second: i64, utc: bool },
}

impl Meaning {
    pub fn of(leaf: &ColumnDescriptor) -> Self {
        use ConvertedType as Old;
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000,
            TimeUnit::MICROS => 1_000_000,
            TimeUnit::NANOS => NANOS_PER_SECOND,
        };
        // The library derives the older annotation from the newer wherever one corresponds.
        match (leaf.logical_type_ref(), leaf.converted_type()) {
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (Some(LogicalType::Float16), _) => Self::Float16,
            (Some(LogicalType::Time(time)), _) => Self::Time { per_second: per_second(&time.unit) },
            (Some(LogicalType::Timestamp(time)), _) => Self::Timestamp {
                per_second: per_second(&time.unit),
                utc: time.is_adjusted_to_u_t_c,
            },
            (_, Old::UTF8 | Old::ENUM | Old::JSON) => Self::Text,
            (_, Old::UINT_8 | Old::UINT_16 | Old::UINT_32 | Old::UINT_64) => Self::Unsigned,
            (_, Old::DATE) => Self::Date,
            (_, Old::DECIMAL) => Self::Decimal { scale: leaf.type_scale().unsigned_abs() as usize },
            (_, Old::TIME_MILLIS) => Self::Time { per_second: 1_000 },
            (_, Old::TIME_MICROS) => Self::Time { per_second: 1_000_000 },
            (_, Old::TIMESTAMP_MILLIS) => Self::Timestamp { per_second: 1_000, utc: true },
            (_, Old::TIMESTAMP_MICROS) => Self::Timestamp { per_second: 1_000_000, utc: true },
            _ => Self::Plain,
        }
    }
}

pub(super) trait Spell {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Result<(), Fault>;
}

fn display(value: impl Display, out: &mut String) -> Result<(), Fault> {
    write!(out, "{value}").map_err(Fault::new)
}

macro_rules! spell_by_display {
    ($($type:ty),*) => {$(
        impl Spell for $type {
            fn spell(&self, _: Meaning, out: &mut String) -> Result<(), Fault> {
                display(self, out)
            }
        }
    )*};
}
spell_by_display!(bool, f32, f64);

impl Spell for i32 {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Result<(), Fault> {
        match meaning {
            Meaning::Unsigned => display(self.cast_unsigned(), out),
            _ => i64::from(*self).spell(meaning, out),
        }
    }
}

impl Spell for i64 {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Result<(), Fault> {
        let split = |per_second: i64| {
            let nanos = self.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second);
            (self.div_euclid(per_second), nanos as u32)
        };
        match meaning {
            Meaning::Unsigned => display(self.cast_unsigned(), out),
            Meaning::Decimal { scale } => decimal(&self.to_be_bytes(), scale, out),
            Meaning::Date => {
                let date = i32::try_from(*self).ok().and_then(NaiveDate::from_epoch_days);
                display(date.ok_or_else(out_of_range)?, out)
            }
            Meaning::Time { per_second } => {
                let (seconds, nanos) = split(per_second);
                let time = u32::try_from(seconds).ok().and_then(|seconds| {
                    NaiveTime::from_num_seconds_from_midnight_opt(seconds, nanos)
                });
                display(time.ok_or_else(out_of_range)?, out)
            }
            Meaning::Timestamp { per_second, utc } => {
                let (seconds, nanos) = split(per_second);
                timestamp(seconds, nanos, utc, out)
            }
            _ => display(self, out),
        }
    }
}

/// Spark's older timestamp: nanoseconds into the day, then the Julian day.
impl Spell for Int96 {
    fn spell(&self, _: Meaning, out: &mut String) -> Result<(), Fault> {
        const JULIAN_DAY_OF_1970: i64 = 2_440_588;
        let words = self.data();
        let nanos = (i64::from(words[1]) << 32) | i64::from(words[0]);
        let midnight = (i64::from(words[2]) - JULIAN_DAY_OF_1970) * 86_400;
        let seconds = midnight + nanos.div_euclid(NANOS_PER_SECOND);
        timestamp(seconds, nanos.rem_euclid(NANOS_PER_SECOND) as u32, false, out)
    }
}

impl Spell for ByteArray {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Result<(), Fault> {
        let bytes = self.data();
        if bytes.len() > limits::CELL_BYTES {
            return Err(limits::cell_too_long());
        }
        match (meaning, bytes) {
            (Meaning::Text, _) => {
                out.push_str(str::from_utf8(bytes).map_err(|_| damaged("its text is not UTF-8"))?);
            }
            (Meaning::Decimal { scale }, _) => decimal(bytes, scale, out)?,
            (Meaning::Float16, &[low, high]) => {
                display(half::f16::from_le_bytes([low, high]), out)?
            }
            (Meaning::Uuid, _) if bytes.len() == 16 => {
                for group in [0..4, 4..6, 6..8, 8..10] {
                    push_hex(&bytes[group], out);
                    out.push('-');
                }
                push_hex(&bytes[10..], out);
            }
            _ => push_hex(bytes, out),
        }
        Ok(())
    }
}

impl Spell for FixedLenByteArray {
    fn spell(&self, meaning: Meaning, out: &mut String) -> Result<(), Fault> {
        ByteArray::spell(self, meaning, out)
    }
}

fn push_hex(bytes: &[u8], out: &mut String) {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    out.extend(digits.map(|nibble| char::from(crate::hex::digit(nibble))));
}

fn out_of_range() -> Fault {
    Fault::new("the date or time is out of range")
}

fn timestamp(seconds: i64, nanos: u32, utc: bool, out: &mut String) -> Result<(), Fault> {
    let moment = DateTime::from_timestamp(seconds, nanos).ok_or_else(out_of_range)?.naive_utc();
    display(format_args!("{}T{}{}", moment.date(), moment.time(), if utc { "Z" } else { "" }), out)
}

/// Spells a big-endian two's complement number with `scale` digits after the point.
fn decimal(bytes: &[u8], scale: usize, out: &mut String) -> Result<(), Fault> {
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
    Ok(())
}
