//! Judging rules by one side's table alone, as if the peer's strangers were people like its own.
//!
//! A stranger has a row's value in a field about as often as the table's other rows do. For a value
//! that only one row has, that is told by how many values have two (Good and Turing, 1953). The
//! product over a rule's fields is the chance that the stranger has the row's key. Fields such as a
//! town and a postcode go together, so that is scaled up to the pairs of rows that do share a key.

use super::Rules;
use super::fields::{Fields, Keyed};
use crate::Result;
use crate::storage::shelf::PARTITIONS;
use hushgrid_algebra::Engine;

/// A rule is loose if it falsely links more than this share of the rows, and likewise all together.
const LOOSE_SHARE: f64 = 0.001;
const LOOSE_SHARE_TOGETHER: f64 = 0.01;
/// Fewer pairs than this say little.
const FEWEST_PAIRS: u64 = 3;

/// What a rule is worth on this side's table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleCheck {
    /// The rule, as it is typed.
    pub columns: String,
    /// The rows that it can link: those with a valid key that no other row has.
    pub rows: u64,
    /// Their share of all rows.
    pub coverage: f64,
    /// The rows that it ignores because another has the same key.
    pub repeats: u64,
    /// About how many rows it would link to a stranger.
    pub false_links: f64,
}

/// The verdict on all rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// One for each rule, in order.
    pub rules: Vec<RuleCheck>,
    /// About how many rows any of them would link to a stranger.
    pub false_links: f64,
    /// Sentences for the user about loose rules and doubtful cells.
    pub warnings: Vec<String>,
}

pub(super) fn check(
    engine: &Engine,
    fields: &Fields,
    rules: &Rules,
    strangers: u64,
) -> Result<Check> {
    let (all, others) = (fields.rows as f64, fields.rows.saturating_sub(1).max(1) as f64);
    let every_field = Vec::from_iter(0..rules.fields.len());
    let whole = fields.digests(engine, &every_field, false)?;
    let whole = Vec::from_iter(whole.into_iter().map(|digest| digest as u32));
    let (mut checks, mut unlinked) = (Vec::new(), vec![1f32; fields.rows]);
    for (rule, used) in rules.rules.iter().enumerate() {
        let mut chances = vec![1f32; fields.rows];
        for &field in used {
            let counts =
                Counts::of(&Keyed::new(fields.digests(engine, &[field], true)?), fields.rows);
            let lone = 2.0 * counts.pairs.len() as f64 / counts.lone.max(1) as f64;
            for (chance, &rows) in chances.iter_mut().zip(&counts.rows) {
                *chance *= (if rows == 1 { lone } else { f64::from(rows) - 1.0 } / others) as f32;
            }
        }
        let counts = Counts::of(&fields.keys(engine, rules, rule)?, fields.rows);
        // Two rows that agree in every other field too are one person twice, and no strangers.
        let is_telling = |&&[a, b]: &&[u32; 2]| {
            used.len() == rules.fields.len() || whole[a as usize] != whole[b as usize]
        };
        let pairs = counts.pairs.iter().filter(is_telling).count() as u64;
        let lone = || (0..fields.rows).filter(|&row| counts.rows[row] == 1);
        let modelled = lone().map(|row| f64::from(chances[row])).sum::<f64>();
        let seen = if pairs < FEWEST_PAIRS { 0.0 } else { 2.0 * pairs as f64 / others };
        let mut false_links = 0.0;
        for row in lone() {
            let chance = match modelled {
                0.0 => seen / counts.lone as f64,
                _ => f64::from(chances[row]) * (seen / modelled).max(1.0),
            };
            // Exactly one stranger must have the key, since a repeated one is ignored.
            let expected = chance * strangers as f64;
            let linked = expected * (-expected).exp();
            false_links += linked;
            unlinked[row] *= 1.0 - linked as f32;
        }
        let repeats = counts.rows.iter().filter(|&&rows| rows > 1).count() as u64;
        let (rows, coverage) = (counts.lone, counts.lone as f64 / all.max(1.0));
        checks.push(RuleCheck {
            columns: rules.spelled(rule),
            rows,
            coverage,
            repeats,
            false_links,
        });
    }
    let false_links = unlinked.iter().map(|&chance| 1.0 - f64::from(chance)).sum::<f64>();
    let mut warnings = fields.warnings.clone();
    warnings.extend(verdicts(&checks, false_links, all, strangers));
    Ok(Check { rules: checks, false_links, warnings })
}

fn verdicts(checks: &[RuleCheck], false_links: f64, rows: f64, strangers: u64) -> Vec<String> {
    let loose = |links: f64, share: f64| {
        (links > (share * rows).max(0.5)).then(|| {
            format!("would link about {links:.0} of {rows} rows to one of {strangers} strangers")
        })
    };
    let verdict = |(number, check): (usize, &RuleCheck)| {
        let rule = format!("rule {number} ({})", check.columns);
        if check.repeats > check.rows {
            let repeats = check.repeats;
            return Some(format!(
                "{rule} is loose: {repeats} rows repeat a key, and it ignores them"
            ));
        }
        loose(check.false_links, LOOSE_SHARE)
            .map(|what| format!("{rule} is loose: it {what}; add a column"))
    };
    let mut verdicts = Vec::from_iter((1..).zip(checks).filter_map(verdict));
    let together = loose(false_links, LOOSE_SHARE_TOGETHER).filter(|_| checks.len() > 1);
    verdicts.extend(together.map(|what| format!("the rules are loose: together they {what}")));
    verdicts
}

struct Counts {
    /// For each row, how many have its key: zero if it has none.
    rows: Vec<u32>,
    /// The keys of one row, and the rows of each key that has two.
    lone: u64,
    pairs: Vec<[u32; 2]>,
}

impl Counts {
    fn of(keyed: &Keyed, rows: usize) -> Self {
        let mut counts = Self { rows: vec![0; rows], lone: 0, pairs: Vec::new() };
        keyed.each(0..PARTITIONS, |_, rows| {
            rows.iter().for_each(|&row| counts.rows[row as usize] = rows.len() as u32);
            counts.lone += u64::from(rows.len() == 1);
            counts.pairs.extend(<[u32; 2]>::try_from(rows));
        });
        counts
    }
}
