//! Screening signatures that lie in GPU memory.

use std::ops::Range;

use super::{Input, Matrix, Signing, Work};
use crate::ops::options::Settings;
use crate::ops::screen::{Screening, Signed};
use crate::sums::pace::Pace;
use crate::{Column, Engine, Result, Rows, Status};

/// Its matrices lie on the engine's GPU, and none needs the host to rewrite its cells.
struct OnCard<'a> {
    engine: &'a Engine,
    work: &'a Work,
    how: &'a Signing,
    settings: Settings<'a>,
    inputs: &'a [Input<'a>],
}

impl Signed for OnCard<'_> {
    fn check(&self, rows: Range<usize>, screen: Option<(&Pace, usize)>) -> Result<Rows> {
        let Self { engine, work, how, ref settings, .. } = *self;
        let part = |input: &Input<'_>| match *input {
            Input::Card(Matrix { address, width, .. }) => {
                Some(Matrix { address: address + rows.start * width, rows: rows.len(), width })
            }
            Input::Host(_) => None,
        };
        let inputs =
            Vec::from_iter(self.inputs.iter().map(|all| part(all).map_or(*all, Input::Card)));
        // SAFETY: these are rows of matrices that the caller vouched for.
        let found = unsafe {
            engine.run_planned(work, &inputs, |columns| match screen {
                None => work.plan(engine, columns),
                Some(screen) => {
                    let (signed, message) = ([columns[0], columns[1]], how.message(columns[2]));
                    let plan = engine.plan_screen(settings, signed, message, screen, rows.len())?;
                    engine.prove_screen(engine.card()?, settings, &plan).map(|()| Some(plan))
                }
            })
        }?;
        Ok(found.expect("the host has no part in these rows").0)
    }

    /// Rows cannot be picked out there, so it takes each stretch of those that lie close together.
    fn check_again(&self, rows: &[usize]) -> Result<Vec<Status>> {
        /// A launch for a few rows takes as long as one for this many.
        const CLOSE: usize = 1 << 15;
        let mut verdicts = vec![];
        for stretch in rows.chunk_by(|a, b| b - a < CLOSE) {
            let found = self.check(stretch[0]..stretch[stretch.len() - 1] + 1, None)?;
            verdicts.extend(stretch.iter().map(|row| found.status(row - stretch[0])));
        }
        Ok(verdicts)
    }
}

impl Engine {
    /// The verdicts on so many `rows`, or `None` if the work is not one that a screen serves.
    ///
    /// # Safety
    /// As [`Self::run_on_card`].
    pub(super) unsafe fn screen_on_card(
        &self,
        work: &Work,
        inputs: &[Input],
        rows: usize,
    ) -> Result<Option<Rows>> {
        let (Work::Verify(how), [key, _, _]) = (work, inputs) else { return Ok(None) };
        let (settings, shares_key) = (how.1.settings(&how.0)?, matches!(key, Input::Host(_)));
        let Some(screening) = Screening::of(&settings, shares_key, self.card()?) else {
            return Ok(None);
        };
        // In these schemes, only a cell's length decides whether the host must rewrite it.
        let blank = |input: &Input| match *input {
            Input::Card(matrix) => vec![0; matrix.width],
            Input::Host(_) => vec![],
        };
        let blanks = Vec::from_iter(inputs.iter().map(blank));
        let columns = inputs.iter().zip(&blanks).map(|(input, blank)| match *input {
            Input::Card(matrix) => Ok(Column::fixed(blank, matrix.width)?),
            Input::Host(column) => Ok(column),
        });
        let plan = work.plan(self, &columns.collect::<Result<Vec<_>>>()?)?;
        if plan.and_then(|mut plan| plan.detach(rows, &blanks)).is_none() {
            return Ok(None);
        }
        self.screened(&screening, rows, &OnCard { engine: self, work, how, settings, inputs })
            .map(Some)
    }
}
