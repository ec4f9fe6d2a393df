//! The kernel for any CPU. It defines the bytes that the others must give.

use hushgrid_runtime::Region;
use rayon::prelude::*;

use super::Form;
use super::abi::{Keys, Trees};
use crate::Blocks;
use crate::symmetric::{Cipher, mask};

/// H(x) = π(σx) ⊕ σx of each, where σ(high, low) = (high ⊕ low, high).
fn hashed(key: u128, blocks: impl Iterator<Item = u128>) -> Blocks {
    let mixed = Blocks::new(blocks.map(|x| (x ^ x << 64) >> 64 << 64 | x >> 64).collect());
    let mut hashes = mixed.clone();
    Cipher::new(key).encrypt(&mut hashes);
    hashes.iter_mut().zip(&*mixed).for_each(|(hash, x)| *hash ^= x);
    hashes
}

/// The leaves of a tree, each with its choice in its low bit.
pub(crate) fn grow(keys: &Keys, masks: &[u128], message: &mut [u128]) -> Blocks {
    let mut nodes = Blocks::new(vec![0; 1 << masks.len()]);
    let mut hole = 0;
    nodes[0] = *keys.delta;
    for (level, (sent, &ot)) in message.iter_mut().zip(masks).enumerate() {
        let count = 1 << level;
        let left = match level {
            0 => Blocks::new(vec![if keys.is_sender() { *sent } else { 0 }]),
            _ => hashed(keys.public[0], nodes[..count].iter().copied()),
        };
        let masked = left.iter().fold(ot, |sum, node| sum ^ node);
        let mend = if keys.is_sender() { 0 } else { masked ^ *sent };
        for (index, left) in left.iter().enumerate() {
            let left = left ^ mend & mask(index == hole);
            (nodes[index], nodes[index + count]) = (left, left ^ nodes[index]);
        }
        hole |= (!ot as usize & 1) << level;
        *sent = masked ^ mend;
    }
    for (index, leaf) in nodes.iter_mut().enumerate() {
        *leaf = *leaf & !1 | u128::from((index == hole) & !keys.is_sender());
    }
    nodes
}

/// The ten places in a table of this `size` for each of some rows.
pub(super) fn places(keys: &Keys, size: usize, first_row: u64, rows: usize) -> Vec<[usize; 10]> {
    let mut blocks = vec![[0; 2]; rows];
    Cipher::new(keys.public[1]).stream(2 * u128::from(first_row), blocks.as_flattened_mut());
    let place = |blocks: &[u128; 2], index: usize| {
        (blocks[index / 5] >> [4, 23, 42, 68, 87][index % 5]) as usize & (size - 1)
    };
    blocks.iter().map(|blocks| std::array::from_fn(|index| place(blocks, index))).collect()
}

/// Fills the planes of [`Form::Bits`] from labels, of which the first is number `first`.
pub(super) fn hash_to_bits(keys: &Keys, first: u64, labels: &[u128], planes: [&mut [u8]; 2]) {
    let tweaked = |offset: u128| {
        let inputs =
            labels.iter().zip(u128::from(first)..).map(|(label, index)| label ^ index ^ offset);
        hashed(keys.public[2], inputs)
    };
    let pack = |blocks: &[u128]| blocks.iter().rev().fold(0, |byte, x| byte << 1 | *x as u8 & 1);
    let (own, other) = (tweaked(0), keys.is_sender().then(|| tweaked(*keys.delta)));
    let other = other.as_ref().map_or(labels, |other| other);
    for (byte, (own, other)) in own.chunks(8).zip(other.chunks(8)).enumerate() {
        planes[1][byte] = pack(own);
        planes[0][byte] = pack(other) ^ if keys.is_sender() { pack(own) } else { 0 };
    }
}

fn on_host(region: &mut Region) -> &mut [u8] {
    region.on_host().expect("a CPU's regions are the host's")
}

pub(super) fn run(work: Trees) {
    let Trees { keys, shape, trees, first_row, base, message, form, outputs } = work;
    let (table, masks) = bytemuck::cast_slice::<_, u128>(on_host(base)).split_at(shape.table);
    let levels = trees.start * shape.depth..trees.end * shape.depth;
    let message = &mut bytemuck::cast_slice_mut::<_, u128>(on_host(message))[levels.clone()];
    let (leaves, outputs) = (1 << shape.depth, on_host(outputs));
    let each = message.par_chunks_mut(shape.depth).zip(masks[levels].par_chunks(shape.depth));
    let labels = each.enumerate().map(|(tree, (message, masks))| {
        let (mut labels, first) = (grow(keys, masks, message), first_row + (tree * leaves) as u64);
        for (label, places) in labels.iter_mut().zip(places(keys, shape.table, first, leaves)) {
            *label = places.iter().fold(*label, |sum, &place| sum ^ table[place]);
        }
        (first, labels)
    });
    if form == Form::Labels {
        let store = |((_, labels), outputs): ((u64, Blocks), &mut [u8])| {
            outputs.copy_from_slice(bytemuck::cast_slice(&labels));
        };
        return labels.zip(outputs.par_chunks_mut(16 * leaves)).for_each(store);
    }
    let (first, second) = outputs.split_at_mut(outputs.len() / 2);
    let planes = first.par_chunks_mut(leaves / 8).zip(second.par_chunks_mut(leaves / 8));
    labels
        .zip(planes)
        .for_each(|((first, labels), (a, b))| hash_to_bits(keys, first, &labels, [a, b]));
}
