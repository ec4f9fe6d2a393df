//! What garbles or evaluates a piece of work. All processors give the same bytes.

mod abi;
mod gpu;
mod native;
mod portable;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use hushgrid_algebra::Device;

use crate::labels::Label;
use crate::role::Keys;
use crate::tape::Tape;
use crate::{Error, Result};
pub use gpu::Card;

/// One tape across some lanes. Inputs and outputs lie lane by lane.
pub struct Piece<'a> {
    pub keys: &'a Keys,
    pub tape: &'a Tape,
    pub lanes: usize,
    /// The number, in the whole run, of the piece's first AND. The others follow.
    pub first_ordinal: u64,
    pub inputs: &'a [Label],
    pub outputs: &'a mut [Label],
    /// Written by a garbler, and read by an evaluator.
    pub tables: &'a mut [Label],
}

/// One thread's hold on a processor, with its buffers.
pub trait Core: Send {
    fn run(&mut self, piece: Piece) -> Result<()>;
}

/// A CPU's instructions or a GPU.
#[derive(Clone)]
pub struct Processor {
    name: &'static str,
    card: Option<Arc<Card>>,
    new_core: Arc<dyn Fn() -> Box<dyn Core> + Send + Sync>,
}

impl Processor {
    /// Under `auto` this is the CPU, whose AES instructions outrun the channel.
    pub fn open(device: Device) -> Result<Self> {
        let Device::Cuda(ordinal) = device.single() else {
            return Ok(Self::on_cpu().swap_remove(0));
        };
        Self::on_card(Card::open(ordinal, gpu::BLOCKS)?)
    }

    fn on_card(card: Arc<Card>) -> Result<Self> {
        let shared = Arc::clone(&card);
        let gpu = Self { card: Some(card), ..Self::new("gpu", move || gpu::Gpu::new(&shared)) };
        gpu.check_against_portable()?;
        Ok(gpu)
    }

    /// Every kernel that this CPU can run, the fastest first.
    pub fn on_cpu() -> Vec<Self> {
        let native = native::available().into_iter();
        let native =
            native.map(|kernel| Self::new(kernel.name, move || native::Native::new(kernel)));
        native.chain([Self::new("portable", || portable::Portable)]).collect()
    }

    /// The GPU's kernel, compiled for the CPU.
    #[cfg(feature = "emulation")]
    pub fn emulated_gpu() -> Self {
        Self::new(native::EMULATED.name, || native::Native::new(native::EMULATED))
    }

    /// The kernel's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// `cpu` or `cuda:N`.
    pub fn device(&self) -> Device {
        self.card.as_ref().map_or(Device::Cpu, |card| Device::Cuda(card.ordinal()))
    }

    pub(crate) fn new<C: Core + 'static>(
        name: &'static str,
        core: impl Fn() -> C + Send + Sync + 'static,
    ) -> Self {
        Self { name, card: None, new_core: Arc::new(move || Box::new(core())) }
    }

    pub fn card(&self) -> Option<&Arc<Card>> {
        self.card.as_ref()
    }

    pub fn core(&self) -> Box<dyn Core> {
        (self.new_core)()
    }

    /// A faulty compiler could spoil the hash alike on both sides, where no answer would show it.
    fn check_against_portable(&self) -> Result<()> {
        let (tape, garbler) = (crate::tape::sample(), Keys::fresh()?);
        let inputs = crate::labels::expand(garbler.salt, tape.inputs());
        for keys in [&Keys::evaluator(garbler.salt), &garbler] {
            let results = |core: &mut dyn Core| {
                let mut results = crate::labels::expand(0, tape.outputs() + 2 * tape.ands());
                let (outputs, tables) = results.split_at_mut(tape.outputs());
                let first_ordinal = u64::from(u32::MAX - 9);
                core.run(Piece {
                    keys,
                    tape: &tape,
                    lanes: 1,
                    first_ordinal,
                    inputs: &inputs,
                    outputs,
                    tables,
                })?;
                Ok::<_, Error>(results)
            };
            if results(&mut *self.core())? != results(&mut portable::Portable)? {
                let fault = "the GPU's garbling kernel failed its check";
                return Err(hushgrid_algebra::Error::WrongResult(fault.into()).into());
            }
        }
        Ok(())
    }
}
