//! Substitution matrices, in NCBI's format.

use sha2::{Digest, Sha256};

use super::MAX_SCORE;
use crate::error::require;
use crate::text::{decode, lines, quote};
use crate::{Error, Result};

const NAMED: &str = include_str!("matrices.txt");
const NAMED_LETTERS: &[u8] = b"ARNDCQEGHILKMFPSTWYVBZX*";
const NUCLEOTIDES: &[u8] = b"ACGTRYSWKMBDHVN";

/// Each name, with the rows under it.
fn named() -> impl Iterator<Item = (&'static str, &'static str)> {
    NAMED.split("\n\n").skip(1).filter_map(|matrix| matrix.split_once('\n'))
}

/// The score of each pair of letters. Rows are party A's letters, and columns party B's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// In upper case and in order, so that equal matrices are equal however they were written.
    letters: Vec<u8>,
    scores: Vec<Vec<i32>>,
}

pub(super) fn place(letters: &[u8], letter: u8) -> Option<u8> {
    letters.iter().position(|&known| known == letter).map(|place| place as u8)
}

impl Matrix {
    /// BLOSUM62, with the codes B, Z, X and `*`.
    pub fn blosum62() -> Self {
        Self::named("BLOSUM62").expect("it is built in")
    }

    /// The names of the built-in matrices.
    pub fn names() -> impl Iterator<Item = &'static str> {
        named().map(|(name, _)| name)
    }

    /// The built-in matrix of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let (_, rows) = named().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
        let scores: Vec<i32> =
            rows.split_whitespace().map(|score| score.parse().ok()).collect::<Option<_>>()?;
        Some(Self::sorted(NAMED_LETTERS, |a, b| scores[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)]))
    }

    /// Equal bases score `reward`, and any other pair loses `penalty`, whichever its sign. An ambiguous
    /// code such as N matches nothing, not even itself.
    ///
    /// # Errors
    /// If the reward is not positive, or either is too large.
    pub fn nucleotide(reward: i32, penalty: i32) -> Result<Self> {
        require(
            reward > 0 && reward.unsigned_abs().max(penalty.unsigned_abs()) <= MAX_SCORE,
            || format!("--match must be from 1 to {MAX_SCORE}, and --mismatch no larger in size"),
        )?;
        Ok(Self::sorted(NUCLEOTIDES, |a, b| if a == b && a < 4 { reward } else { -penalty.abs() }))
    }

    /// Reads a line of letters, and then a row of whole numbers for each. `#` starts a comment.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let text = decode(file);
        let mut lines = lines(&text, "#");
        let (mut last, header) = lines.next().ok_or_else(|| Error::new("the matrix is empty"))?;
        let mut letters = Vec::new();
        for word in header.split_whitespace() {
            let letter = letter(last, word)?;
            if letters.contains(&letter) {
                return Err(Error::at(last, format!("{} heads two columns", quote(word))));
            }
            letters.push(letter);
        }
        let mut rows = vec![Vec::new(); letters.len()];
        for (line, words) in lines {
            last = line;
            let mut words = words.split_whitespace();
            let name = words.next().unwrap_or_default();
            let row =
                place(&letters, letter(line, name)?).map(|place| &mut rows[usize::from(place)]);
            let row = row.filter(|row| row.is_empty()).ok_or_else(|| {
                Error::at(line, format!("the row {} has no column, or came before", quote(name)))
            })?;
            *row = words.map(|word| score(line, word)).collect::<Result<_>>()?;
            if row.len() != letters.len() {
                let (found, expected) = (row.len(), letters.len());
                return Err(Error::at(line, format!("the row has {found} scores, not {expected}")));
            }
        }
        if let Some(missing) = rows.iter().position(Vec::is_empty) {
            let letter = char::from(letters[missing]);
            return Err(Error::at(last, format!("the matrix ends without a row for {letter:?}")));
        }
        Ok(Self::sorted(&letters, |a, b| rows[a][b]))
    }

    fn sorted(letters: &[u8], score: impl Fn(usize, usize) -> i32) -> Self {
        let mut order = Vec::from_iter(0..letters.len());
        order.sort_by_key(|&place| letters[place]);
        let row = |&a: &usize| order.iter().map(|&b| score(a, b)).collect();
        let letters = order.iter().map(|&place| letters[place]).collect();
        Self { letters, scores: order.iter().map(row).collect() }
    }

    pub(super) fn code(&self, letter: u8) -> Option<u8> {
        place(&self.letters, letter.to_ascii_uppercase())
    }

    pub(super) fn scores(&self) -> &[Vec<i32>] {
        &self.scores
    }

    /// The least and greatest of the scores and zero.
    pub(super) fn range(&self) -> (i32, i32) {
        self.scores.iter().flatten().fold((0, 0), |(low, high), &s| (low.min(s), high.max(s)))
    }

    pub(super) fn fingerprint(&self) -> String {
        let (low, high) = self.range();
        if let Some(name) = Self::names().find(|name| Self::named(name).as_ref() == Some(self)) {
            return name.into();
        } else if Self::nucleotide(high, low).is_ok_and(|own| own == *self) {
            return format!("--match {high} --mismatch {low}");
        }
        let mut hash = Sha256::new_with_prefix(&self.letters);
        self.scores.iter().flatten().for_each(|score| hash.update(score.to_le_bytes()));
        format!("a file with the hash {}", hex::encode(&hash.finalize()[..16]))
    }
}

fn letter(line: usize, word: &str) -> Result<u8> {
    match word.as_bytes() {
        [letter] if letter.is_ascii_graphic() => Ok(letter.to_ascii_uppercase()),
        _ => Err(Error::at(line, format!("{} is not a single letter", quote(word)))),
    }
}

fn score(line: usize, word: &str) -> Result<i32> {
    word.parse().ok().filter(|score: &i32| score.unsigned_abs() <= MAX_SCORE).ok_or_else(|| {
        Error::at(line, format!("{} is not a whole number within ±{MAX_SCORE}", quote(word)))
    })
}
