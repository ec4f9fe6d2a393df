//! Comparing private sequences: edit distance, Smith-Waterman with affine gaps, and search.

mod alphabet;
mod band;
mod edit;
mod local;
mod lookup;
mod matrix;
mod nearest;
pub mod plain;
mod records;
mod search;
mod symbols;

pub use alphabet::Alphabet;
pub use matrix::Matrix;
pub use search::{Collection, Hit, MAX_RECORDS, Search};

use std::sync::Arc;

use zeroize::Zeroizing;

use crate::error::require;
use crate::{Audience, Party, Port, Program, Result};
use lookup::Lookup;

/// The most symbols in a sequence.
const MAX_LENGTH: usize = 250_000;
/// The most input wires that a sequence may take, which bounds what a peer can make us allocate.
const MAX_BITS: usize = 1 << 22;
/// The largest size of a matrix entry or a gap cost.
const MAX_SCORE: u32 = 10_000;

/// What is computed of two sequences.
#[derive(Clone, Debug)]
pub struct Comparison(Arc<Method>, Option<u64>);

/// One side's sequence, checked for a comparison. It is wiped when dropped.
#[derive(Clone)]
pub struct Sequence {
    comparison: Comparison,
    codes: Zeroizing<Vec<u8>>,
    warnings: Vec<String>,
}

impl Sequence {
    /// The number of symbols, which the peer will learn.
    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    /// What its owner should know about how it was read. Each continues a sentence that starts with
    /// the sequence's name.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// What it was read for.
    pub fn comparison(&self) -> &Comparison {
        &self.comparison
    }

    /// Each symbol's place in the alphabet.
    #[doc(hidden)]
    pub fn codes(&self) -> &[u8] {
        &self.codes
    }
}

#[derive(Clone, Debug)]
enum Method {
    Edit(Alphabet),
    Local { matrix: Matrix, gaps: Gaps, lookup: Lookup },
}

/// A gap of length L costs `open` + L × `extend`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Gaps {
    /// Paid once for a gap.
    pub open: u32,
    /// Paid for each of its symbols.
    pub extend: u32,
}

impl Gaps {
    /// Costs, which are subtracted from the score.
    pub fn new(open: u32, extend: u32) -> Self {
        Self { open, extend }
    }
}

impl Comparison {
    /// The fewest insertions, deletions and substitutions that make one sequence the other.
    pub fn edit(alphabet: Alphabet) -> Self {
        Self(Arc::new(Method::Edit(alphabet)), None)
    }

    /// The edit distance if it is at most `max_distance`, and else `max_distance + 1`. Its cost
    /// follows that bound times the length, and not the square of the length.
    pub fn edit_within(alphabet: Alphabet, max_distance: u64) -> Self {
        Self(Arc::new(Method::Edit(alphabet)), Some(max_distance))
    }

    /// The alphabet, if this is edit distance with no bound.
    #[doc(hidden)]
    pub fn plain_alphabet(&self) -> Option<Alphabet> {
        if let (Method::Edit(alphabet), None) = (&*self.0, self.1) { Some(*alphabet) } else { None }
    }

    /// The score of the best local alignment.
    pub fn local(matrix: Matrix, gaps: Gaps) -> Result<Self> {
        require(gaps.open.max(gaps.extend) <= MAX_SCORE, || {
            format!("a gap cost may be at most {MAX_SCORE}")
        })?;
        Ok(Self(Arc::new(Method::Local { lookup: Lookup::new(&matrix), matrix, gaps }), None))
    }

    /// What both parties must agree on, under the names that users know.
    #[doc(hidden)]
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        match &*self.0 {
            Method::Edit(alphabet) => {
                let bound = self.1.map_or("none".into(), |most| most.to_string());
                vec![
                    ("method", "edit".into()),
                    ("alphabet", alphabet.to_string()),
                    ("max-distance", bound),
                ]
            }
            Method::Local { matrix, gaps, .. } => vec![
                ("method", "local".into()),
                ("matrix", matrix.fingerprint()),
                ("gap-open", gaps.open.to_string()),
                ("gap-extend", gaps.extend.to_string()),
            ],
        }
    }

    /// Reads FASTA, FASTQ or plain text. `record` chooses one of several sequences: by its whole
    /// header, by that header's first word, or by its number from 1.
    ///
    /// # Errors
    /// If a symbol is not in the alphabet, the sequence is too long, or the record is not clear.
    pub fn read(&self, file: &[u8], record: Option<&str>) -> Result<Sequence> {
        let (codes, warnings) = symbols::read(&self.0, file, record, self.most_symbols())?;
        let codes = Zeroizing::new(codes);
        self.check_length(codes.len())?;
        Ok(Sequence { comparison: self.clone(), codes, warnings })
    }

    fn symbol_bits(&self) -> usize {
        match &*self.0 {
            Method::Edit(alphabet) => alphabet.bits(),
            Method::Local { lookup, .. } => lookup.code_bits(),
        }
    }

    fn most_symbols(&self) -> usize {
        let wires = match &*self.0 {
            Method::Local { lookup, .. } => lookup.symbol_bits(),
            _ => self.symbol_bits(),
        };
        MAX_LENGTH.min(MAX_BITS / wires.max(1))
    }

    fn check_length(&self, length: usize) -> Result<()> {
        let most = self.most_symbols();
        require(length <= most, || format!("a sequence is too long: it may have {most} symbols"))
    }

    /// The input bits for a sequence's codes.
    #[doc(hidden)]
    pub fn encode(&self, codes: &[u8]) -> Vec<bool> {
        let bits = |&code: &u8| (0..self.symbol_bits()).map(move |bit| code >> bit & 1 == 1);
        codes.iter().flat_map(bits).collect()
    }

    /// The program for sequences of these lengths, A's and then B's. Both learn its one output.
    #[doc(hidden)]
    pub fn program(&self, lengths: [usize; 2]) -> Result<Program> {
        self.check_length(lengths[0].max(lengths[1]))?;
        let circuit = match &*self.0 {
            Method::Edit(alphabet) => match self.1 {
                None => edit::circuit(alphabet.bits(), lengths)?,
                Some(most) => band::circuit(alphabet.bits(), lengths, most)?,
            },
            Method::Local { matrix, gaps, lookup } => {
                local::circuit(matrix, *gaps, lookup, lengths)?
            }
        };
        let [a, b] = lengths.map(|length| length * self.symbol_bits());
        let result = Port::new("result", Audience::Both, circuit.outputs().len());
        Program::new(
            circuit,
            vec![Port::new("a", Party::A, a), Port::new("b", Party::B, b)],
            vec![result],
        )
    }

    /// The number that the program's output bits spell.
    #[doc(hidden)]
    pub fn decode(bits: &[bool]) -> u64 {
        bits.iter().rev().fold(0, |number, &bit| number << 1 | u64::from(bit))
    }
}

/// The bits that hold any number up to `largest`.
fn width_of(largest: u64) -> usize {
    (u64::BITS - largest.leading_zeros()) as usize
}
