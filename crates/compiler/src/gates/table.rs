//! A constant table at a secret index.
//!
//! Each bit of an entry is a polynomial over GF(2) in the bits of the index. All products of the low
//! bits are made once, after which any function of those is a free sum. Each high bit then halves
//! the table by one AND. For 8 bits in and out, that is 57 + 8 × 3 = 81 ANDs.

use hushgrid_circuit::{Builder, Wire, Word};

/// Products of more low bits would cost too many XORs.
const MOST_LOW_BITS: usize = 10;

/// The lowest `width` bits of `entries[index]`. Past the end it is unspecified.
pub fn look_up(builder: &mut Builder, entries: &[i128], index: &[Wire], width: usize) -> Word {
    // Bit k of entry m becomes the coefficient, in output k, of the product of the bits in m.
    let mut terms = Vec::from_iter(entries.iter().map(|&entry| entry as u64));
    terms.resize(1 << index.len(), 0);
    for bit in 0..index.len() {
        for place in (0..terms.len()).filter(|place| place >> bit & 1 == 1) {
            terms[place] ^= terms[place ^ 1 << bit];
        }
    }
    terms[entries.len()..].fill(0);
    let (independent, sums) = basis(&terms, width);
    let cost = |&low: &usize| (1 << low) - low + (independent.len() << (index.len() - low));
    let low = (0..=index.len().min(MOST_LOW_BITS)).min_by_key(cost).unwrap_or(0);

    let mut products = vec![Wire::ONE];
    for &bit in &index[..low] {
        (0..products.len()).for_each(|place| products.push(builder.and(products[place], bit)));
    }
    // Sums of four neighbouring products recur, and the builder makes each only once.
    let output = |&plane: &usize| {
        let part = |terms: &[u64]| {
            let fours = terms.chunks(4).zip(products.chunks(4)).map(|(terms, products)| {
                let present = terms.iter().zip(products).filter(|x| x.0 >> plane & 1 == 1);
                present.fold(Wire::ZERO, |sum, (_, &product)| builder.xor(sum, product))
            });
            let fours = Word::from_iter(fours);
            builder.parity(&fours)
        };
        let mut parts = Word::from_iter(terms.chunks(1 << low).map(part));
        for &bit in &index[low..] {
            let join = |pair: &[Wire]| {
                let odd = builder.and(pair[1], bit);
                builder.xor(pair[0], odd)
            };
            parts = parts.chunks(2).map(join).collect();
        }
        (plane, parts[0])
    };
    let computed = Vec::from_iter(independent.iter().map(output));
    let sum = |planes: u64| {
        let present = computed.iter().filter(|(plane, _)| planes >> plane & 1 == 1);
        present.fold(Wire::ZERO, |sum, &(_, wire)| builder.xor(sum, wire))
    };
    sums.into_iter().map(sum).collect()
}

/// Bit planes that are no sums of others, and for each plane the set of those whose sum it is.
fn basis(terms: &[u64], width: usize) -> (Vec<usize>, Vec<u64>) {
    let (mut independent, mut sums) = (Vec::new(), Vec::new());
    // Each is a pivot, a reduced plane, and the planes whose sum that is.
    let mut rows = Vec::<(usize, Vec<bool>, u64)>::new();
    for plane in 0..width {
        let (mut bits, mut sum) = (Vec::from_iter(terms.iter().map(|x| x >> plane & 1 == 1)), 0);
        for (pivot, row, planes) in &rows {
            if bits[*pivot] {
                bits.iter_mut().zip(row).for_each(|(bit, term)| *bit ^= term);
                sum ^= planes;
            }
        }
        if let Some(pivot) = bits.iter().position(|&bit| bit) {
            rows.push((pivot, bits, sum | 1 << plane));
            independent.push(plane);
            sum = 1 << plane;
        }
        sums.push(sum);
    }
    (independent, sums)
}
