//! Edit distance up to a bound, on just the diagonals that a path of that cost can visit (Ukkonen, 1985).
//!
//! A loop takes two anti-diagonals at a time. Its state is the difference across each pair of
//! neighbouring diagonals, and the symbols that the band is passing. Beyond the band a difference is
//! +1, which only leaves paths out. Before the sequences begin, an entry is the distance of its
//! diagonal from the main one, and cells keep that whatever symbols they are given.

use std::sync::Arc;

use super::{edit, width_of};
use crate::{Builder, Circuit, Repeat, Result, Wire, Wires, Word, constant, resize};

/// The distance, or `most + 1` if it is more than `most`.
pub(super) fn circuit(symbol_bits: usize, lengths: [usize; 2], most: u64) -> Result<Arc<Circuit>> {
    let (mut builder, [a, b]) = Builder::new(lengths.map(|length| length * symbol_bits));
    let [rows, columns] = lengths;
    let most = most.min(rows.max(columns) as u64) as usize;
    let over = constant(most as i128 + 1, width_of(most as u64 + 1));
    let Some(spare) = most.checked_sub(rows.abs_diff(columns)) else { return builder.finish(over) };

    // A diagonal's number is its column less its row.
    let last = columns as isize - rows as isize;
    let band = Band {
        low: last.min(0) - spare as isize / 2,
        high: last.max(0) + spare as isize / 2,
        last,
    };
    let distance = if (most + 1) * (rows + columns) / 2 < rows * columns {
        band.distance(&mut builder, symbol_bits, [a, b])?
    } else {
        edit::distance(&mut builder, symbol_bits, lengths, [a, b])?
    };
    let is_near = builder.less(&distance, &over);
    let answer = builder.select(is_near, &resize(&distance, over.len()), &over);
    builder.finish(answer)
}

struct Band {
    low: isize,
    high: isize,
    /// The diagonal of the answer.
    last: isize,
}

impl Band {
    /// The row and the column of a diagonal's cell in turn 0, counted from 0.
    fn place(diagonal: isize) -> [isize; 2] {
        [(-diagonal).div_euclid(2), diagonal.div_euclid(2)]
    }

    /// For each sequence, the places that turn 0 reads.
    fn windows(&self) -> [std::ops::Range<isize>; 2] {
        let [low, high] = [self.low, self.high].map(Self::place);
        [high[0]..low[0] + 1, low[1]..high[1] + 1]
    }

    fn distance(&self, builder: &mut Builder, bits: usize, sequences: [Wires; 2]) -> Result<Word> {
        let turns = ((sequences[0].len() + sequences[1].len()) / bits).div_ceil(2);
        let (windows, zero) = (self.windows(), Wires::from(constant(0, bits)));
        let symbol = |side: usize, place: isize| {
            let own =
                usize::try_from(place).map(|at| sequences[side].slice(at * bits..(at + 1) * bits));
            own.ok().filter(|own| !own.is_empty()).unwrap_or_else(|| zero.clone())
        };
        let each = (0..turns as isize)
            .flat_map(|turn| [0, 1].map(|side| symbol(side, windows[side].end - 1 + turn)));
        let passing = [0, 1].map(|side| {
            (windows[side].start..windows[side].end - 1).map(move |place| symbol(side, place))
        });
        // From the odd diagonal of each pair to the even one, the distance from the main one changes by 1.
        let differences = (self.low..self.high).map(|lower| {
            let rises = (lower >= 0) == (lower % 2 != 0);
            Wires::from([Wire::constant(rises), Wire::constant(!rises)])
        });
        let state =
            Wires::concat(&Vec::from_iter(passing.into_iter().flatten().chain(differences)));
        let (first_result, each) = (state.len(), Wires::concat(&Vec::from_iter(each)));
        let outputs = builder.repeat(Repeat {
            body: self.turn(bits)?,
            count: turns,
            shared: Wires::default(),
            each,
            state,
        });
        let rises = builder.count_ones(&outputs.slice(first_result..outputs.len()).to_vec());
        let start = self.last.unsigned_abs();
        Ok(builder.add(&rises, &constant(start as i128, width_of((start + turns) as u64))))
    }

    /// The cells of the odd diagonals, and then of the even. Its result is whether the answer's rose.
    fn turn(&self, bits: usize) -> Result<Arc<Circuit>> {
        let (cell, windows, pairs) =
            (edit::cell(bits)?, self.windows(), self.high.abs_diff(self.low));
        let [kept_a, kept_b] = windows.each_ref().map(|window| (window.len() - 1) * bits);
        let (mut builder, [new_a, new_b, a, b, differences]) =
            Builder::with_words([bits, bits, kept_a, kept_b, 2 * pairs]);
        let (symbols, outside) =
            ([[a, new_a].concat(), [b, new_b].concat()], [Wire::ONE, Wire::ZERO]);
        let (mut differences, mut rise) =
            ([&outside[..], &differences, &outside].concat(), Wire::ZERO);
        for parity in [1, 0] {
            for diagonal in
                (self.low..=self.high).filter(|diagonal| diagonal.rem_euclid(2) == parity)
            {
                let [a, b] = [0, 1].map(|side| {
                    &symbols[side]
                        [Self::place(diagonal)[side].abs_diff(windows[side].start) * bits..][..bits]
                });
                let own = &mut differences[2 * diagonal.abs_diff(self.low)..][..4];
                let next = builder.inline(&cell, &[a, b, own].concat());
                // An entry exceeds the last of its diagonal by 0 or 1, which is the sum of these two.
                if diagonal == self.last {
                    rise = builder.parity(&[own[2], own[3], next[0], next[1]]);
                }
                own.copy_from_slice(&[&next[2..], &next[..2]].concat());
            }
        }
        builder.finish(
            [&symbols[0][bits..], &symbols[1][bits..], &differences[2..2 + 2 * pairs], &[rise]]
                .concat(),
        )
    }
}
