//! Which wires hold each node. Inputs and loops' results stay runs of wires, as they may be millions.

use std::ops::Range;

use hushgrid_circuit::{Wire, Wires, Word, constant, resize, sign_extend};

use super::arithmetic::Bits;
use crate::words::{Graph, Int, Number};

/// A value within an adopted list of wires or, without one, among the loose wires.
#[derive(Clone, Copy)]
pub struct Held {
    list: Option<u32>,
    start: u32,
    format: Int,
}

impl Held {
    fn places(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.format.width()
    }
}

/// A value for a list of wires.
#[derive(Clone, Copy)]
pub enum Slot {
    Known(i128),
    Held(Held),
}

/// Deals out a list of wires, value by value.
pub struct Cursor {
    list: u32,
    next: u32,
}

impl Cursor {
    pub fn take(&mut self, format: Int) -> Held {
        let start = self.next;
        self.next += u32::from(format.bits);
        Held { list: Some(self.list), start, format }
    }
}

pub struct Store<'a> {
    graph: &'a Graph,
    held: Vec<Option<Held>>,
    lists: Vec<Wires>,
    loose: Vec<Wire>,
}

impl<'a> Store<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self { graph, held: vec![None; graph.nodes.len()], lists: Vec::new(), loose: Vec::new() }
    }

    pub fn adopt(&mut self, wires: Wires) -> Cursor {
        self.lists.push(wires);
        Cursor { list: self.lists.len() as u32 - 1, next: 0 }
    }

    /// The number after the last adopted wire.
    pub fn adopted_end(&self) -> usize {
        self.lists.last().and_then(|list| list.runs().last()).map_or(0, |run| run.end)
    }

    pub fn hold(&mut self, node: usize, held: Held) {
        self.held[node] = Some(held);
    }

    pub fn loose(&mut self, word: &[Wire], format: Int) -> Held {
        let start = self.loose.len() as u32;
        self.loose.extend(word);
        Held { list: None, start, format }
    }

    pub fn read(&self, held: Held, width: usize) -> Word {
        let word = match held.list {
            Some(list) => self.lists[list as usize].slice(held.places()).to_vec(),
            None => self.loose[held.places()].to_vec(),
        };
        if held.format.signed { sign_extend(&word, width) } else { resize(&word, width) }
    }

    pub fn bits(&self, number: Number) -> Bits {
        let range = self.graph.range(number);
        Bits { word: self.word(self.slot(number), range.format().width()), range }
    }

    /// A node that does not matter has no wires. It reads as zero, in an iteration that ignores it.
    pub fn slot(&self, number: Number) -> Slot {
        match number {
            Number::Known(value) => Slot::Known(value),
            Number::Secret(node) => self.held[node].map_or(Slot::Known(0), Slot::Held),
        }
    }

    pub fn word(&self, slot: Slot, width: usize) -> Word {
        match slot {
            Slot::Known(value) => constant(value, width),
            Slot::Held(held) => self.read(held, width),
        }
    }

    /// These values side by side, each on so many wires.
    pub fn bus(&self, values: impl Iterator<Item = (Number, usize)>) -> Wires {
        self.bus_of(values.map(|(number, width)| (self.slot(number), width)))
    }

    pub fn bus_of(&self, values: impl Iterator<Item = (Slot, usize)>) -> Wires {
        enum Piece {
            Run(u32, Range<usize>),
            Loose(Word),
        }
        let mut pieces = Vec::new();
        for (slot, width) in values {
            let held = if let Slot::Held(held) = slot { Some(held) } else { None };
            let whole = held.filter(|held| held.format.width() == width);
            match (whole.and_then(|held| Some((held.list?, held.places()))), pieces.last_mut()) {
                (Some((list, places)), Some(Piece::Run(last, run)))
                    if *last == list && run.end == places.start =>
                {
                    run.end = places.end;
                }
                (Some((list, places)), _) => pieces.push(Piece::Run(list, places)),
                (None, Some(Piece::Loose(word))) => word.extend(self.word(slot, width)),
                (None, _) => pieces.push(Piece::Loose(self.word(slot, width))),
            }
        }
        let lists = pieces.into_iter().map(|piece| match piece {
            Piece::Run(list, places) => self.lists[list as usize].slice(places),
            Piece::Loose(word) => word.into(),
        });
        Wires::concat(&lists.collect::<Vec<_>>())
    }
}
