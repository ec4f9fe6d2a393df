//! The cheapest way to raise to a pairing curve's seed, where inverses are free.

use std::collections::HashMap;

use num_bigint::BigInt;
use num_traits::ToPrimitive;

/// A product costs about this many cyclotomic squares.
const PRODUCT: usize = 3;

/// The tables that are tried: 1 alone; and 1, 17 and 35, which suit alt-bn128's seed.
const SHIFTS: [&[u32]; 2] = [&[], &[4, 1]];

/// What `raise_to_seed` in kernels/pairing/target.h follows.
pub(super) struct SeedChain {
    /// The table's exponents start at 1. Each next is the last shifted by one of these, plus 1.
    shifts: &'static [u32],
    /// From the most significant. 0 is no term, and ±n is entry number n of the table, from 1.
    pub digits: Vec<i32>,
}

fn cost(digits: &[i32]) -> usize {
    digits.len() + PRODUCT * digits.iter().filter(|&&digit| digit != 0).count()
}

fn exponents(shifts: &[u32]) -> Vec<i128> {
    shifts
        .iter()
        .fold(vec![1], |all, shift| [&all[..], &[all[all.len() - 1] << shift | 1]].concat())
}

fn cheapest(value: i128, table: &[i128], known: &mut HashMap<i128, Vec<i32>>) -> Vec<i32> {
    let terms = || table.iter().zip(1..).flat_map(|(&term, n)| [(term, n), (-term, -n)]);
    if let Some((_, digit)) = terms().find(|(term, _)| *term == value) {
        return vec![digit];
    } else if let Some(digits) = known.get(&value) {
        return digits.clone();
    }
    let lowest = terms()
        .chain([(0, 0)])
        .filter(|(term, _)| (value - term) % 2 == 0 && (value - term).abs() / 2 < value.abs());
    let ways =
        lowest.map(|(term, digit)| [cheapest((value - term) / 2, table, known), vec![digit]]);
    let best = ways.map(|way| way.concat()).min_by_key(|way| cost(way)).expect("1 always fits");
    known.insert(value, best.clone());
    best
}

impl SeedChain {
    pub fn of(seed: &BigInt) -> Self {
        let seed = seed.to_i128().expect("a seed has 64 bits");
        let chains = SHIFTS.map(|shifts| Self {
            shifts,
            digits: cheapest(seed, &exponents(shifts), &mut HashMap::new()),
        });
        let table = |shifts: &[u32]| shifts.iter().map(|&s| s as usize + PRODUCT).sum::<usize>();
        let total = |chain: &Self| table(chain.shifts) + cost(&chain.digits);
        chains.into_iter().min_by_key(total).expect("there are two")
    }

    /// The shifts, four bits each from the lowest.
    pub fn packed_shifts(&self) -> u32 {
        self.shifts.iter().rev().fold(0, |packed, shift| packed << 4 | shift)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_gives_its_seed_in_few_products() {
        let seeds = [4965661367192848881i128, -0xd201_0000_0001_0000, -0x4080_0000_0000_0001];
        for (seed, products) in seeds.into_iter().zip([13, 5, 2]) {
            let chain = SeedChain::of(&seed.into());
            let table = [&[0], &exponents(chain.shifts)[..]].concat();
            let term = |digit: i32| table[digit.unsigned_abs() as usize] * digit.signum() as i128;
            assert_eq!(chain.digits.iter().fold(0, |sum, &digit| 2 * sum + term(digit)), seed);
            let terms = chain.digits.iter().filter(|&&digit| digit != 0).count();
            assert_eq!(chain.shifts.len() + terms - 1, products);
        }
    }
}
