//! Silent OT over a stream: SoftSpoken for the first round's OTs, and for small jobs whole.

use hushgrid_channel::{Stream, random};
use zeroize::Zeroizing;

use super::abi::Keys;
use super::ferret::Parameters;
use super::{Batch, Ferret, Form, Processor, SMALL, device_failure, portable};
use crate::symmetric::mask;
use crate::{Blocks, Receiver, Result, Sender, SoftSpoken, Source};

/// Fewer OTs than this are quicker without Ferret, and take under 0.8 MB.
pub const FEWEST_SILENT: u64 = 200_000;

/// One side of one direction of OTs, of which a sender's Δ is odd.
pub enum Role {
    /// It holds Δ.
    Sender(Box<dyn Sender>),
    /// It chooses.
    Receiver(Box<dyn Receiver>),
}

/// A known number of OTs with random choices, which come in batches.
pub struct Extension(State);

enum State {
    Whole(Option<Batch>),
    Rounds { ferret: Box<Ferret>, is_sender: bool, message: Blocks },
}

impl Role {
    /// The run's salt, and OTs whose low bit is their random choice.
    fn base(&mut self, stream: Stream<'_>, count: usize) -> Result<(u128, Option<u128>, Blocks)> {
        match self {
            Self::Sender(sender) => {
                let salt = stream.receive_one()?;
                let mut labels = sender.correlated(stream, count)?;
                labels.iter_mut().for_each(|label| *label &= !1);
                Ok((salt, Some(sender.delta()), labels))
            }
            Self::Receiver(receiver) => {
                // The code hides the receiver's choices, so it is the receiver that draws it.
                let (salt, mut bytes) = (random::value()?, Zeroizing::new(vec![0u8; count]));
                stream.send(&[salt])?;
                random::fill(&mut bytes)?;
                let choices =
                    Zeroizing::new(Vec::from_iter(bytes.iter().map(|byte| byte & 1 == 1)));
                let mut labels = receiver.correlated(stream, &choices)?;
                labels.iter_mut().zip(&*choices).for_each(|(t, &c)| *t = *t & !1 | u128::from(c));
                Ok((salt, None, labels))
            }
        }
    }

    /// Shows `take` so many OTs with random choices, some thousands at a time, in a few megabytes
    /// of memory. It gives the run's salt.
    pub(crate) fn in_pieces(
        &mut self,
        stream: Stream<'_>,
        threads: usize,
        count: usize,
        mut take: impl FnMut(&[u128]),
    ) -> Result<u128> {
        const TREES: usize = 64;
        let is_silent = count as u64 >= FEWEST_SILENT;
        let (salt, delta, base) =
            self.base(stream, if is_silent { Ferret::BASE } else { count })?;
        if !is_silent {
            take(&base);
            return Ok(salt);
        }
        let (processor, keys) = (Processor::cpu(threads)?, Keys::new(salt, delta));
        let first = base.first_chunk().expect("that many were asked for");
        let mut ferret =
            Ferret::within(SMALL, &processor, keys, first, count as u64, Form::Labels)?;
        drop(base);
        let memory =
            processor.site().region((16 * TREES) << SMALL.depth).map_err(device_failure)?;
        let mut piece = Batch { count: 0, memory };
        while let blocks @ 1.. = ferret.message_blocks() {
            let mut message = Blocks::new(vec![0; blocks]);
            if delta.is_none() {
                stream.receive_into(&mut message)?;
            }
            ferret.round_in_pieces(&mut message, &mut piece, TREES, |piece| {
                let bytes = piece.memory.on_host().expect("a CPU's regions are the host's");
                take(&bytemuck::cast_slice(bytes)[..piece.count]);
            })?;
            if delta.is_some() {
                stream.send(&message)?;
            }
        }
        Ok(salt)
    }
}

impl Extension {
    /// Starts `count` OTs from those of `role`.
    pub fn start(
        stream: Stream<'_>,
        role: &mut Role,
        processor: &Processor,
        count: u64,
        form: Form,
    ) -> Result<Self> {
        if count >= FEWEST_SILENT {
            let (salt, delta, base) = role.base(stream, Ferret::BASE)?;
            let base = base.first_chunk().expect("that many were asked for");
            let ferret = Box::new(Ferret::new(processor, salt, delta, base, count, form)?);
            let (is_sender, message) = (delta.is_some(), Blocks::default());
            return Ok(Self(State::Rounds { ferret, is_sender, message }));
        }
        let count = count as usize;
        let (salt, delta, labels) = role.base(stream, count)?;
        let mut planes = Zeroizing::new(vec![0; 16 * count.div_ceil(64)]);
        let bytes = if form == Form::Labels {
            bytemuck::cast_slice(&labels)
        } else {
            let (first, second) = planes.split_at_mut(8 * count.div_ceil(64));
            portable::hash_to_bits(&Keys::new(salt, delta), 0, &labels, [first, second]);
            &planes[..]
        };
        let store = || {
            let mut memory = processor.site().region(bytes.len())?;
            processor.site().commands(false)?.write(&mut memory, bytes).map(|()| memory)
        };
        Ok(Self(State::Whole(Some(Batch { count, memory: store().map_err(device_failure)? }))))
    }

    /// Like [`start`](Self::start), but in small rounds of about `batch` OTs, or as near to that as
    /// they can be. They take little memory, and up to 0.25 bytes an OT.
    pub fn start_small(
        stream: Stream<'_>,
        role: &mut Role,
        processor: &Processor,
        (count, batch): (u64, usize),
        form: Form,
    ) -> Result<Self> {
        if count < FEWEST_SILENT {
            return Self::start(stream, role, processor, count, form);
        }
        let trees = (batch >> SMALL.depth).clamp(SMALL.trees / 4, SMALL.trees);
        let (salt, delta, base) = role.base(stream, Ferret::BASE)?;
        let base = base.first_chunk().expect("that many were asked for");
        let (shape, keys) = (Parameters { trees, ..SMALL }, Keys::new(salt, delta));
        let ferret = Box::new(Ferret::within(shape, processor, keys, base, count, form)?);
        Ok(Self(State::Rounds { ferret, is_sender: delta.is_some(), message: Blocks::default() }))
    }

    /// The next batch, if there is one. `spare` may be an earlier batch, to use again.
    pub fn next(&mut self, stream: Stream<'_>, spare: Option<Batch>) -> Result<Option<Batch>> {
        let (ferret, is_sender, message) = match &mut self.0 {
            State::Whole(batch) => return Ok(batch.take()),
            State::Rounds { ferret, .. } if ferret.message_blocks() == 0 => return Ok(None),
            State::Rounds { ferret, is_sender, message } => (ferret, *is_sender, message),
        };
        let mut batch = ferret.batch(spare)?;
        message.resize(ferret.message_blocks(), 0);
        if !is_sender {
            stream.receive_into(message)?;
        }
        ferret.round(message, &mut batch)?;
        if is_sender {
            stream.send(message)?;
        }
        Ok(Some(batch))
    }
}

/// OTs for one bit each and a little more, or by [`SoftSpoken`] when a call asks for few.
pub struct Silent {
    /// The CPU threads of each large call.
    pub threads: usize,
}

struct Extended {
    role: Role,
    threads: usize,
}

impl Source for Silent {
    fn sender(&self, stream: Stream<'_>, delta: u128) -> Result<Box<dyn Sender>> {
        let role = Role::Sender(SoftSpoken.sender(stream, delta)?);
        Ok(Box::new(Extended { role, threads: self.threads }))
    }

    fn receiver(&self, stream: Stream<'_>) -> Result<Box<dyn Receiver>> {
        let role = Role::Receiver(SoftSpoken.receiver(stream)?);
        Ok(Box::new(Extended { role, threads: self.threads }))
    }
}

impl Extended {
    fn with_random_choices(&mut self, stream: Stream<'_>, count: usize) -> Result<Blocks> {
        let processor = Processor::cpu(self.threads)?;
        let mut extension =
            Extension::start(stream, &mut self.role, &processor, count as u64, Form::Labels)?;
        let (mut labels, mut spare) = (Blocks::new(Vec::with_capacity(count)), None);
        while let Some(mut batch) = extension.next(stream, spare)? {
            let bytes = batch.memory.on_host().expect("a CPU's regions are the host's");
            labels.extend_from_slice(&bytemuck::cast_slice(bytes)[..batch.count]);
            spare = Some(batch);
        }
        Ok(labels)
    }
}

impl Sender for Extended {
    fn delta(&self) -> u128 {
        let Role::Sender(sender) = &self.role else { unreachable!("it was made as a sender") };
        sender.delta()
    }

    fn correlated(&mut self, stream: Stream<'_>, count: usize) -> Result<Blocks> {
        if let (Role::Sender(sender), ..FEWEST_SILENT) = (&mut self.role, count as u64) {
            return sender.correlated(stream, count);
        }
        let (mut labels, delta) = (self.with_random_choices(stream, count)?, self.delta());
        let flips = stream.receive::<u8>(count.div_ceil(8))?;
        for (index, label) in labels.iter_mut().enumerate() {
            *label ^= delta & mask(flips[index / 8] >> (index % 8) & 1 == 1);
        }
        Ok(labels)
    }
}

impl Receiver for Extended {
    /// It says where its choice differs from the random one (Beaver, 1995).
    fn correlated(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        if let (Role::Receiver(receiver), ..FEWEST_SILENT) = (&mut self.role, choices.len() as u64)
        {
            return receiver.correlated(stream, choices);
        }
        let labels = self.with_random_choices(stream, choices.len())?;
        let flips = |(labels, choices): (&[u128], &[bool])| {
            let flips = labels.iter().zip(choices).map(|(&t, &c)| t as u8 & 1 ^ u8::from(c));
            flips.rev().fold(0, |byte, flip| byte << 1 | flip)
        };
        stream.send(&Vec::from_iter(labels.chunks(8).zip(choices.chunks(8)).map(flips)))?;
        Ok(labels)
    }
}
