//! Phone keys: the digits of the international form where that is known, else those written.
//! libphonenumber knows each country's prefixes.

use super::{NoKey, Spelled};
use rlibphonenumber::{
    NumberLengthType, PHONE_NUMBER_UTIL as PLANS, PhoneNumber, Region,
    get_national_significant_number_owned,
};
use std::fmt::Write;

/// E.164 allows 15, and a prefix for calling abroad has up to four.
const DIGITS: std::ops::RangeInclusive<usize> = 5..=19;
const EXTENSION_LABELS: [&str; 5] = ["extension", "extn", "ext", "x", "#"];

/// The country whose way of dialling a calling code stands for.
pub(super) fn region_of(calling_code: u16) -> Option<Region> {
    PLANS.get_region_for_country_code(calling_code.into())
}

/// Appends the number in folded text, and then `x` and its extension if it has one.
pub(super) fn spell(folded: &str, country: Option<u16>, out: &mut String) -> Spelled {
    let written = Written::of(folded)?;
    if written.has_plus || written.digits.starts_with("00") || country.is_some() {
        push_digits(&written.parse(country)?, out);
    } else {
        out.push_str(&written.digits);
    }
    if let Some(extension) = &written.extension {
        out.extend(["x", extension]);
    }
    Ok(())
}

/// Appends the number in E.164, which has no extension.
pub(super) fn spell_e164(folded: &str, country: Option<u16>, out: &mut String) -> Spelled {
    let written = Written::of(folded)?;
    let number = written.parse(country)?;
    // Nothing says that these digits start with a calling code, unless they make a whole number.
    if !written.has_plus && country.is_none() && !is_whole(&number) {
        return Err(NoKey::Invalid);
    }
    out.push('+');
    push_digits(&number, out);
    Ok(())
}

/// Whether it has a length that its country gives to numbers with their area code.
fn is_whole(number: &PhoneNumber) -> bool {
    matches!(PLANS.is_possible_number_with_reason(number), Ok(NumberLengthType::IsPossible))
}

fn push_digits(number: &PhoneNumber, out: &mut String) {
    // Writing to a string cannot fail.
    let _ = write!(out, "{}{}", number.country_code, get_national_significant_number_owned(number));
}

/// A number without its punctuation. The library would also read words as the keys of a keypad,
/// and take the first of two numbers, so it gets only this.
struct Written {
    has_plus: bool,
    digits: String,
    /// The digits without a `(0)`, if there is one.
    without_zero: Option<String>,
    extension: Option<String>,
}

impl Written {
    fn of(cell: &str) -> Result<Self, NoKey> {
        let cell = cell.strip_prefix("tel:").unwrap_or(cell);
        let (number, extension) = cell.split_at(cell.find(['x', 'e', '#']).unwrap_or(cell.len()));
        // A number that went through a floating-point column.
        let number = number.strip_suffix(".0").filter(|rest| !rest.contains('.')).unwrap_or(number);
        let number = number.trim_end_matches([',', ';', ' ']).trim_start_matches(['(', ' ']);
        let (has_plus, number) = (number.starts_with('+'), number.trim_start_matches('+'));
        let digits = digits_of(number)?;
        if !DIGITS.contains(&digits.len()) || digits.bytes().all(|digit| digit == b'0') {
            return Err(NoKey::Invalid);
        }
        let without_zero = number.contains("(0)").then(|| digits_of(&number.replace("(0)", "")));
        let extension = (!extension.is_empty()).then(|| {
            let rest = EXTENSION_LABELS.iter().find_map(|label| extension.strip_prefix(label));
            digits_of(rest.ok_or(NoKey::Invalid)?.trim_start_matches(['=', ':']))
        });
        let (without_zero, extension) = (without_zero.transpose()?, extension.transpose()?);
        Ok(Self { has_plus, digits, without_zero, extension })
    }

    /// The first reading that has a length of its country's, or else the first of all.
    fn parse(&self, country: Option<u16>) -> Result<PhoneNumber, NoKey> {
        let region = country.and_then(region_of).filter(|_| !self.has_plus);
        let readings = [Some(&self.digits), self.without_zero.as_ref()].into_iter().flatten();
        let readings = readings.flat_map(|digits| {
            // People write 00 for the plus even where it is dialled otherwise.
            let abroad = digits.strip_prefix("00").or(region.is_none().then_some(digits));
            let at_home = region.map(|region| PLANS.parse(digits, Some(region)));
            at_home
                .into_iter()
                .chain(abroad.into_iter().map(|rest| PLANS.parse(format!("+{rest}"), None)))
        });
        let mut first = None;
        for number in readings.flatten() {
            if is_whole(&number) {
                return Ok(number);
            }
            first.get_or_insert(number);
        }
        first.ok_or(NoKey::Invalid)
    }
}

fn digits_of(text: &str) -> Result<String, NoKey> {
    // A Japanese keyboard gives its mark of length for a hyphen.
    let is_filler = |c: char| matches!(c, ' ' | '-' | '.' | '/' | '(' | ')' | 'ー');
    let digit = |c: char| match c {
        '0'..='9' => Ok(c),
        '٠'..='٩' | '۰'..='۹' => Ok(char::from(b'0' + (c as u8 & 0xf))),
        _ => Err(NoKey::Invalid),
    };
    text.chars().filter(|&c| !is_filler(c)).map(digit).collect()
}
