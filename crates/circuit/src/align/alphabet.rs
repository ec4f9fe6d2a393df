//! The alphabets of edit distance.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// The symbols of a sequence. A smaller alphabet makes a smaller circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alphabet {
    /// `acgt`: the four bases, with U read as T.
    Acgt,
    /// `dna`: the IUPAC nucleotide codes, with U read as T. Each code matches only itself.
    Dna,
    /// `protein`: the 26 letters and `*`.
    Protein,
    /// `bytes`: any byte.
    Bytes,
}

const NAMES: [(Alphabet, &str); 4] = [
    (Alphabet::Acgt, "acgt"),
    (Alphabet::Dna, "dna"),
    (Alphabet::Protein, "protein"),
    (Alphabet::Bytes, "bytes"),
];

impl Alphabet {
    pub(super) fn bits(self) -> usize {
        match self {
            Self::Acgt => 2,
            Self::Dna => 4,
            Self::Protein => 5,
            Self::Bytes => 8,
        }
    }

    pub(super) fn code(self, letter: u8) -> Option<u8> {
        let upper = letter.to_ascii_uppercase();
        let base = if upper == b'U' { b'T' } else { upper };
        match self {
            Self::Acgt => super::matrix::place(b"ACGT", base),
            Self::Dna => super::matrix::place(b"ACGTRYSWKMBDHVN", base),
            Self::Protein => super::matrix::place(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ*", upper),
            Self::Bytes => Some(letter),
        }
    }
}

impl fmt::Display for Alphabet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(NAMES[*self as usize].1)
    }
}

impl FromStr for Alphabet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = NAMES.iter().find(|(_, known)| known.eq_ignore_ascii_case(name));
        let unknown = || Error::new(format!("{name:?} is not one of acgt, dna, protein, bytes"));
        found.map(|&(alphabet, _)| alphabet).ok_or_else(unknown)
    }
}
