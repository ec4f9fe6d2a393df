//! Wire labels. A garbler holds each wire's label of zero, and an evaluator its active label.

use std::ops::{Deref, DerefMut};

use hushgrid_circuit::Shares;
use hushgrid_ot::symmetric::{Cipher, mask};
use zeroize::Zeroizing;

pub type Label = u128;

/// Labels that are wiped when dropped. `Zeroizing` would do it a byte at a time.
#[derive(Clone, Default, PartialEq)]
pub struct Labels(Vec<Label>);

impl Drop for Labels {
    fn drop(&mut self) {
        self.0.resize(self.0.capacity(), 0);
        hushgrid_runtime::wipe(bytemuck::cast_slice_mut(&mut self.0));
    }
}

impl Deref for Labels {
    type Target = Vec<Label>;

    fn deref(&self) -> &Vec<Label> {
        &self.0
    }
}

impl DerefMut for Labels {
    fn deref_mut(&mut self) -> &mut Vec<Label> {
        &mut self.0
    }
}

impl AsRef<[Label]> for Labels {
    fn as_ref(&self) -> &[Label] {
        &self.0
    }
}

impl From<Zeroizing<Vec<Label>>> for Labels {
    fn from(mut labels: Zeroizing<Vec<Label>>) -> Self {
        Self(std::mem::take(&mut labels))
    }
}

/// Room for all of them at once, as growing would leave a copy unwiped.
pub(crate) fn with_capacity(count: usize) -> Labels {
    Labels(Vec::with_capacity(count))
}

pub fn zeros(count: usize) -> Labels {
    Labels(vec![0; count])
}

pub(crate) fn concat(parts: &[impl AsRef<[Label]>]) -> Labels {
    let mut labels = with_capacity(parts.iter().map(|part| part.as_ref().len()).sum());
    parts.iter().for_each(|part| labels.extend_from_slice(part.as_ref()));
    labels
}

/// The `range` of `whole`'s equal parts, of which there are `parts`.
pub(crate) fn cut(whole: &[Label], parts: usize, range: std::ops::Range<usize>) -> &[Label] {
    let width = whole.len() / parts;
    &whole[range.start * width..range.end * width]
}

pub(crate) fn part(whole: &[Label], parts: usize, index: usize) -> &[Label] {
    cut(whole, parts, index..index + 1)
}

/// Pseudorandom labels.
pub fn expand(seed: Label, count: usize) -> Labels {
    let mut labels = Labels(Vec::from_iter(0..count as Label));
    Cipher::new(seed).encrypt(&mut labels);
    labels
}

/// `label` or zero, with no branch on the secret.
pub(crate) fn if_set(bit: bool, label: Label) -> Label {
    mask(bit) & label
}

pub(crate) fn is_odd(label: Label) -> bool {
    label & 1 == 1
}

/// This side's shares of the wires' values: the two sides' low bits XOR to them.
pub(crate) fn shares(labels: &[Label]) -> Shares {
    Zeroizing::new(labels.iter().map(|&label| is_odd(label)).collect())
}

/// Adds `delta` to each label whose bit is set.
pub fn flip(labels: &mut [Label], bits: &[bool], delta: Label) {
    labels.iter_mut().zip(bits).for_each(|(label, &bit)| *label ^= if_set(bit, delta));
}
