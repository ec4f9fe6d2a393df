//! The gates of each operation, at the widths that the ranges allow.

use hushgrid_circuit::{Builder, Wire, Word, constant, resize, sign_extend};

use crate::gates::{float, negate_if, normalise, sum_columns};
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
        Op::CountOnes => resize(&builder.count_ones(&a.at(int.width())), width),
        Op::LeadingZeros => {
            let (shifted, count) = normalise(builder, &a.at(int.width()));
            // Zero has been shifted by one less than the width.
            let zero = builder.not(shifted[int.width() - 1]);
            let low = count.into_iter().map(|bit| builder.xor(bit, zero));
            resize(&Word::from_iter(low.chain([zero])), width)
        }
        Op::Float(float::Real::FromInteger, format) => {
            float::from_integer(builder, format, &a.word, a.sign())
        }
        Op::Float(real, format) => {
            let [x, y] = [a, b].map(|bits| bits.at(format.width()));
            float::operate(builder, real, format, [&x, &y], (int.width(), int.signed))
        }
        Op::Argument | Op::Call(_) | Op::Result | Op::Read => unreachable!("it has no gates"),
    };
    Bits { word, range }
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
