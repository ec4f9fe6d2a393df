//! What runs the trees and the code. All processors give the same bytes.

use std::sync::Arc;

use hushgrid_channel::Error;
use hushgrid_runtime::{Blocks, Commands, Gpu, LoadedKernel, Region, Site};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::abi::{Keys, SCRATCH_LABELS, Trees, Work};
use super::ferret::Parameters;
use super::{Form, device_failure, gpu, portable};
use crate::Result;
use crate::symmetric::Cipher;

type Entry = unsafe extern "C" fn(*const Work);

/// Some CPU threads with their instructions, or a GPU.
#[derive(Clone)]
pub struct Processor {
    name: &'static str,
    site: Site,
    kernel: Kernel,
}

#[derive(Clone)]
enum Kernel {
    Portable(Arc<ThreadPool>),
    /// With the trees of one call.
    Native(Arc<ThreadPool>, Entry, usize),
    Card(Arc<LoadedKernel>, usize),
}

pub(crate) fn pool(threads: usize) -> Result<Arc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map(Arc::new).map_err(|error| Error::System(format!("cannot start a thread: {error}")))
}

impl Processor {
    /// The fastest kernel that this CPU can run.
    pub fn cpu(threads: usize) -> Result<Self> {
        Ok(Self::on_cpu(threads)?.swap_remove(0))
    }

    /// Every kernel that this CPU can run, the fastest first.
    pub fn on_cpu(threads: usize) -> Result<Vec<Self>> {
        let pool = pool(threads)?;
        let native = hushgrid_runtime::usable_aes_builds!("silent", Work).into_iter();
        let native = native.map(|(name, entry)| (name, Kernel::Native(pool.clone(), entry, 1)));
        let all = native.chain([("portable", Kernel::Portable(pool.clone()))]);
        Ok(all.map(|(name, kernel)| Self { name, site: Site::Host, kernel }).collect())
    }

    /// Loads the GPU's kernel, and checks it.
    pub fn gpu(card: &Arc<Gpu>) -> Result<Self> {
        Self::in_blocks(card, gpu::BLOCKS)
    }

    pub(super) fn in_blocks(card: &Arc<Gpu>, wanted: Blocks) -> Result<Self> {
        let (kernel, trees) = gpu::load(card, wanted).map_err(device_failure)?;
        let (site, kernel) = (Site::Card(Arc::clone(card)), Kernel::Card(kernel.into(), trees));
        let processor = Self { name: "gpu", site, kernel };
        processor.check_against_portable().map(|()| processor)
    }

    /// The GPU's kernel, compiled for the CPU.
    #[cfg(feature = "emulation")]
    pub fn emulated_gpu() -> Result<Self> {
        unsafe extern "C" {
            fn hg_silent_emulated(work: *const Work);
        }
        let kernel = Kernel::Native(pool(2)?, hg_silent_emulated, 3);
        Ok(Self { name: "emulated-gpu", site: Site::Host, kernel })
    }

    /// The kernel's name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Where its OTs lie.
    pub fn site(&self) -> &Site {
        &self.site
    }

    pub(super) fn scratch_labels(&self) -> usize {
        SCRATCH_LABELS
            * match &self.kernel {
                Kernel::Portable(_) => 0,
                Kernel::Native(pool, _, trees) => pool.current_num_threads() * trees,
                Kernel::Card(_, trees) => *trees,
            }
    }

    /// Runs the trees, and waits for them. All regions must be at this processor's site.
    pub(super) fn run(
        &self,
        commands: &Commands,
        mut trees: Trees,
        scratch: &mut Region,
    ) -> Result<()> {
        assert!(scratch.bytes() >= 16 * self.scratch_labels());
        let work = Work::new(&mut trees);
        let firsts = |step: usize| (0..work.trees as usize).step_by(step);
        match &self.kernel {
            Kernel::Portable(pool) => pool.install(|| portable::run(trees)),
            Kernel::Native(pool, entry, step) => {
                let scratch = scratch.on_host().expect("a CPU's regions are the host's");
                let own = scratch.chunks_mut(16 * SCRATCH_LABELS * step);
                let own = Vec::from_iter(own.map(parking_lot::Mutex::new));
                let run = |first| {
                    let mut scratch = own[rayon::current_thread_index().unwrap_or(0)].lock();
                    // SAFETY: the CPU has the kernel's instructions, and `Work::new` has checked the
                    // regions. Each call has trees and scratch space of its own.
                    unsafe { entry(&work.part(first, *step, scratch.as_mut_ptr())) }
                };
                pool.install(|| Vec::from_iter(firsts(*step)).into_par_iter().for_each(run));
            }
            Kernel::Card(kernel, step) => {
                let launched = firsts(*step).try_for_each(|first| {
                    let part = work.part(first, *step, scratch.address_mut());
                    // SAFETY: the kernel takes a `Work`, whose regions `Work::new` has checked. They
                    // are borrowed until the wait below.
                    unsafe { commands.launch(kernel, part.trees, &part) }
                });
                commands.wait().and(launched).map_err(device_failure)?;
            }
        }
        Ok(())
    }

    /// The message and the outputs for made-up inputs of this shape.
    pub(super) fn sample(&self, shape: Parameters, keys: &Keys, form: Form) -> Result<Vec<u8>> {
        let (commands, rows) =
            (self.site.commands(false).map_err(device_failure)?, shape.trees << shape.depth);
        let filled = |blocks: usize| {
            let (mut region, mut noise) = (self.site.region(16 * blocks)?, vec![0; blocks]);
            Cipher::new(blocks as u128).stream(0, &mut noise);
            commands.write(&mut region, bytemuck::cast_slice(&noise)).map(|()| region)
        };
        let output_blocks = if form == Form::Labels { rows } else { rows / 64 };
        let scratch = self.site.region(16 * self.scratch_labels()).map_err(device_failure);
        let sizes = [shape.base(), shape.trees * shape.depth, output_blocks];
        let [base, message, outputs] = sizes.map(|size| filled(size).map_err(device_failure));
        let (base, message, outputs) = (&mut base?, &mut message?, &mut outputs?);
        // Counters carry across their 32nd bit.
        let (trees, first_row) = (1..shape.trees, (1 << 32) - (1 << shape.depth));
        let work = Trees { keys, shape, trees, first_row, base, message, form, outputs };
        self.run(&commands, work, &mut scratch?)?;
        let mut bytes = vec![0; message.bytes() + outputs.bytes()];
        let (first, second) = bytes.split_at_mut(message.bytes());
        commands
            .read(message, first)
            .and(commands.read(outputs, second))
            .map_err(device_failure)?;
        Ok(bytes)
    }

    /// A faulty compiler could spoil the hash alike on both sides, where no answer would show it.
    pub(super) fn check_against_portable(&self) -> Result<()> {
        let portable =
            Self { name: "portable", site: Site::Host, kernel: Kernel::Portable(pool(1)?) };
        let shape = Parameters { trees: 3, depth: 11, table: 1 << 12 };
        for keys in [Some(u128::MAX / 3), None].map(|delta| Keys::new(0, delta)) {
            for form in [Form::Labels, Form::Bits] {
                if self.sample(shape, &keys, form)? != portable.sample(shape, &keys, form)? {
                    let fault = "the GPU's kernel for silent OT failed its check";
                    return Err(hushgrid_algebra::Error::WrongResult(fault.into()).into());
                }
            }
        }
        Ok(())
    }
}
