//! Running a tape across lanes, from one exchange to the next.

use std::ptr;

use hushgrid_circuit::Tape;

use super::abi::{Levels, Work};
use super::{Machine, Matrix, RowList};
use crate::Result;

/// A tape where the kernel can read it.
pub(crate) struct LoadedTape {
    pub slots: usize,
    pub outputs: RowList,
    pub stages: Vec<Stage>,
    levels: Matrix,
    gates: Matrix,
}

/// A level of ANDs and the XORs after it, or the XORs that a tape starts with.
pub(crate) struct Stage {
    pub ands: usize,
    first_level: usize,
    level_count: usize,
    first_gate: usize,
}

/// A level of ANDs between its triples and its products. Each matrix has a lane for each AND.
pub(crate) struct Opening {
    triples: Matrix,
    /// This side's d and e, to be sent.
    pub ours: Matrix,
    theirs: Matrix,
}

impl Opening {
    /// Has `receive` write the peer's d and e.
    pub fn receive(
        &mut self,
        buffer: &mut Vec<u8>,
        receive: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<()> {
        self.theirs.fill(buffer, receive)
    }
}

impl Machine {
    pub fn load(&self, tape: &Tape) -> Result<LoadedTape> {
        let (mut stages, mut first_level, mut first_gate) = (Vec::new(), 0, 0);
        for levels in tape.levels().chunk_by(|_, &[is_and, _]| is_and == 0) {
            let ands = (levels[0][0] * levels[0][1]) as usize;
            stages.push(Stage { ands, first_level, level_count: levels.len(), first_gate });
            first_level += levels.len();
            first_gate += levels.iter().map(|level| level[1] as usize).sum::<usize>();
        }
        Ok(LoadedTape {
            slots: tape.slots(),
            outputs: self.row_list(tape.output_slots())?,
            stages,
            levels: self.stored(bytemuck::cast_slice(tape.levels()))?,
            gates: self.stored(bytemuck::cast_slice(tape.gates()))?,
        })
    }

    /// # Panics
    /// Unless the matrices have the sizes that the kernel will assume.
    fn levels(
        &self,
        tape: &LoadedTape,
        stage: usize,
        slots: &mut Matrix,
        opening: Option<&mut Opening>,
    ) -> Levels {
        let Stage { ands, first_level, level_count, first_gate } = tape.stages[stage];
        assert!(slots.rows >= tape.slots);
        assert_eq!(opening.as_ref().map_or(0, |opening| opening.triples.lanes), ands * slots.lanes);
        let (triples, ours, theirs) =
            opening.map_or((ptr::null(), ptr::null_mut(), ptr::null()), |it| {
                (
                    it.triples.region().address(),
                    it.ours.region_mut().address_mut(),
                    it.theirs.region().address(),
                )
            });
        Levels {
            slots: slots.region_mut().address_mut(),
            levels: tape
                .levels
                .region()
                .address()
                .wrapping_add(size_of::<[u32; 2]>() * first_level),
            gates: tape.gates.region().address().wrapping_add(size_of::<[u32; 3]>() * first_gate),
            triples,
            ours,
            theirs,
            level_count: level_count as u64,
            lanes: slots.lanes as u64,
            plane_words: (ands * slots.lanes).div_ceil(64) as u64,
            leader: u64::from(self.is_leader).wrapping_neg(),
        }
    }

    /// Masks the operands of a stage's ANDs with `triples`, whose rows are a, u, b and v.
    pub fn open(
        &self,
        tape: &LoadedTape,
        stage: usize,
        slots: &mut Matrix,
        triples: Matrix,
    ) -> Result<Opening> {
        assert_eq!(triples.rows, 4);
        let (ours, theirs) = (self.matrix(2, triples.lanes)?, self.matrix(2, triples.lanes)?);
        let mut opening = Opening { triples, ours, theirs };
        let work = Work::Open(self.levels(tape, stage, slots, Some(&mut opening)));
        // SAFETY: `levels` has checked the matrices, and a `Tape` stays within its slots. The pool
        // frees no region before a wait.
        unsafe { self.kernel.run(&self.pool.commands, work) }.map(|()| opening)
    }

    /// Sets the outputs of a stage's gates.
    pub fn advance(
        &self,
        tape: &LoadedTape,
        stage: usize,
        slots: &mut Matrix,
        mut opening: Option<Opening>,
    ) -> Result<()> {
        let work = Work::Advance(self.levels(tape, stage, slots, opening.as_mut()));
        // SAFETY: as in `open`.
        unsafe { self.kernel.run(&self.pool.commands, work) }
    }
}
