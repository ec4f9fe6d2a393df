//! Discrete Laplace noise that neither side knows (Dwork, Kenthapadi, McSherry, Mironov and Naor, 2006).
//!
//! The noise of scale b is k with a chance in proportion to e^(−|k|/b), which is the difference of two
//! geometric draws. Bit i of such a draw is a coin of its own, set with the chance
//! 1 / (1 + e^(2^i / b)). A coin is the carry out of that chance plus 64 random bits, of which each
//! side draws a share.

use super::bits::plane_words;
use super::{Computer, Word, random_blocks};
use crate::Result;

const CHANCE_BITS: usize = 64;
/// Coins that are tossed together.
const STEP_COINS: usize = 1 << 18;
/// A coin whose exponent is above this has a chance under 2^-64, and is left out.
const LAST_EXPONENT: f64 = 45.0;

/// One bit of one draw.
struct Coin {
    column: usize,
    /// In 2^-64ths.
    chance: u128,
    worth: u128,
}

fn coins(scales: &[f64]) -> Vec<Coin> {
    let mut coins = Vec::new();
    for (column, scale) in scales.iter().enumerate() {
        let exponents = (0..127).map(|bit| (bit, (1u128 << bit) as f64 / scale));
        for (bit, exponent) in exponents.take_while(|&(_, exponent)| exponent <= LAST_EXPONENT) {
            let chance = ((1u128 << CHANCE_BITS) as f64 / (1.0 + exponent.exp())) as u128;
            let worths = [1 << bit, (1u128 << bit).wrapping_neg()];
            coins.extend(worths.map(|worth| Coin { column, chance, worth }));
        }
    }
    coins
}

impl Computer<'_> {
    /// No noise of this scale is larger.
    pub fn largest_noise(scale: f64) -> f64 {
        2.0 * LAST_EXPONENT * scale
    }

    /// About the bytes that the noise for one row takes.
    pub fn noise_bytes(scales: &[f64]) -> u64 {
        (coins(scales).len() * (CHANCE_BITS * 55 / 100 + 17)) as u64
    }

    /// Adds fresh noise to every cell of some rows, with one of `scales` for each column.
    pub fn add_noise(&mut self, scales: &[f64], rows: &mut [u128]) -> Result<()> {
        let (coins, cells) = (coins(scales), scales.len());
        if coins.is_empty() {
            return Ok(());
        }
        self.foresee_ands(rows.len() / cells * coins.len() * CHANCE_BITS);
        for rows in rows.chunks_mut(STEP_COINS.div_ceil(coins.len()) * cells) {
            let (count, leads) = (rows.len() / cells * coins.len(), self.leads);
            // The leader's figures alone count, since two machines may round them differently.
            let led = |figure: fn(&Coin) -> u128| {
                Vec::from_iter(coins.iter().cycle().take(count).map(|c| figure(c).times(leads)))
            };
            let chances = self.planes_of(&led(|coin| coin.chance), CHANCE_BITS);
            let draws = random_blocks(chances.len() / 2)?;
            let heads = self.carry(&chances, bytemuck::cast_slice(&draws), plane_words(count))?;
            let mut worths = led(|coin| coin.worth);
            self.select(&heads, (&[16], 1), &mut worths)?;
            for (row, worths) in rows.chunks_mut(cells).zip(worths.chunks(coins.len())) {
                for (coin, &worth) in coins.iter().zip(worths) {
                    row[coin.column] = row[coin.column].plus(worth);
                }
            }
        }
        Ok(())
    }
}
