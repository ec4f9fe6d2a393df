//! Random OT: pairs of unrelated keys, of which the receiver gets one each.

use crate::symmetric::hash;
use crate::{Blocks, Receiver, Result, Sender};
use hushgrid_channel::Stream;
use rayon::prelude::*;
use zeroize::Zeroizing;

/// The side that gets both keys of each OT.
pub trait RandomSender {
    /// Gives `count` pairs.
    fn pairs(&mut self, stream: Stream<'_>, count: usize) -> Result<Zeroizing<Vec<[u128; 2]>>>;
}

/// The side that chooses.
pub trait RandomReceiver {
    /// Gives the chosen key of each pair.
    fn keys(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks>;
}

/// Random OT from correlated OT, by hashing each label with its ordinal (Ishai et al., 2003).
pub struct Hashed<T: ?Sized> {
    correlated: Box<T>,
    used: u64,
}

impl<T: ?Sized> Hashed<T> {
    /// Takes over a sender or a receiver.
    pub fn new(correlated: Box<T>) -> Self {
        Self { correlated, used: 0 }
    }

    fn hasher(&mut self, count: usize) -> impl Fn(usize, u128) -> u128 + use<T> {
        let first = self.used;
        self.used += count as u64;
        move |index, label| {
            let ordinal = first + index as u64;
            hash(&[b"hushgrid random ot", &ordinal.to_le_bytes(), &label.to_le_bytes()])
        }
    }
}

impl RandomSender for Hashed<dyn Sender> {
    fn pairs(&mut self, stream: Stream<'_>, count: usize) -> Result<Zeroizing<Vec<[u128; 2]>>> {
        let (key, delta) = (self.hasher(count), self.correlated.delta());
        let labels = self.correlated.correlated(stream, count)?;
        let pair = |(i, &q): (usize, &u128)| [key(i, q), key(i, q ^ delta)];
        Ok(Zeroizing::new(labels.par_iter().enumerate().map(pair).collect()))
    }
}

impl RandomReceiver for Hashed<dyn Receiver> {
    fn keys(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        let key = self.hasher(choices.len());
        let mut labels = self.correlated.correlated(stream, choices)?;
        labels.par_iter_mut().enumerate().for_each(|(i, t)| *t = key(i, *t));
        Ok(labels)
    }
}
