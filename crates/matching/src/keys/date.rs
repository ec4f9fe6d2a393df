//! Date keys. The day is taken as written, whatever time and zone go with it.

use super::{Conventions, DateOrder, NoKey, Spelled};
use chrono::{NaiveDate, NaiveTime};
use std::fmt::Write;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday";
const FILLERS: [&str; 13] =
    ["st", "nd", "rd", "th", "of", "at", "z", "年", "月", "日", "년", "월", "일"];
/// Outside these years, a long run of digits is more likely a count of seconds than HL7's form.
const PACKED_YEARS: std::ops::RangeInclusive<u32> = 1850..=2100;

const SHORT_YEAR: NoKey = NoKey::Ambiguous(
    "its year has no century; give the earliest year that it could be, as in --year-pivot 1930",
);

/// A run of digits: how many, and their value.
type Number = (usize, u32);

pub(super) fn spell(folded: &str, with: &Conventions, out: &mut String) -> Spelled {
    let date = match packed(folded) {
        Some(date) => date,
        None => written_out(folded, with)?,
    };
    // Writing to a string cannot fail.
    let _ = write!(out, "{date}");
    Ok(())
}

fn date(year: u32, month: u32, day: u32) -> Option<NaiveDate> {
    NaiveDate::from_ymd_opt(year as i32, month, day).filter(|_| (1..=9999).contains(&year))
}

/// `YYYYMMDD`, with the time, fraction and zone that HL7, ISO 8601 or a float may put after it.
fn packed(cell: &str) -> Option<NaiveDate> {
    let (digits, rest) = cell.split_at(cell.bytes().take_while(u8::is_ascii_digit).count());
    let field = |start: usize, len: usize| digits.get(start..start + len)?.parse::<u32>().ok();
    let [hour, minute, second] = [8, 10, 12].map(|start| field(start, 2).unwrap_or(0));
    let is_stamp = matches!(digits.len(), 10 | 12 | 14 | 17)
        && PACKED_YEARS.contains(&field(0, 4)?)
        && NaiveTime::from_hms_opt(hour, minute, second).is_some();
    let is_time = |c: char| c.is_ascii_digit() || "t .:+-z".contains(c);
    let fits = (digits.len() == 8 || is_stamp) && rest.chars().all(is_time);
    date(field(0, 4)?, field(4, 2)?, field(6, 2)?).filter(|_| fits)
}

fn written_out(cell: &str, with: &Conventions) -> Result<NaiveDate, NoKey> {
    let (day_part, after_time) = without_time(cell);
    let (mut numbers, mut month) = (Vec::<Number>::with_capacity(3), None);
    for token in tokens(day_part) {
        if token.as_bytes()[0].is_ascii_digit() {
            numbers.push((token.len(), token.parse().map_err(|_| NoKey::Invalid)?));
            continue;
        }
        let place_in = |names: &str| {
            names.split(' ').position(|name| token.len() >= 3 && name.starts_with(token))
        };
        match place_in(MONTHS) {
            Some(index) if month.is_none() => month = Some(index as u32 + 1),
            _ if FILLERS.contains(&token) || place_in(WEEKDAYS).is_some() => {}
            _ => return Err(NoKey::Invalid),
        }
    }
    // C's and Java's `Sun Mar 25 10:15:00 UTC 1990`.
    if let (Some(_), [_], Some((_, year))) = (month, &numbers[..], after_time.rsplit_once(' '))
        && year.bytes().all(|digit| digit.is_ascii_digit())
    {
        numbers.extend(year.parse().map(|value| (year.len(), value)));
    }
    let order = with.date_order;
    let full = |year: u32| {
        let pivot = u32::from(with.year_pivot.ok_or(SHORT_YEAR)?);
        Ok(pivot + (year + 100 - pivot % 100) % 100)
    };
    match (month, &numbers[..]) {
        (None, &[(8, digits)]) if digits > 0 && order.is_some() => {
            let (a, b, year) = (digits / 1_000_000, digits / 10_000 % 100, digits % 10_000);
            choose([date(year, b, a), date(year, a, b), None], order)
        }
        (None, &[(8, digits)]) => {
            date(digits / 10_000, digits / 100 % 100, digits % 100).ok_or(NoKey::Invalid)
        }
        (None, &[(4, year), (..=2, month), (..=2, day)])
        | (Some(month), &[(4, year), (..=2, day)] | &[(..=2, day), (4, year)]) => {
            date(year, month, day).ok_or(NoKey::Invalid)
        }
        (None, &[(..=2, a), (..=2, b), (4, year)]) => {
            choose([date(year, b, a), date(year, a, b), None], order)
        }
        (None, &[(first @ ..=2, a), (..=2, b @ 1..), (last @ ..=2, c)]) => {
            let (year_last, year_first) = (full(c)?, full(a)?);
            let [day_first, month_first] = [date(year_last, b, a), date(year_last, a, b)];
            let year_first = date(year_first, b, c).filter(|_| first == 2);
            choose(
                [day_first.filter(|_| last == 2), month_first.filter(|_| last == 2), year_first],
                order,
            )
        }
        (Some(month), &[(..=2, a), (..=2, b)]) => {
            let (day, year) = if order == Some(DateOrder::YearFirst) { (b, a) } else { (a, b) };
            date(full(year)?, month, day).ok_or(NoKey::Invalid)
        }
        _ => Err(NoKey::Invalid),
    }
}

/// Picks among the readings that have the day, the month and the year first.
fn choose(readings: [Option<NaiveDate>; 3], order: Option<DateOrder>) -> Result<NaiveDate, NoKey> {
    let mut dates = readings.into_iter().flatten();
    let first = dates.next().ok_or(NoKey::Invalid)?;
    let told = match order {
        None if dates.all(|date| date == first) => return Ok(first),
        None => {
            return Err(NoKey::Ambiguous(
                "its parts could be in more than one order; give --date-order dmy, mdy or ymd",
            ));
        }
        Some(DateOrder::DayFirst) => readings[0],
        Some(DateOrder::MonthFirst) => readings[1],
        Some(DateOrder::YearFirst) => readings[2],
    };
    told.ok_or(NoKey::Ambiguous("it is a date only in another order than --date-order says"))
}

/// What comes before the hour, and what follows the first colon.
fn without_time(cell: &str) -> (&str, &str) {
    let Some((start, rest)) = cell.split_once(':') else {
        // ISO 8601's `1990-03-25t1015`.
        let is_mark = |&(at, _): &(usize, &str)| {
            let is_digit = |c: char| c.is_ascii_digit();
            cell[..at].ends_with(is_digit) && cell[at + 1..].starts_with(is_digit)
        };
        return (cell.match_indices('t').find(is_mark).map_or(cell, |(at, _)| &cell[..at]), "");
    };
    let before_hour = start.trim_end_matches(|c: char| c.is_ascii_digit());
    // SAS joins the time to the year by a colon: `25mar1990:10:15:00`.
    let is_sas = !start.contains(' ')
        && tokens(before_hour).last().is_some_and(|word| word.len() >= 3 && MONTHS.contains(word));
    match before_hour.strip_suffix('t') {
        _ if is_sas => (start, ""),
        Some(day) if day.ends_with(|c: char| c.is_ascii_digit()) => (day, rest),
        _ => (before_hour, rest),
    }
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
