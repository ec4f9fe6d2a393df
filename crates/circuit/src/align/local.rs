//! Smith-Waterman by Gotoh's recurrence:
//!
//! ```text
//! H = max(0, diagonal + score, E, F)
//! E to the right = max(E, H − open) − extend        F below = max(F, H − open) − extend
//! ```
//!
//! E, F and the neighbouring H all lie close together, however large they are. So the gap scores
//! are kept only modulo a small power of two, and just three operations need the full width.

use std::sync::Arc;

use super::{Gaps, Lookup, Matrix, width_of};
use crate::{
    Axis, Builder, Circuit, Grid, Party, Result, Wire, Wires, Word, constant, resize, sign_extend,
};

struct Widths {
    /// Holds any H.
    full: usize,
    /// Holds, with a sign, the difference of any two values that a cell compares.
    near: usize,
    /// Holds, with a sign, H less the diagonal.
    gain: usize,
}

impl Widths {
    /// With M the best entry and g the cost of a gap of one, neighbours differ by −g to M + g.
    /// So E and F exceed the diagonal by −2g to M + open.
    fn new(matrix: &Matrix, gaps: Gaps, shorter: usize) -> Self {
        let (low, high) = matrix.range();
        let (loss, best) = (u64::from(low.unsigned_abs()), u64::from(high.unsigned_abs()));
        let (gap, most) = (u64::from(gaps.open + gaps.extend), best + u64::from(gaps.open));
        let near = width_of(most + loss.max(2 * gap)) + 1;
        Self {
            full: width_of(best * shorter as u64).max(near),
            near,
            gain: width_of(most.max(loss)) + 1,
        }
    }
}

pub(super) fn circuit(
    matrix: &Matrix,
    gaps: Gaps,
    lookup: &Lookup,
    [rows, columns]: [usize; 2],
) -> Result<Arc<Circuit>> {
    let widths = Widths::new(matrix, gaps, rows.min(columns));
    let (mut builder, [a, b]) = Builder::new([rows, columns].map(|n| n * lookup.code_bits()));
    if rows == 0 || columns == 0 {
        return builder.finish([Wire::ZERO]);
    }
    let a = builder.lanes(&lookup.encoder(Party::A)?, rows, Wires::default(), a);
    let b = builder.lanes(&lookup.encoder(Party::B)?, columns, Wires::default(), b);
    let (zero, first_gap) =
        (constant(0, widths.full), constant(-i128::from(gaps.open + gaps.extend), widths.near));
    let axis = |count, data, edge: Word| {
        let edge = Wires::from(edge);
        Axis { count, data, state: Wires::concat(std::iter::repeat_n(&edge, count)) }
    };
    let (right_edge, _) = builder.grid(Grid {
        cell: cell(matrix, gaps, lookup, &widths)?,
        shared: Wires::default(),
        rows: axis(rows, a, [&zero[..], &first_gap, &zero].concat()),
        columns: axis(columns, b, [zero, first_gap].concat()),
    });
    let state = right_edge.len() / rows;
    let bests = Vec::from_iter(
        (1..=rows).map(|row| right_edge.slice(row * state - widths.full..row * state)),
    );
    let best = largest(&mut builder, Wires::concat(&bests), widths.full)?;
    builder.finish(best)
}

/// A row carries the next diagonal, E and its best H so far. A column carries H and F.
fn cell(matrix: &Matrix, gaps: Gaps, lookup: &Lookup, widths: &Widths) -> Result<Arc<Circuit>> {
    let (&Widths { full, near, gain }, symbol) = (widths, lookup.symbol_bits());
    let (mut builder, [a, b, diagonal, e, best, above, f]) =
        Builder::with_words([symbol, symbol, full, near, full, full, near]);
    let low = matrix.range().0;
    let entry = lookup.build(&mut builder, &a, &b);
    let signed = entry.len() + 1;
    let score = builder.add(&entry, &constant(low.into(), signed));

    let by_gap = nearby_max(&mut builder, &e, &f);
    let by_gap = builder.subtract(&by_gap, &diagonal[..near]);
    let rise = nearby_max(&mut builder, &by_gap, &sign_extend(&score, near));
    let mut h = builder.add(&resize(&diagonal, full + 1), &sign_extend(&rise[..gain], full + 1));

    // A negative sum is no less than `low`, so its upper bits are all ones and clear for free.
    let negative = h.remove(full);
    let (positive, varying) =
        (builder.not(negative), width_of(low.unsigned_abs().saturating_sub(1).into()));
    for (place, bit) in h.iter_mut().enumerate() {
        *bit =
            if place < varying { builder.and(*bit, positive) } else { builder.xor(*bit, negative) };
    }

    let opened = builder.subtract(&h[..near], &constant(gaps.open.into(), near));
    let [e, f] = [e, f].map(|gap| {
        let kept = nearby_max(&mut builder, &gap, &opened);
        builder.subtract(&kept, &constant(gaps.extend.into(), near))
    });
    let best = builder.max(&best, &h);
    builder.finish([above, e, best, h, f].concat())
}

/// The larger of two residues whose true values differ by less than half the modulus.
fn nearby_max(builder: &mut Builder, a: &[Wire], b: &[Wire]) -> Word {
    let less = builder.subtract(a, b)[a.len() - 1];
    builder.select(less, b, a)
}

/// The largest of at least one word, by a tournament.
fn largest(builder: &mut Builder, mut words: Wires, width: usize) -> Result<Wires> {
    let (mut pair, [a, b]) = Builder::with_words([width, width]);
    let larger = pair.max(&a, &b);
    let pair = pair.finish(larger)?;
    while words.len() > width {
        let pairs = words.len() / (2 * width);
        let paired = 2 * width * pairs;
        let winners = builder.lanes(&pair, pairs, Wires::default(), words.slice(0..paired));
        words = Wires::concat([&winners, &words.slice(paired..words.len())]);
    }
    Ok(words)
}
