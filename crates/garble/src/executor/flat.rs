//! Flat gates, and the fine-grained schedule.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use hushgrid_circuit::Netlist;

use super::{Executor, Frame, Place};
use crate::labels::{self, Label, Labels};
use crate::plan::{Part, Plan};
use crate::{Result, Schedule, lock};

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
        let plan = Arc::clone(&lock(&self.plans).entry(key).or_insert_with(make).1);

        let mut store = Frame::new(plan.store, place.lanes, self.one(), inputs);
        for parts in &plan.stages {
            let places =
                Vec::from_iter(parts.iter().map(|part| place.advance(part.tape.ands() as u64)));
            let run = |index: usize, team| {
                self.part(Place { team, ..places[index] }, &parts[index], &store)
            };
            for outputs in self.fork(place.team, width, parts.len(), run)? {
                store.append(&outputs);
            }
        }
        Ok(store.pick(&plan.outputs))
    }

    fn part(
        &self,
        mut place: Place,
        Part { tape, inputs }: &Part,
        store: &Frame,
    ) -> Result<Labels> {
        let (inputs, all, most) = (store.pick(inputs), place.lanes, tape.piece_lanes());
        let mut outputs = labels::zeros(all * tape.outputs());
        for first in (0..all).step_by(most) {
            place.lanes = most.min(all - first);
            let inputs = labels::cut(&inputs, all, first..first + place.lanes);
            let outputs = &mut outputs[first * tape.outputs()..][..place.lanes * tape.outputs()];
            self.piece(place.advance(tape.ands() as u64), tape, inputs, outputs)?;
        }
        Ok(outputs)
    }
}
