//! Edit distance, on the differences between neighbouring entries of the table.
//!
//! A difference is two wires: 10 is +1, 01 is −1, and equal wires are 0.

use std::sync::Arc;

use super::width_of;
use crate::{Axis, Builder, Circuit, Grid, Result, Wire, Wires, Word, constant, resize};

pub(super) fn circuit(symbol_bits: usize, lengths: [usize; 2]) -> Result<Arc<Circuit>> {
    let (mut builder, sequences) = Builder::new(lengths.map(|length| length * symbol_bits));
    let distance = distance(&mut builder, symbol_bits, lengths, sequences)?;
    builder.finish(distance)
}

pub(super) fn distance(
    builder: &mut Builder,
    symbol_bits: usize,
    [rows, columns]: [usize; 2],
    sequences: [Wires; 2],
) -> Result<Word> {
    let (right, bottom) = table(builder, symbol_bits, [rows, columns], sequences, rising(columns))?;
    let longer = rows.max(columns);
    Ok(corner(
        builder,
        if rows < columns { &right } else { &bottom },
        longer,
        width_of(longer as u64),
    ))
}

fn rising(count: usize) -> Wires {
    [Wire::ONE, Wire::ZERO].repeat(count).into()
}

/// The differences along the right edge and along the bottom, from those along the top.
pub(super) fn table(
    builder: &mut Builder,
    symbol_bits: usize,
    [rows, columns]: [usize; 2],
    [a, b]: [Wires; 2],
    top: Wires,
) -> Result<(Wires, Wires)> {
    Ok(builder.grid(Grid {
        cell: cell(symbol_bits)?,
        shared: Wires::default(),
        rows: Axis { count: rows, data: a, state: rising(rows) },
        columns: Axis { count: columns, data: b, state: top },
    }))
}

/// The last entry of an edge whose first is `start`. Each difference is one less than its first wire
/// plus its second wire's inverse.
pub(super) fn corner(builder: &mut Builder, edge: &Wires, start: usize, width: usize) -> Word {
    let votes: Word =
        edge.to_vec().chunks(2).flat_map(|step| [step[0], builder.not(step[1])]).collect();
    let count = resize(&builder.count_ones(&votes), width);
    builder.add(&count, &constant(start as i128 - edge.len() as i128 / 2, width))
}

/// Three ANDs, beside those that compare the symbols.
pub(super) fn cell(symbol_bits: usize) -> Result<Arc<Circuit>> {
    let (mut builder, [a, b, v, h]) = Builder::with_words([symbol_bits, symbol_bits, 2, 2]);
    let e = builder.differ(&a, &b);
    let mut product = |left: &[Wire], right: &[Wire]| {
        let (left, right) = (builder.parity(left), builder.parity(right));
        builder.and(left, right)
    };
    let g0 = product(&[h[1], e], &[v[0], v[1], e]);
    let g1 = product(&[v[0], g0], &[v[1], g0]);
    let g2 = product(&[h[1], v[1], e, g0, g1], &[v[0], g1]);
    let next: [&[Wire]; 4] =
        [&[h[0], Wire::ONE], &[h[1], Wire::ONE, g2], &[v[1], g1], &[v[0], g1, g2]];
    let next = next.map(|terms| builder.parity(terms));
    builder.finish(next)
}
