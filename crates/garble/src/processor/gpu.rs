//! The kernel for the GPU. Each thread has a stream of its own, so their pieces overlap.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bytemuck::{cast_slice, cast_slice_mut};
use hushgrid_runtime::{Blocks, Launch, LoadedKernel, Source, Workspace};

use super::abi::Work;
use super::{Core, Piece};
use crate::labels::Label;
use crate::{Result, device_failure};

/// For a card with room for them. The shared memory mirrors `kTableWords`.
pub(super) const BLOCKS: Blocks = Blocks { count: 3, threads: 256, shared_bytes: 64 << 10 };

/// The GPU's kernel, as NVRTC compiles it.
pub(super) fn source(blocks: Blocks) -> Source {
    Source {
        name: "garble".into(),
        text: blocks.defines() + "#include \"garble/device.h\"\n",
        headers: hushgrid_runtime::kernel_headers![
            "core/target.h",
            "core/items.h",
            "aes/label.h",
            "aes/device.h",
            "garble/work.h",
            "garble/half_gates.h",
            "garble/aes_device.h",
            "garble/device.h"
        ],
    }
}

/// A GPU with the kernel loaded.
pub struct Card {
    gpu: hushgrid_runtime::Gpu,
    module: LoadedKernel,
    blocks: Blocks,
}

impl Card {
    pub(super) fn open(ordinal: usize, wanted: Blocks) -> Result<Arc<Self>> {
        let gpu = hushgrid_runtime::Gpu::open(ordinal).map_err(device_failure)?;
        let blocks = gpu.fit(wanted).map_err(device_failure)?;
        let module = gpu.module(&source(blocks), blocks).map_err(device_failure)?;
        Ok(Arc::new(Self { gpu, module, blocks }))
    }

    pub(super) fn ordinal(&self) -> usize {
        self.gpu.ordinal()
    }

    /// Blocks that run at once.
    pub fn blocks(&self) -> usize {
        (self.gpu.info().multiprocessors * self.blocks.count) as usize
    }

    /// Runs pieces of one shape in turn, on tables that never leave the GPU, and times each.
    /// An evaluator's piece reads the tables of the garbler's before it.
    pub fn run_resident(self: &Arc<Self>, pieces: Vec<Piece>) -> Result<Vec<Duration>> {
        let mut gpu = Gpu::new(self);
        pieces.into_iter().map(|piece| gpu.launch(piece, true)).collect()
    }
}

pub(super) struct Gpu {
    workspace: Option<Workspace>,
    card: Arc<Card>,
}

impl Gpu {
    pub fn new(card: &Arc<Card>) -> Self {
        Self { workspace: None, card: Arc::clone(card) }
    }

    fn launch(&mut self, mut piece: Piece, resident: bool) -> Result<Duration> {
        let mut work = Work::new(&mut piece, self.card.blocks());
        let (tape, is_garbler) = (piece.tape, piece.keys.is_garbler);
        let given: [&[u8]; 4] = [
            cast_slice(tape.levels()),
            cast_slice(tape.gates()),
            cast_slice(tape.output_slots()),
            cast_slice(piece.inputs),
        ];
        let mut end: usize = 0;
        let mut place = |bytes: usize| {
            let start = end.next_multiple_of(256);
            end = start + bytes;
            start..end
        };
        let places = given.map(|bytes| place(bytes.len()));
        let [outputs, tables, slots] =
            [piece.outputs.len(), work.table_labels(), work.slot_labels()]
                .map(|labels| place(labels * size_of::<Label>()));
        // Outputs and tables come back in one copy, so no padding may lie between them.
        let outputs = tables.start - outputs.len()..tables.start;
        let staged = if resident { outputs.end } else { tables.end };

        let workspace = match self.workspace.take().filter(|old| old.holds(staged, slots.end)) {
            Some(old) => old,
            // Pinning is slow, so grow seldom.
            None => {
                let [staged, all] =
                    [staged, slots.end].map(|bytes| (bytes + bytes / 4).max(2 << 20));
                self.card.gpu.workspace(staged, all).map_err(device_failure)?
            }
        };
        let workspace = self.workspace.insert(workspace);
        for (bytes, place) in given.iter().zip(&places) {
            workspace.staging()[place.clone()].copy_from_slice(bytes);
        }
        if !is_garbler && !resident {
            workspace.staging()[tables.clone()].copy_from_slice(cast_slice(piece.tables));
        }
        let address = |place: &Range<usize>| workspace.address(place.start);
        [work.levels, work.gates, work.output_slots, work.inputs] =
            places.each_ref().map(|p| address(p).cast_const());
        [work.outputs, work.tables, work.slots] = [&outputs, &tables, &slots].map(address);

        let (module, blocks) = (&self.card.module, work.blocks);
        let upload = 0..if is_garbler || resident { outputs.start } else { staged };
        let download = outputs.start..if is_garbler { staged } else { outputs.end };
        let mut run = |blocks, upload, download| {
            let started = Instant::now();
            // SAFETY: the kernel takes a `Work`, whose pointers are to separate parts of this
            // workspace, each of the size that the kernel assumes. A `Tape` stays within its slots.
            unsafe { workspace.run(Launch { module, blocks, upload, download }, &work) }
                .map_err(device_failure)?;
            Ok::<_, crate::Error>(started.elapsed())
        };
        let time = if resident {
            run(0, upload, 0..0)?;
            let time = run(blocks, 0..0, 0..0)?;
            run(0, 0..0, download).map(|_| time)?
        } else {
            run(blocks, upload, download)?
        };
        cast_slice_mut(piece.outputs).copy_from_slice(&workspace.staging()[outputs]);
        if is_garbler && !resident {
            cast_slice_mut(piece.tables).copy_from_slice(&workspace.staging()[tables]);
        }
        Ok(time)
    }
}

impl Core for Gpu {
    fn run(&mut self, piece: Piece) -> Result<()> {
        self.launch(piece, false).map(drop)
    }
}
