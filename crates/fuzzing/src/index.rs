//! A published index: its file, its secret, its server's counts, and a query.

use std::fs;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use hushgrid_channel::{Identity, Result};
use hushgrid_matching::Options;
use hushgrid_matching::index::{Index, List, Query, Remote, Server, ServerOptions};
use tempfile::TempDir;

use crate::wire::{on_the_wire, survives};
use crate::{ENGINE, Parser};

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "index",
        feed: |bytes| with_file(INDEX, bytes).is_ok(),
        seeds: || vec![SAMPLES[INDEX].clone()],
        quick_rounds: 200,
    },
    Parser {
        name: "index-secret",
        feed: |bytes| with_file(SECRET, bytes).is_ok(),
        seeds: || vec![SAMPLES[SECRET].clone()],
        quick_rounds: 50,
    },
    Parser {
        name: "counts",
        feed: |bytes| with_file(COUNTS, bytes).is_ok(),
        seeds: || vec![SAMPLES[COUNTS].clone()],
        quick_rounds: 50,
    },
    on_the_wire("index-query", |changes| {
        // No change may give other rows.
        let check = |rows| assert_eq!(rows, [0, 2]);
        let index = &SAMPLES[INDEX];
        survives(changes, 5, || with_file(INDEX, index).map(check))
    }),
];

const NAMES: [&str; 3] = ["secret", "index", "secret.counts"];
const SECRET: usize = 0;
const INDEX: usize = 1;
const COUNTS: usize = 2;
/// A changed number of keys leaves each side waiting for the other.
const PATIENCE: Duration = Duration::from_secs(2);

static SAMPLES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    let folder = TempDir::new().expect("a temporary folder");
    let paths = NAMES.map(|name| folder.path().join(name));
    let list = List::from_stream("list", &b"id\na\nb\nc\n"[..], options()).expect("a table");
    list.build(&ENGINE, &paths[SECRET], &paths[INDEX]).expect("an index");
    query(&folder).expect("an answer");
    paths.map(|path| fs::read(path).expect("a file just written"))
});

fn options() -> Options {
    Options::new(["id".parse().expect("a column")])
}

/// The rows that a query finds, with one of the files replaced.
fn with_file(replaced: usize, bytes: &[u8]) -> Result<Vec<u64>> {
    let folder = TempDir::new().expect("a temporary folder");
    for (file, name) in NAMES.into_iter().enumerate() {
        let content = if file == replaced { bytes } else { &SAMPLES[file] };
        fs::write(folder.path().join(name), content).expect("room for a file");
    }
    query(&folder)
}

fn query(folder: &TempDir) -> Result<Vec<u64>> {
    // The same key each time, so that the counts are this caller's.
    let identity = Identity::load(concat!(env!("CARGO_MANIFEST_DIR"), "/seeds/identity.pem"))?;
    let (path, peer) = (|file: usize| folder.path().join(NAMES[file]), identity.fingerprint());
    let (indexes, mut limits) = ([Index::open(&ENGINE, path(INDEX))?], ServerOptions::default());
    (limits.quota, limits.timeout) = (Some(100), PATIENCE);
    let server = Server::listen(&ENGINE, path(SECRET), "127.0.0.1:0", &identity, &[peer], &limits)?;
    let remote = Remote::new(&server.local_address().to_string(), &identity, peer, 10 * PATIENCE);
    let (query, stop) =
        (Query::from_stream("query", &b"id\nc\nd\na\n"[..], options())?, AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| server.serve(&stop, |_| {}));
        let _stop = Stop(&stop);
        Ok(query.run(&ENGINE, &indexes, &remote)?.row_numbers().collect())
    })
}

/// Stops the server, after a panic too.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}
