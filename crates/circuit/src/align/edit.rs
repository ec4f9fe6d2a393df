//! Edit distance, on the differences between neighbouring entries of the table.
//!
//! A difference is two wires: 10 is +1, 01 is −1, and equal wires are 0.

use std::sync::Arc;

use super::width_of;
use crate::{Axis, Builder, Circuit, Grid, Result, Wire, Wires, Word, constant, resize};

pub(super) fn circuit(symbol_bits: usize, [rows, columns]: [usize; 2]) -> Result<Arc<Circuit>> {
    let (mut builder, [a, b]) = Builder::new([rows * symbol_bits, columns * symbol_bits]);
    let axis =
        |count, data| Axis { count, data, state: [Wire::ONE, Wire::ZERO].repeat(count).into() };
    let (right_edge, bottom_edge) = builder.grid(Grid {
        cell: cell(symbol_bits)?,
        shared: Wires::default(),
        rows: axis(rows, a),
        columns: axis(columns, b),
    });
    // The corner is the longer length plus the differences along the shorter edge. Each of those
    // is one less than its first wire plus its second wire's inverse.
    let edge = if rows < columns { right_edge } else { bottom_edge }.to_vec();
    let votes: Word = edge.chunks(2).flat_map(|step| [step[0], builder.not(step[1])]).collect();
    let width = width_of(rows.max(columns) as u64);
    let count = resize(&builder.count_ones(&votes), width);
    let distance = builder.add(&count, &constant(rows.abs_diff(columns) as i128, width));
    builder.finish(distance)
}

/// Three ANDs, beside those that compare the symbols.
fn cell(symbol_bits: usize) -> Result<Arc<Circuit>> {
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
