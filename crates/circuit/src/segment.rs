//! A circuit's steps on other inputs: constants, or the wires that another protocol has set.

use std::sync::Arc;

use crate::builder::renumbering;
use crate::{CONSTANTS, Circuit, Result, Step, Wires};

impl Circuit {
    /// The same steps, with constants in place of the last inputs.
    pub(crate) fn with_last_inputs(&self, values: &[bool]) -> Result<Arc<Self>> {
        let end = CONSTANTS + self.inputs();
        let start = end - values.len();
        let replace = |wires: &Wires| {
            let mut replaced = Wires::default();
            for run in wires.runs() {
                replaced.push_run(run.start.min(start)..run.end.min(start));
                for wire in run.start.max(start)..run.end.min(end) {
                    let constant = usize::from(values[wire - start]);
                    replaced.push_run(constant..constant + 1);
                }
                replaced
                    .push_run(run.start.max(end) - values.len()..run.end.max(end) - values.len());
            }
            replaced
        };
        let mut steps = self.steps().to_vec();
        steps.iter_mut().flat_map(Step::operands_mut).for_each(|wires| *wires = replace(wires));
        Self::new(self.inputs() - values.len(), steps, replace(self.outputs()))
    }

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
