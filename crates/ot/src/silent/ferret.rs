//! One side's rounds, without I/O.

use std::ops::Range;

use hushgrid_channel::random;
use hushgrid_runtime::{Commands, Region};
use zeroize::Zeroizing;

use super::abi::{Keys, Trees};
use super::{Processor, device_failure};
use crate::Result;

/// The shape of a round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Parameters {
    /// t.
    pub trees: usize,
    /// h.
    pub depth: usize,
    /// k.
    pub table: usize,
}

// emp-ot's of July 2026, which claim 128 bits against the hybrid and algebraic attacks on LPN. A
// round with fewer trees shows an attacker fewer samples at the same rate of noise.
pub(crate) const SMALL: Parameters = Parameters { trees: 850, depth: 10, table: 1 << 16 };
pub(super) const LARGE: Parameters = Parameters { trees: 1900, depth: 13, table: 1 << 19 };

/// Up to here, small rounds cost no more than making the base of a large one.
const MOST_IN_SMALL_ROUNDS: u64 = 1 << 21;

impl Parameters {
    /// The OTs that a round spends.
    pub const fn base(self) -> usize {
        self.table + self.trees * self.depth
    }
}

/// One round of a run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Round {
    pub shape: Parameters,
    /// The first trees, whose outputs are the next round's base.
    pub kept: usize,
    /// The trees after those.
    pub given: usize,
    pub next: Parameters,
}

impl Round {
    /// The round of this shape, when `wanted` OTs are still to come.
    fn new(shape: Parameters, wanted: u64, largest: Parameters) -> Self {
        let is_ending = largest == LARGE && shape != LARGE && wanted <= MOST_IN_SMALL_ROUNDS;
        let next = if is_ending { SMALL } else { largest };
        match wanted.div_ceil(1 << shape.depth) {
            trees if trees <= shape.trees as u64 => {
                Self { shape, kept: 0, given: trees as usize, next }
            }
            _ => {
                let kept = next.base().div_ceil(1 << shape.depth);
                Self { shape, kept, given: shape.trees - kept, next }
            }
        }
    }

    fn message_blocks(&self) -> usize {
        (self.kept + self.given) * self.shape.depth
    }
}

/// The bytes that the rounds for `count` OTs send, with the SoftSpoken OTs that start them.
pub fn bytes_sent(count: u64) -> u64 {
    let (mut bytes, mut wanted, mut shape) = (4 * SMALL.base() as u64, count, SMALL);
    while wanted > 0 {
        let round = Round::new(shape, wanted, LARGE);
        let given = (round.given << shape.depth) as u64;
        let times = if shape == LARGE { (wanted / given).max(1) } else { 1 };
        bytes += times * 16 * round.message_blocks() as u64;
        (wanted, shape) = (wanted.saturating_sub(times * given), round.next);
    }
    bytes
}

/// What becomes of the outputs.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Correlated OTs, of 16 bytes each.
    Labels,
    /// Random OTs of one bit, from hashing each label with its index, in two planes of bits. The
    /// sender's are m0 ⊕ m1 and m0. The receiver's are its choice c and m(c).
    Bits,
}

/// The outputs of one round, where its kernel ran.
pub struct Batch {
    /// How many there are.
    pub count: usize,
    /// The labels; or the first plane, and halfway through it the second.
    pub memory: Region,
}

/// One side of a run of rounds in one direction.
pub struct Ferret {
    processor: Processor,
    commands: Commands,
    keys: Keys,
    form: Form,
    wanted: u64,
    most_given: usize,
    shape: Parameters,
    largest: Parameters,
    /// Rows of the code so far, which number the outputs too.
    rows: u64,
    base: Region,
    next_base: Region,
    message: Region,
    scratch: Region,
}

impl Ferret {
    /// The correlated OTs that [`new`](Self::new) takes.
    pub const BASE: usize = SMALL.base();

    /// Starts a run of `count` OTs. `delta` is the sender's alone, and the low bit of each of `base`
    /// is its choice. `salt` is public, and new for each run.
    ///
    /// # Panics
    /// If `delta` is even.
    pub fn new(
        processor: &Processor,
        salt: u128,
        delta: Option<u128>,
        base: &[u128; Self::BASE],
        count: u64,
        form: Form,
    ) -> Result<Self> {
        let largest = if count > MOST_IN_SMALL_ROUNDS { LARGE } else { SMALL };
        Self::within(largest, processor, Keys::new(salt, delta), base, count, form)
    }

    /// The same, with no round above the `largest` shape.
    pub(crate) fn within(
        largest: Parameters,
        processor: &Processor,
        keys: Keys,
        base: &[u128; Self::BASE],
        count: u64,
        form: Form,
    ) -> Result<Self> {
        let labels = |count: usize| processor.site().region(16 * count).map_err(device_failure);
        let base_room = largest.base().max(Self::BASE).next_multiple_of(1 << largest.depth);
        let mut ferret = Self {
            processor: processor.clone(),
            commands: processor.site().commands(false).map_err(device_failure)?,
            keys,
            form,
            wanted: count,
            most_given: (count.min((largest.trees << largest.depth) as u64) as usize)
                .next_multiple_of(1 << LARGE.depth)
                + (1 << LARGE.depth),
            shape: if largest == LARGE { SMALL } else { largest },
            largest,
            rows: 0,
            base: labels(base_room)?,
            next_base: labels(base_room)?,
            message: labels(largest.trees * largest.depth)?,
            scratch: labels(processor.scratch_labels())?,
        };
        ferret
            .commands
            .write(&mut ferret.base, bytemuck::cast_slice(base))
            .map_err(device_failure)?;
        Ok(ferret)
    }

    /// The blocks in the next round's message. There are none after the last round.
    pub fn message_blocks(&self) -> usize {
        Round::new(self.shape, self.wanted, self.largest).message_blocks()
    }

    /// Room for the outputs of any of its rounds: `spare`, if that fits.
    pub fn batch(&self, spare: Option<Batch>) -> Result<Batch> {
        let bytes =
            if self.form == Form::Labels { 16 * self.most_given } else { self.most_given / 4 };
        if let Some(spare) = spare.filter(|spare| spare.memory.bytes() == bytes) {
            return Ok(spare);
        }
        Ok(Batch { count: 0, memory: self.processor.site().region(bytes).map_err(device_failure)? })
    }

    /// Runs the next round into a [`batch`](Self::batch). The sender fills in `message`, and the
    /// receiver reads it.
    pub fn round(&mut self, message: &mut [u128], batch: &mut Batch) -> Result<()> {
        self.round_in_pieces(message, batch, usize::MAX, |_| {})
    }

    /// The same, but `batch` holds only so many `trees` at a time, and `take` sees each filling.
    pub(crate) fn round_in_pieces(
        &mut self,
        message: &mut [u128],
        batch: &mut Batch,
        trees: usize,
        mut take: impl FnMut(&mut Batch),
    ) -> Result<()> {
        let round = Round::new(self.shape, self.wanted, self.largest);
        let Round { shape, kept, given, next } = round;
        assert_eq!(message.len(), round.message_blocks());
        if self.keys.is_sender() {
            let mut roots = Zeroizing::new(vec![0u128; kept + given]);
            random::fill(&mut roots)?;
            message.iter_mut().step_by(shape.depth).zip(&*roots).for_each(|(first, s)| *first = *s);
        }
        self.commands
            .write(&mut self.message, bytemuck::cast_slice(message))
            .map_err(device_failure)?;
        let mut run = |trees: Range<usize>, form, outputs: &mut Region| {
            let first_row = self.rows;
            self.rows += (trees.len() << shape.depth) as u64;
            let (keys, base, message) = (&self.keys, &mut self.base, &mut self.message);
            let work = Trees { keys, shape, trees, first_row, base, message, form, outputs };
            self.processor.run(&self.commands, work, &mut self.scratch)
        };
        run(0..kept, Form::Labels, &mut self.next_base)?;
        for first in (0..given).step_by(trees) {
            let trees = trees.min(given - first);
            run(kept + first..kept + first + trees, self.form, &mut batch.memory)?;
            batch.count = self.wanted.min((trees << shape.depth) as u64) as usize;
            self.wanted -= batch.count as u64;
            take(batch);
        }
        let sent = if self.keys.is_sender() { message } else { &mut [] };
        self.commands
            .read(&self.message, bytemuck::cast_slice_mut(sent))
            .map_err(device_failure)?;
        self.shape = next;
        std::mem::swap(&mut self.base, &mut self.next_base);
        Ok(())
    }
}
