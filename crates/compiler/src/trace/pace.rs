//! Counting work, and forecasting it from the loops in progress.

use std::sync::atomic::Ordering::Relaxed;

use super::Tracer;
use crate::error::{Outcome, Position, fault};
use crate::words::Number;
use crate::{Loops, limits};

/// Steps, and operations on secrets.
pub type Cost = [u64; 2];

pub const LIMIT: Cost = [limits::STEPS, limits::OPERATIONS as u64];
/// From here on, calls and loops are shared where they can be. Smaller programs are written out,
/// which folds more.
const LARGE: Cost = [1 << 24, 1 << 20];
/// A forecast can be wrong, so it refuses nothing until this much has been done.
const BENEFIT_OF_DOUBT: Cost = [1 << 25, 1 << 22];
/// A loop whose end is still not in sight after so many iterations is taken to have none.
const MOST_UNFORESEEN: u64 = 1 << 20;
const BETWEEN_REVIEWS: Cost = [1 << 20, 1 << 17];
/// How much longer an operation takes than a step.
const STEPS_AN_OPERATION: u64 = 3;
/// So many iterations with equal operations show that the others will have as many.
const FEWEST_EVEN: u64 = 16;
/// A loop with fewer iterations left is not summarised.
pub const FEWEST_LEFT: u64 = 16;

#[derive(Default)]
pub struct Work {
    pub steps: u64,
    /// What was done before this tracer began.
    pub before: Cost,
    /// Once it is, it stays so, though sharing makes the forecasts fall.
    pub is_large: bool,
    /// The steps at which a recursion first looked too large.
    pub doubted_since: Option<u64>,
    next_review: Cost,
    /// How far apart the two sides were, in the first comparison of a loop's condition.
    pub gap: Option<u64>,
    /// The loops in progress, the innermost last.
    pub loops: Vec<Pace>,
}

pub struct Pace {
    pub at: Position,
    pub done: u64,
    /// That of its last iteration.
    pub cost: Cost,
    /// The iterations in a row, up to the last, that have had as many operations as it.
    alike: u64,
    /// Its iterations to come, if its condition has been closing steadily.
    pub left: Option<u64>,
    /// The last gap, and what it had closed by.
    closing: Option<(u64, u64)>,
}

impl Pace {
    pub fn new(at: Position) -> Self {
        Self { at, done: 0, cost: [0; 2], alike: 0, left: None, closing: None }
    }

    pub fn observe(&mut self, gap: Option<u64>) {
        self.done += 1;
        let Some(gap) = gap else { return self.left = None };
        let (rate, last_rate) =
            self.closing.map_or((0, 0), |(last, rate)| (last.saturating_sub(gap), rate));
        self.left = match rate {
            _ if last_rate != 0 && rate != last_rate => None,
            1 => Some(gap),
            _ => gap.checked_div(rate),
        };
        self.closing = Some((gap, rate));
    }

    pub fn end_iteration(&mut self, cost: Cost) {
        self.alike = if cost[1] == self.cost[1] { self.alike + 1 } else { 1 };
        self.cost = cost;
    }

    /// What the program will surely take, as far as this loop shows.
    fn least_in_all(&self, spent: Cost) -> Cost {
        // Where each iteration does less than the last, a forecast is up to twice the truth.
        let is_even = self.alike >= FEWEST_EVEN.max(self.done - self.done / 8);
        let [steps, operations] = self.forecast();
        [steps / 2, if is_even { operations.saturating_add(spent[1]) } else { operations / 2 }]
    }

    pub fn forecast(&self) -> Cost {
        self.cost.map(|each| each.saturating_mul(self.left.unwrap_or(0)))
    }
}

pub fn too_large() -> String {
    format!("over {} steps or {} operations on secrets", LIMIT[0], LIMIT[1])
}

fn exceeds(cost: Cost, bound: Cost) -> bool {
    cost[0] > bound[0] || cost[1] > bound[1]
}

impl Tracer<'_> {
    pub(super) fn cost(&self) -> Cost {
        [self.work.steps, self.graph.nodes.len() as u64]
    }

    pub(super) fn cost_since(&self, earlier: Cost) -> Cost {
        [0, 1].map(|kind| self.cost()[kind] - earlier[kind])
    }

    pub(super) fn cost_in_all(&self) -> Cost {
        [0, 1].map(|kind| self.cost()[kind] + self.work.before[kind])
    }

    pub(super) fn note_gap(&mut self, a: Number, b: Number) {
        if let (None, Number::Known(a), Number::Known(b)) = (self.work.gap, a, b) {
            self.work.gap = Some(a.abs_diff(b) as u64);
        }
    }

    /// Whether calls and loops should be shared.
    pub(super) fn is_large(&mut self) -> bool {
        let mut costs = self.work.loops.iter().map(Pace::forecast).chain([self.cost_in_all()]);
        self.work.is_large =
            self.work.is_large || self.options.shares_all || costs.any(|cost| exceeds(cost, LARGE));
        self.work.is_large && self.options.loops != Loops::Unrolled && self.graph.columns.is_none()
    }

    /// Counts work, and stops at the limits.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.work.steps += steps as u64;
        if exceeds(self.cost(), self.work.next_review) { self.review() } else { Ok(()) }
    }

    #[cold]
    fn review(&mut self) -> Outcome<()> {
        self.work.next_review = [0, 1].map(|kind| self.cost()[kind] + BETWEEN_REVIEWS[kind]);
        let (obstacles, spent) = (&self.shared.borrow().obstacles, self.cost_in_all());
        let is_template = self.graph.columns.is_some();
        self.options.meter.steps.fetch_max(spent[0] + STEPS_AN_OPERATION * spent[1], Relaxed);
        let hopeless = self.work.loops.iter().find(|pace| {
            let is_stuck = is_template
                || self.options.loops == Loops::Unrolled
                || obstacles.contains_key(&pace.at)
                || pace.left < Some(FEWEST_LEFT);
            let is_endless = pace.left.is_none() && pace.done > MOST_UNFORESEEN;
            is_stuck && (is_endless || exceeds(pace.least_in_all(spent), LIMIT))
        });
        let hopeless = hopeless.filter(|_| is_template || exceeds(spent, BENEFIT_OF_DOUBT));
        if hopeless.is_none() && !exceeds(spent, LIMIT) {
            return Ok(());
        } else if is_template {
            return self.fault(
                "one iteration is too large; move its work into a function, to be traced once",
            );
        }
        let size = too_large();
        let blocked = || self.work.loops.iter().find(|pace| obstacles.contains_key(&pace.at));
        let Some(pace) = hopeless.or_else(blocked).or(self.work.loops.first()) else {
            return self.fault(format!("the program takes {size}; give it less data"));
        };
        // An inner loop that could not be summarised either is the first thing to mend.
        let inner = self.work.loops.iter().rev().take_while(|inner| inner.at != pace.at);
        let advice = match inner.chain([pace]).find_map(|pace| obstacles.get(&pace.at)) {
            _ if self.options.loops == Loops::Unrolled => "leave out --loops unrolled".into(),
            _ if pace.left.is_none() => {
                "its end is not in sight; give it a constant bound, or use --unwind".into()
            }
            Some((_, reason)) => {
                format!("it cannot be compiled once for all its iterations, as {reason}")
            }
            None => "give it less data, or move its work into a function, to be traced once".into(),
        };
        fault(pace.at, format!("this loop takes {size}: {advice}"))
    }
}
