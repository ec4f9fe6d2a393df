//! Bitwise functions of three words, such as the choice and the majority in hash functions.
//!
//! If no term of such a function has all three words, it is one product of sums, plus a sum.

use super::{Graph, Int, Number, Op};

/// The truth tables of the three words.
const TABLES: [u8; 3] = [0xaa, 0xcc, 0xf0];
/// The most operations that are looked through.
const REACH: usize = 8;

/// The truth table of the sum of a set of the words; its fourth bit stands for all ones.
fn sum_table(set: usize) -> u8 {
    let terms = TABLES.into_iter().chain([0xff]).enumerate();
    terms.filter(|(place, _)| set >> place & 1 == 1).fold(0, |sum, (_, table)| sum ^ table)
}

impl Graph {
    /// `a op b` for a bitwise operation, with one AND a bit if it was written with more.
    pub fn logic(&mut self, op: Op, int: Int, a: Number, b: Number) -> Number {
        let Some((words, sets)) = self.one_product(op, int, [a, b]) else {
            return self.binary(op, int, a, b);
        };
        let [x, y, rest] = sets.map(|set| {
            let terms = words.into_iter().chain([Number::Known(int.wrap(-1))]).enumerate();
            let terms = terms.filter(|(place, _)| set >> place & 1 == 1).map(|(_, term)| term);
            terms.reduce(|sum, term| self.binary(Op::Xor, int, sum, term)).unwrap_or(Number::ZERO)
        });
        let product = self.binary(Op::And, int, x, y);
        if rest == Number::ZERO { product } else { self.binary(Op::Xor, int, product, rest) }
    }

    /// Three words, and the sets of them that make the two factors and the rest.
    fn one_product(
        &self,
        op: Op,
        int: Int,
        pair: [Number; 2],
    ) -> Option<([Number; 3], [usize; 3])> {
        let ones = Number::Known(int.wrap(-1));
        let is_plain = |x: &Number| matches!(x, Number::Secret(_)) || *x == ones;
        let bitwise = |number: Number| {
            let (op, own, [a, b, _]) = self.parts(number)?;
            let fits = matches!(op, Op::And | Op::Or | Op::Xor) && own == int;
            (fits && [a, b].iter().all(is_plain)).then_some((op, [a, b]))
        };
        if !pair.iter().all(is_plain) || pair.iter().all(|&x| bitwise(x).is_none()) {
            return None;
        }
        let (mut leaves, mut inner) = (pair.to_vec(), Vec::new());
        let mut ands = usize::from(op != Op::Xor);
        while inner.len() < REACH {
            let node = |x: &Number| x.node();
            let latest = leaves.iter().filter(|&&x| bitwise(x).is_some()).filter_map(node).max()?;
            let (own, operands) = bitwise(Number::Secret(latest))?;
            inner.push((Number::Secret(latest), own, operands));
            ands += usize::from(own != Op::Xor);
            leaves.extend(operands);
            leaves.retain(|x| node(x).is_some_and(|node| node != latest));
            leaves.sort_by_key(node);
            leaves.dedup();
            let (Ok(words), 2..) = (<[Number; 3]>::try_from(&leaves[..]), ands) else { continue };

            let mut tables = Vec::from_iter(words.into_iter().zip(TABLES).chain([(ones, 0xff)]));
            for &(number, op, operands) in inner.iter().rev().chain([&(Number::ZERO, op, pair)]) {
                let table =
                    |x| tables.iter().find(|known| known.0 == x).map(|known| known.1.into());
                let result = op.apply(Int::BYTE, [table(operands[0])?, table(operands[1])?, 0]);
                tables.push((number, result as u8));
            }
            let wanted = tables.last()?.1;
            let mut sets = (0..8 * 8 * 16).map(|all| [all >> 7, all >> 4 & 7, all & 15]);
            let gives = |&[x, y, rest]: &[usize; 3]| {
                sum_table(x) & sum_table(y) ^ sum_table(rest) == wanted
            };
            // A table with an odd number of ones has the product of all three.
            return Some((
                words,
                wanted.count_ones().is_multiple_of(2).then(|| sets.find(gives))??,
            ));
        }
        None
    }
}
