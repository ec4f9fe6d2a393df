//! Date keys.

use super::{DateOrder, NoKey, Spelled};
use chrono::NaiveDate;
use std::fmt::Write;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 11] = ["st", "nd", "rd", "th", "of", "年", "月", "日", "년", "월", "일"];

const SHORT_YEAR: NoKey = NoKey::Ambiguous("its year has no century; write four digits");

pub(super) fn spell(cell: &str, order: Option<DateOrder>, out: &mut String) -> Spelled {
    let (mut numbers, mut month) = (Vec::with_capacity(3), None);
    for token in tokens(without_time(cell)) {
        if token.as_bytes()[0].is_ascii_digit() {
            numbers.push((token.len(), token.parse::<u32>().map_err(|_| NoKey::Invalid)?));
            continue;
        }
        let word = token.to_lowercase();
        let place_in = |names: &str| {
            names.split(' ').position(|name| word.len() >= 3 && name.starts_with(&word))
        };
        match place_in(MONTHS) {
            Some(index) if month.is_none() => month = Some(index as u32 + 1),
            _ if FILLERS.contains(&word.as_str()) || place_in(WEEKDAYS).is_some() => {}
            _ => return Err(NoKey::Invalid),
        }
    }
    let (year, month, day) = match (month, &numbers[..]) {
        (None, &[(8, packed)]) => (packed / 10_000, packed / 100 % 100, packed % 100),
        (None, &[(4, year), (..=2, month), (..=2, day)]) => (year, month, day),
        (None, &[(..=2, a), (..=2, b), (4, year)]) => year_last(a, b, year, order)?,
        (Some(month), &[(4, year), (..=2, day)] | &[(..=2, day), (4, year)]) => (year, month, day),
        (None, [(..=2, 1..), (..=2, 1..), (..=2, _)]) | (Some(_), [(..=2, _), (..=2, _)]) => {
            return Err(SHORT_YEAR);
        }
        _ => return Err(NoKey::Invalid),
    };
    if !exists(year, month, day) {
        return Err(NoKey::Invalid);
    }
    // Writing to a string cannot fail.
    let _ = write!(out, "{year:04}-{month:02}-{day:02}");
    Ok(())
}

fn year_last(
    a: u32,
    b: u32,
    year: u32,
    order: Option<DateOrder>,
) -> Result<(u32, u32, u32), NoKey> {
    let (day_first, month_first) = ((year, b, a), (year, a, b));
    match (order, exists(year, b, a), exists(year, a, b)) {
        (None, true, true) if a != b => Err(NoKey::Ambiguous(
            "day and month could be either way round; give --date-order dmy or mdy",
        )),
        (Some(DateOrder::DayFirst), false, true) | (Some(DateOrder::MonthFirst), true, false) => {
            Err(NoKey::Ambiguous("it is a date only in the other order than --date-order says"))
        }
        (Some(DateOrder::DayFirst), ..) | (None, true, _) => Ok(day_first),
        _ => Ok(month_first),
    }
}

/// The day is taken as written, whatever time and zone follow it.
fn without_time(cell: &str) -> &str {
    cell.split_once(':').map_or(cell, |(start, _)| {
        let start = start.trim_end_matches(|c: char| c.is_ascii_digit());
        start.strip_suffix(['T', 't']).unwrap_or(start)
    })
}

/// Runs of digits and runs of letters.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let numeric = text.chars().next()?.is_ascii_digit();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != numeric);
        let token;
        (token, text) = text.split_at(end.unwrap_or(text.len()));
        Some(token)
    })
}

fn exists(year: u32, month: u32, day: u32) -> bool {
    year > 0 && NaiveDate::from_ymd_opt(year as i32, month, day).is_some()
}
