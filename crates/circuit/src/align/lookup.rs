//! A matrix entry at a secret row and a secret column, in few ANDs.
//!
//! Each bit plane of the matrix is factored over GF(2), so that a bit of the entry is the inner
//! product of a vector that depends on the row and one that depends on the column. Those are worked
//! out once for each symbol. Winograd's identity then halves the products:
//!
//! x₀y₀ + x₁y₁ = (x₀ + y₁)(x₁ + y₀) + x₀x₁ + y₀y₁, where each symbol brings its own last terms.

use std::sync::Arc;

use super::{Matrix, width_of};
use crate::{Builder, Circuit, Party, Result, Wire, Word};

#[derive(Clone, Debug)]
pub(super) struct Lookup {
    /// Each plane's number of factors.
    ranks: Vec<usize>,
    /// For each party and symbol: for each plane, the factors and then the correction.
    encodings: [Vec<Vec<bool>>; 2],
}

impl Lookup {
    pub fn new(matrix: &Matrix) -> Self {
        let (low, high) = matrix.range();
        let mut encodings = [(); 2].map(|()| vec![Vec::new(); matrix.scores().len()]);
        let mut ranks = Vec::new();
        for plane in 0..width_of((high - low) as u64) {
            let bits = |row: &Vec<i32>| row.iter().map(|s| (s - low) >> plane & 1 == 1).collect();
            let factors = factor(matrix.scores().iter().map(bits).collect());
            ranks.push(factors.len());
            for (side, symbols) in encodings.iter_mut().enumerate() {
                for (symbol, encoding) in symbols.iter_mut().enumerate() {
                    let own = Vec::from_iter(factors.iter().map(|factor| factor[side][symbol]));
                    let correction = own.chunks_exact(2).fold(false, |sum, x| sum ^ (x[0] & x[1]));
                    encoding.extend(own.into_iter().chain([correction]));
                }
            }
        }
        Self { ranks, encodings }
    }

    pub fn symbol_bits(&self) -> usize {
        self.ranks.iter().map(|rank| rank + 1).sum()
    }

    /// The bits of a symbol's place in the alphabet.
    pub fn code_bits(&self) -> usize {
        width_of(self.encodings[0].len() as u64 - 1).max(1)
    }

    /// From a symbol's code to its vectors. This is inside the circuit, so that a peer who cheats
    /// cannot make up vectors of its own. A code past the alphabet acts as its first symbol.
    pub fn encoder(&self, party: Party) -> Result<Arc<Circuit>> {
        let (table, (mut builder, [code])) =
            (&self.encodings[party as usize], Builder::with_words([self.code_bits()]));
        let mut is_symbol = vec![Wire::ONE];
        for &bit in &code {
            let set = Vec::from_iter(is_symbol.iter().map(|&wire| builder.and(wire, bit)));
            is_symbol.iter_mut().zip(&set).for_each(|(wire, &set)| *wire = builder.xor(*wire, set));
            is_symbol.extend(set);
        }
        let bit = |place: usize| {
            let first = table[0][place];
            let others = table.iter().zip(&is_symbol).filter(|(row, _)| row[place] != first);
            let terms = others.map(|(_, &wire)| wire).chain(first.then_some(Wire::ONE));
            builder.parity(&Vec::from_iter(terms))
        };
        let vectors = Word::from_iter((0..self.symbol_bits()).map(bit));
        builder.finish(vectors)
    }

    /// The entry, less the low end of the matrix's range.
    pub fn build(&self, builder: &mut Builder, row: &[Wire], column: &[Wire]) -> Word {
        let mut start = 0;
        let plane = |&rank: &usize| {
            let (x, y) = (&row[start..=start + rank], &column[start..=start + rank]);
            start += rank + 1;
            let mut terms = vec![x[rank], y[rank]];
            for (x, y) in x[..rank].chunks(2).zip(y[..rank].chunks(2)) {
                let (left, right) = match (x, y) {
                    (&[x0, x1], &[y0, y1]) => (builder.xor(x0, y1), builder.xor(x1, y0)),
                    _ => (x[0], y[0]),
                };
                terms.push(builder.and(left, right));
            }
            builder.parity(&terms)
        };
        self.ranks.iter().map(plane).collect()
    }
}

/// As many pairs of a column and a row as the rank, whose outer products add up to `plane`.
fn factor(mut plane: Vec<Vec<bool>>) -> Vec<[Vec<bool>; 2]> {
    let mut factors = Vec::new();
    for index in 0..plane.len() {
        let row = plane[index].clone();
        let Some(pivot) = row.iter().position(|&bit| bit) else { continue };
        let column = Vec::from_iter(plane.iter().map(|row| row[pivot]));
        for other in plane.iter_mut().filter(|other| other[pivot]) {
            other.iter_mut().zip(&row).for_each(|(bit, term)| *bit ^= term);
        }
        factors.push([column, row]);
    }
    factors
}
