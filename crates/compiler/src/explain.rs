//! What became of each loop, which functions and lines the ANDs belong to, and how to need fewer.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::error::Position;
use crate::gates::float::{Format, Real};
use crate::lower::Tally;
use crate::source::Source;
use crate::tree::Unit;
use crate::words::{Cause, Op};

/// Lines are named while each has one in so many of the ANDs.
const MOST_LINES: usize = 5;
const LEAST_SHARE: u64 = 50;

/// What became of some iterations. Variables are numbers into [`Unit::names`].
#[derive(Clone, PartialEq)]
pub enum Verdict {
    Gateless,
    /// With these reductions.
    Lanes(Vec<(Op, u16)>),
    Rolled {
        carried: Option<u16>,
        after_lanes: bool,
    },
    WavefrontRows,
    WavefrontColumns,
    Unrolled(Obstacle),
}

#[derive(Clone, PartialEq)]
pub enum Obstacle {
    Asked,
    Few,
    Unlike,
    Constants,
    Irregular(u16),
}

/// For each loop, its verdicts and the iterations of each, in the circuit as it is written.
#[derive(Default)]
pub struct Verdicts(BTreeMap<Position, Vec<(Verdict, usize)>>);

impl Verdicts {
    pub fn mention(&mut self, at: Position) {
        self.0.entry(at).or_default();
    }

    pub fn record(&mut self, at: Position, verdict: Verdict, iterations: usize) {
        let list = self.0.entry(at).or_default();
        match list.iter_mut().find(|(known, _)| *known == verdict) {
            Some((_, count)) => *count += iterations,
            None => list.push((verdict, iterations)),
        }
    }

    /// Why a loop's iterations were unrolled, with how many were for each reason.
    fn obstacles(&self, at: Position) -> impl Iterator<Item = (&Obstacle, usize)> {
        self.0.get(&at).into_iter().flatten().filter_map(|(verdict, count)| match verdict {
            Verdict::Unrolled(obstacle) => Some((obstacle, *count)),
            _ => None,
        })
    }

    /// Whether iterations of this loop have been unrolled although they were alike.
    pub fn has_resisted(&self, at: Position) -> bool {
        self.obstacles(at)
            .any(|(obstacle, _)| matches!(obstacle, Obstacle::Constants | Obstacle::Irregular(_)))
    }

    /// How this loop could share its gates.
    pub fn remedy(&self, at: Position, unit: &Unit) -> String {
        match self.obstacles(at).max_by_key(|&(_, count)| count).map(|(obstacle, _)| obstacle) {
            Some(Obstacle::Asked) => "leave out --loops unrolled".into(),
            Some(&Obstacle::Irregular(variable)) => format!(
                "in this loop {} depends on earlier iterations at no fixed, short distance, so they \
                 cannot share their gates; copy what they read before the loop, write to a second \
                 array, or give it less data",
                name_of(variable, unit)
            ),
            Some(Obstacle::Constants) => {
                "this loop is written out each time that it runs, to fold \
                 its constants; move it into a function, to be traced once, or give it less data"
                    .into()
            }
            Some(Obstacle::Unlike) => "this loop's iterations differ, so they cannot share their \
                 gates; let each do the same work on as many elements, or give it less data"
                .into(),
            Some(Obstacle::Few) | None => "only a long loop, or a function that is called alike \
                 again and again, shares its gates; move the work into one, or give it less data"
                .into(),
        }
    }

    pub fn report(mut self, source: &Source, unit: &Unit, tally: &Tally) -> String {
        let mut text = String::new();
        for (&at, list) in self.0.range_mut(unit.start..) {
            let _ = writeln!(text, "{}", source.headline(at));
            list.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
            for (verdict, count) in list.iter() {
                let plural = if *count == 1 { "" } else { "s" };
                let _ = writeln!(text, "    {count} iteration{plural}: {}", verdict.describe(unit));
            }
            if list.is_empty() {
                text += "    no gates of its own\n";
            }
        }
        text += "ANDs by function, before gates are shared between operations:\n";
        let mut defined =
            Vec::from_iter(unit.functions.iter().filter(|x| x.body.is_some()).map(|x| &x.result));
        defined.sort_by_key(|function| function.at);
        let function_at =
            |at: Position| defined.partition_point(|function| function.at <= at).saturating_sub(1);
        for (function, ands) in
            ranked(tally.iter().map(|((site, _), &ands)| (function_at(site.at as usize), ands)))
        {
            let _ = writeln!(text, "{ands:>14}  {}", defined[function].name);
        }
        text + &costliest_lines(source, tally)
    }
}

/// Sums by key, the greatest first, and without zeros.
fn ranked<Key: Ord + Copy>(items: impl Iterator<Item = (Key, u64)>) -> Vec<(Key, u64)> {
    let mut sums = BTreeMap::<Key, u64>::new();
    items
        .filter(|&(_, ands)| ands > 0)
        .for_each(|(key, ands)| *sums.entry(key).or_default() += ands);
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, ands)| std::cmp::Reverse(ands));
    sums
}

fn costliest_lines(source: &Source, tally: &Tally) -> String {
    let items = tally.iter().map(|(&(site, op), &ands)| {
        (source.line_of(site.at as usize), advice(site.cause, op), ands)
    });
    let (items, total) = (Vec::from_iter(items), tally.values().sum::<u64>());
    let lines =
        ranked(items.iter().map(|&(line, _, ands)| (line, ands))).into_iter().take(MOST_LINES);
    let mut text = String::from("The most costly lines:\n");
    for (line, ands) in lines.filter(|&(_, ands)| ands >= total / LEAST_SHARE) {
        let own =
            items.iter().filter(|item| item.0 == line).map(|&(_, advice, ands)| (advice, ands));
        let _ =
            writeln!(text, "{ands:>14}  {}\n{:16}{}", source.headline(line), "", ranked(own)[0].0);
    }
    text
}

pub fn advice(cause: Cause, op: Op) -> &'static str {
    match (cause, op) {
        (Cause::Read, _) => {
            "A read at a secret index scans the array. Shorten it, or read it many times with no write between."
        }
        (Cause::Write, _) => {
            "A write at a secret index reaches every element. Shorten the array, or append with out[n++]."
        }
        (Cause::Table, _) => {
            "A table costs about the square root of its bits. Use fewer entries, or narrower ones."
        }
        (Cause::Batch, _) => "These reads are batched by sorting. Narrower elements cost less.",
        (Cause::Compaction, _) => {
            "These appends are one compaction network. Narrower elements cost less."
        }
        (Cause::Sort, _) => {
            "This sort is a network. Sort narrower keys, or keep only the best few in a loop."
        }
        (
            _,
            Op::Float(Real::Exp | Real::Log | Real::Log2 | Real::Log10 | Real::Tanh | Real::Pow, _),
        ) => {
            "These functions cost several products each. Use float, a table, or compare their arguments instead."
        }
        (_, Op::Divide | Op::Remainder) => {
            "Division costs the square of the width. Divide by a power of two, or once after the loop."
        }
        (_, Op::Float(_, Format::Double)) => {
            "This is on doubles. Use float, with an f after each constant, or integers in fixed point."
        }
        (_, Op::Float(..)) => {
            "This is on floats. Integers in fixed point add for a twentieth of the cost."
        }
        (_, Op::Multiply) => {
            "A product costs the square of the width. Give the factors narrower types."
        }
        (_, Op::ShiftLeft | Op::ShiftRight) => {
            "A shift by a secret amount costs several choices. A constant one is free."
        }
        (_, Op::Select) => {
            "Each variable that a secret condition sets costs an AND a bit. Set fewer, or narrower ones; use qsort to sort."
        }
        _ => {
            "Sums and comparisons cost an AND a bit. Use narrower types, or mask the inputs to the bits that they need."
        }
    }
}

fn name_of(variable: u16, unit: &Unit) -> String {
    match variable {
        0 => "a temporary value or a secret exit".to_owned(),
        _ => format!("`{}`", unit.names[usize::from(variable)]),
    }
}

impl Verdict {
    fn describe(&self, unit: &Unit) -> String {
        let name = |variable| name_of(variable, unit);
        match self {
            Self::Gateless => "no gates".into(),
            Self::Lanes(reductions) => {
                let mut trees = Vec::from_iter(reductions.iter().map(|&(op, variable)| {
                    let kind = match op {
                        Op::Add => "sum".to_owned(),
                        Op::Multiply => "product".to_owned(),
                        _ => format!("{op:?}").to_lowercase(),
                    };
                    format!(", and a tree for the {kind} of {}", name(variable))
                }));
                trees.dedup();
                format!("lanes{}", trees.concat())
            }
            Self::Rolled { carried: None, .. } => "rolled, as asked".into(),
            Self::Rolled { carried: Some(variable), after_lanes } => format!(
                "{}rolled, because {} depends on an earlier iteration",
                if *after_lanes { "lanes for the independent part, the rest " } else { "" },
                name(*variable)
            ),
            Self::WavefrontRows => "the rows of a wavefront".into(),
            Self::WavefrontColumns => "the columns of a wavefront".into(),
            Self::Unrolled(obstacle) => match obstacle {
                Obstacle::Asked => "unrolled, as asked".into(),
                Obstacle::Few => "unrolled, because they are few".into(),
                Obstacle::Unlike => {
                    "unrolled, because the work differs from its neighbours'".into()
                }
                Obstacle::Constants => "unrolled, to fold the constants of each".into(),
                Obstacle::Irregular(variable) => format!(
                    "unrolled, because {} depends on earlier iterations at no fixed, short distance",
                    name(*variable)
                ),
            },
        }
    }
}
