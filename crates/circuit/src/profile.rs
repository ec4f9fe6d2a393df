//! How many levels of ANDs a circuit has, and how wide they are.

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use crate::levelled::depths;
use crate::{CONSTANTS, Circuit, Netlist, Op, Step};

/// The levels of ANDs that follow one another, when all lanes and anti-diagonals run side by side.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By the logarithm of their width: the number of levels, and of their ANDs.
    classes: BTreeMap<u32, (u64, u64)>,
    /// The gates that are visited, where one visit serves every lane.
    pub visits: u64,
}

/// Profiles circuits, and each of their bodies only once.
#[derive(Default)]
pub struct Profiler(HashMap<[u8; 32], Profile>);

impl Profile {
    /// That of a whole circuit.
    pub fn of(circuit: &Circuit) -> Self {
        Profiler::default().circuit(circuit)
    }

    /// The number of levels.
    pub fn depth(&self) -> u64 {
        self.classes.values().map(|class| class.0).sum()
    }

    /// Ranges of widths, with the levels in each and their ANDs. Levels whose widths are within a
    /// factor of two stay together when they are repeated, so a level may be in the next range.
    pub fn widths(&self) -> impl Iterator<Item = (RangeInclusive<u64>, u64, u64)> {
        self.classes.iter().map(|(log, &(levels, ands))| (1 << log..=(2 << log) - 1, levels, ands))
    }

    fn add_levels(&mut self, levels: u64, ands: u64) {
        if levels > 0 && ands > 0 {
            let class = self.classes.entry((ands / levels).ilog2()).or_default();
            *class = (class.0 + levels, class.1 + ands);
        }
    }

    /// Adds so many `turns` of `body`, with so many `copies` in all of them together.
    fn add(&mut self, body: &Self, turns: u64, copies: u64) {
        for &(levels, ands) in body.classes.values() {
            self.add_levels(levels * turns, ands * copies);
        }
        self.visits += body.visits * turns;
    }

    fn of_netlist(netlist: &Netlist) -> Self {
        let (mut widths, depths) = (Vec::new(), depths(netlist));
        for depth in depths[CONSTANTS + netlist.inputs()..].iter().filter(|d| d.op() == Op::And) {
            widths.resize(widths.len().max(depth.ands as usize), 0);
            widths[depth.ands as usize - 1] += 1;
        }
        let mut profile = Self { visits: netlist.gates().len() as u64, ..Self::default() };
        widths.into_iter().for_each(|width| profile.add_levels(1, width));
        profile
    }
}

impl Profiler {
    fn circuit(&mut self, circuit: &Circuit) -> Profile {
        if let Some(known) = self.0.get(circuit.digest()) {
            return known.clone();
        }
        let mut profile = Profile::default();
        circuit.steps().iter().for_each(|step| profile.add(&self.step(step), 1, 1));
        self.0.insert(*circuit.digest(), profile.clone());
        profile
    }

    /// That of one step.
    pub fn step(&mut self, step: &Step) -> Profile {
        let mut profile = Profile::default();
        match step {
            Step::Gates { netlist, .. } => return Profile::of_netlist(netlist),
            Step::Repeat(repeat) => {
                let count = repeat.count as u64;
                let turns = if repeat.state.is_empty() { count.min(1) } else { count };
                profile.add(&self.circuit(&repeat.body), turns, count);
            }
            Step::Grid(grid) => {
                let (cell, counts) =
                    (self.circuit(&grid.cell), [grid.rows.count, grid.columns.count]);
                let [short, long] =
                    [counts[0].min(counts[1]), counts[0].max(counts[1])].map(|n| n as u64);
                // Each length below the longest comes twice.
                for first in (0..63).map(|log| 1 << log).take_while(|&first| first < short) {
                    let end = short.min(2 * first);
                    profile.add(&cell, 2 * (end - first), (end - first) * (first + end - 1));
                }
                profile.add(&cell, long - short + 1, (long - short + 1) * short);
            }
        }
        profile
    }
}
