//! Running statements.

use super::Tracer;
use super::entry::input_owner;
use super::memory::Handle;
use super::paths::Jump;
use super::pointer::Pointer;
use crate::error::{Outcome, fault};
use crate::limits;
use crate::tree::{Case, Expression, Initial, Loop, Statement};
use crate::words::{self, Int, Number, Op};

/// Each iteration is remembered, so even an empty one counts as this many steps.
const ITERATION_STEPS: usize = 16;

impl Tracer<'_> {
    pub(super) fn execute(&mut self, statement: &Statement) -> Outcome<()> {
        self.nested(|this| match statement {
            // A later case of a switch may use a variable whose declaration it jumps over.
            Statement::Declare(local, initial) => this.declare(*local, initial.as_ref()).map(drop),
            _ if this.is_dead() => Ok(()),
            Statement::Expression(expression) => this.evaluate(expression).map(drop),
            Statement::Block(list) => {
                this.block(|this| list.iter().try_for_each(|x| this.execute(x)))
            }
            Statement::If(condition, yes, no) => match this.number(condition)? {
                Number::ZERO => this.execute(no),
                Number::Known(_) => this.execute(yes),
                secret => this
                    .fork(secret, |this, side| this.execute(if side { yes } else { no }))
                    .map(drop),
            },
            Statement::Loop(repetition) => {
                this.landing(Jump::Break, |this| this.block(|this| this.repeat(repetition)))
            }
            Statement::Switch(subject, cases, body) => {
                let subject = this.number(subject)?;
                this.landing(Jump::Break, |this| {
                    this.block(|this| this.switch(subject, cases, body))
                })
            }
            Statement::Break => this.jump(Jump::Break),
            Statement::Continue => this.jump(Jump::Continue),
            Statement::Return(value) => {
                value.as_ref().map_or(Ok(()), |value| this.give_back(value))?;
                this.jump(Jump::Return)
            }
        })
    }

    pub(super) fn block<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outer = self.scoped.len();
        let result = work(self);
        self.scoped.drain(outer..).for_each(|object| self.memory.release(object));
        result
    }

    pub(super) fn declare(&mut self, number: usize, initial: Option<&Initial>) -> Outcome<Handle> {
        let top = self.frames.len() - 1;
        let local = &self.unit.functions[self.frames[top].function].locals[number];
        // An object as old as the flag is one of the program's inputs and outputs.
        let object = match self.frames[top].locals[number]
            .filter(|old| old.serial < self.overrun.serial)
        {
            Some(port) => port,
            None if initial.is_none() && input_owner(&local.variable.name).is_some() => {
                return fault(local.variable.at, "an input must be declared in the entry function");
            }
            None => self.allocate(&local.variable)?,
        };
        self.frames[top].locals[number] = Some(object);
        initial
            .filter(|_| !self.is_dead())
            .map_or(Ok(()), |initial| self.initialise(object, initial))?;
        Ok(object)
    }

    pub(super) fn initialise(&mut self, object: Handle, initial: &Initial) -> Outcome<()> {
        initial.iter().try_for_each(|(offset, expression)| {
            let value = self.evaluate(expression)?;
            self.store(&Pointer::to(object), *offset, &expression.ty, &value)
        })
    }

    fn give_back(&mut self, expression: &Expression) -> Outcome<()> {
        let value = self.evaluate(expression)?;
        let result = self.frames.last().and_then(|frame| frame.result);
        result.map_or(Ok(()), |object| self.store(&Pointer::to(object), 0, &expression.ty, &value))
    }

    fn switch(&mut self, subject: Number, cases: &[Case], body: &[Statement]) -> Outcome<()> {
        self.spend(cases.len())?;
        let mut equal =
            |value| self.graph.binary(Op::Equal, Int::BOOL, subject, Number::Known(value));
        let matches = Vec::from_iter(cases.iter().map(|case| case.value.map(&mut equal)));
        let any =
            matches.iter().flatten().fold(Number::ZERO, |any, &bit| self.graph.either(any, bit));
        let unmatched = self.graph.not(any);
        let mut ways = Vec::from_iter(
            cases.iter().zip(&matches).map(|(case, bit)| (case.start, bit.unwrap_or(unmatched))),
        );
        if !matches.contains(&None) {
            ways.push((body.len(), unmatched));
        }
        let mut waiting = Vec::new();
        for (start, bit) in ways.into_iter().filter(|&(_, bit)| bit != Number::ZERO).rev() {
            let guard = self.graph.both(self.guard, bit);
            waiting.push((start, self.park(guard, self.memory.serial)));
        }
        self.guard = Number::ZERO;
        for place in 0..=body.len() {
            while let Some((_, ticket)) = waiting.pop_if(|(start, _)| *start == place) {
                self.resume(ticket, None)?;
            }
            body.get(place).map_or(Ok(()), |statement| self.execute(statement))?;
        }
        Ok(())
    }

    fn repeat(&mut self, repetition: &Loop) -> Outcome<()> {
        let Loop { at, condition, tests_first, .. } = repetition;
        self.verdicts.mention(*at);
        self.loops.push(words::Loop {
            at: *at,
            bounds: vec![self.graph.nodes.len()],
            inner: Vec::new(),
        });
        // `stalled` counts iterations in a row that changed no known value, and so came no nearer
        // to a static end.
        let (mut tested, mut secret, mut stalled) = (*tests_first, 0, 0);
        while !self.is_dead() {
            let (goes_on, moved) =
                self.watch(|this| if tested { this.test(condition) } else { Ok(Number::ONE) })?;
            if goes_on == Number::ZERO {
                break;
            }
            let endless = condition.constant().is_some() || stalled > 0 && !moved;
            secret += usize::from(goes_on != Number::ONE || endless && self.has_left_loop());
            match self.unwind {
                Some(most) if secret > most => {
                    self.mark_overrun();
                    break;
                }
                None if secret > limits::SECRET_ITERATIONS => {
                    return fault(*at, "this loop has no static bound; give one, or use --unwind");
                }
                _ if secret == 0 && stalled > limits::SECRET_ITERATIONS => {
                    return fault(*at, "this loop has no bound, as its condition never changes");
                }
                _ => {}
            }
            let ((), advanced) = self.watch(|this| this.iterate(repetition))?;
            (tested, stalled) = (true, if moved || advanced { 0 } else { stalled + 1 });
        }
        self.close_loop();
        Ok(())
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
        let goes_on = self.number(condition)?;
        if let Number::Secret(_) = goes_on {
            self.fork(goes_on, |this, side| if side { Ok(()) } else { this.jump(Jump::Break) })?;
        }
        Ok(goes_on)
    }

    fn iterate(&mut self, Loop { body, step, .. }: &Loop) -> Outcome<()> {
        let steps = self.steps;
        self.landing(Jump::Continue, |this| this.block(|this| this.execute(body)))?;
        if let Some(step) = step.as_ref().filter(|_| !self.is_dead()) {
            self.evaluate(step)?;
        }
        self.spend(ITERATION_STEPS.saturating_sub((self.steps - steps) as usize))?;
        self.loops.last_mut().expect("it was pushed").bounds.push(self.graph.nodes.len());
        Ok(())
    }

    fn close_loop(&mut self) {
        let mut done = self.loops.pop().expect("it was pushed");
        // A loop within the last test of the condition belongs to no iteration.
        let after =
            done.inner.split_off(done.inner.partition_point(|inner| inner.bounds[0] < done.end()));
        let siblings =
            self.loops.last_mut().map_or(&mut self.graph.loops, |outer| &mut outer.inner);
        siblings.extend((done.bounds[0] < done.end()).then_some(done).into_iter().chain(after));
    }
}
