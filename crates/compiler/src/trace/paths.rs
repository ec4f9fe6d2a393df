//! Paths that wait while another runs: the other side of a condition, or a jump already taken.
//!
//! There is one memory. A waiting path keeps the old value of each cell that is written meanwhile.

use std::collections::BTreeMap;

use super::memory::Handle;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::Scalar;
use crate::words::{Int, Number, Op};

/// Names a waiting path.
#[derive(Clone, Copy, PartialEq)]
pub struct Ticket(u64);

pub struct Parked {
    ticket: Ticket,
    guard: Number,
    /// Objects with a later serial number do not exist where it resumes.
    horizon: u32,
    saved: BTreeMap<(Handle, usize), Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
}

/// Where a kind of jump lands, and the path that has already gone there.
pub struct Target {
    jump: Jump,
    horizon: u32,
    waiting: Option<Ticket>,
    /// The guard on the way in. It holds again on the way out, unless a jump has gone further.
    guard: Option<Number>,
}

impl Tracer<'_> {
    pub(super) fn write(&mut self, object: Handle, cell: usize, value: Value) {
        if let Value::Number(Number::Secret(node)) = value {
            let variable = &mut self.graph.nodes[node].variable;
            *variable = if *variable == 0 { self.memory[object].label } else { *variable };
        } else if value != self.memory[object].cells[cell] {
            self.oldest_change = self.oldest_change.min(object.serial);
        }
        let old = std::mem::replace(&mut self.memory[object].cells[cell], value);
        for path in self.parked.iter_mut().filter(|path| object.serial <= path.horizon) {
            path.saved.entry((object, cell)).or_insert_with(|| old.clone());
        }
        self.steps += self.parked.len() as u64;
    }

    /// Sets aside a copy of the present memory, to resume under `guard`.
    pub(super) fn park(&mut self, guard: Number, horizon: u32) -> Ticket {
        self.parked_ever += 1;
        let ticket = Ticket(self.parked_ever);
        self.parked.push(Parked { ticket, guard, horizon, saved: BTreeMap::new() });
        ticket
    }

    /// Merges a waiting path into the one in hand. `chosen` tells the two apart, if its guard is
    /// not to.
    pub(super) fn resume(&mut self, ticket: Ticket, chosen: Option<Number>) -> Outcome<()> {
        let place = self.parked.iter().rposition(|path| path.ticket == ticket);
        let path = self.parked.remove(place.expect("a path resumes once"));
        if path.guard == Number::ZERO {
            return Ok(());
        }
        let chosen = if self.is_dead() { Number::ONE } else { chosen.unwrap_or(path.guard) };
        self.spend(path.saved.len())?;
        for ((object, cell), saved) in path.saved {
            let holder = &self.memory[object];
            let merged =
                self.choose(holder.scalar(cell), chosen, saved, holder.cells[cell].clone());
            self.write(object, cell, merged);
        }
        self.guard = match self.guard {
            Number::ZERO => path.guard,
            // The two never hold at once, and XOR is free.
            guard => self.graph.binary(Op::Xor, Int::BOOL, guard, path.guard),
        };
        Ok(())
    }

    pub(super) fn choose(
        &mut self,
        scalar: Scalar,
        condition: Number,
        a: Value,
        b: Value,
    ) -> Value {
        match (scalar, a, b) {
            (Scalar::Int(int), Value::Number(a), Value::Number(b)) => {
                Value::Number(self.graph.select(int, condition, a, b))
            }
            (_, Value::Pointer(a), Value::Pointer(b)) => {
                Value::Pointer(self.choose_pointer(condition, a, b))
            }
            _ => unreachable!("a cell keeps its kind"),
        }
    }

    pub(super) fn is_dead(&self) -> bool {
        self.guard == Number::ZERO
    }

    /// Runs `side(true)` where a secret condition holds, and `side(false)` where it does not.
    pub(super) fn fork<T>(
        &mut self,
        condition: Number,
        mut side: impl FnMut(&mut Self, bool) -> Outcome<T>,
    ) -> Outcome<(T, T)> {
        let (before, horizon) = (self.guard, self.memory.serial);
        let opposite = self.graph.not(condition);
        let guards = [condition, opposite].map(|bit| self.graph.both(before, bit));
        let other = self.park(guards[1], horizon);
        self.guard = guards[0];
        let first = side(self, true)?;
        let mut jumped = self.guard != guards[0];
        let done = self.park(self.guard, horizon);
        self.guard = Number::ZERO;
        self.resume(other, None)?;
        let second = side(self, false)?;
        jumped |= self.guard != guards[1];
        self.resume(done, Some(condition))?;
        self.guard = if jumped { self.guard } else { before };
        Ok((first, second))
    }

    /// Runs `work`, and then takes in the paths that left it by `jump`.
    pub(super) fn landing(
        &mut self,
        jump: Jump,
        work: impl FnOnce(&mut Self) -> Outcome<()>,
    ) -> Outcome<()> {
        self.targets.push(Target {
            jump,
            horizon: self.memory.serial,
            waiting: None,
            guard: Some(self.guard),
        });
        work(self)?;
        let target = self.targets.pop().expect("it was pushed");
        target.waiting.map_or(Ok(()), |ticket| self.resume(ticket, None))?;
        self.guard = target.guard.unwrap_or(self.guard);
        Ok(())
    }

    pub(super) fn jump(&mut self, jump: Jump) -> Outcome<()> {
        let place = self.targets.iter().rposition(|target| target.jump == jump);
        let place = place.expect("the checker refuses a stray jump");
        self.targets[place + 1..].iter_mut().for_each(|passed| passed.guard = None);
        self.targets[place].waiting.take().map_or(Ok(()), |ticket| self.resume(ticket, None))?;
        self.targets[place].waiting = Some(self.park(self.guard, self.targets[place].horizon));
        self.guard = Number::ZERO;
        Ok(())
    }

    /// Whether some path has left the innermost loop.
    pub(super) fn has_left_loop(&self) -> bool {
        let inner = self.targets.last().filter(|target| target.jump == Jump::Break);
        inner.is_some_and(|target| target.waiting.is_some() || target.guard.is_none())
    }
}
