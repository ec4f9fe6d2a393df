//! Some of a circuit's steps as a circuit of their own, so that each part can have its own protocol.

use std::sync::Arc;

use crate::builder::renumbering;
use crate::{CONSTANTS, Circuit, Result, Step, Wires};

impl Circuit {
    /// The circuit of `steps`, which follow the wires below `first`, and the earlier wires that are
    /// its inputs. Its outputs are all the wires that the steps set.
    pub fn segment(steps: &[Step], first: usize) -> Result<(Arc<Self>, Wires)> {
        let runs = steps.iter().flat_map(Step::operands).flat_map(Wires::runs);
        let earlier = runs.map(|run| run.start.max(CONSTANTS)..run.end.min(first));
        let mut earlier = Vec::from_iter(earlier.filter(|run| !run.is_empty()));
        earlier.sort_unstable_by_key(|run| run.start);
        let (mut inputs, mut end) = (Wires::default(), 0);
        for run in earlier {
            inputs.push_run(run.start.max(end)..run.end.max(end));
            end = end.max(run.end);
        }
        let own = Wires::run(first..first + steps.iter().map(Step::outputs).sum::<usize>());
        let renumber = renumbering(&Wires::concat([&Wires::run(0..CONSTANTS), &inputs, &own]));
        let mut steps = steps.to_vec();
        steps.iter_mut().flat_map(Step::operands_mut).for_each(|wires| *wires = renumber(wires));
        Ok((Self::new(inputs.len(), steps, renumber(&own))?, inputs))
    }
}
