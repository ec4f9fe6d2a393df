//! Addition chains for a fixed exponent, in the steps that kernels/field/root.h follows.

use num_bigint::BigUint;
use num_traits::Zero;

const NONE: u32 = 15;
const BASE: u32 = 0;
const ONE: u32 = 1;

/// Loads a register, squares, multiplies by a register, and stores to one.
#[derive(Clone, Copy)]
struct Step {
    load: u32,
    squarings: u32,
    factor: u32,
    store: u32,
}

/// Steps that fill registers, and the odd exponent that each of those registers then holds.
struct Dictionary {
    steps: Vec<Step>,
    words: Vec<(u32, u64)>,
}

/// Runs of 1, 2, 4, ... ones: for the sparse primes of the standards.
fn runs(doublings: u32) -> Dictionary {
    let mut dictionary = Dictionary { steps: vec![], words: vec![(BASE, 1)] };
    for i in 0..doublings {
        let (last, store) = (dictionary.words[i as usize].0, 2 + i);
        dictionary.steps.push(Step { load: last, squarings: 1 << i, factor: last, store });
        dictionary.words.push((store, u64::MAX >> (64 - (2 << i))));
    }
    dictionary
}

/// The odd numbers up to 15: for any other prime.
fn windows() -> Dictionary {
    let square = Step { load: BASE, squarings: 1, factor: NONE, store: 2 };
    let mut dictionary = Dictionary { steps: vec![square], words: vec![(BASE, 1)] };
    for i in 0..7 {
        let (load, store) = (dictionary.words[i as usize].0, 3 + i);
        dictionary.steps.push(Step { load, squarings: 0, factor: 2, store });
        dictionary.words.push((store, u64::from(3 + 2 * i)));
    }
    dictionary
}

/// Covers the exponent from the top with the longest word that fits at each place.
fn cover(exponent: &BigUint, Dictionary { mut steps, words }: Dictionary) -> Vec<Step> {
    let mut left = exponent.bits();
    let mut squarings = 0;
    while left > 0 {
        let length = |word: u64| u64::from(word.ilog2()) + 1;
        let fits = |word: u64| {
            length(word) <= left
                && (0..length(word))
                    .all(|i| exponent.bit(left - length(word) + i) == (word >> i & 1 == 1))
        };
        let Some(&(register, word)) = words.iter().rev().find(|&&(_, word)| fits(word)) else {
            (left, squarings) = (left - 1, squarings + 1);
            continue;
        };
        steps.push(if left == exponent.bits() {
            Step { load: register, squarings: 0, factor: NONE, store: NONE }
        } else {
            let squarings = squarings + length(word) as u32;
            Step { load: NONE, squarings, factor: register, store: NONE }
        });
        (left, squarings) = (left - length(word), 0);
    }
    let load = if exponent.is_zero() { ONE } else { NONE };
    steps.push(Step { load, squarings, factor: NONE, store: NONE });
    steps
}

/// The cheapest of a few chains, ended by a zero.
pub(super) fn encode(exponent: &BigUint) -> Vec<u32> {
    let cost = |step: &Step| 2 * step.squarings + if step.factor == NONE { 0 } else { 3 };
    let chains = (0..=6).map(runs).chain([windows()]).map(|words| cover(exponent, words));
    let best = chains.min_by_key(|steps| steps.iter().map(cost).sum::<u32>()).unwrap_or_default();
    let code = |step: &Step| step.load | step.factor << 4 | step.store << 8 | step.squarings << 12;
    best.iter().map(code).chain([0]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::number::power_of_two;

    fn exponent_of(codes: &[u32]) -> BigUint {
        let mut registers = vec![BigUint::zero(); 16];
        registers[0] = 1u8.into();
        let mut power = registers[0].clone();
        for code in codes.iter().take_while(|&&code| code != 0) {
            let [load, factor, store] = [0, 4, 8].map(|shift| (code >> shift & 15) as usize);
            if load != 15 {
                power = registers[load].clone();
            }
            power = (power << (code >> 12)) + &registers[factor];
            if store != 15 {
                assert!(store < 10, "the kernel has ten registers");
                registers[store] = power.clone();
            }
        }
        power
    }

    #[test]
    fn chains_reach_their_exponent() {
        let dense = (1..330).map(|power| BigUint::from(3u8).pow(power));
        let sparse = (2..521).map(|bits| power_of_two(bits) - power_of_two(bits / 3) - 1u8);
        for exponent in (0u32..300).map(BigUint::from).chain(dense).chain(sparse) {
            assert_eq!(exponent_of(&encode(&exponent)), exponent);
        }
    }
}
