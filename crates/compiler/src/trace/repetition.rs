//! Running loops: one iteration at a time, or many at once where that pays.

use super::memory::Handle;
use super::pace::{FEWEST_LEFT, Pace};
use super::paths::{EARLY_EXIT, Jump};
use super::template::{Guesses, distance};
use super::{Tracer, Value};
use crate::error::{Outcome, fault};
use crate::limits;
use crate::tree::{Expression, Loop};
use crate::words::Number;

/// Each iteration is remembered, so even an empty one counts as this many steps.
const ITERATION_STEPS: usize = 16;
/// A loop with less left to do is not summarised.
const FEWEST_STEPS_LEFT: u64 = 1 << 12;
/// The iterations that are looked at when nothing tells how many there are.
const UNKNOWN_ITERATIONS: u64 = 1 << 20;
/// Failing to summarise a loop may take so many steps, and one in so many of all others.
const FREE_STEPS: u64 = 1 << 20;
const SHARE_OF_STEPS: u64 = 16;

/// When to try to summarise a loop next.
struct Attempts {
    /// Iterations until then.
    wait: usize,
    /// What to wait after a failure.
    pause: usize,
    /// The time, and the function's scalars, before the last iteration.
    before: Option<(u64, Vec<(Handle, Value)>)>,
}

impl Tracer<'_> {
    pub(super) fn repeat(&mut self, repetition: &Loop) -> Outcome<()> {
        let Loop { condition, tests_first, .. } = repetition;
        self.reach(repetition.at);
        let (at, written) = (self.at(), Some(repetition.at).filter(|&at| at >= self.unit.start));
        written.inspect(|&at| self.shared.borrow_mut().verdicts.mention(at));
        self.graph.open_loop(written);
        self.work.loops.push(Pace::new(at));
        let mut attempts = Attempts { wait: 1, pause: 2, before: None };
        // What worked for this loop before is tried from its first iteration on.
        let leap = self.shared.borrow().leaps.get(&at).copied();
        if leap.is_some() && *tests_first && self.is_large() {
            (self.pace().left, self.pace().cost) = (leap, [FEWEST_STEPS_LEFT, 0]);
            (attempts.wait, attempts.before) = (0, Some((self.memory.clock, Vec::new())));
        }
        // `stalled` counts iterations in a row that changed no known value, and so came no nearer
        // to a static end.
        let (mut tested, mut secret, mut stalled) = (*tests_first, 0, 0);
        while !self.is_dead() {
            if attempts.wait == 0 && secret == 0 && stalled == 0 && !self.has_left_loop() {
                self.leap(repetition, &mut attempts)?;
            }
            let start = self.cost();
            let (goes_on, moved) =
                self.watch(|this| if tested { this.test(condition) } else { Ok(Number::ONE) })?;
            if goes_on == Number::ZERO {
                break;
            }
            let endless = condition.constant().is_some() || stalled > 0 && !moved;
            secret += usize::from(goes_on != Number::ONE || endless && self.has_left_loop());
            if attempts.wait == 0 && self.has_left_loop() {
                self.shared.borrow_mut().obstacles.entry(at).or_insert((0, EARLY_EXIT.into()));
                attempts.wait = usize::MAX;
            }
            match self.options.unwind {
                Some(most) if secret > most => {
                    self.mark_overrun()?;
                    break;
                }
                None if secret > limits::SECRET_ITERATIONS => {
                    return fault(at, "this loop has no static bound; give one, or use --unwind");
                }
                _ if secret == 0 && stalled > limits::SECRET_ITERATIONS => {
                    return fault(at, "this loop has no bound, as its condition never changes");
                }
                _ => {}
            }
            let ((), advanced) = self.watch(|this| this.iterate(repetition))?;
            self.graph.end_iteration();
            let cost = self.cost_since(start);
            self.pace().end_iteration(cost);
            (tested, stalled) = (true, if moved || advanced { 0 } else { stalled + 1 });
            attempts.wait = attempts.wait.saturating_sub(1);
        }
        self.work.loops.pop();
        self.graph.close_loop();
        Ok(())
    }

    fn pace(&mut self) -> &mut Pace {
        self.work.loops.last_mut().expect("a loop is in progress")
    }

    /// Does the coming iterations at once, if they are many and alike.
    fn leap(&mut self, repetition: &Loop, attempts: &mut Attempts) -> Outcome<()> {
        let Pace { at, cost, left, .. } = *self.pace();
        let left = left.unwrap_or(if attempts.pause > 1 << 10 { UNKNOWN_ITERATIONS } else { 0 });
        let pays = self.options.shares_all
            || left >= FEWEST_LEFT && left.saturating_mul(cost[0]) >= FEWEST_STEPS_LEFT;
        let Some((since, scalars)) = attempts.before.take() else {
            // The steadiness of the condition shows only after the next test.
            if self.is_large() || cost[0] >= FEWEST_STEPS_LEFT {
                attempts.before = Some((self.memory.clock, self.scalars()));
            } else {
                (attempts.wait, attempts.pause) = (attempts.pause, 2 * attempts.pause);
            }
            return Ok(());
        };
        let lost = self.shared.borrow().obstacles.get(&at).map_or(0, |(lost, _)| *lost);
        (attempts.wait, attempts.pause) = (attempts.pause, 2 * attempts.pause);
        if !pays || lost > FREE_STEPS + self.work.steps / SHARE_OF_STEPS || !self.is_large() {
            return Ok(());
        }
        let step = |(object, old): &(Handle, Value)| {
            let new = self.memory[*object].cells.first().filter(|_| self.memory.exists(*object))?;
            Some(((*object, 0), distance(old, new)?))
        };
        let is_first = since == self.memory.clock;
        let steps = scalars.iter().filter_map(step).collect();
        let (start, most) = (self.work.steps, left.saturating_mul(4).clamp(64, 1 << 40) as usize);
        let mut outcome =
            self.summarise(repetition, Guesses { steps, since, ..Guesses::default() }, (1, most))?;
        // Two rows that take turns are alike in every second iteration.
        if let Err(reason) = outcome {
            let guesses = Guesses { since, ..Guesses::default() };
            outcome = self.summarise(repetition, guesses, (2, most))?.or(Err(reason));
        }
        match outcome {
            Ok(count) => {
                self.shared.borrow_mut().leaps.insert(at, count as u64);
                self.shared.borrow_mut().obstacles.remove(&at);
                (*self.pace(), attempts.wait, attempts.pause) = (Pace::new(at), 1, 2);
                self.graph.break_loop();
            }
            Err(_) if is_first => drop(self.shared.borrow_mut().leaps.remove(&at)),
            Err(reason) => {
                self.shared
                    .borrow_mut()
                    .obstacles
                    .insert(at, (lost + self.work.steps - start, reason));
            }
        }
        self.spend(1)
    }

    fn scalars(&self) -> Vec<(Handle, Value)> {
        let locals = self.frames.last().into_iter().flat_map(|frame| frame.locals.iter().flatten());
        let scalar = |&object: &Handle| match &self.memory[object].cells[..] {
            [value] if self.memory.exists(object) => Some((object, value.clone())),
            _ => None,
        };
        locals.filter_map(scalar).collect()
    }

    /// Also tells whether `work` gave a new known value to an object that was there before.
    fn watch<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(T, bool)> {
        let (horizon, outer) = (self.memory.serial, self.oldest_change);
        self.oldest_change = u32::MAX;
        let result = (work(self)?, self.oldest_change <= horizon);
        self.oldest_change = self.oldest_change.min(outer);
        Ok(result)
    }

    /// Evaluates a loop's condition. If it is secret, the path on which it fails leaves the loop.
    fn test(&mut self, condition: &Expression) -> Outcome<Number> {
        self.work.gap = None;
        let goes_on = self.number(condition)?;
        let gap = self.work.gap;
        self.pace().observe(gap);
        if let Some(known) = self.graph.decide(goes_on) {
            return Ok(Number::Known(known));
        }
        self.fork(goes_on, |this, side| if side { Ok(()) } else { this.jump(Jump::Break) })?;
        Ok(goes_on)
    }

    pub(super) fn iterate(&mut self, Loop { body, step, .. }: &Loop) -> Outcome<()> {
        let steps = self.work.steps;
        self.landing(Jump::Continue, |this| this.block(|this| this.execute(body)))?;
        if let Some(step) = step.as_ref().filter(|_| !self.is_dead()) {
            self.discard(step)?;
        }
        self.spend(ITERATION_STEPS.saturating_sub((self.work.steps - steps) as usize))
    }
}
