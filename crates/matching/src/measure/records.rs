//! The pass over a table that turns each row with a key into a record.
//!
//! A record is the two halves of the key's digest; a word of the row's number, its group and its
//! letter case; and three words for each sum: the two halves of its units, and its places.

use super::decimal::{Decimal, MOST_DIGITS};
use super::{MOST_GROUPS, Question};
use crate::keys::{Cleaner, DecimalMark, Digested, NoKey};
use crate::storage::memory::Memory;
use crate::tables::census::{Census, quote};
use crate::tables::table::Table;
use crate::terms::{MOST_NAME_BYTES, check_name};
use crate::{Error, Options, Result};
use hushgrid_tables::{CellKind, Chunk, Reader, Row};
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::atomic::AtomicBool;

/// Where a record's group and letter case start in its third word. Its row is below them.
pub(super) const GROUP_SHIFT: u32 = 32;
pub(super) const CASE_SHIFT: u32 = 49;

pub(super) fn width(sums: usize) -> usize {
    3 + 3 * sums
}

/// What a table's columns turned out to hold.
#[derive(Clone, Default)]
pub struct Found {
    /// Each summed column's name, and the most decimal places that it needs.
    pub sums: Vec<(String, u32)>,
    /// The name of the column to group by, if there is one.
    pub group_by: Option<String>,
    /// The groups, by the numbers that the records have.
    pub groups: Vec<String>,
}

struct Columns<'a> {
    file: &'a str,
    options: &'a Options,
    keys: Vec<usize>,
    sums: Vec<(usize, &'a str)>,
    group: Option<(usize, &'a str)>,
    groups: Mutex<HashMap<String, u64>>,
}

/// Gives each chunk's records to `map`, on any thread, and what that gives to `sink`, in order.
pub(super) fn read(
    reader: Reader,
    options: &Options,
    question: &Question,
    memory: &Memory,
    map: impl Fn(Vec<u64>) -> Result<Vec<u64>> + Sync,
    mut sink: impl FnMut(Vec<u64>) + Send,
) -> Result<(Found, Census)> {
    question.check()?;
    let find = |name: String| {
        let column = reader.column(&name)?;
        check_name(&reader.header()[column]).map(|()| (column, reader.header()[column].clone()))
    };
    let named = question.columns().map(find).collect::<Result<Vec<_>>>()?;
    let (file, mut table) = (reader.name().to_owned(), Table::new(reader, options)?);
    let mut sums = Vec::from_iter(named.iter().map(|(column, name)| (*column, name.trim())));
    let group = question.group_by.as_ref().and_then(|_| sums.pop());
    let (keys, groups) = (table.key_columns.clone(), Mutex::default());
    let columns = Columns { file: &file, options, keys, sums, group, groups };

    let (mut total, mut places) = (Census::default(), vec![0; columns.sums.len()]);
    let convert = |chunk: &Chunk| {
        let (census, words, places) = columns.records(chunk)?;
        Ok((census, map(words)?, places))
    };
    table.pass(options, memory, &AtomicBool::new(false), convert, |(census, words, found)| {
        total.add(census);
        places.iter_mut().zip(found).for_each(|(most, found)| *most = found.max(*most));
        sink(words);
        Ok(())
    })?;
    (total.file, total.guesses) = (file.clone(), table.guesses());
    let mut groups = Vec::from_iter(columns.groups.into_inner());
    groups.sort_unstable_by_key(|&(_, number)| number);
    let found = Found {
        sums: columns.sums.iter().map(|(_, name)| name.to_string()).zip(places).collect(),
        group_by: group.map(|(_, name)| name.to_owned()),
        groups: groups.into_iter().map(|(name, _)| name).collect(),
    };
    Ok((found, total))
}

impl Columns<'_> {
    /// It also gives the most places in each sum.
    fn records(&self, chunk: &Chunk) -> Result<(Census, Vec<u64>, Vec<u32>)> {
        let mut keys = Vec::with_capacity(chunk.len());
        let keep = |key: Digested, row| keys.push((key, row));
        let census = Census::of(chunk, self.file, &self.keys, self.options, keep)?;
        let mut words = Vec::with_capacity(keys.len() * width(self.sums.len()));
        let (mut places, mut known) = (vec![0; self.sums.len()], HashMap::new());
        let (mut keys, mut cleaner) =
            (keys.into_iter().peekable(), Cleaner::new(&self.options.conventions));
        for (number, row) in (chunk.first_row()..).zip(chunk.rows()) {
            let fault = |(column, name): (usize, &str), what: String| {
                let (place, cell) = (format!("{}{}", self.file, chunk.part()), quote(row, column));
                Error::Input(format!(
                    "{place}, line {}: {cell} in column {name:?} {what}",
                    row.line()
                ))
            };
            let key = keys.next_if(|&(_, keyed)| keyed == number).map(|(key, _)| key);
            if let Some(Digested { digest, letter_case, .. }) = key {
                let group = self.group.map_or(Ok(0), |group| {
                    let name = row.text(group.0).trim();
                    let number = known.get(name).map_or_else(|| self.number_of(name), |&n| Ok(n));
                    number.inspect(|&n| _ = known.insert(name, n)).map_err(|why| fault(group, why))
                })?;
                let case = u64::from(letter_case ^ letter_case >> 15) << CASE_SHIFT;
                words.extend([
                    digest as u64,
                    (digest >> 64) as u64,
                    case | group << GROUP_SHIFT | number,
                ]);
            }
            for (&sum, most) in self.sums.iter().zip(&mut places) {
                let amount =
                    self.amount(&mut cleaner, row, sum.0).map_err(|why| fault(sum, why))?;
                if key.is_some() {
                    let Decimal { units, places } = amount;
                    words.extend([units as u64, (units >> 64) as u64, places.into()]);
                    *most = places.max(*most);
                }
            }
        }
        Ok((census, words, places))
    }

    fn number_of(&self, group: &str) -> std::result::Result<u64, String> {
        let mut groups = self.groups.lock();
        match (groups.get(group), groups.len()) {
            (Some(&number), _) => Ok(number),
            (None, MOST_GROUPS) => {
                Err(format!("is one group more than the limit of {MOST_GROUPS}"))
            }
            _ if group.len() > MOST_NAME_BYTES => Err(format!(
                "is longer than the {MOST_NAME_BYTES} bytes that a group's name may have"
            )),
            (None, number) => Ok(*groups.entry(group.to_owned()).or_insert(number as u64)),
        }
    }

    fn amount(
        &self,
        cleaner: &mut Cleaner<'_>,
        row: Row<'_>,
        column: usize,
    ) -> std::result::Result<Decimal, String> {
        let (cell, was, with) = (row.text(column), row.kind(column), &self.options.conventions);
        let is_typed = matches!(was, CellKind::Number | CellKind::RoundedNumber);
        let mark = if is_typed { Some(DecimalMark::Point) } else { with.decimal_mark };
        if was == CellKind::Binary {
            return Err("is bytes, and no number".into());
        }
        let may_be_plain = mark != Some(DecimalMark::Comma) && with.nulls.is_empty();
        if let Some(amount) = Decimal::plain(cell).filter(|_| may_be_plain) {
            return Ok(amount.shortest());
        }
        match cleaner.number(cell, mark) {
            Ok(cleaned) => Decimal::cleaned(cleaned).ok_or_else(|| {
                format!("has more than the {MOST_DIGITS} digits that a sum may have")
            }),
            Err(NoKey::Empty) => Ok(Decimal::default()),
            // That is how a column of floats writes a blank.
            Err(_) if is_typed && cell == "NaN" => Ok(Decimal::default()),
            Err(NoKey::Ambiguous(why)) => Err(format!("is an ambiguous number: {why}")),
            Err(_) => Err("is not a number; if it means no value, name it with --null".into()),
        }
    }
}
