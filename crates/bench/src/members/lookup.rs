//! Sealing a table, and then looking records up from many clients at once, over loopback TLS.

use super::burst::{PATIENCE, enrol};
use crate::{Error, Result};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::random;
use hushgrid_channel::threads::join;
use hushgrid_members::handshake::{Authority, Member};
use hushgrid_members::records::{Provider, Router, RouterOptions, SealOptions, Token, fetch};
use sha2::{Digest, Sha256};
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

const MOST_CLIENTS: usize = 100;
const LOOKUPS_EACH: usize = 10;

/// What a run measured.
#[derive(Clone, Debug)]
pub struct Figures {
    /// From a CSV file to the store on disk.
    pub sealing_seconds: f64,
    /// What each look-up downloads.
    pub bucket_bytes: u64,
    /// From the first look-up's start to the last one's end.
    pub seconds: f64,
    /// The seconds of each look-up, from connecting to the checked record, shortest first.
    pub latencies: Vec<f64>,
    /// The most handshakes that the router paired together.
    pub largest_batch: usize,
}

fn record(seed: u64, row: usize) -> [String; 3] {
    let noise = hex::encode(Sha256::digest([seed, row as u64].map(u64::to_le_bytes).concat()));
    [format!("r{row}"), noise[..8].to_owned(), noise[8..9 + row % 56].to_owned()]
}

fn write_table(path: &Path, seed: u64, records: usize) -> io::Result<()> {
    let mut table = BufWriter::new(File::create(path)?);
    writeln!(table, "id,code,note")?;
    (0..records).try_for_each(|row| writeln!(table, "{}", record(seed, row).join(",")))?;
    table.flush()
}

/// A member, and the tokens that it looks up with the cells that each must give.
struct Client(Member, Vec<(Token, [String; 3])>);

impl Client {
    fn run(&self, engine: &Engine, router: &str) -> Result<Vec<f64>> {
        let time = |(token, expected): &(Token, [String; 3])| {
            let start = Instant::now();
            match fetch(engine, &self.0, router, token, PATIENCE)?.record {
                Some(record) if record.cells == expected => Ok(start.elapsed().as_secs_f64()),
                _ => Err(Error::Peer(format!("wrong result for the record {}", expected[0]))),
            }
        };
        self.1.iter().map(time).collect()
    }
}

/// Seals `records` and serves them on `engine`. Up to 100 clients, which compute on the CPU, then
/// look up ten each. It fails unless every record comes back right.
pub fn run(engine: &Engine, records: usize, route: &crate::Route) -> Result<Figures> {
    let (folder, cpu) = (tempfile::tempdir().map_err(Error::Output)?, Engine::new(Device::Cpu)?);
    let (folder, seed) = (folder.path(), random::value()?);
    let (table, store) = (folder.join("table.csv"), folder.join("store"));
    write_table(&table, seed, records).map_err(Error::Output)?;
    let (provider, start) = (Provider::load_or_create(folder.join("key"))?, Instant::now());
    let bucket_bytes = provider.seal(engine, &table, &store, &SealOptions::new("id"))?.bucket_bytes;
    let sealing_seconds = start.elapsed().as_secs_f64();

    Authority::create(folder)?;
    let question = |_| {
        let cells = record(seed, random::value::<usize>()? % records);
        Ok((provider.token(&cpu, &store, &cells[0])?.0, cells))
    };
    let client = |number| {
        let member = enrol(&cpu, folder, &format!("clinic-{number}"), LOOKUPS_EACH)?;
        Ok(Client(member, (0..LOOKUPS_EACH).map(question).collect::<Result<_>>()?))
    };
    let numbers = 0..records.div_ceil(LOOKUPS_EACH).min(MOST_CLIENTS);
    let clients = thread::scope(|scope| {
        let enrolling = Vec::from_iter(numbers.map(|number| scope.spawn(move || client(number))));
        enrolling.into_iter().map(join).collect::<Result<Vec<_>>>()
    })?;
    let member = enrol(&cpu, folder, "router", clients.len() * LOOKUPS_EACH)?;
    let router = Router::listen(engine, &store, member, "127.0.0.1:0", &RouterOptions::default())?;

    let entrance = route.to(router.local_address())?;
    let (address, stop) = (entrance.address.to_string(), AtomicBool::new(false));
    thread::scope(|scope| {
        let (serving, start) = (scope.spawn(|| router.serve(&stop, |_| {})), Instant::now());
        let running = Vec::from_iter(clients.iter().map(|c| scope.spawn(|| c.run(&cpu, &address))));
        let timings = Vec::from_iter(running.into_iter().map(join));
        let seconds = start.elapsed().as_secs_f64();
        stop.store(true, Relaxed);
        let mut latencies = timings.into_iter().collect::<Result<Vec<_>>>()?.concat();
        latencies.sort_by(f64::total_cmp);
        let largest_batch = join(serving).largest_batch;
        Ok(Figures { sealing_seconds, bucket_bytes, seconds, latencies, largest_batch })
    })
}
