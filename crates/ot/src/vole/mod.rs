//! Vector oblivious linear evaluation (VOLE) over GF(2^128), from silent OT.
//!
//! The sender gets Δ and a vector B. The receiver gets a pseudorandom A, and C = B + Δ·A.
//!
//! 1. 128 correlated OTs make one element: each side takes Σ x^i·label(i), and A is the choices.
//! 2. Past 66,000 elements, those are the base of [`rounds`] that cost 0.2 bytes an element.
//! 3. The vector is cut into segments, and any thread can work out any segment when it needs it.
//! 4. A segment is checked as in Ferret, which catches a false tree at any stage before it. The
//!    receiver draws weights χ and sends Σ χ·A, masked by one spare element. The sender returns
//!    the hash of Σ χ·B + Δ·that, which must be the hash of Σ χ·C.
//!
//! A does not depend on what the sender sends, so the receiver may use it before the check. A
//! sender that cheats can stake the run on a guess about the holes, which leaves LPN as hard as
//! the guess was likely. With [`Checked`](crate::Checked) OTs, a receiver that cheats gains nothing.

mod rounds;
#[cfg(test)]
mod tests;

use hushgrid_channel::{Stream, random, violation};

use crate::field::{dot, gather, multiply};
use crate::silent::{Keys, Role, pool};
use crate::symmetric::{Cipher, hash};
use crate::{Blocks, Result, Source};
use rounds::Rounds;

/// The weights' seed, and the masked sum of A.
pub type Challenge = [u128; 2];

/// Which of a side's vectors is meant.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    /// A, which only the receiver has.
    Values,
    /// B or C.
    Labels,
}

/// One side's elements.
#[derive(Default)]
struct Table {
    values: Blocks,
    labels: Blocks,
}

impl Table {
    fn part(&self, part: Part) -> &[u128] {
        if part == Part::Values { &self.values } else { &self.labels }
    }
}

enum Elements {
    Packed(Table),
    Extended(Box<Rounds>),
}

/// Either side's segments. Each may be used for one purpose, once.
struct Segments {
    elements: Elements,
    /// Without the spare element.
    length: usize,
}

/// The side that holds Δ and B.
pub struct VoleSender {
    segments: Segments,
    delta: zeroize::Zeroizing<u128>,
}

/// The side that holds A and C.
pub struct VoleReceiver(Segments);

/// How much is wanted: the same on both sides.
#[derive(Clone, Copy)]
pub struct Size {
    /// How many segments.
    pub segments: usize,
    /// The elements in each.
    pub length: usize,
}

impl Size {
    /// About the most memory that a side holds for one segment.
    pub fn bytes_held(length: usize) -> usize {
        3 * (length + 1).next_multiple_of(rounds::LEAVES)
    }
}

impl Segments {
    fn new(stream: Stream<'_>, mut role: Role, threads: usize, size: Size) -> Result<Self> {
        let Size { segments, length } = size;
        let delta = if let Role::Sender(sender) = &role { Some(sender.delta()) } else { None };
        let packed = rounds::BASE.min(segments * (length + 1));
        let is_short = packed == segments * (length + 1);
        let trees = if is_short { 0 } else { segments * (length + 1).div_ceil(rounds::LEAVES) };
        let room = |count| Blocks::new(Vec::with_capacity(count));
        let mut table = Table { values: room(packed), labels: room(packed) };
        let (mut masks, count) = (room(rounds::masks(trees)), 128 * packed + rounds::masks(trees));
        let salt = role.in_pieces(stream, threads, count, |ots| {
            let (ots, rest) = ots.split_at(ots.len().min(128 * (packed - table.labels.len())));
            table.labels.extend(ots.chunks(128).map(gather));
            if delta.is_none() {
                let choices = |ots: &[u128]| ots.iter().rev().fold(0, |all, ot| all << 1 | ot & 1);
                table.values.extend(ots.chunks(128).map(choices));
            }
            masks.extend_from_slice(rest);
        })?;
        if is_short {
            return Ok(Self { elements: Elements::Packed(table), length });
        }
        let keys = Keys::new(hash(&[b"hushgrid vole", &salt.to_le_bytes()]), delta);
        let rounds = pool(threads)?.install(|| Rounds::new(stream, keys, table, masks, trees))?;
        Ok(Self { elements: Elements::Extended(rounds.into()), length })
    }

    /// With the spare element at its end.
    fn get(&self, segment: usize, part: Part) -> Blocks {
        let length = self.length + 1;
        match &self.elements {
            Elements::Packed(table) => {
                table.part(part)[segment * length..][..length].to_vec().into()
            }
            Elements::Extended(rounds) => {
                let trees = length.div_ceil(rounds::LEAVES);
                let mut elements = rounds.outputs(segment * trees..(segment + 1) * trees, part);
                elements.truncate(length);
                elements
            }
        }
    }

    /// A segment, and its sum under the weights of `seed`, masked by its spare element.
    fn weighed(&self, segment: usize, part: Part, seed: u128) -> (Blocks, u128) {
        let (mut elements, mut weights) = (self.get(segment, part), [0; 256]);
        let (mut sum, cipher) = (elements.pop().expect("a segment has a spare"), Cipher::new(seed));
        for (elements, first) in elements.chunks(weights.len()).zip((0..).step_by(weights.len())) {
            cipher.stream(first, &mut weights);
            sum ^= dot(elements, &weights);
        }
        (elements, sum)
    }
}

fn response(sum: u128) -> u128 {
    hash(&[b"hushgrid vole check", &sum.to_le_bytes()])
}

impl VoleSender {
    /// Draws Δ, and sends all that the receiver needs. `threads` are this side's.
    pub fn set_up(
        stream: Stream<'_>,
        ots: &dyn Source,
        threads: usize,
        size: Size,
    ) -> Result<Self> {
        let delta = zeroize::Zeroizing::new(random::value::<u128>()? | 1);
        let role = Role::Sender(ots.sender(stream, *delta)?);
        Ok(Self { segments: Segments::new(stream, role, threads, size)?, delta })
    }

    /// Δ.
    pub fn delta(&self) -> u128 {
        *self.delta
    }

    /// A segment of B, and the response to its challenge.
    pub fn labels(&self, segment: usize, [seed, values]: Challenge) -> (Blocks, u128) {
        let (labels, sum) = self.segments.weighed(segment, Part::Labels, seed);
        (labels, response(sum ^ multiply(values, *self.delta)))
    }
}

impl VoleReceiver {
    /// The other half of [`VoleSender::set_up`].
    pub fn set_up(
        stream: Stream<'_>,
        ots: &dyn Source,
        threads: usize,
        size: Size,
    ) -> Result<Self> {
        Segments::new(stream, Role::Receiver(ots.receiver(stream)?), threads, size).map(Self)
    }

    /// A segment of A, and the challenge to send for it.
    pub fn values(&self, segment: usize) -> Result<(Blocks, Challenge)> {
        let seed = random::value()?;
        let (values, sum) = self.0.weighed(segment, Part::Values, seed);
        Ok((values, [seed, sum]))
    }

    /// A segment of C, if the sender's `answer` to the challenge shows that it is right.
    pub fn labels(&self, segment: usize, [seed, _]: Challenge, answer: u128) -> Result<Blocks> {
        let (labels, sum) = self.0.weighed(segment, Part::Labels, seed);
        if response(sum) != answer {
            return Err(violation("its trees for silent OT fail their check"));
        }
        Ok(labels)
    }
}
