//! Flat gates, and the fine-grained schedule.
//!
//! A plan's store lies wire by wire, so that each part writes its outputs into a slice of its own.

use parking_lot::Mutex;
use std::collections::HashMap;
use std::mem;
use std::ops::Range;
use std::sync::Arc;

use hushgrid_circuit::{CONSTANTS, Netlist};

use super::{Executor, Place};
use crate::labels::{self, Label, Labels};
use crate::plan::{Part, Plan};
use crate::tape::piece_lanes;
use crate::{Result, Schedule};

/// By the netlist's address, which stays its own while it is held here, and the number of threads.
pub(super) type Plans = Mutex<HashMap<(usize, usize), (Arc<Netlist>, Arc<Plan>)>>;

impl Executor<'_> {
    pub(super) fn flat(
        &self,
        mut place: Place,
        netlist: &Arc<Netlist>,
        inputs: &[Label],
    ) -> Result<Labels> {
        let width = self.width(place.team, Schedule::Fine);
        let key = (Arc::as_ptr(netlist).addr(), width);
        let make = || (Arc::clone(netlist), Arc::new(Plan::new(netlist, width)));
        let plan = Arc::clone(&self.plans.lock().entry(key).or_insert_with(make).1);

        let (lanes, kept) = (place.lanes, &self.stores[place.team.stream()]);
        let mut store = mem::take(&mut *kept.lock());
        if store.len() < plan.store * lanes {
            store = labels::zeros(plan.store * lanes);
        }
        let mut set = CONSTANTS * lanes + inputs.len();
        store[..lanes].fill(0);
        store[lanes..CONSTANTS * lanes].fill(self.one());
        spread(inputs, 0..lanes, lanes, &mut store[CONSTANTS * lanes..set]);
        for parts in &plan.stages {
            let (known, mut free) = store.split_at_mut(set);
            let tasks = Vec::from_iter(parts.iter().map(|part| {
                let own = free.split_off_mut(..part.tape.outputs() * lanes);
                let own = own.expect("the plan counts every part's outputs");
                set += own.len();
                (place.advance(part.tape.ands() as u64), Mutex::new(own))
            }));
            self.fork(place.team, width, parts.len(), |index, team| {
                let (place, own) = &tasks[index];
                self.part(Place { team, ..*place }, &parts[index], known, &mut own.lock())
            })?;
        }
        let outputs = pick(&store, &plan.outputs, 0..lanes, lanes);
        *kept.lock() = store;
        Ok(outputs)
    }

    fn part(
        &self,
        mut place: Place,
        part: &Part,
        known: &[Label],
        own: &mut [Label],
    ) -> Result<()> {
        let (Part { tape, inputs }, all) = (part, place.lanes);
        for first in (0..all).step_by(piece_lanes(tape)) {
            let lanes = first..all.min(first + piece_lanes(tape));
            place.lanes = lanes.len();
            let inputs = pick(known, inputs, lanes.clone(), all);
            let mut outputs = labels::zeros(lanes.len() * tape.outputs());
            self.piece(place.advance(tape.ands() as u64), tape, &inputs, &mut outputs)?;
            spread(&outputs, lanes, all, own);
        }
        Ok(())
    }
}

/// Some wires of a store of `all` lanes, lane by lane.
fn pick(store: &[Label], wires: &[u32], lanes: Range<usize>, all: usize) -> Labels {
    let mut picked = labels::with_capacity(lanes.len() * wires.len());
    for lane in lanes {
        picked.extend(wires.iter().map(|&wire| store[wire as usize * all + lane]));
    }
    picked
}

/// Puts labels that lie lane by lane into a store of `all` lanes.
fn spread(labels: &[Label], lanes: Range<usize>, all: usize, store: &mut [Label]) {
    for (lane, labels) in lanes.zip(labels.chunks((store.len() / all).max(1))) {
        store[lane..].iter_mut().step_by(all).zip(labels).for_each(|(slot, label)| *slot = *label);
    }
}
