//! The parts of a proof that both sides compute (RFC 9497, section 2.2).
//!
//! Weights that are hashed from each pair fold a batch into one pair of points. A Chaum-Pedersen
//! proof then shows that this pair and the public key have the same logarithm.

use super::scalar::{self, Cells, Scalar, cells};
use super::{Element, MOST_IN_BATCH, curve, mul};
use crate::Result;
use hushgrid_algebra::Engine;
use rayon::prelude::*;
use sha2::{Digest, Sha512};

const TO_SCALAR: &[u8] = b"HashToScalar-OPRFV1-\x01-ristretto255-SHA512";
const SEED: &[u8] = b"Seed-OPRFV1-\x01-ristretto255-SHA512";

/// Goes on with each part after its 16-bit length.
pub(super) fn with_lengths(hash: Sha512, parts: &[&[u8]]) -> Sha512 {
    let add = |hash: Sha512, part: &&[u8]| {
        hash.chain_update((part.len() as u16).to_be_bytes()).chain_update(part)
    };
    parts.iter().fold(hash, add)
}

/// RFC 9380's expand_message_xmd, before its message.
fn expansion() -> Sha512 {
    Sha512::new_with_prefix([0; 128])
}

/// Ends an [`expansion`], for one block of output.
fn expanded(message: Sha512) -> [u8; 64] {
    let end = |hash: Sha512| {
        hash.chain_update(TO_SCALAR).chain_update([TO_SCALAR.len() as u8]).finalize()
    };
    let first = end(message.chain_update([0, 64, 0]));
    end(Sha512::new_with_prefix(first).chain_update([1])).into()
}

/// The weights of ComputeComposites for each batch, end to end.
pub(super) fn weights(
    engine: &Engine,
    public: &Element,
    blinded: &[&[Element]],
    evaluated: &[&[Element]],
) -> Result<Cells> {
    assert!(blinded.iter().all(|batch| (1..=MOST_IN_BATCH).contains(&batch.len())));
    let seed = with_lengths(Sha512::new(), &[public, SEED]).finalize();
    let start = with_lengths(expansion(), &[&seed]);
    let weight = |(place, (c, d)): (usize, (&Element, &Element))| {
        let numbered = start.clone().chain_update((place as u16).to_be_bytes());
        expanded(with_lengths(numbered, &[c, d]).chain_update("Composite"))
    };
    let batches = blinded.par_iter().zip(evaluated);
    let wide = batches.flat_map(|(c, d)| c.par_iter().zip(*d).enumerate().map(weight));
    scalar::reduce(engine, &engine.install(|| wide.collect::<Vec<_>>()))
}

/// For each list, the sum of its points times their weights. Each round halves every list.
pub(super) fn weighted_sums(
    engine: &Engine,
    weights: &[Scalar],
    lists: &[&[Element]],
) -> Result<Vec<Element>> {
    let products = mul(engine, weights, &lists.concat())?;
    let mut rest = products.iter().copied();
    let mut lists =
        Vec::from_iter(lists.iter().map(|list| Vec::from_iter(rest.by_ref().take(list.len()))));
    while lists.iter().any(|list| list.len() > 1) {
        let pairs = lists.iter().flat_map(|list| list.as_chunks().0);
        let (left, right): (Vec<_>, Vec<_>) = pairs.map(|&[p, q]| (p, q)).unzip();
        let sums = cells(&engine.add(&curve(), &left, &right)?)?;
        let mut sums = sums.iter().copied();
        for list in &mut lists {
            let (pairs, odd) = list.as_chunks::<2>();
            *list = sums.by_ref().take(pairs.len()).chain(odd.iter().copied()).collect();
        }
    }
    Ok(lists.concat())
}

pub(super) fn challenges(
    engine: &Engine,
    public: &Element,
    [m, z, t2, t3]: [&[Element]; 4],
) -> Result<Cells> {
    let challenge = |row: usize| {
        let points = with_lengths(expansion(), &[public, &m[row], &z[row], &t2[row], &t3[row]]);
        expanded(points.chain_update("Challenge"))
    };
    scalar::reduce(engine, &Vec::from_iter((0..m.len()).map(challenge)))
}
