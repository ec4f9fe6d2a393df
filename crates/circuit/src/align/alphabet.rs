//! The alphabets of edit distance.

use strum::{Display, EnumString, VariantNames};

use crate::Error;

/// The symbols of a sequence. A smaller alphabet makes a smaller circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[strum(parse_err_ty = Error, parse_err_fn = unknown)]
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

impl Alphabet {
    pub(super) fn bits(self) -> usize {
        match self {
            Self::Acgt => 2,
            Self::Dna => 4,
            Self::Protein => 5,
            Self::Bytes => 8,
        }
    }

    /// Whether no symbol has the code of all ones.
    pub(super) fn has_spare_code(self) -> bool {
        matches!(self, Self::Dna | Self::Protein)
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

fn unknown(name: &str) -> Error {
    Error::new(format!("{name:?} is not one of {}", Alphabet::VARIANTS.join(", ")))
}
