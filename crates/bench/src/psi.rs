//! The `psi` benchmarks: both parties in this process, from CSV files to CSV files over loopback
//! TLS, on fresh random keys. Every byte of both results is checked.

use crate::{Error, Result};
use crate::{Family, Measurement, Route};
use hushgrid_algebra::Engine;
use hushgrid_channel::Link;
use hushgrid_channel::random;
use hushgrid_channel::threads::both;
use hushgrid_matching::threads::map_in_order;
use hushgrid_matching::{MOST_ROWS, Options, Party, Protocol, Summary};
use hushgrid_tables::Output;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const HEADER: &[u8] = b"id,email\n";
/// Few, so that making and checking the files adds little to the memory that is measured.
const PIECE_ROWS: u64 = 1 << 12;
const MOST_RUNS: usize = 5;
/// No further run starts after this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["psi/1M", "psi/10M"],
    claims: |name| name.starts_with("psi"),
    run: crate::Run::TwoParties(run),
};

/// The time comes first, under the benchmark's own name; other figures have a suffix.
fn run(
    engine: &Engine,
    name: &str,
    rows: Option<usize>,
    route: &Route,
) -> Result<Vec<Measurement>> {
    let name = match (name.split_once('/'), rows) {
        (Some((family, _)), Some(rows)) => format!("{family}/{rows}"),
        _ => name.to_owned(),
    };
    let benchmark = Benchmark::named(&name).ok_or_else(|| {
        Error::Input(format!(
            "there is no benchmark {name:?}; try psi/10M, psi-ot/1M or psi-dh/50k"
        ))
    })?;
    let figures = benchmark.run(engine, route)?;
    let device = if figures.protocol == Protocol::Ot { "cpu".into() } else { engine.device_used() };
    let values = [
        ("", Some(figures.seconds), "s"),
        (":cpu-time", figures.cpu_seconds, "s"),
        (":sent", Some(figures.bytes_sent as f64), "B"),
        (":peak-memory", figures.peak_memory.map(|bytes| bytes as f64), "B"),
        (":spilled", Some(figures.bytes_spilled as f64).filter(|&bytes| bytes > 0.0), "B"),
    ];
    let measurement = |(suffix, value, unit): (&str, Option<f64>, _)| {
        Some(Measurement {
            name: format!("{name}{suffix}"),
            device: device.clone(),
            scope: route.scope(),
            value: value?,
            unit,
            rows: figures.rows as usize,
            seconds: figures.seconds,
            note: None,
        })
    };
    Ok(values.into_iter().filter_map(measurement).collect())
}

/// A benchmark's size and protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Benchmark {
    rows: u64,
    protocol: Protocol,
}

/// The run that took the median time.
#[derive(Clone, Debug)]
pub struct Figures {
    /// Rows a side, of which half are shared.
    pub rows: u64,
    /// The protocol that ran.
    pub protocol: Protocol,
    /// From making the TLS keys until both results are synced to disk.
    pub seconds: f64,
    /// Both sides' processor time, where the system tells it.
    pub cpu_seconds: Option<f64>,
    /// Bytes on the wire, both ways.
    pub bytes_sent: u64,
    /// Bytes that both sides spilled.
    pub bytes_spilled: u64,
    /// The process's largest resident size over all runs, so both sides' together.
    pub peak_memory: Option<u64>,
}

impl Benchmark {
    /// Takes `psi/SIZE`, `psi-ot/SIZE` and `psi-dh/SIZE`, with sizes such as `500`, `20k` or `10M`.
    pub fn named(name: &str) -> Option<Self> {
        let (family, size) = name.split_once('/')?;
        let protocol = match family {
            "psi" => Protocol::Auto,
            _ => family.strip_prefix("psi-")?.parse().ok()?,
        };
        let rows = rows_named(size)?;
        (1..=MOST_ROWS).contains(&rows).then_some(Self { rows, protocol })
    }

    /// Runs it, with about 120 bytes a row of files in the system's temporary folder. Each side
    /// has the default memory limit, and they share the engine.
    pub fn run(&self, engine: &Engine, route: &Route) -> Result<Figures> {
        let folder = tempfile::tempdir().map_err(no_room)?;
        let threads = engine.install(rayon::current_num_threads);
        let (rows, seed) = (self.rows, random::value()?);
        let people = [0, 1].map(|side| People { rows, seed, side, threads, folder: folder.path() });
        both(|| people[0].write_input(), || people[1].write_input())?;
        usage::reset_peak_memory();
        let (start, mut runs) = (Instant::now(), Vec::new());
        while runs.is_empty() || runs.len() < MOST_RUNS && start.elapsed() < PATIENCE {
            runs.push(self.run_once(engine, route, people)?);
            both(|| people[0].check_output(), || people[1].check_output())?;
        }
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        let median = runs[runs.len() / 2].clone();
        Ok(Figures { peak_memory: usage::peak_memory(), ..median })
    }

    fn run_once(&self, engine: &Engine, route: &Route, people: [People<'_>; 2]) -> Result<Figures> {
        let (start, cpu_before) = (Instant::now(), usage::cpu_seconds());
        let side = |side: usize| move |link| self.play(engine, people[side], link);
        let (summary, other) = route.play_both(side(0), side(1))?;
        Ok(Figures {
            rows: self.rows,
            protocol: summary.protocol,
            seconds: start.elapsed().as_secs_f64(),
            cpu_seconds: usage::cpu_seconds().zip(cpu_before).map(|(after, before)| after - before),
            bytes_sent: summary.bytes_sent + other.bytes_sent,
            bytes_spilled: summary.bytes_spilled + other.bytes_spilled,
            peak_memory: None,
        })
    }

    fn play(&self, engine: &Engine, people: People<'_>, link: Link) -> Result<Summary> {
        let mut options = Options::new(["email".parse()?]);
        options.protocol = self.protocol;
        let mut shared = Party::open(people.path("in"), options)?.intersect(engine, link)?;
        let mut output = Output::create(Some(&people.path("out")))?;
        shared.write_csv(&mut output)?;
        output.commit()?;
        Ok(shared.summary().clone())
    }
}

/// The number that `500`, `20k` or `10M` stands for.
pub(crate) fn rows_named(size: &str) -> Option<u64> {
    let (digits, unit) = size.split_at(size.find(char::is_alphabetic).unwrap_or(size.len()));
    let power = ["", "k", "m", "g"].iter().position(|known| known.eq_ignore_ascii_case(unit))?;
    digits.parse::<u64>().ok()?.checked_mul(1000u64.pow(power as u32))
}

pub(crate) fn no_room(error: std::io::Error) -> Error {
    Error::System(format!("cannot keep the benchmark's files under TMPDIR: {error}"))
}

/// One side's table. Side 0 has persons 0 to n, and side 1 those from n/2 on, each in its own order.
#[derive(Clone, Copy)]
struct People<'a> {
    rows: u64,
    seed: u64,
    side: usize,
    threads: usize,
    folder: &'a Path,
}

impl People<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{name}-{}.csv", self.side))
    }

    fn write_input(&self) -> Result<()> {
        let mut file = File::create(self.path("in")).map_err(no_room)?;
        self.generate(|_| true, |bytes| file.write_all(&bytes).map_err(no_room))?;
        // Otherwise the first run would pay for writing this back.
        file.sync_all().map_err(no_room)
    }

    fn check_output(&self) -> Result<()> {
        let wrong = || Error::Peer("the benchmark's intersection is wrong".into());
        let mut file = File::open(self.path("out")).map_err(no_room)?;
        let is_shared = |person| (self.rows / 2..self.rows).contains(&person);
        self.generate(is_shared, |expected| {
            let mut found = vec![0; expected.len()];
            file.read_exact(&mut found).ok().filter(|()| found == expected).ok_or_else(wrong)
        })?;
        if file.read(&mut [0]).map_err(no_room)? > 0 {
            return Err(wrong());
        }
        fs::remove_file(self.path("out")).map_err(no_room)
    }

    fn generate(
        &self,
        keep: impl Fn(u64) -> bool + Sync,
        sink: impl FnMut(Vec<u8>) -> Result<()> + Send,
    ) -> Result<()> {
        // Primes above any number of rows, so that stepping by them visits every person once.
        let step = [(1 << 61) - 1, u64::MAX - 58][self.side] % self.rows;
        let piece = |piece: u64| {
            let mut bytes = if piece == 0 { HEADER.to_vec() } else { Vec::new() };
            for row in piece * PIECE_ROWS..self.rows.min((piece + 1) * PIECE_ROWS) {
                let person = row * step % self.rows + self.side as u64 * (self.rows / 2);
                if keep(person) {
                    // Writing to a vector cannot fail.
                    let _ =
                        writeln!(bytes, "{row},{:016x}@example.org", scramble(person ^ self.seed));
                }
            }
            Ok(bytes)
        };
        map_in_order(self.threads.div_ceil(2), 0..self.rows.div_ceil(PIECE_ROWS), piece, sink)
    }
}

/// One to one, so that different persons never share an address.
pub(crate) fn scramble(value: u64) -> u64 {
    (0..3).fold(value, |x, _| (x ^ x >> 31).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// What Linux says of this process. Elsewhere, nothing.
pub(crate) mod usage {
    use std::fs;

    pub fn reset_peak_memory() {
        // Where this is refused, the peak covers the whole process, which is still an upper bound.
        let _ = fs::write("/proc/self/clear_refs", "5");
    }

    pub fn peak_memory() -> Option<u64> {
        let status = fs::read_to_string("/proc/self/status").ok()?;
        let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
        Some(kibibytes.parse::<u64>().ok()? << 10)
    }

    pub fn cpu_seconds() -> Option<f64> {
        const TICKS_A_SECOND: f64 = 100.0;
        let stat = fs::read_to_string("/proc/self/stat").ok()?;
        let user_and_system = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        user_and_system.map(|ticks| Some(ticks.parse::<f64>().ok()? / TICKS_A_SECOND)).sum()
    }
}
