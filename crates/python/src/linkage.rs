//! Linking rows under several rules.

use std::path::PathBuf;

use hushgrid::linkage::{Party, Rules};
use hushgrid::psi::Key;
use pyo3::prelude::*;

use crate::batch::Engine;
use crate::errors::{Result, bad_input};
use crate::interruptible::interruptible;
use crate::link::{Link, play_both};
use crate::settings::{Settings, Table, counts, create};

/// The package's `Settings`; the rules; with `agree`, the fields in place of one rule; `show_rule`.
type Asked<'py> = (Bound<'py, PyAny>, Vec<Vec<String>>, Option<usize>, bool);

fn rules((_, rules, agree, show_rule): &Asked) -> Result<Rules> {
    let keys = |rule: &Vec<String>| rule.iter().map(|key| Ok(key.parse()?)).collect();
    let keys = rules.iter().map(keys).collect::<Result<Vec<Vec<Key>>>>()?;
    let mut rules = match agree {
        Some(agree) => Rules::agreeing(*agree, &keys.concat()),
        None => Rules::new(keys),
    }?;
    rules.show_rule = *show_rule;
    Ok(rules)
}

/// What one side learned.
#[pyclass(frozen, get_all, module = "hushgrid._native")]
pub struct Links {
    /// For each linked row, three native 64-bit numbers: its own, its link's and its rule's.
    rows: Vec<u8>,
    shows_rule: bool,
    counts: Vec<(&'static str, u64)>,
    warnings: Vec<String>,
}

/// `other` is the other table, with its names for the rules' columns.
#[pyfunction]
pub fn linkage(
    py: Python,
    engine: &Engine,
    table: Table,
    other: Option<(Table, Vec<String>)>,
    asked: Asked,
    link: Option<&Link>,
    output: Option<PathBuf>,
) -> Result<Links> {
    let (rules, engine) = (rules(&asked)?, &engine.shared);
    let options = Settings(asked.0).options(output.as_deref())?;
    interruptible(py, || {
        let file = create(output.as_deref())?;
        let parties = if let Some((other, names)) = other {
            let sources = [table.into(), other.into()];
            let (ours, theirs) = Party::pair(engine, sources, options, rules, &names)?;
            (ours, Some(theirs))
        } else {
            (Party::of(engine, table.into(), options, rules)?, None)
        };
        let (mut linked, theirs) =
            play_both(link, parties, |party, link| party.link(engine, link))?;
        if let Some(mut file) = file {
            linked.write_csv(&mut file)?;
            file.commit().map_err(bad_input)?;
        }
        let rows =
            linked.rows().flat_map(|row| [row.row, row.link_id, row.rule.map_or(0, u64::from)]);
        let their_warnings = theirs.as_ref().map_or(&[][..], |theirs| &theirs.summary().warnings);
        Ok(Links {
            rows: rows.flat_map(u64::to_ne_bytes).collect(),
            shows_rule: linked.shows_rule(),
            counts: counts(linked.summary()),
            warnings: linked.summary().warnings_beside(their_warnings),
        })
    })
}

/// A rule's columns, rows, coverage, repeats and false links.
type Verdict = (String, u64, f64, u64, f64);

/// Each rule's verdict, the false links of all together, and the warnings.
#[pyfunction]
pub fn check_rules(
    py: Python,
    engine: &Engine,
    table: Table,
    asked: Asked,
    peer_rows: Option<u64>,
) -> Result<(Vec<Verdict>, f64, Vec<String>)> {
    let (rules, options) = (rules(&asked)?, Settings(asked.0).options(None)?);
    interruptible(py, || {
        let party = Party::of(&engine.shared, table.into(), options, rules)?;
        let check = party.check(&engine.shared, peer_rows.unwrap_or(party.rows()))?;
        let rules = check.rules.into_iter();
        let verdicts =
            rules.map(|it| (it.columns, it.rows, it.coverage, it.repeats, it.false_links));
        Ok((verdicts.collect(), check.false_links, check.warnings))
    })
}
