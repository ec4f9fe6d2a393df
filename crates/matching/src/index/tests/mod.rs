//! What the tests share: tables, and a publisher's folder with its server.

mod answers;
mod deviations;
mod files;

use super::secret::Secret;
use super::{Built, Index, List, Query, Remote, Served, Server, ServerOptions};
use crate::{Intersection, Options, Result};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::Identity;
use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;
use tempfile::TempDir;

const LONG: Duration = Duration::from_secs(60);

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(Device::Auto).unwrap());
static SERVER: LazyLock<Identity> = LazyLock::new(|| Identity::generate().unwrap());
static CALLERS: LazyLock<[Identity; 2]> =
    LazyLock::new(|| [(); 2].map(|()| Identity::generate().unwrap()));

fn options() -> Options {
    Options::new(["id".parse().unwrap()])
}

fn table(keys: impl IntoIterator<Item = u64>) -> Cursor<String> {
    let rows = keys.into_iter().map(|key| format!("key-{key},{key}\n"));
    Cursor::new(format!("id,number\n{}", String::from_iter(rows)))
}

fn list(keys: impl IntoIterator<Item = u64>) -> List {
    List::from_stream("list", table(keys), options()).unwrap()
}

fn remote(address: &str, caller: usize) -> Remote {
    Remote::new(address, &CALLERS[caller], SERVER.fingerprint(), LONG)
}

fn ask(
    keys: impl IntoIterator<Item = u64>,
    indexes: &[Index],
    server: &Remote,
) -> Result<Intersection> {
    Query::from_stream("query", table(keys), options())?.run(&ENGINE, indexes, server)
}

#[track_caller]
fn refusal<T>(outcome: Result<T>) -> String {
    outcome.err().expect("a refusal").to_string()
}

fn with_quota(quota: u64) -> ServerOptions {
    ServerOptions { quota: Some(quota), ..ServerOptions::default() }
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn build(&self, name: &str, list: List) -> Built {
        list.build(&ENGINE, self.path("secret"), self.path(name)).unwrap()
    }

    fn open(&self, name: &str) -> Result<Index> {
        Index::open(&ENGINE, self.path(name))
    }

    fn index(&self, name: &str, list: List) -> Index {
        self.build(name, list);
        self.open(name).unwrap()
    }

    fn secret(&self) -> Secret {
        Secret::load(&ENGINE, &self.path("secret")).unwrap()
    }

    fn serve(&self, options: &ServerOptions, callers: impl FnOnce(&str)) -> Served {
        let (peers, secret) = (CALLERS.each_ref().map(Identity::fingerprint), self.path("secret"));
        let server =
            Server::listen(&ENGINE, secret, "127.0.0.1:0", &SERVER, &peers, options).unwrap();
        let address = server.local_address().to_string();
        beside(|stop| server.serve(stop, |_| {}), || callers(&address))
    }
}

/// Runs `server` until `callers` have ended.
fn beside<T: Send>(server: impl FnOnce(&AtomicBool) -> T + Send, callers: impl FnOnce()) -> T {
    let stop = AtomicBool::new(false);
    thread::scope(|scope| {
        let serving = scope.spawn(|| server(&stop));
        let outcome = catch_unwind(AssertUnwindSafe(callers));
        stop.store(true, Relaxed);
        outcome.map_or_else(|panic| resume_unwind(panic), |()| serving.join().unwrap())
    })
}
