//! Exact decimal numbers.

use crate::{Error, Result};
use std::fmt;
use std::str::FromStr;

/// The most digits in a cell, and in a column's total.
pub(super) const MOST_DIGITS: u32 = 37;
/// All sums are smaller than this, and so is all noise. Both together fit 127 bits.
pub(super) const LIMIT: u128 = 10u128.pow(MOST_DIGITS);

/// An exact number: `units` ÷ 10^`places`. It displays with all of those places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decimal {
    /// Its digits, without the point.
    pub units: i128,
    /// How many of them come after the point.
    pub places: u32,
}

impl Decimal {
    /// Reads `-12.50`, and no other spelling.
    pub(super) fn plain(text: &str) -> Option<Self> {
        let digits = text.strip_prefix('-').unwrap_or(text);
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        if whole.is_empty() || whole.len() + fraction.len() > MOST_DIGITS as usize {
            return None;
        }
        let push = |units: i128, digit: u8| {
            digit.is_ascii_digit().then(|| 10 * units + i128::from(digit - b'0'))
        };
        let units = whole.bytes().chain(fraction.bytes()).try_fold(0, push)?;
        let units = if digits.len() < text.len() { -units } else { units };
        Some(Self { units, places: fraction.len() as u32 })
    }

    /// Reads what a key of the kind `number` is cleaned to, such as `-125e-1`, unless it is too long.
    pub(super) fn cleaned(text: &str) -> Option<Self> {
        let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (units, exponent) = (Self::plain(digits)?.units, exponent.parse::<i32>().ok()?);
        let places = exponent.min(0).unsigned_abs();
        let units = Self { units, places: 0 }.in_units(exponent.max(0) as u32)?;
        (places <= MOST_DIGITS).then_some(Self { units, places })
    }

    /// Without the zeros that end its fraction.
    pub(super) fn shortest(mut self) -> Self {
        // Division of 64 bits is far quicker, and decides most cells.
        let ends_in_zero =
            |units: i128| i64::try_from(units).map_or(units % 10 == 0, |u| u % 10 == 0);
        while self.places > 0 && ends_in_zero(self.units) {
            (self.units, self.places) = (self.units / 10, self.places - 1);
        }
        self
    }

    /// Its units at `places`, which must be no fewer than its own, unless those reach the limit.
    pub(super) fn in_units(self, places: u32) -> Option<i128> {
        let units =
            self.units.checked_mul(10i128.checked_pow(places.checked_sub(self.places)?)?)?;
        (units.unsigned_abs() < LIMIT).then_some(units)
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (places, sign) = (self.places as usize, if self.units < 0 { "-" } else { "" });
        let digits = format!("{:01$}", self.units.unsigned_abs(), places + 1);
        let (whole, fraction) = digits.split_at(digits.len() - places);
        write!(f, "{sign}{whole}{}{fraction}", if places > 0 { "." } else { "" })
    }
}

/// Bounds on each key's total. Parses from `LOW:HIGH`.
#[derive(Clone, Copy, Debug)]
pub struct Clip {
    pub(super) low: i128,
    pub(super) high: i128,
    pub(super) places: u32,
}

impl Clip {
    /// Both bounds in units of so many places.
    pub(super) fn in_units(self, places: u32) -> Option<(i128, i128)> {
        let scaled = |units| Decimal { units, places: self.places }.in_units(places);
        scaled(self.low).zip(scaled(self.high))
    }

    pub(super) fn is_like(self, other: Self) -> bool {
        let places = self.places.max(other.places);
        self.in_units(places) == other.in_units(places)
    }
}

impl FromStr for Clip {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (low, high) = text.split_once(':')?;
            let (low, high) = (Decimal::plain(low.trim())?, Decimal::plain(high.trim())?);
            let places = low.places.max(high.places);
            let (low, high) = (low.in_units(places)?, high.in_units(places)?);
            (low <= high).then_some(Self { low, high, places })
        };
        parse().ok_or_else(|| {
            Error::Input(format!("{text:?} is not LOW:HIGH with LOW at most HIGH, as in 0:499.99"))
        })
    }
}

impl fmt::Display for Clip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [low, high] = [self.low, self.high].map(|units| Decimal { units, places: self.places });
        write!(f, "{low}:{high}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_every_digit_up_to_the_limit() {
        let nines = "9".repeat(37);
        for text in ["0", "-0.05", "12.50", "-7", &nines] {
            assert_eq!(Decimal::plain(text).unwrap().to_string(), text);
        }
        let refused = ["", "-", ".5", "1e3", "1,5", "1.2.3", "+1", &format!("{nines}9")];
        assert!(refused.iter().all(|text| Decimal::plain(text).is_none()));
        let cleaned = |text| Decimal::cleaned(text).map(|number| number.to_string());
        assert_eq!([cleaned("-125e-1"), cleaned("3e2")], ["-12.5", "300"].map(|t| Some(t.into())));
        assert_eq!(
            [cleaned("1e37"), cleaned("1e-38"), cleaned("1e99999999999")],
            [None, None, None]
        );
        assert_eq!("-1:2.50".parse::<Clip>().unwrap().to_string(), "-1.00:2.50");
        assert!(["5", "2:1", ":1", "a:b"].iter().all(|text| text.parse::<Clip>().is_err()));
    }
}
