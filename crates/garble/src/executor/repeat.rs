//! Loops, lanes, and the coarse-grained schedule.

use hushgrid_circuit::{Circuit, Profile, Repeat, Step};

use super::{Executor, Place};
use crate::labels::{self, Label, Labels, part};
use crate::plan::TASK_ANDS;
use crate::tape::GROUP_LANES;
use crate::{Result, Schedule};

/// The most labels that a task's lanes may hold at one level, unless one lane alone needs more.
const TASK_LABELS: usize = 1 << 16;

/// The ANDs that the widest CPU kernel takes in the time of one.
const VECTOR_ANDS: usize = 4;

/// How many of `count` lanes of `body` one task takes, when `width` tasks run at once.
pub(super) fn task_lanes(body: &Circuit, count: usize, width: usize) -> usize {
    let worthwhile = (TASK_ANDS as u64).div_ceil(body.and_gates().max(1)) as usize;
    let fitting = (TASK_LABELS / (body.wires() + body.outputs().len())).max(1);
    let fitting = if fitting > GROUP_LANES { fitting - fitting % GROUP_LANES } else { fitting };
    // Whole rounds of equal tasks, so that no stream idles through the last.
    let rounds = count.div_ceil(fitting * width).max(1);
    count.div_ceil(rounds * width).max(worthwhile).min(fitting)
}

impl Executor<'_> {
    /// `count` independent copies of `body` in each of the place's lanes.
    pub fn lanes(
        &self,
        place: Place,
        body: &Circuit,
        count: usize,
        shared: &[Label],
        each: &[Label],
    ) -> Result<Labels> {
        let all = place.lanes * count;
        let mut width = self.width(place.team, Schedule::Coarse);
        // A few large bodies keep more threads busy inside than side by side.
        if 2 * all <= width && body.steps().iter().any(is_parallel) {
            width = 1;
        }
        let mut most = task_lanes(body, all, width);
        // Chains of carries leave a vector empty, so more lanes cost such a task no more time.
        if width > 1 && most < VECTOR_ANDS && all <= most * width {
            let level_ands = (body.and_gates() / Profile::of(body).depth().max(1)).max(1);
            most = most.max(VECTOR_ANDS / level_ands.min(VECTOR_ANDS as u64) as usize);
        }
        let outputs = self.fork(place.team, width, all.div_ceil(most), |task, team| {
            let own = task * most..all.min((task + 1) * most);
            let ordinal = place.ordinal + own.start as u64 * body.and_gates();
            let mut inputs = labels::with_capacity(own.len() * body.inputs());
            for lane in own.clone() {
                inputs.extend_from_slice(part(shared, place.lanes, lane / count));
                inputs.extend_from_slice(part(each, all, lane));
            }
            self.circuit(Place { team, lanes: own.len(), ordinal }, body, &inputs)
        })?;
        Ok(labels::concat(&outputs))
    }

    /// A loop, in all of the place's lanes at once.
    pub(super) fn sequence(
        &self,
        mut place: Place,
        repeat: &Repeat,
        [shared, each, state]: [&[Label]; 3],
    ) -> Result<Labels> {
        let (Repeat { body, count, .. }, lanes) = (repeat, place.lanes);
        let (carried, result) = (repeat.state.len(), body.outputs().len() - repeat.state.len());
        let width = carried + count * result;
        let (mut outputs, mut inputs) =
            (labels::zeros(lanes * width), labels::with_capacity(lanes * body.inputs()));
        let mut last = labels::concat(&[state]);
        for turn in 0..*count {
            inputs.clear();
            for lane in 0..lanes {
                inputs.extend_from_slice(part(shared, lanes, lane));
                inputs.extend_from_slice(part(part(each, lanes, lane), *count, turn));
                inputs.extend_from_slice(&part(&last, lanes, lane)[..carried]);
            }
            last = self.circuit(place.advance(body.and_gates()), body, &inputs)?;
            for (own, last) in outputs.chunks_mut(width).zip(last.chunks(carried + result)) {
                own[carried + turn * result..][..result].copy_from_slice(&last[carried..]);
            }
        }
        for (lane, own) in outputs.chunks_mut(width).enumerate() {
            own[..carried].copy_from_slice(&part(&last, lanes, lane)[..carried]);
        }
        Ok(outputs)
    }
}

/// Whether a step shares its work out by itself.
fn is_parallel(step: &Step) -> bool {
    match step {
        Step::Gates { .. } => false,
        Step::Repeat(repeat) => repeat.state.is_empty() && repeat.count > 1,
        Step::Grid(_) => true,
    }
}
