//! Forecasting a recursion that branches, from the calls that it has finished.
//!
//! The first calls to finish are the deepest, and each level above them costs some times more. Once
//! that factor is steady, the levels that are still open tell the whole cost.

use super::Tracer;
use super::pace::{Cost, LIMIT, too_large};
use crate::error::{Outcome, Position, fault};

/// So many levels in a row must grow by factors this close to each other.
const STEADY_LEVELS: u32 = 6;
const MOST_WOBBLE: f64 = 1.05;
/// A recursion that does not branch grows by less and less.
const LEAST_FACTOR: f64 = 1.25;
/// A forecast must pass the limit so many times, and it refuses nothing before so many steps.
const MARGIN: f64 = 2.0;
const BENEFIT_OF_DOUBT: u64 = 1 << 22;

/// What is known of a call in progress.
#[derive(Clone, Copy)]
pub struct Descent {
    /// Where it was called, and the work until then.
    from: Position,
    start: Cost,
    /// The costliest call of its own function that it has finished.
    largest: Option<Level>,
}

#[derive(Clone, Copy)]
struct Level {
    steps: u64,
    /// Over the level below.
    factor: f64,
    steady: u32,
}

impl Descent {
    pub fn new(from: Position, start: Cost) -> Self {
        Self { from, start, largest: None }
    }
}

impl Tracer<'_> {
    /// Takes note of a call that has returned to its own function.
    pub(super) fn review_recursion(&mut self, function: usize, done: &Descent) -> Outcome<()> {
        let cost = self.cost_since(done.start);
        let Some(caller) = self.frames.last_mut().filter(|caller| caller.function == function)
        else {
            return Ok(());
        };
        if caller.descent.largest.is_some_and(|largest| largest.steps >= cost[0]) {
            return Ok(());
        }
        let below = done.largest.unwrap_or(Level { steps: cost[0], factor: 0.0, steady: 0 });
        let factor = cost[0] as f64 / below.steps.max(1) as f64;
        let is_steady =
            factor >= LEAST_FACTOR && (factor / below.factor).ln().abs() <= MOST_WOBBLE.ln();
        let steady = if is_steady { below.steady + 1 } else { 0 };
        caller.descent.largest = Some(Level { steps: cost[0], factor, steady });
        if steady < STEADY_LEVELS {
            return Ok(());
        }
        // The open levels are those that were reached the way that this one was.
        let callers = self.frames.iter().rev();
        let open = callers.take_while(|x| x.function == function && x.descent.from == done.from);
        let growth = factor.powi(1 + open.count() as i32);
        if (0..2).all(|kind| cost[kind] as f64 * growth <= MARGIN * LIMIT[kind] as f64) {
            return Ok(());
        }
        // Sharing calls and loops may yet save it, so the factor must hold for a while after that starts.
        self.work.is_large = true;
        let doubted = *self.work.doubted_since.get_or_insert(self.work.steps);
        if cost[0] < BENEFIT_OF_DOUBT.max(4 * doubted) {
            return Ok(());
        }
        let advice = format!(
            "each level has {factor:.1} times the work of the one below; give it fewer levels, or \
             keep each result in a table and fill that by a loop"
        );
        fault(done.from, format!("this recursion takes {}: {advice}", too_large()))
    }
}
