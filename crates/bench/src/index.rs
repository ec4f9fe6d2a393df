//! `index-build/SIZE`: from a CSV file to a signed index on the disk. A query of the last index,
//! over loopback TLS, is checked row by row.

use crate::psi::{no_room, rows_named, scramble, usage};
use crate::{Error, Family, Figures, Measurement, Result, wrong_result};
use hushgrid_algebra::Engine;
use hushgrid_channel::{Identity, random};
use hushgrid_matching::index::{Index, List, Query, Remote, Server, ServerOptions};
use hushgrid_matching::threads::map_in_order;
use hushgrid_matching::{MOST_ROWS, Options, Summary};
use std::fs::File;
use std::io::{Cursor, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

const HEADER: &[u8] = b"email\n";
const PIECE_ROWS: u64 = 1 << 14;
/// At most; half of them are in the list.
const QUERY_KEYS: u64 = 100_000;
const MOST_RUNS: usize = 5;
/// No further run starts after this long.
const PATIENCE: Duration = Duration::from_secs(40);

pub(crate) const FAMILY: Family = Family {
    usual: || vec!["index-build/1M"],
    claims: |name| name.starts_with("index-build/"),
    run: crate::Run::Alone(run),
};

fn run(engine: &Engine, name: &str, rows: Option<usize>) -> Figures {
    let name = rows.map_or(name.to_owned(), |rows| format!("index-build/{rows}"));
    let keys = name.split_once('/').and_then(|(_, size)| rows_named(size));
    let keys = keys.filter(|keys| (1..=MOST_ROWS).contains(keys)).ok_or_else(|| {
        Error::Input(format!("there is no benchmark {name:?}; try index-build/100M"))
    })?;
    let (folder, seed) = (tempfile::tempdir().map_err(no_room)?, random::value()?);
    let [table, secret, index] =
        ["list.csv", "secret", "list.hgi"].map(|it| folder.path().join(it));
    write_table(engine, &table, keys, seed)?;

    usage::reset_peak_memory();
    let (start, mut runs) = (Instant::now(), Vec::new());
    while runs.is_empty() || runs.len() < MOST_RUNS && start.elapsed() < PATIENCE {
        let start = Instant::now();
        let built = List::open(&table, options()?)?.build(engine, &secret, &index)?;
        runs.push((start.elapsed().as_secs_f64(), built));
    }
    let (peak_memory, device) = (usage::peak_memory(), engine.device_used());
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (seconds, built) = &runs[runs.len() / 2];

    let start = Instant::now();
    let query = check_query(engine, (&secret, &index), keys, seed)?;
    let query_bytes = (query.bytes_sent + query.bytes_received) as f64 / query.rows as f64;
    let of_query = Some(format!("{} keys, with the server in the same process", query.rows));
    let figures = [
        ("", Some(*seconds), "s", Some(format!("the median of {} run(s)", runs.len()))),
        (":size", Some(built.bytes as f64 / keys as f64), "B/key", None),
        (":peak-memory", peak_memory.map(|bytes| bytes as f64), "B", None),
        (":spilled", Some(built.bytes_spilled as f64).filter(|&bytes| bytes > 0.0), "B", None),
        (":query", Some(start.elapsed().as_secs_f64()), "s", of_query),
        (":query-size", Some(query_bytes), "B/key", None),
    ];
    let measurement = |(suffix, value, unit, note): (&str, Option<f64>, _, _)| {
        let (name, device, scope) = (format!("{name}{suffix}"), device.clone(), "file".into());
        let (rows, seconds) = (keys as usize, *seconds);
        Some(Measurement { name, device, scope, value: value?, unit, rows, seconds, note })
    };
    Ok(figures.into_iter().filter_map(measurement).collect())
}

fn options() -> Result<Options> {
    Ok(Options::new(["email".parse()?]))
}

fn lines(people: impl Iterator<Item = u64>, seed: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Writing to a vector cannot fail.
    people.for_each(|person| _ = writeln!(bytes, "{:016x}@example.org", scramble(person ^ seed)));
    bytes
}

fn write_table(engine: &Engine, path: &Path, keys: u64, seed: u64) -> Result<()> {
    let mut file = File::create(path).map_err(no_room)?;
    file.write_all(HEADER).map_err(no_room)?;
    let pieces = (0..keys).step_by(PIECE_ROWS as usize).map(|at| at..keys.min(at + PIECE_ROWS));
    let (threads, piece) =
        (engine.install(rayon::current_num_threads), |people: Range<u64>| Ok(lines(people, seed)));
    map_in_order(threads, pieces, piece, |bytes| file.write_all(&bytes).map_err(no_room))?;
    // Otherwise the first run would pay for writing this back.
    file.sync_all().map_err(no_room)
}

/// The even rows are spread over the list, and the odd ones are strangers.
fn check_query(
    engine: &Engine,
    (secret, index): (&Path, &Path),
    keys: u64,
    seed: u64,
) -> Result<Summary> {
    let pairs = keys.min(QUERY_KEYS / 2);
    let people = (0..pairs).flat_map(|pair| [pair * keys / pairs, keys + pair]);
    let table = Cursor::new([HEADER, &lines(people, seed)].concat());
    let (query, indexes) =
        (Query::from_stream("query", table, options()?)?, [Index::open(engine, index)?]);
    let (identity, limits) = (Identity::generate()?, ServerOptions::default());
    let peer = identity.fingerprint();
    let server = Server::listen(engine, secret, "127.0.0.1:0", &identity, &[peer], &limits)?;
    let remote = Remote::new(&server.local_address().to_string(), &identity, peer, limits.timeout);
    let stop = AtomicBool::new(false);
    let found = std::thread::scope(|scope| {
        scope.spawn(|| server.serve(&stop, |_| {}));
        let found = query.run(engine, &indexes, &remote);
        stop.store(true, Relaxed);
        found
    })?;
    let is_right = indexes[0].keys() == keys && found.row_numbers().eq((0..2 * pairs).step_by(2));
    is_right
        .then(|| found.summary().clone())
        .ok_or_else(|| wrong_result("the index's rows are wrong"))
}
