//! The `measure` and `linkage` benchmarks: both parties in this process, from CSV files to CSV over
//! loopback TLS, on fresh random keys. Half the rows have a partner, and both results are checked.

use crate::psi::{no_room, rows_named, scramble, usage};
use crate::{Error, Family, Measurement, Result, Route, wrong_result};
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::both;
use hushgrid_channel::{Link, random};
use hushgrid_matching::measure::Question;
use hushgrid_matching::{Options, Summary, linkage, measure};
use hushgrid_tables::Output;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const GROUPS: u64 = 1000;
const RULES: u64 = 8;
const MOST_RUNS: usize = 5;
/// No further run starts after this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["measure/1M", "measure-groups/1M", "linkage/1M"],
    claims: |name| name.starts_with("measure") || name.starts_with("linkage"),
    run: crate::Run::TwoParties(run),
};

#[derive(Clone, Copy, PartialEq)]
enum Job {
    /// The connector sums one column.
    Sum,
    /// The listener groups, too. That costs more than if one side did both.
    Groups,
    Linkage,
}

/// Side 0 has persons 0 to n, and side 1 those from n/2 on, each in its own order.
struct Tables<'a> {
    job: Job,
    rows: u64,
    seed: u64,
    folder: &'a Path,
}

/// The time comes first, under the benchmark's own name; other figures have a suffix.
fn run(
    engine: &Engine,
    name: &str,
    rows: Option<usize>,
    route: &Route,
) -> Result<Vec<Measurement>> {
    let unknown = || Error::Input(format!("there is no benchmark {name:?}; try measure/1M"));
    let (family, size) = name.split_once('/').ok_or_else(unknown)?;
    let job = match family {
        "measure" => Job::Sum,
        "measure-groups" => Job::Groups,
        "linkage" => Job::Linkage,
        _ => return Err(unknown()),
    };
    let name = rows.map_or(name.to_owned(), |rows| format!("{family}/{rows}"));
    let rows = rows.map(|rows| rows as u64).or_else(|| rows_named(size));
    let rows = rows.filter(|rows| (1..=linkage::MOST_ROWS).contains(rows)).ok_or_else(unknown)?;
    let folder = tempfile::tempdir().map_err(no_room)?;
    let tables = Tables { job, rows, seed: random::value()?, folder: folder.path() };
    both(|| tables.write(0).map_err(no_room), || tables.write(1).map_err(no_room))?;

    usage::reset_peak_memory();
    let (begun, mut runs, mut peak_memory) = (Instant::now(), Vec::new(), None);
    while runs.is_empty() || runs.len() < MOST_RUNS && begun.elapsed() < PATIENCE {
        let (start, cpu_before) = (Instant::now(), usage::cpu_seconds());
        let (summary, _) = route
            .play_both(|link| tables.play(engine, 0, link), |link| tables.play(engine, 1, link))?;
        let cpu_seconds =
            usage::cpu_seconds().zip(cpu_before).map(|(after, before)| after - before);
        runs.push((start.elapsed().as_secs_f64(), cpu_seconds, summary));
        peak_memory = usage::peak_memory();
        if !tables.is_answered().map_err(no_room)? {
            return Err(wrong_result(format!("the answer of {name} is wrong")));
        }
    }
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, cpu_seconds, summary) = &runs[runs.len() / 2];
    let sent = (summary.bytes_sent + summary.bytes_received) as f64;
    let (each, count) = match job {
        Job::Linkage => (":sent-a-row-and-rule", rows * RULES),
        _ => (":sent-a-row", rows),
    };
    let values = [
        ("", Some(*seconds), "s"),
        (":cpu-time", *cpu_seconds, "s"),
        (":sent", Some(sent), "B"),
        (each, Some(sent / count as f64), "B"),
        (":peak-memory", peak_memory.map(|bytes| bytes as f64), "B"),
    ];
    let measurement = |(suffix, value, unit): (&str, Option<f64>, _)| {
        let (name, device, scope) =
            (format!("{name}{suffix}"), summary.device.clone(), route.scope());
        let (value, rows, seconds) = (value?, rows as usize, *seconds);
        Some(Measurement { name, device, scope, value, unit, rows, seconds, note: None })
    };
    Ok(values.into_iter().filter_map(measurement).collect())
}

impl Tables<'_> {
    fn path(&self, name: &str, side: u64) -> PathBuf {
        self.folder.join(format!("{name}-{side}.csv"))
    }

    fn persons(&self, side: u64) -> impl Iterator<Item = u64> {
        // Primes above any number of rows, so that stepping by them visits every person once.
        let (rows, step) = (self.rows, [(1 << 61) - 1, u64::MAX - 58][side as usize] % self.rows);
        (0..rows).map(move |row| row * step % rows + side * (rows / 2))
    }

    fn trait_of(&self, person: u64, number: u64) -> u64 {
        scramble((person << 8 | number) ^ self.seed)
    }

    /// A person's campaign, and spend in cents.
    fn purchase(&self, person: u64) -> (u64, u64) {
        (self.trait_of(person, 1) % GROUPS, self.trait_of(person, 2) % 100_000)
    }

    fn write(&self, side: u64) -> std::io::Result<()> {
        let mut file = BufWriter::new(File::create(self.path("in", side))?);
        if self.job == Job::Linkage {
            writeln!(file, "person{}", String::from_iter((0..RULES).map(|f| format!(",f{f}"))))?;
        } else {
            writeln!(file, "email,{}", ["campaign", "spend"][side as usize])?;
        }
        for person in self.persons(side) {
            if self.job == Job::Linkage {
                write!(file, "{person}")?;
                for field in 0..RULES {
                    // Side 1 has typos in all but two neighbouring fields, so just one rule links.
                    let is_right = side == 0 || (field + person) % RULES < 2;
                    write!(
                        file,
                        ",{:x}",
                        self.trait_of(person, 2 * field + u64::from(is_right)) >> 8
                    )?;
                }
                writeln!(file)?;
                continue;
            }
            let (email, (campaign, cents)) = (self.trait_of(person, 0), self.purchase(person));
            match side {
                0 => writeln!(file, "{email:016x}@example.org,c{campaign:03}")?,
                _ => writeln!(file, "{email:016x}@example.org,{}.{:02}", cents / 100, cents % 100)?,
            }
        }
        // Otherwise the first run would pay for writing this back.
        file.into_inner()?.sync_all()
    }

    fn play(&self, engine: &Engine, side: u64, link: Link) -> Result<Summary> {
        let (input, mut output) =
            (self.path("in", side), Output::create(Some(&self.path("out", side)))?);
        let summary = if self.job == Job::Linkage {
            let field = |number: u64| format!("f{}", number % RULES).parse();
            let rules = (0..RULES).map(|rule| Ok([field(rule)?, field(rule + 1)?]));
            let rules = linkage::Rules::new(rules.collect::<Result<Vec<_>>>()?)?;
            let party = linkage::Party::open(engine, input, Options::new([]), rules)?;
            let mut linked = party.link(engine, link)?;
            linked.write_csv(&mut output).map(|()| linked.summary().clone())?
        } else {
            let (mut question, options) = (Question::default(), Options::new(["email".parse()?]));
            question.sums.extend((side == 1).then(|| "spend".into()));
            question.group_by = (side == 0 && self.job == Job::Groups).then(|| "campaign".into());
            let found =
                measure::Party::open(engine, input, options, question)?.measure(engine, link)?;
            found.write_csv(&mut output).map(|()| found.summary().clone())?
        };
        Ok(output.commit().map(|()| summary)?)
    }

    fn is_answered(&self) -> std::io::Result<bool> {
        let lines = |side| {
            Ok::<_, std::io::Error>(
                BufReader::new(File::open(self.path("out", side))?).lines().skip(1),
            )
        };
        let shared = self.rows / 2..self.rows;
        if self.job == Job::Linkage {
            let mut ids = [(); 2].map(|()| vec![0; shared.clone().count()]);
            for (side, ids) in (0..).zip(&mut ids) {
                let mut persons = self.persons(side).filter(|person| shared.contains(person));
                for line in lines(side)? {
                    let (line, Some(person)) = (line?, persons.next()) else { return Ok(false) };
                    let mut cells = line.split(',').map(|cell| cell.parse::<u64>().ok());
                    ids[(person - shared.start) as usize] = cells.next().flatten().unwrap_or(0);
                    if cells.next() != Some(Some(person)) {
                        return Ok(false);
                    }
                }
            }
            let are_alike = ids[0] == ids[1];
            ids[0].sort_unstable();
            return Ok(are_alike && ids[0].iter().zip(1..).all(|(&id, number)| id == number));
        }
        let mut totals = BTreeMap::<_, (u64, u64)>::new();
        for (campaign, cents) in shared.map(|person| self.purchase(person)) {
            let total = totals.entry((self.job == Job::Groups).then_some(campaign)).or_default();
            *total = (total.0 + 1, total.1 + cents);
        }
        let expected = Vec::from_iter(totals.into_iter().map(|(campaign, (count, cents))| {
            let group = campaign.map(|campaign| format!("c{campaign:03},")).unwrap_or_default();
            shortest(&format!("{group}{count},{}.{:02}", cents / 100, cents % 100))
        }));
        let found = |side| {
            lines(side)?.map(|line| Ok(shortest(&line?))).collect::<std::io::Result<Vec<_>>>()
        };
        Ok(found(0)? == expected && found(1)? == expected)
    }
}

/// A line without the zeros that end its sum's fraction, which a tiny table may not need.
fn shortest(line: &str) -> String {
    if line.contains('.') { line.trim_end_matches('0').trim_end_matches('.') } else { line }.into()
}
