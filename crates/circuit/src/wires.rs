//! Wires, and lists of them.

use std::ops::Range;

/// Wires 0 and 1 carry those values. Inputs are numbered from here.
pub const CONSTANTS: usize = 2;

/// One bit's place in a circuit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wire(pub(crate) u32);

impl Wire {
    /// Always 0.
    pub const ZERO: Self = Self(0);
    /// Always 1.
    pub const ONE: Self = Self(1);

    /// The wire that always carries `value`.
    pub fn constant(value: bool) -> Self {
        Self(value.into())
    }

    /// The wire's number.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// A number too large for any circuit stays too large, and is refused when the circuit is made.
    pub fn at(index: usize) -> Self {
        Self(index.min(u32::MAX as usize) as u32)
    }
}

/// A list of wires, held as runs, so that a million consecutive wires cost as much as one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Wires {
    runs: Vec<Range<usize>>,
    len: usize,
}

impl Wires {
    /// Consecutive wires, by number.
    pub fn run(run: Range<usize>) -> Self {
        let mut wires = Self::default();
        wires.push_run(run);
        wires
    }

    pub(crate) fn push_run(&mut self, run: Range<usize>) {
        self.len = self.len.saturating_add(run.len());
        match self.runs.last_mut() {
            _ if run.is_empty() => {}
            Some(last) if last.end == run.start => last.end = run.end,
            _ => self.runs.push(run),
        }
    }

    /// The lists, one after another.
    pub fn concat<'a>(lists: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut wires = Self::default();
        lists.into_iter().flat_map(|list| &list.runs).for_each(|run| wires.push_run(run.clone()));
        wires
    }

    /// The number of wires.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The wires' numbers, as runs.
    pub fn runs(&self) -> &[Range<usize>] {
        &self.runs
    }

    /// Each wire.
    pub fn iter(&self) -> impl Iterator<Item = Wire> {
        self.runs.iter().cloned().flatten().map(Wire::at)
    }

    /// Each wire, for a gadget.
    pub fn to_vec(&self) -> Vec<Wire> {
        self.iter().collect()
    }

    /// The wires at these places of the list, as far as it reaches.
    pub fn slice(&self, places: Range<usize>) -> Self {
        let (mut wires, mut passed) = (Self::default(), 0);
        for run in &self.runs {
            let within = |place: usize| run.start + place.saturating_sub(passed).min(run.len());
            wires.push_run(within(places.start)..within(places.end));
            passed += run.len();
        }
        wires
    }

    /// Appends these wires' values to `target`.
    pub fn gather<T: Copy>(&self, values: &[T], target: &mut Vec<T>) {
        self.runs.iter().for_each(|run| target.extend_from_slice(&values[run.clone()]));
    }
}

impl FromIterator<Wire> for Wires {
    fn from_iter<I: IntoIterator<Item = Wire>>(list: I) -> Self {
        let mut wires = Self::default();
        list.into_iter().for_each(|wire| wires.push_run(wire.index()..wire.index() + 1));
        wires
    }
}

impl From<Vec<Wire>> for Wires {
    fn from(list: Vec<Wire>) -> Self {
        list.into_iter().collect()
    }
}

impl<const N: usize> From<[Wire; N]> for Wires {
    fn from(list: [Wire; N]) -> Self {
        list.into_iter().collect()
    }
}
