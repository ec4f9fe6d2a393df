//! What the first pass over a table counts, and what it finds that the user should be told.

use crate::keys::frequent::{Ballot, Frequent};
use crate::keys::{Advice, Digested, Digester, NoKey, advise};
use crate::options::Options;
use crate::storage::key_set::MOST_ROWS;
use crate::{Error, Result};
use hushgrid_tables::{Chunk, Row};

/// The rows by which a column is judged.
const SAMPLE_ROWS: usize = 200;
/// The most values that a warning quotes, and the most characters of each.
const VALUES_QUOTED: usize = 5;
const CHARS_QUOTED: usize = 60;

#[derive(Default)]
pub(crate) struct Census {
    pub rows: u64,
    pub empty: u64,
    pub invalid: u64,
    pub first_invalid: Option<String>,
    placeholder_rows: u64,
    /// A few of them, as written.
    placeholders: Vec<String>,
    frequent: Frequent,
    advice: Vec<Advice>,
    /// The table's name, and what its reader had to guess.
    pub file: String,
    pub guesses: Vec<String>,
}

impl Census {
    /// Digests a chunk, and gives each key to `keep` with its row's number.
    pub fn of(
        chunk: &Chunk,
        file: &str,
        columns: &[usize],
        options: &Options,
        mut keep: impl FnMut(Digested, u64),
    ) -> Result<Self> {
        if chunk.first_row() + chunk.len() as u64 > MOST_ROWS {
            return Err(Error::Input(format!("{file}: a table may have at most {MOST_ROWS} rows")));
        }
        let mut digester = Digester::new(&options.keys, columns, &options.conventions);
        let (mut census, mut ballot) =
            (Self { rows: chunk.len() as u64, ..Self::default() }, Ballot::new());
        for (index, row) in chunk.rows().enumerate() {
            let describe = |position: usize| {
                let (key, cell) = (&options.keys[position], quote(row, columns[position]));
                let place = format!("{file}{}, line {}", chunk.part(), row.line());
                (format!("{place}: {cell} in column {:?} is", key.column), key.kind)
            };
            match digester.digest(row) {
                Ok(key) => {
                    if let Some(position) = key.placeholder {
                        census.add_placeholders(1, || quote(row, columns[position]));
                    } else {
                        ballot.count(key.digest, index);
                    }
                    keep(key, chunk.first_row() + index as u64);
                }
                Err((_, NoKey::Empty)) => census.empty += 1,
                Err((position, NoKey::Invalid)) => {
                    census.invalid += 1;
                    census.first_invalid.get_or_insert_with(|| {
                        let (cell, kind) = describe(position);
                        format!("{cell} not a valid {kind}")
                    });
                }
                Err((position, NoKey::Ambiguous(why))) => {
                    let (cell, kind) = describe(position);
                    return Err(Error::Input(format!("{cell} an ambiguous {kind}: {why}")));
                }
                Err((position, NoKey::Rounded)) => {
                    return Err(Error::Input(format!(
                        "{} a number that a spreadsheet or a floating-point column has rounded, and \
                         could match a neighbour's; export the column as text from its source, or use the \
                         kind exact if this text is meant",
                        describe(position).0
                    )));
                }
            }
        }
        census.frequent = ballot.close(|index| {
            Vec::from_iter(columns.iter().map(|&column| quote(chunk.row(index), column)))
                .join(" with ")
        });
        if chunk.first_row() == 0 {
            for (key, &column) in options.keys.iter().zip(columns) {
                let cells =
                    chunk.rows().map(|row| row.text(column)).filter(|cell| !cell.is_empty());
                census.advice.extend(advise(key, cells.take(SAMPLE_ROWS), &options.conventions));
            }
        }
        Ok(census)
    }

    pub fn add(&mut self, later: Self) {
        self.rows += later.rows;
        self.empty += later.empty;
        self.invalid += later.invalid;
        self.first_invalid = self.first_invalid.take().or(later.first_invalid);
        self.placeholder_rows += later.placeholder_rows;
        later.placeholders.into_iter().for_each(|value| self.add_placeholders(0, || value));
        self.frequent.add(later.frequent);
        self.advice.extend(later.advice);
    }

    fn add_placeholders(&mut self, rows: u64, value: impl FnOnce() -> String) {
        self.placeholder_rows += rows;
        let fresh = (self.placeholders.len() < VALUES_QUOTED).then(value);
        let fresh = fresh.filter(|value| !self.placeholders.contains(value));
        self.placeholders.extend(fresh);
    }

    pub fn keyed_rows(&self) -> u64 {
        self.rows - self.empty - self.invalid
    }

    /// Fails if there are keys, and none of them is valid.
    pub fn check_some_valid(&self) -> Result<()> {
        let (0, Some(first)) = (self.keyed_rows(), &self.first_invalid) else { return Ok(()) };
        let advice = String::from_iter(self.advice(true).map(|advice| format!("; {advice}")));
        Err(Error::Input(format!("{first}, and no row has a valid key{advice}")))
    }

    /// What may make the answer wrong, invalid keys aside, given the number of distinct keys.
    pub fn doubts(&self, keys: u64) -> Vec<String> {
        let mut doubts = Vec::new();
        if self.rows > 0 && self.empty == self.rows {
            doubts.push("every row has an empty cell in its key, so none can match".to_owned());
        }
        doubts.extend(self.placeholder_doubt("a key"));
        let unlikely = self.frequent.unlikely(self.keyed_rows() - self.placeholder_rows, keys);
        for (rows, value) in unlikely.into_iter().take(VALUES_QUOTED) {
            doubts.push(format!(
                "the key {value} fills at least {rows} of {} rows; if it means no value, name it \
                 with --null, or it links strangers",
                self.rows
            ));
        }
        doubts.extend(self.advice(true));
        let doubts = doubts.into_iter().map(|doubt| format!("{}: {doubt}", self.file));
        self.guesses.iter().cloned().chain(doubts).collect()
    }

    /// The same for one column of linkage's rules, in which values may well be common.
    pub fn doubts_of_field(&self, column: &str) -> Vec<String> {
        let is_blank = self.rows > 0 && self.empty == self.rows;
        let blank = is_blank.then(|| format!("column {column:?} is empty in every row"));
        let doubts = blank.into_iter().chain(self.placeholder_doubt(&format!("a {column:?}")));
        let advice = self.advice(true).map(|advice| advice.replace("--key ", ""));
        let invalid = self.first_invalid.iter().map(|first| {
            format!("{first}; rules with that column ignore such rows ({} in all)", self.invalid)
        });
        invalid.chain(doubts.chain(advice).map(|doubt| format!("{}: {doubt}", self.file))).collect()
    }

    fn placeholder_doubt(&self, what: &str) -> Option<String> {
        (self.placeholder_rows > 0).then(|| {
            format!(
                "{} row(s) have {what} such as {}, which matches any stranger's that has it too; \
                 if it means no value, name it with --null",
                self.placeholder_rows,
                self.placeholders.join(", ")
            )
        })
    }

    /// What to try with the key's columns.
    pub fn advice(&self, is_pressing: bool) -> impl Iterator<Item = String> {
        let advice = self.advice.iter().filter(move |advice| advice.is_pressing == is_pressing);
        advice.map(|advice| advice.sentence.clone())
    }
}

pub(crate) fn quote(row: Row<'_>, column: usize) -> String {
    format!("{:?}", String::from_iter(row.text(column).chars().take(CHARS_QUOTED)))
}
