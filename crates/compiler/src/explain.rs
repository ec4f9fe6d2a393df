//! What became of each loop, and which functions the ANDs belong to.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::error::Position;
use crate::lower::Tally;
use crate::source::Source;
use crate::tree::Unit;
use crate::words::Op;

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

    pub fn report(mut self, source: &Source, unit: &Unit, tally: &Tally) -> String {
        let mut text = String::new();
        for (&at, list) in &mut self.0 {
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
        let mut functions = Vec::from_iter(tally.iter().filter(|(_, ands)| **ands > 0));
        functions.sort_by_key(|&(function, ands)| (std::cmp::Reverse(ands), function));
        for (&function, ands) in functions {
            let _ = writeln!(text, "{ands:>14}  {}", unit.names[usize::from(function)]);
        }
        text
    }
}

impl Verdict {
    fn describe(&self, unit: &Unit) -> String {
        let name = |variable: u16| match variable {
            0 => "a temporary value or a secret exit".to_owned(),
            _ => format!("`{}`", unit.names[usize::from(variable)]),
        };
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
