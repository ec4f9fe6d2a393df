//! Running statements.

use super::Tracer;
use super::memory::Handle;
use super::paths::Jump;
use super::pointer::Pointer;
use super::ports::input_owner;
use crate::error::{Outcome, fault};
use crate::tree::{Case, Expression, Initial, Local, Statement};
use crate::words::{Int, Number, Op};

impl<'a> Tracer<'a> {
    pub(super) fn execute(&mut self, statement: &Statement) -> Outcome<()> {
        self.nested(|this| match statement {
            // A later case of a switch may use a variable whose declaration it jumps over.
            Statement::Declare(local, _)
                if this.is_dead() && this.local(*local).variable.ty.varies() =>
            {
                Ok(())
            }
            Statement::Declare(local, initial) => this.declare(*local, initial.as_ref()).map(drop),
            Statement::Before(label, list) => this
                .landing(Jump::Goto(*label), |this| list.iter().try_for_each(|x| this.execute(x))),
            _ if this.is_dead() => Ok(()),
            Statement::Goto(label) => this.jump(Jump::Goto(*label)),
            Statement::Expression(expression) => this.discard(expression),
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

    fn local(&self, number: usize) -> &'a Local {
        &self.unit.functions[self.frames[self.frames.len() - 1].function].locals[number]
    }

    pub(super) fn declare(&mut self, number: usize, initial: Option<&Initial>) -> Outcome<Handle> {
        let (top, local) = (self.frames.len() - 1, self.local(number));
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
        // No two cases match at once, and XOR is free.
        let unmatched = matches.iter().flatten().fold(Number::ONE, |none, &bit| match bit {
            Number::ZERO => none,
            _ => self.graph.binary(Op::Xor, Int::BOOL, none, bit),
        });
        let mut ways = Vec::from_iter(
            cases.iter().zip(&matches).map(|(case, bit)| (case.start, bit.unwrap_or(unmatched))),
        );
        if !matches.contains(&None) {
            ways.push((body.len(), unmatched));
        }
        ways.retain(|&(_, bit)| bit != Number::ZERO);
        if let [(start, Number::ONE)] = ways[..] {
            let (guard, (skipped, rest)) =
                (std::mem::replace(&mut self.guard, Number::ZERO), body.split_at(start));
            skipped.iter().try_for_each(|statement| self.execute(statement))?;
            self.guard = guard;
            return rest.iter().try_for_each(|statement| self.execute(statement));
        }
        // One path waits for all the cases, so that a write is saved only once.
        let (before, mut ways) = (self.guard, ways.chunk_by(|a, b| a.0 == b.0).peekable());
        let entry = self.park(Number::ZERO, self.memory.serial);
        self.guard = Number::ZERO;
        for place in 0..=body.len() {
            if let Some([(_, first), more @ ..]) = ways.next_if(|labels| labels[0].0 == place) {
                let any = more
                    .iter()
                    .fold(*first, |any, &(_, bit)| self.graph.binary(Op::Xor, Int::BOOL, any, bit));
                let guard = self.graph.both(before, any);
                self.branch_from(entry, guard)?;
            }
            body.get(place).map_or(Ok(()), |statement| self.execute(statement))?;
        }
        self.resume(entry, None)
    }
}
