//! The gates of each operation, at the widths that the ranges allow.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hushgrid_circuit::{Builder, Wire, Word, constant, resize, sign_extend};

use crate::words::{Int, Op, Range};

/// A value on wires, in the format of its range.
#[derive(Clone)]
pub struct Bits {
    pub word: Word,
    pub range: Range,
}

impl Bits {
    pub fn known(value: i128) -> Self {
        let range = Range::point(value);
        Self { word: constant(value, range.format().width()), range }
    }

    /// The value modulo 2^width.
    pub fn at(&self, width: usize) -> Word {
        if self.range.low < 0 { sign_extend(&self.word, width) } else { resize(&self.word, width) }
    }

    fn sign(&self) -> Wire {
        if self.range.low < 0 { self.word[self.word.len() - 1] } else { Wire::ZERO }
    }
}

pub fn operate(builder: &mut Builder, op: Op, int: Int, [a, b, c]: [&Bits; 3]) -> Bits {
    let range = Range::of(op, int, [a.range, b.range, c.range]);
    if let Some(value) = range.single() {
        return Bits::known(value);
    }
    let width = range.format().width();
    let (x, y) = (a.at(width), b.at(width));
    let mut bitwise = |gate: fn(&mut Builder, Wire, Wire) -> Wire| {
        x.iter().zip(&y).map(|(&x, &y)| gate(builder, x, y)).collect()
    };
    let word = match op {
        Op::Input | Op::Cast => x,
        Op::And => bitwise(Builder::and),
        Op::Or => bitwise(Builder::or),
        Op::Xor => bitwise(Builder::xor),
        Op::Add => builder.add(&x, &y),
        Op::Subtract => builder.subtract(&x, &y),
        Op::Multiply => multiply(builder, a, b, width),
        Op::Divide | Op::Remainder => divide(builder, op, a, b, width),
        Op::ShiftLeft | Op::ShiftRight => shift(builder, op, a, b, width),
        Op::Less => vec![less(builder, a, b)],
        Op::Equal => {
            let common = a.range.join(b.range).format().width();
            let differ = builder.differ(&a.at(common), &b.at(common));
            vec![builder.not(differ)]
        }
        Op::Min | Op::Max => {
            let less = less(builder, a, b);
            if op == Op::Min { builder.select(less, &x, &y) } else { builder.select(less, &y, &x) }
        }
        Op::Select => builder.select(c.word[0], &x, &y),
    };
    Bits { word, range }
}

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

fn less(builder: &mut Builder, a: &Bits, b: &Bits) -> Wire {
    if a.range.high < b.range.low || b.range.high <= a.range.low {
        return Wire::constant(a.range.high < b.range.low);
    }
    let common = a.range.join(b.range).format();
    let (a, b) = (a.at(common.width()), b.at(common.width()));
    if common.signed { builder.less_signed(&a, &b) } else { builder.less(&a, &b) }
}

fn multiply(builder: &mut Builder, a: &Bits, b: &Bits, width: usize) -> Word {
    let mut columns = vec![Word::new(); width];
    let is_sign = |bits: &Bits, place: usize| bits.range.low < 0 && place + 1 == bits.word.len();
    let mut correction = 0i128;
    for (i, &x) in a.word.iter().enumerate().take(width) {
        for (j, &y) in b.word.iter().enumerate().take(width - i) {
            let mut product = builder.and(x, y);
            // A sign bit weighs −2^k, and −p = ¬p − 1, so no operand needs extending.
            if is_sign(a, i) != is_sign(b, j) && product != Wire::ZERO && i + j + 1 < width {
                product = builder.not(product);
                correction -= 1 << (i + j);
            }
            columns[i + j].push(product);
        }
    }
    columns.iter_mut().zip(constant(correction, width)).for_each(|(column, bit)| column.push(bit));
    sum_columns(builder, columns)
}

fn negate_if(builder: &mut Builder, condition: Wire, word: &[Wire]) -> Word {
    let flipped: Word = word.iter().map(|&bit| builder.xor(bit, condition)).collect();
    builder.add_with_carry(&flipped, &[], condition).0
}

/// Divides the magnitudes, then puts the sign back.
fn divide(builder: &mut Builder, op: Op, a: &Bits, b: &Bits, width: usize) -> Word {
    let [dividend, divisor] = [a, b].map(|bits| {
        let magnitude = negate_if(builder, bits.sign(), &bits.word);
        resize(&magnitude, Range::point(bits.range.magnitude()).format().width())
    });
    let (mut quotient, mut remainder) = match b.range.single().map(i128::unsigned_abs) {
        Some(power) if power.is_power_of_two() => {
            let (low, high) = dividend.split_at(dividend.len().min(power.ilog2() as usize));
            (high.to_vec(), low.to_vec())
        }
        _ => divide_without_restoring(builder, &dividend, &divisor),
    };
    let nonzero = if b.range.contains(0) { builder.any(&b.word) } else { Wire::ONE };
    let zero = builder.not(nonzero);
    if op == Op::Remainder {
        let rest = dividend.iter().skip(remainder.len());
        remainder.extend(rest.map(|&bit| builder.and(bit, zero)));
        return negate_if(builder, a.sign(), &resize(&remainder, width));
    }
    // A zero divisor gives all ones by itself, unless the dividend outgrows the remainder's wires.
    if dividend.len() > divisor.len() {
        quotient.iter_mut().for_each(|bit| *bit = builder.or(*bit, zero));
    }
    quotient.resize(width, zero);
    let negative = builder.xor(a.sign(), b.sign());
    negate_if(builder, negative, &quotient)
}

/// One addition or subtraction, chosen by XOR, for each bit of the dividend.
fn divide_without_restoring(builder: &mut Builder, a: &[Wire], b: &[Wire]) -> (Word, Word) {
    let wide = resize(b, b.len() + 1);
    let (mut quotient, mut remainder) = (constant(0, a.len()), constant(0, wide.len()));
    let mut subtract = Wire::ONE;
    for (place, &bit) in a.iter().enumerate().rev() {
        remainder.pop();
        remainder.insert(0, bit);
        let term: Word = wide.iter().map(|&bit| builder.xor(bit, subtract)).collect();
        remainder = builder.add_with_carry(&remainder, &term, subtract).0;
        subtract = builder.not(remainder[b.len()]);
        quotient[place] = subtract;
    }
    let owed: Word = b.iter().map(|&bit| builder.and(bit, remainder[b.len()])).collect();
    (quotient, builder.add(&remainder[..b.len()], &owed))
}

fn shift(builder: &mut Builder, op: Op, a: &Bits, amount: &Bits, width: usize) -> Word {
    let mut word = a.at(width.max(a.word.len()));
    for (place, &bit) in amount.at(6).iter().enumerate().rev() {
        let moved = (0..word.len()).map(|index| match op {
            Op::ShiftLeft => index.checked_sub(1 << place).map_or(Wire::ZERO, |from| word[from]),
            _ => word.get(index + (1 << place)).copied().unwrap_or(a.sign()),
        });
        word = match bit {
            Wire::ZERO => continue,
            Wire::ONE => moved.collect(),
            _ => builder.select(bit, &moved.collect::<Word>(), &word),
        };
    }
    resize(&word, width)
}
