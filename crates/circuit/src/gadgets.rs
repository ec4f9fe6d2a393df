//! Arithmetic on words of wires. Each comment gives the ANDs for `n` bits; constants cost fewer.
//!
//! Words are unsigned. Where two differ in width, the narrower is extended with zeros.

use crate::{Builder, Wire};

/// A number: its least significant bit comes first.
pub type Word = Vec<Wire>;

/// `value` in two's complement.
pub fn constant(value: i128, width: usize) -> Word {
    (0..width).map(|bit| Wire::constant(value >> bit.min(127) & 1 == 1)).collect()
}

/// The word cut short, or extended with zeros.
pub fn resize(word: &[Wire], width: usize) -> Word {
    (0..width).map(|index| bit(word, index)).collect()
}

/// The word cut short, or extended with its last bit.
pub fn sign_extend(word: &[Wire], width: usize) -> Word {
    (0..width).map(|index| bit(word, index.min(word.len().saturating_sub(1)))).collect()
}

fn bit(word: &[Wire], index: usize) -> Wire {
    word.get(index).copied().unwrap_or(Wire::ZERO)
}

fn pairs(a: &[Wire], b: &[Wire]) -> impl Iterator<Item = (Wire, Wire)> {
    (0..a.len().max(b.len())).map(move |index| (bit(a, index), bit(b, index)))
}

impl Builder {
    /// `a ∨ b`: 1.
    pub fn or(&mut self, a: Wire, b: Wire) -> Wire {
        self.add_bits(a, b, Wire::ONE).1
    }

    /// The XOR of all the bits: 0.
    pub fn parity(&mut self, bits: &[Wire]) -> Wire {
        self.tree(bits, Wire::ZERO, Self::xor)
    }

    /// Whether any bit is set: n − 1.
    pub fn any(&mut self, bits: &[Wire]) -> Wire {
        self.tree(bits, Wire::ZERO, Self::or)
    }

    /// Whether two words differ: n − 1.
    pub fn differ(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let differences: Word = pairs(a, b).map(|(a, b)| self.xor(a, b)).collect();
        self.any(&differences)
    }

    /// `if condition { a } else { b }`: n.
    pub fn select(&mut self, condition: Wire, a: &[Wire], b: &[Wire]) -> Word {
        let choose = |(a, b)| {
            let difference = self.xor(a, b);
            let change = self.and(condition, difference);
            self.xor(b, change)
        };
        pairs(a, b).map(choose).collect()
    }

    /// The sum and the carry of three bits: 1.
    pub fn add_bits(&mut self, a: Wire, b: Wire, c: Wire) -> (Wire, Wire) {
        // With a constant as `c`, the product below folds whenever the carry does.
        let mut bits = [a, b, c];
        bits.sort_unstable();
        let [c, b, a] = bits;
        let (ac, bc) = (self.xor(a, c), self.xor(b, c));
        let product = self.and(ac, bc);
        (self.xor(ac, b), self.xor(product, c))
    }

    /// `a + b + carry`, and the carry out: n.
    pub fn add_with_carry(&mut self, a: &[Wire], b: &[Wire], mut carry: Wire) -> (Word, Wire) {
        let mut sum = Word::new();
        for (a, b) in pairs(a, b) {
            let (low, high) = self.add_bits(a, b, carry);
            sum.push(low);
            carry = high;
        }
        (sum, carry)
    }

    /// `a + b` modulo 2^n: n − 1.
    pub fn add(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        self.add_with_carry(a, b, Wire::ZERO).0
    }

    /// `a − b` modulo 2^n, and whether `a < b`: n.
    pub fn subtract_with_borrow(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Wire) {
        let inverse: Word = pairs(a, b).map(|(_, b)| self.not(b)).collect();
        let (difference, carry) = self.add_with_carry(a, &inverse, Wire::ONE);
        (difference, self.not(carry))
    }

    /// `a − b` modulo 2^n: n − 1.
    pub fn subtract(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        self.subtract_with_borrow(a, b).0
    }

    /// `a < b`: n.
    pub fn less(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        self.subtract_with_borrow(a, b).1
    }

    /// `a < b` in two's complement: n.
    pub fn less_signed(&mut self, a: &[Wire], b: &[Wire]) -> Wire {
        let width = a.len().max(b.len());
        let [a, b] = [a, b].map(|word| sign_extend(word, width));
        let signs = [&a, &b].map(|word| bit(word, width.saturating_sub(1)));
        let unsigned = self.less(&a, &b);
        self.parity(&[unsigned, signs[0], signs[1]])
    }

    /// The larger word: 2n.
    pub fn max(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let less = self.less(a, b);
        self.select(less, b, a)
    }

    /// `a · b` modulo 2^n: n² − n + 1.
    pub fn multiply(&mut self, a: &[Wire], b: &[Wire]) -> Word {
        let width = a.len().max(b.len());
        let mut product = constant(0, width);
        for (shift, &factor) in b.iter().enumerate() {
            let row: Word = a.iter().take(width - shift).map(|&a| self.and(a, factor)).collect();
            let sum = self.add(&product[shift..], &row);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and remainder: n² + 3n at most. Dividing by zero gives all ones, and `a`.
    pub fn divide(&mut self, a: &[Wire], b: &[Wire]) -> (Word, Word) {
        let width = a.len().max(b.len());
        // After k steps the remainder has k bits, and a wider divisor cannot fit.
        let mut wider_than = vec![Wire::ZERO; width + 1];
        for bits in (1..width).rev() {
            wider_than[bits] = self.or(wider_than[bits + 1], bit(b, bits));
        }
        let (mut quotient, mut remainder) = (constant(0, width), Word::new());
        for place in (0..width).rev() {
            remainder.insert(0, bit(a, place));
            let divisor = resize(b, remainder.len());
            let (difference, borrow) = self.subtract_with_borrow(&remainder, &divisor);
            let too_large = self.or(borrow, wider_than[remainder.len()]);
            remainder = self.select(too_large, &remainder, &difference);
            quotient[place] = self.not(too_large);
        }
        (quotient, remainder)
    }

    /// The number of bits that are set: n less the ones in n's own binary form, which is optimal.
    pub fn count_ones(&mut self, bits: &[Wire]) -> Word {
        let (mut count, mut column) =
            (Word::new(), std::collections::VecDeque::from(bits.to_vec()));
        while !column.is_empty() {
            let mut carries = std::collections::VecDeque::new();
            // A queue makes a tree of the adders, so that they are shallow too.
            while column.len() > 1 {
                let [a, b, c] = [(); 3].map(|()| column.pop_front().unwrap_or(Wire::ZERO));
                let (sum, carry) = self.add_bits(a, b, c);
                column.push_back(sum);
                carries.push_back(carry);
            }
            count.push(column[0]);
            column = carries;
        }
        count
    }

    /// `words[index]`, or zero past the end: n for each word but one.
    pub fn choose(&mut self, index: &[Wire], words: &[Word]) -> Word {
        let mut words = words.to_vec();
        for &odd in index {
            let pick = |pair: &[Word]| self.select(odd, pair.get(1).map_or(&[], |w| w), &pair[0]);
            words = words.chunks(2).map(pick).collect();
        }
        words.into_iter().next().unwrap_or_default()
    }

    fn tree(&mut self, bits: &[Wire], unit: Wire, join: fn(&mut Self, Wire, Wire) -> Wire) -> Wire {
        if bits.len() < 2 {
            return bits.first().copied().unwrap_or(unit);
        }
        let (low, high) = bits.split_at(bits.len() / 2);
        let (low, high) = (self.tree(low, unit, join), self.tree(high, unit, join));
        join(self, low, high)
    }
}
