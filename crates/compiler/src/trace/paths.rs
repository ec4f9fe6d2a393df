//! Paths that wait while another runs: the other side of a condition, or a jump already taken.
//!
//! There is one memory. A waiting path keeps the old value of each cell that is written meanwhile.
//! All the jumps to one place wait as one path, which takes in only what has changed since the last.

use std::collections::BTreeMap;

use super::memory::Handle;
use super::{Tracer, Value};
use crate::error::Outcome;
use crate::types::{Scalar, Type};
use crate::words::{Int, Number, Op};

pub const EARLY_EXIT: &str =
    "a secret can end it early; let it run to its end, and guard its work with `if`";

/// Names a waiting path.
#[derive(Clone, Copy, PartialEq)]
pub struct Ticket(u64);

pub struct Parked {
    ticket: Ticket,
    guard: Number,
    /// Objects with a later serial number do not exist where it resumes.
    horizon: u32,
    /// Each cell that has been written since the last jump joined it, as it then was.
    saved: BTreeMap<(Handle, usize), Value>,
    /// The cells in which its jumps differ. On every other path, each is what the last jump left.
    merged: BTreeMap<(Handle, usize), Value>,
}

impl Parked {
    pub fn keeps(&self, object: Handle) -> bool {
        object.serial <= self.horizon
    }

    pub fn save(&mut self, object: Handle, cell: usize, old: &Value) {
        if self.keeps(object) {
            self.saved.entry((object, cell)).or_insert_with(|| old.clone());
        }
    }

    pub fn has_cells_of(&self, object: Handle) -> bool {
        let cells = (object, 0)..(object, usize::MAX);
        self.saved.range(cells.clone()).chain(self.merged.range(cells)).next().is_some()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Jump {
    Break,
    Continue,
    Return,
    Goto(usize),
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
    /// Sets aside a copy of the present memory, to resume under `guard`.
    pub(super) fn park(&mut self, guard: Number, horizon: u32) -> Ticket {
        self.parked_ever += 1;
        let ticket = Ticket(self.parked_ever);
        self.parked.push(Parked {
            ticket,
            guard,
            horizon,
            saved: BTreeMap::new(),
            merged: BTreeMap::new(),
        });
        ticket
    }

    fn place_of(&self, ticket: Ticket) -> usize {
        self.parked.iter().rposition(|path| path.ticket == ticket).expect("a path resumes once")
    }

    /// Adds the path in hand to a waiting one, which is taken where `chosen` holds.
    fn join(&mut self, path: &mut Parked, chosen: Number) -> Outcome<()> {
        self.spend(path.saved.len())?;
        for ((object, cell), saved) in std::mem::take(&mut path.saved) {
            if !self.memory.exists(object) {
                continue;
            }
            let own = self.cell(object, cell)?;
            if own != saved {
                let waiting = path.merged.remove(&(object, cell)).unwrap_or(saved);
                let merged = self.choose(self.memory[object].scalar(cell), chosen, waiting, own);
                if let Value::Number(number) = merged {
                    self.label(number, object);
                }
                path.merged.insert((object, cell), merged);
            }
        }
        path.guard = match self.guard {
            Number::ZERO => path.guard,
            // The two never hold at once, and XOR is free.
            guard => self.graph.binary(Op::Xor, Int::BOOL, guard, path.guard),
        };
        Ok(())
    }

    /// Merges a waiting path into the one in hand. `chosen` tells the two apart, if its guard is
    /// not to.
    pub(super) fn resume(&mut self, ticket: Ticket, chosen: Option<Number>) -> Outcome<()> {
        let mut path = self.parked.remove(self.place_of(ticket));
        if path.guard == Number::ZERO {
            return Ok(());
        }
        let chosen = if self.is_dead() { Number::ONE } else { chosen.unwrap_or(path.guard) };
        self.join(&mut path, chosen)?;
        self.guard = path.guard;
        for ((object, cell), value) in path.merged {
            if self.memory.exists(object) {
                self.write(object, cell, value)?;
            }
        }
        Ok(())
    }

    /// Like [`Self::resume`] under another guard, but the path also goes on waiting.
    pub(super) fn branch_from(&mut self, ticket: Ticket, guard: Number) -> Outcome<()> {
        let (place, was_dead) = (self.place_of(ticket), self.is_dead());
        let (saved, horizon) = (self.parked[place].saved.clone(), self.parked[place].horizon);
        let copy = self.park(guard, horizon);
        self.parked.last_mut().expect("it was parked").saved = saved;
        self.resume(copy, None)?;
        if was_dead && guard != Number::ZERO {
            self.parked[place].saved.clear();
        }
        Ok(())
    }

    /// Chooses between two values of any type.
    pub(super) fn choose_whole(
        &mut self,
        ty: &Type,
        condition: Number,
        a: Value,
        b: Value,
    ) -> Value {
        match (ty.scalar(), a, b) {
            (Some(scalar), a, b) => self.choose(scalar, condition, a, b),
            (None, Value::Cells(a), Value::Cells(b)) => {
                let pairs = ty.cells().into_iter().zip(a.into_iter().zip(b));
                Value::Cells(
                    pairs
                        .map(|((_, scalar), (a, b))| self.choose(scalar, condition, a, b))
                        .collect(),
                )
            }
            _ => Value::VOID,
        }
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
        let (before, horizon, site) = (self.guard, self.memory.serial, self.graph.site);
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
        self.graph.site = site;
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
        // The checker refuses a stray jump, so this one leaves a template.
        let Some(place) = place else { return self.fault(EARLY_EXIT) };
        self.targets[place + 1..].iter_mut().for_each(|passed| passed.guard = None);
        // What is declared before a label still exists after it.
        let horizon =
            if let Jump::Goto(_) = jump { self.memory.serial } else { self.targets[place].horizon };
        match self.targets[place].waiting {
            Some(ticket) => {
                let mut path = self.parked.remove(self.place_of(ticket));
                let chosen = path.guard;
                self.join(&mut path, chosen)?;
                self.parked.push(Parked { horizon, ..path });
            }
            None => self.targets[place].waiting = Some(self.park(self.guard, horizon)),
        }
        self.guard = Number::ZERO;
        Ok(())
    }

    /// Whether some path has left the innermost loop.
    pub(super) fn has_left_loop(&self) -> bool {
        let inner = self.targets.last().filter(|target| target.jump == Jump::Break);
        inner.is_some_and(|target| target.waiting.is_some() || target.guard.is_none())
    }
}
