//! Cuckoo hashing without a stash. Each key may go to one bin in each third of the table.

use super::layout::CHOICES;
use hushgrid_ot::symmetric::Cipher;

/// In a bin that has no key.
pub(crate) const EMPTY: u32 = u32::MAX;

/// Each key's bins.
pub(super) fn choices(cipher: &Cipher, keys: &[u128], bins: usize) -> Vec<[u32; CHOICES]> {
    const BITS: usize = 128 / CHOICES;
    let (mut random, third) = (keys.to_vec(), (bins / CHOICES) as u128);
    cipher.encrypt(&mut random);
    let spread = |random: u128| {
        std::array::from_fn(|choice| {
            let piece = random >> (BITS * choice) & ((1 << BITS) - 1);
            (choice as u128 * third + ((piece * third) >> BITS)) as u32
        })
    };
    random.into_iter().map(spread).collect()
}

/// Each bin's key, by its index; or `None` if there is no such placement.
///
/// A bin's label is a lower bound on the moves that would free it, and a key takes its lowest
/// (Khosla, 2013). That finds a placement whenever there is one.
pub(super) fn place(choices: &[[u32; CHOICES]], bins: usize) -> Option<Vec<u32>> {
    let (mut owners, mut labels) = (vec![EMPTY; bins], vec![0u32; bins]);
    for mut key in 0..choices.len() as u32 {
        while key != EMPTY {
            let [a, b, c] = choices[key as usize].map(|bin| (labels[bin as usize], bin));
            let (least, bin) = a.min(b).min(c);
            if least as usize >= bins {
                return None;
            }
            labels[bin as usize] = a.min(b).max(a.max(b).min(c)).0 + 1;
            std::mem::swap(&mut key, &mut owners[bin as usize]);
        }
    }
    Some(owners)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::on_shares::random_blocks;
    use crate::protocols::circuit_psi::layout::bins;

    #[test]
    fn every_key_gets_one_of_its_own_bins() {
        for count in [0, 1, 5, 300, 40_000] {
            let choices = choices(&Cipher::new(7), &random_blocks(count).unwrap(), bins(count));
            let owners = place(&choices, bins(count)).unwrap();
            let placed = (0..).zip(owners).filter(|&(_, key)| key != EMPTY);
            let own = placed.filter(|(bin, key)| choices[*key as usize].contains(bin));
            let mut keys = Vec::from_iter(own.map(|(_, key)| key));
            keys.sort_unstable();
            assert_eq!(keys, Vec::from_iter(0..count as u32));
        }
    }

    #[test]
    fn four_keys_for_three_bins_fail_and_that_is_unlikely_at_every_size() {
        assert!(place(&[[0, 3, 6]; 3], 9).is_some() && place(&[[0, 3, 6]; 4], 9).is_none());
        for keys in 4..5000 {
            let fours = (0..4).map(|i| (keys - i) as f64 / (i + 1) as f64).product::<f64>();
            assert!(fours / ((bins(keys) / CHOICES) as f64).powi(9) < 2f64.powi(-40), "{keys}");
        }
    }
}
