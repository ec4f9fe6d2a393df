//! Silent OTs in one direction, ordered ahead and each handed out once.

use crate::{Error, Result};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::{Stream, random};
use hushgrid_ot::Source;
use hushgrid_ot::silent::{Batch, Extension, Form, Processor, Role};
use hushgrid_ot::symmetric::{Cipher, hash};
use hushgrid_runtime::{Gpu, Site};
use std::sync::Arc;
use zeroize::Zeroizing;

/// The working space from which triples come in large rounds. Those of labels would take 250 MB.
const ROOMY_BYTES: u64 = 128 << 20;
/// The ANDs for each thread from which a GPU repays its start.
const GPU_ANDS_A_THREAD: u64 = 1 << 25;

/// What a run will need. The same on both sides.
#[derive(Clone, Copy)]
pub(crate) struct Appetite {
    pub ands: u64,
    pub working_bytes: u64,
}

/// What makes the triples, and what the labels. Those are used on the host, so they are made there.
pub(super) fn processors(engine: &Engine, appetite: Appetite) -> Result<[Processor; 2]> {
    let threads = engine.install(rayon::current_num_threads);
    let cpu = Processor::cpu(threads)?;
    let gpu = |ordinal| Processor::gpu(&Arc::new(Gpu::open(ordinal).map_err(device_failure)?));
    let triples = match engine.device().single() {
        Device::Cuda(ordinal) => gpu(ordinal)?,
        Device::Auto if appetite.ands >= GPU_ANDS_A_THREAD * threads as u64 => {
            gpu(0).unwrap_or_else(|_| cpu.clone())
        }
        _ => cpu.clone(),
    };
    Ok([triples, cpu])
}

fn device_failure(error: hushgrid_runtime::Error) -> Error {
    Error::Engine(error.into())
}

pub(super) struct Supply<'a> {
    pub stream: Stream<'a>,
    role: Role,
    /// The sender's Δ.
    delta: Zeroizing<u128>,
    /// The public permutation that hashes this direction's labels.
    cipher: Cipher,
    bits: Queue,
    /// The current batch of `bits`, on the host.
    planes: Zeroizing<Vec<u64>>,
    labels: Queue,
    labels_used: u64,
}

/// Correlated OTs. A receiver's label has its random choice in its low bit.
pub(super) struct Labels<'a> {
    pub blocks: &'a [u128],
    /// The number of the first in the whole run.
    pub first: u64,
    pub delta: u128,
    pub cipher: &'a Cipher,
}

struct Queue {
    form: Form,
    processor: Processor,
    /// About the most in a batch, unless the rounds are large.
    small_batch: Option<usize>,
    /// OTs that are sure to be wanted.
    foreseen: u64,
    /// An order, and how much of it is still to come.
    order: Option<(Extension, u64)>,
    batch: Option<Batch>,
    used: usize,
}

impl<'a> Supply<'a> {
    pub fn new(
        stream: Stream<'a>,
        ots: &dyn Source,
        is_sender: bool,
        salt: u128,
        [for_bits, for_labels]: &[Processor; 2],
        Appetite { ands, working_bytes }: Appetite,
    ) -> Result<Self> {
        let delta = Zeroizing::new(if is_sender { random::value::<u128>()? | 1 } else { 0 });
        let role = match is_sender {
            true => Role::Sender(ots.sender(stream, *delta)?),
            false => Role::Receiver(ots.receiver(stream)?),
        };
        let queue = |form, processor: &Processor, small_batch, foreseen| {
            let (processor, order, batch) = (processor.clone(), None, None);
            Queue { form, processor, small_batch, foreseen, order, batch, used: 0 }
        };
        let small_bits = (working_bytes < ROOMY_BYTES).then_some(usize::MAX);
        let small_labels = Some(working_bytes as usize / 128);
        Ok(Self {
            stream,
            role,
            delta,
            cipher: Cipher::new(hash(&[b"pads", &[stream.index() as u8], &salt.to_le_bytes()])),
            bits: queue(Form::Bits, for_bits, small_bits, ands),
            planes: Zeroizing::default(),
            labels: queue(Form::Labels, for_labels, small_labels, 0),
            labels_used: 0,
        })
    }

    pub fn device(&self) -> String {
        match self.bits.processor.site() {
            Site::Host => Device::Cpu.to_string(),
            Site::Card(gpu) => Device::Cuda(gpu.ordinal()).to_string(),
        }
    }

    /// Says that at least so many OTs of a form will be taken, so that they come in one order.
    pub fn foresee(&mut self, form: Form, count: usize) {
        let queue = if form == Form::Bits { &mut self.bits } else { &mut self.labels };
        queue.foreseen = queue.foreseen.max(count as u64);
    }

    /// Whether so many words of bits can be taken without a message.
    pub fn has_bits(&self, words: usize) -> bool {
        self.bits.in_stock() >= 64 * words
    }

    /// The two planes of [`Form::Bits`], of so many words each.
    pub fn bits(&mut self, words: usize) -> Result<[Zeroizing<Vec<u64>>; 2]> {
        let mut taken = [(); 2].map(|()| Zeroizing::new(Vec::with_capacity(words)));
        self.foresee(Form::Bits, 64 * words);
        while taken[0].len() < words {
            if self.bits.in_stock() == 0 {
                let site = self.bits.processor.site().clone();
                let batch = self.bits.refill(self.stream, &mut self.role)?;
                self.planes.resize(batch.memory.bytes() / 8, 0);
                let planes = bytemuck::cast_slice_mut(&mut self.planes);
                let read = site.commands(false).and_then(|queue| queue.read(&batch.memory, planes));
                read.map_err(device_failure)?;
            }
            let span = self.bits.take(64 * (words - taken[0].len()));
            for (plane, taken) in self.planes.chunks(self.planes.len() / 2).zip(&mut taken) {
                taken.extend_from_slice(&plane[span.start / 64..span.end / 64]);
            }
        }
        Ok(taken)
    }

    /// At least one label, and at most `most`.
    pub fn labels(&mut self, most: usize) -> Result<Labels<'_>> {
        self.foresee(Form::Labels, most);
        if self.labels.in_stock() == 0 {
            self.labels.refill(self.stream, &mut self.role)?;
        }
        let (span, first) = (self.labels.take(most), self.labels_used);
        self.labels_used += span.len() as u64;
        let bytes = self.labels.batch.as_mut().and_then(|batch| batch.memory.on_host());
        let blocks = &bytemuck::cast_slice(bytes.expect("labels are made on the host"))[span];
        Ok(Labels { blocks, first, delta: *self.delta, cipher: &self.cipher })
    }
}

impl Queue {
    fn in_stock(&self) -> usize {
        self.batch.as_ref().map_or(0, |batch| batch.count - self.used)
    }

    fn take(&mut self, most: usize) -> std::ops::Range<usize> {
        let count = most.min(self.in_stock());
        self.foreseen = self.foreseen.saturating_sub(count as u64);
        self.used += count;
        self.used - count..self.used
    }

    fn refill(&mut self, stream: Stream<'_>, role: &mut Role) -> Result<&Batch> {
        let (extension, left) = match &mut self.order {
            Some(order) if order.1 > 0 => order,
            order => {
                *order = None;
                let (count, on) = (self.foreseen.next_multiple_of(128), &self.processor);
                let extension = match self.small_batch {
                    Some(batch) => {
                        Extension::start_small(stream, role, on, (count, batch), self.form)
                    }
                    None => Extension::start(stream, role, on, count, self.form),
                }?;
                order.insert((extension, count))
            }
        };
        let batch = extension.next(stream, self.batch.take())?.expect("the order is not used up");
        (*left, self.used) = (*left - batch.count as u64, 0);
        Ok(self.batch.insert(batch))
    }
}
