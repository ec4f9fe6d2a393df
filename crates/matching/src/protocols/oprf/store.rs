//! The receiver's key-value store, over GF(2^128).
//!
//! A few keys go into a polynomial, which has no column to spare for a cheater. More go into a band
//! matrix, which decodes faster.

use crate::protocols::okvs::Matrix;
use crate::storage::pages::Scratch;
use hushgrid_ot::field::{add_scaled, horner_step, invert, multiply};
use hushgrid_ot::symmetric::Cipher;

const MOST_IN_POLYNOMIAL: usize = 128;
const BAND_COLUMNS: usize = 256;

/// The store's length for up to `capacity` keys.
pub(crate) fn columns(capacity: usize) -> usize {
    match capacity {
        ..=MOST_IN_POLYNOMIAL => capacity,
        _ => (capacity + capacity / 10 + 48).next_multiple_of(4).max(BAND_COLUMNS),
    }
}

/// Sets each of `hashes` to h of its key.
pub(crate) fn hash_keys(cipher: &Cipher, keys: &[u128], hashes: &mut [u128]) {
    hashes.iter_mut().zip(keys).for_each(|(hash, key)| *hash = key ^ 3);
    cipher.encrypt(hashes);
}

/// Makes a `store` in which each key decodes to its h. It fails if the rows are dependent.
pub(super) fn encode(
    cipher: &Cipher,
    keys: &[u128],
    store: &mut [u128],
    mut scratch: Scratch<'_>,
) -> bool {
    let hashes = scratch.take(keys.len());
    hash_keys(cipher, keys, hashes);
    if store.len() <= MOST_IN_POLYNOMIAL {
        interpolate(keys, hashes, store);
        return true;
    }
    let matrix = Matrix::new(cipher, keys, store.len(), &mut scratch);
    let values = matrix.order().map(|index| bytemuck::cast(hashes[index]));
    matrix.encode::<2>(values, bytemuck::cast_slice_mut(store), scratch)
}

/// Sets each of `values` to what its key decodes to.
pub(super) fn decode(
    cipher: &Cipher,
    keys: &[u128],
    store: &[u128],
    values: &mut [u128],
    mut scratch: Scratch<'_>,
) {
    if store.len() <= MOST_IN_POLYNOMIAL {
        return values
            .chunks_mut(256)
            .zip(keys.chunks(256))
            .for_each(|it| evaluate(store, it.1, it.0));
    }
    let matrix = Matrix::new(cipher, keys, store.len(), &mut scratch);
    matrix
        .decode::<2>(bytemuck::cast_slice(store), |key, value| values[key] = bytemuck::cast(value));
}

fn evaluate(coefficients: &[u128], points: &[u128], values: &mut [u128]) {
    values.fill(0);
    coefficients.iter().rev().for_each(|&coefficient| horner_step(values, points, coefficient));
}

/// Newton's method: each point adds a multiple of the polynomial that is zero at all before it.
fn interpolate(points: &[u128], values: &[u128], coefficients: &mut [u128]) {
    let mut vanishing = vec![1];
    coefficients.fill(0);
    for (&point, value) in points.iter().zip(values) {
        let at = |polynomial: &[u128]| {
            polynomial.iter().rev().fold(0, |sum, c| multiply(sum, point) ^ c)
        };
        let factor = multiply(value ^ at(coefficients), invert(at(&vanishing)));
        add_scaled(coefficients, factor, &vanishing);
        let lower = vanishing.clone();
        vanishing.insert(0, 0);
        add_scaled(&mut vanishing, point, &lower);
    }
}

#[test]
fn stores_of_every_kind_give_back_their_values() {
    for (count, capacity) in [(0, 1), (1, 1), (77, 128), (128, 128), (129, 129), (3000, 3000)] {
        let (mut keys, cipher) = (vec![0; count], Cipher::new(count as u128));
        Cipher::new(1).stream(0, &mut keys);
        let mut space = crate::storage::pages::Pages::default().take(1 << 20);
        let mut table = vec![1; columns(capacity)];
        assert!(encode(&cipher, &keys, &mut table, Scratch::new(&mut space)));
        let [mut found, mut wanted] = [(); 2].map(|()| vec![0; count]);
        decode(&cipher, &keys, &table, &mut found, Scratch::new(&mut space));
        hash_keys(&cipher, &keys, &mut wanted);
        assert_eq!(found, wanted);
    }
}
