//! An oblivious pseudorandom function, without I/O: that of "VOLE-PSI" (Rindal and Schoppmann, 2021),
//! over GF(2^128) as in "Blazing Fast PSI" (Raghuraman and Rindal, 2022).
//!
//! 1. A VOLE gives the sender Δ and B, and the receiver A and C = B + Δ·A.
//! 2. The receiver makes a store P in which each of its keys x decodes to a hash h(x). Its query is
//!    P + A, a coin, and the VOLE's challenge.
//! 3. The sender sets K = B + Δ·(P + A), which is C + Δ·P. It replies with a coin of its own and its
//!    answer to the challenge. With w the sum of the coins, the function of y is the hash of y and
//!    decode(K, y) + Δ·h(y) + w.
//! 4. The receiver takes the hash of x and decode(C, x) + w. That is the function's value just where
//!    P decodes to h(x). Any other value hides behind all of Δ.

mod store;

pub(crate) use store::columns;
#[cfg(test)]
pub(crate) use store::hash_keys;

use crate::storage::pages::Scratch;
use crate::{Error, Result};
use hushgrid_channel::random;
use hushgrid_ot::Blocks;
use hushgrid_ot::field::add_scaled;
use hushgrid_ot::symmetric::{Cipher, hash};
use hushgrid_ot::vole::{VoleReceiver, VoleSender};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

/// The blocks of a query before its store: the store's seed, the receiver's coin, and the challenge.
pub(crate) const HEAD: usize = 4;

/// The sender's coin, and its answer to the challenge.
pub(crate) type Reply = [u128; 2];

/// One use of the function.
#[derive(Clone, Copy)]
pub(crate) struct Instance {
    /// Public, and new for each run.
    pub salt: u128,
    /// No two of a run have the same.
    pub number: usize,
    /// The segment of the VOLE that it uses up.
    pub segment: usize,
}

/// The function, as one side knows it.
pub(crate) struct Function {
    cipher: Cipher,
    table: Blocks,
    /// The sender's.
    delta: Option<Zeroizing<u128>>,
    coin: u128,
}

/// The most scratch space that a query or an evaluation takes.
pub(crate) fn scratch_bytes(keys: usize, columns: usize) -> usize {
    // The keys' hashes and their matrix; its pivots; and the rest for alignment.
    72 * keys + 32 * columns + 1024
}

impl Instance {
    /// What gives the store's matrix and h.
    pub fn cipher(self, seed: u128) -> Cipher {
        Cipher::new(hash(&[b"okvs", bytemuck::bytes_of(&[self.salt, self.number as u128, seed])]))
    }

    /// Step 2.
    pub fn query(
        self,
        vole: &VoleReceiver,
        keys: &[u128],
        mut scratch: Scratch<'_>,
    ) -> Result<Vec<u128>> {
        let (masks, [weights, sum]) = vole.values(self.segment)?;
        let mut message = vec![0; HEAD + masks.len()];
        let (head, table) = message.split_at_mut(HEAD);
        let works = |&seed: &u128| store::encode(&self.cipher(seed), keys, table, scratch.rest());
        let seed = (0..256).find(works);
        let seed = seed.ok_or_else(|| Error::System("no seed could encode the keys".into()))?;
        table.iter_mut().zip(&*masks).for_each(|(entry, mask)| *entry ^= mask);
        head.copy_from_slice(&[seed, random::value()?, weights, sum]);
        Ok(message)
    }

    /// Step 3.
    pub fn answer(self, vole: &VoleSender, query: &[u128], coin: u128) -> (Function, Reply) {
        let (&[seed, their_coin, weights, sum], masked) =
            query.split_first_chunk().expect("it has a head");
        let (mut table, answer) = vole.labels(self.segment, [weights, sum]);
        add_scaled(&mut table, vole.delta(), masked);
        let (cipher, delta) = (self.cipher(seed), Some(vole.delta().into()));
        (Function { cipher, table, delta, coin: coin ^ their_coin }, [coin, answer])
    }

    /// Step 4, given the `head` of this side's query.
    pub fn open(self, vole: &VoleReceiver, head: [u128; HEAD], reply: Reply) -> Result<Function> {
        let ([seed, coin, weights, sum], [their_coin, answer]) = (head, reply);
        let table = vole.labels(self.segment, [weights, sum], answer)?;
        Ok(Function { cipher: self.cipher(seed), table, delta: None, coin: coin ^ their_coin })
    }
}

impl Function {
    /// Fills `values` with the first half of each key's value, and shows `rest` each second half.
    pub fn evaluate(
        &self,
        keys: &[u128],
        values: &mut [u128],
        mut rest: impl FnMut(usize, u128),
        mut scratch: Scratch<'_>,
    ) {
        store::decode(&self.cipher, keys, &self.table, values, scratch.rest());
        if let Some(delta) = &self.delta {
            let hashes = scratch.take(keys.len());
            store::hash_keys(&self.cipher, keys, hashes);
            add_scaled(values, **delta, hashes);
        }
        for (index, (&key, value)) in keys.iter().zip(values).enumerate() {
            let hashed = Sha256::digest(bytemuck::bytes_of(&[key, *value ^ self.coin]));
            let [first, second]: [u128; 2] = bytemuck::pod_read_unaligned(&hashed);
            *value = first;
            rest(index, second);
        }
    }
}
