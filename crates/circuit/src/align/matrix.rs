//! Substitution matrices, in NCBI's format.

use sha2::{Digest, Sha256};

use super::MAX_SCORE;
use crate::text::{decode, lines, quote};
use crate::{Error, Result};

/// BLOSUM62 (Henikoff and Henikoff, 1992) is symmetric: these are its rows up to the diagonal.
const BLOSUM62_LETTERS: &[u8] = b"ARNDCQEGHILKMFPSTWYVBZX*";
#[rustfmt::skip]
const BLOSUM62: [&[i8]; 24] = [
    &[ 4],
    &[-1, 5],
    &[-2, 0, 6],
    &[-2,-2, 1, 6],
    &[ 0,-3,-3,-3, 9],
    &[-1, 1, 0, 0,-3, 5],
    &[-1, 0, 0, 2,-4, 2, 5],
    &[ 0,-2, 0,-1,-3,-2,-2, 6],
    &[-2, 0, 1,-1,-3, 0, 0,-2, 8],
    &[-1,-3,-3,-3,-1,-3,-3,-4,-3, 4],
    &[-1,-2,-3,-4,-1,-2,-3,-4,-3, 2, 4],
    &[-1, 2, 0,-1,-3, 1, 1,-2,-1,-3,-2, 5],
    &[-1,-1,-2,-3,-1, 0,-2,-3,-2, 1, 2,-1, 5],
    &[-2,-3,-3,-3,-2,-3,-3,-3,-1, 0, 0,-3, 0, 6],
    &[-1,-2,-2,-1,-3,-1,-1,-2,-2,-3,-3,-1,-2,-4, 7],
    &[ 1,-1, 1, 0,-1, 0, 0, 0,-1,-2,-2, 0,-1,-2,-1, 4],
    &[ 0,-1, 0,-1,-1,-1,-1,-2,-2,-1,-1,-1,-1,-2,-1, 1, 5],
    &[-3,-3,-4,-4,-2,-2,-3,-2,-2,-3,-2,-3,-1, 1,-4,-3,-2,11],
    &[-2,-2,-2,-3,-2,-1,-2,-3, 2,-1,-1,-2,-1, 3,-3,-2,-2, 2, 7],
    &[ 0,-3,-3,-3,-1,-2,-2,-3,-3, 3, 1,-2, 1,-1,-2,-2, 0,-3,-1, 4],
    &[-2,-1, 3, 4,-3, 0, 1,-1, 0,-3,-4, 0,-3,-3,-2, 0,-1,-4,-3,-3, 4],
    &[-1, 0, 0, 1,-3, 3, 4,-2, 0,-3,-3, 1,-1,-3,-1, 0,-1,-3,-2,-2, 1, 4],
    &[ 0,-1,-1,-1,-2,-1,-1,-1,-1,-1,-1,-1,-1,-1,-2, 0, 0,-2,-1,-1,-1,-1,-1],
    &[-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4,-4, 1],
];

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
        Self::sorted(BLOSUM62_LETTERS, |a, b| BLOSUM62[a.max(b)][a.min(b)].into())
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
        if *self == Self::blosum62() {
            return "BLOSUM62".into();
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
