//! Many elements of VOLE from few, as in "Wolverine" (Weng, Yang, Katz and Wang, 2021), on the
//! trees and the parameters of silent OT's small round.
//!
//! 1. A tree's leaves are hashed, so that the receiver lacks only the one at its hole.
//! 2. For a base element (β, b, c), the sender sends b plus all the leaves. Then the receiver's
//!    value at the hole differs from the sender's by Δ·β, and β is the noise there.
//! 3. Each row adds ten of the base elements, each times a public random factor. With factors of 1,
//!    every bit of A would be an instance of LPN by itself, with half of the noise.
//! 4. A round's first trees make the next round's base.

use std::ops::Range;

use hushgrid_channel::{Stream, random};
use rayon::prelude::*;

use super::{Part, Table};
use crate::field::{Term, add_sparse};
use crate::silent::{Keys, SMALL, grow};
use crate::symmetric::{Cipher, mask};
use crate::{Blocks, Result};

const DEPTH: usize = SMALL.depth;
pub(super) const LEAVES: usize = 1 << DEPTH;
/// The elements that a round spends: its table, and one for each tree.
pub(super) const BASE: usize = SMALL.table + SMALL.trees;
const KEPT: usize = BASE.div_ceil(LEAVES);
const GIVEN: usize = SMALL.trees - KEPT;

/// The masked sum of each level, and then of the leaves.
type Message = [u128; DEPTH + 1];

/// All that is needed to work out any tree's outputs. Trees are numbered across the rounds.
pub(super) struct Rounds {
    keys: Keys,
    bases: Vec<Table>,
    /// A correlated OT for each level of each tree.
    masks: Blocks,
    /// The sender's.
    roots: Blocks,
    /// The receiver's.
    messages: Vec<Message>,
}

/// The number among all trees of one whose outputs are given out.
fn number(given: usize) -> usize {
    given / GIVEN * SMALL.trees + KEPT + given % GIVEN
}

/// The correlated OTs that it takes to give out so many trees.
pub(super) fn masks(given: usize) -> usize {
    given.checked_sub(1).map_or(0, |last| DEPTH * (number(last) + 1))
}

/// π(π(x) ⊕ row) ⊕ π(x) of each. The trees' cheaper hash would not do: the receiver sees the hash of
/// its hole plus β·Δ, and a β of its choice could cancel half of Δ in π(σx) ⊕ σx.
pub(super) fn hash_leaves(key: u128, tree: usize, nodes: &[u128]) -> Blocks {
    let (cipher, mut inner) = (Cipher::new(key), Blocks::new(nodes.to_vec()));
    cipher.encrypt(&mut inner);
    let rows = (tree * LEAVES) as u128..;
    let mut leaves = Blocks::new(inner.iter().zip(rows).map(|(x, row)| x ^ row).collect());
    cipher.encrypt(&mut leaves);
    leaves.iter_mut().zip(&*inner).for_each(|(leaf, x)| *leaf ^= x);
    leaves
}

impl Rounds {
    /// Sends or receives the messages for so many `given` trees, on the current pool of threads.
    pub fn new(
        stream: Stream<'_>,
        keys: Keys,
        base: Table,
        masks: Blocks,
        given: usize,
    ) -> Result<Self> {
        let (trees, is_sender) = (number(given - 1) + 1, keys.is_sender());
        let mut roots = Blocks::new(vec![0; if is_sender { trees } else { 0 }]);
        random::fill(&mut roots)?;
        let mut this = Self { keys, bases: vec![base], masks, roots, messages: Vec::new() };
        for first in (0..trees).step_by(SMALL.trees) {
            let round = first..trees.min(first + SMALL.trees);
            if is_sender {
                let messages = round.clone().into_par_iter().map(|tree| this.leaves(tree).1);
                stream.send(&messages.collect::<Vec<_>>())?;
            } else {
                this.messages.extend(stream.receive::<Message>(round.len())?);
            }
            if round.end < trees {
                let next = |part| {
                    let mut elements = Blocks::new(vec![0; KEPT * LEAVES]);
                    let each = elements.par_chunks_mut(LEAVES).zip(first..first + KEPT);
                    each.for_each(|(outputs, tree)| this.fill(tree, part, outputs));
                    elements
                };
                let values = if is_sender { Blocks::default() } else { next(Part::Values) };
                let labels = next(Part::Labels);
                this.bases.push(Table { values, labels });
            }
        }
        Ok(this)
    }

    /// The outputs of some of the trees that are given out.
    pub fn outputs(&self, given: Range<usize>, part: Part) -> Blocks {
        let mut elements = Blocks::new(vec![0; given.len() * LEAVES]);
        for (outputs, tree) in elements.chunks_mut(LEAVES).zip(given) {
            self.fill(number(tree), part, outputs);
        }
        elements
    }

    /// The base element that a tree spends.
    fn spent(&self, tree: usize, part: Part) -> u128 {
        self.bases[tree / SMALL.trees].part(part)[SMALL.table + tree % SMALL.trees]
    }

    /// Steps 1 and 2. It also gives the sender's message.
    fn leaves(&self, tree: usize) -> (Blocks, Message) {
        let mut message = self.messages.get(tree).copied().unwrap_or_else(|| {
            std::array::from_fn(|level| if level == 0 { self.roots[tree] } else { 0 })
        });
        let nodes = grow(&self.keys, &self.masks[tree * DEPTH..][..DEPTH], &mut message[..DEPTH]);
        let mut leaves = hash_leaves(self.keys.public[2], tree, &nodes);
        let start = message[DEPTH] ^ self.spent(tree, Part::Labels);
        message[DEPTH] = leaves.iter().fold(start, |sum, leaf| sum ^ leaf);
        for (leaf, node) in leaves.iter_mut().zip(&*nodes) {
            *leaf ^= message[DEPTH] & mask(node & 1 == 1);
        }
        (leaves, message)
    }

    /// The receiver's noise: β at the hole.
    pub fn noise(&self, tree: usize, outputs: &mut [u128]) {
        let turns = self.masks[tree * DEPTH..][..DEPTH].iter().rev();
        let hole = turns.fold(0, |hole, &ot| hole << 1 | !ot as usize & 1);
        let value = self.spent(tree, Part::Values);
        outputs
            .iter_mut()
            .enumerate()
            .for_each(|(leaf, noise)| *noise = value & mask(leaf == hole));
    }

    fn fill(&self, tree: usize, part: Part, outputs: &mut [u128]) {
        const ROWS: usize = 128;
        const BLOCKS: usize = ROWS * size_of::<[Term; 10]>() / 16;
        match part {
            Part::Values => self.noise(tree, outputs),
            Part::Labels => outputs.copy_from_slice(&self.leaves(tree).0),
        }
        let table = self.bases[tree / SMALL.trees].part(part).first_chunk().expect("a whole base");
        let (code, mut terms) = (Cipher::new(self.keys.public[1]), [0; BLOCKS]);
        for (outputs, piece) in outputs.chunks_mut(ROWS).zip(tree * LEAVES / ROWS..) {
            code.stream((piece * BLOCKS) as u128, &mut terms);
            add_sparse(outputs, bytemuck::cast_slice(&terms), table);
        }
    }
}
