//! Gadgets on wires, beyond those of the circuit's builder.

pub mod float;
mod table;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hushgrid_circuit::{Builder, Wire, Word};

pub use table::look_up;

/// Adds bits, of which those in column `k` are worth 2^k, with one AND for each bit removed.
///
/// It adds the earliest bits first, as a carry-save tree does. Only one chain of carries then runs
/// along the columns, and sharing can make that shallow.
pub fn sum_columns(builder: &mut Builder, columns: Vec<Word>) -> Word {
    // Each bit goes with the levels of adders before it.
    let mut carries = Vec::<(Wire, u32)>::new();
    let mut sum = Word::new();
    for column in columns {
        carries.extend(column.into_iter().map(|bit| (bit, 0)));
        let mut column = std::mem::take(&mut carries);
        column.sort_unstable();
        let mut bits = Vec::<(Wire, u32)>::new();
        for &(bit, level) in column.iter().filter(|&&(bit, _)| bit != Wire::ZERO) {
            // A bit that occurs twice is a carry for nothing, which halves the cost of a square.
            match bits.pop_if(|last| last.0 == bit) {
                Some(twin) => carries.push(twin),
                None => bits.push((bit, level)),
            }
        }
        if bits.len().is_multiple_of(2) {
            bits.push((Wire::ZERO, 0));
        }
        let mut queue =
            BinaryHeap::from_iter(bits.into_iter().map(|(bit, level)| Reverse((level, bit))));
        while queue.len() > 1 {
            let [a, b, c] = [(); 3].map(|()| queue.pop().expect("their number is odd").0);
            let (low, high) = builder.add_bits(a.1, b.1, c.1);
            queue.push(Reverse((c.0, low)));
            carries.push((high, c.0 + 1));
        }
        sum.extend(queue.pop().map(|Reverse((_, bit))| bit));
    }
    sum
}

pub fn negate_if(builder: &mut Builder, condition: Wire, word: &[Wire]) -> Word {
    let flipped: Word = word.iter().map(|&bit| builder.xor(bit, condition)).collect();
    builder.add_with_carry(&flipped, &[], condition).0
}

/// `a · b`, with all its bits.
pub fn product(builder: &mut Builder, a: &[Wire], b: &[Wire]) -> Word {
    let mut columns = vec![Word::new(); a.len() + b.len()];
    for (i, &x) in a.iter().enumerate() {
        b.iter().enumerate().for_each(|(j, &y)| columns[i + j].push(builder.and(x, y)));
    }
    sum_columns(builder, columns)
}

/// The word where `condition` holds, and else zero.
pub fn masked(builder: &mut Builder, condition: Wire, word: &[Wire]) -> Word {
    word.iter().map(|&bit| builder.and(bit, condition)).collect()
}

pub fn none(builder: &mut Builder, bits: &[Wire]) -> Wire {
    let any = builder.any(bits);
    builder.not(any)
}

pub fn inverse(builder: &mut Builder, word: &[Wire]) -> Word {
    word.iter().map(|&bit| builder.not(bit)).collect()
}

/// Shifts left by `places` if `condition` holds, which it may only if no set bit is lost.
pub fn raise_if(builder: &mut Builder, condition: Wire, word: &[Wire], places: usize) -> Word {
    let moving = masked(builder, condition, &word[..word.len() - places]);
    let mut raised = word.to_vec();
    for (from, bit) in moving.into_iter().enumerate() {
        raised[from] = builder.xor(raised[from], bit);
        raised[from + places] = builder.xor(raised[from + places], bit);
    }
    raised
}

/// Shifts left until the top bit is set, and tells how far. Zero goes as far as can be told.
pub fn normalise(builder: &mut Builder, word: &[Wire]) -> (Word, Word) {
    let stages = word.len().next_power_of_two().ilog2() as usize;
    let (mut word, mut count) = (word.to_vec(), vec![Wire::ZERO; stages]);
    for stage in (0..stages).rev() {
        count[stage] = none(builder, &word[word.len() - (1 << stage)..]);
        word = raise_if(builder, count[stage], &word, 1 << stage);
    }
    (word, count)
}

/// Shifts right by any amount, and tells whether a set bit was lost.
pub fn lower(builder: &mut Builder, word: &[Wire], amount: &[Wire]) -> (Word, Wire) {
    let stages = amount.len().min(word.len().ilog2() as usize + 1);
    let (mut word, mut lost) = (word.to_vec(), Wire::ZERO);
    let too_far = builder.any(&amount[stages..]);
    for (stage, &bit) in amount[..stages].iter().enumerate() {
        let bit = builder.or(bit, too_far);
        let (low, high) = word.split_at(1 << stage);
        let any = builder.any(low);
        let falls = builder.and(any, bit);
        (lost, word) = (builder.or(lost, falls), builder.select(bit, high, &word));
    }
    (word, lost)
}
