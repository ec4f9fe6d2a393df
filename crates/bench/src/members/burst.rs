//! A burst of handshakes against one server, over loopback TLS.

use crate::{Error, Result};
use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::server::{Caller, MOST_CALLERS, Server};
use hushgrid_channel::threads::join;
use hushgrid_channel::wire::Terms;
use hushgrid_members::handshake::desk::Desk;
use hushgrid_members::handshake::exchange::{Hello, SessionKey, initiate};
use hushgrid_members::handshake::{Authority, Member, PROTOCOL};
use parking_lot::Mutex;
use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Barrier, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

/// What a burst measured.
#[derive(Clone, Copy, Debug)]
pub struct Burst {
    /// From the first hello to the last key, with the callers' own pairings on the CPU.
    pub seconds: f64,
    /// The time that the server's engine spent on its hashing and pairings.
    pub pairing_seconds: f64,
    /// How many batches those took.
    pub batches: u64,
    /// The most pairings in one of them.
    pub largest_batch: usize,
}

/// A member of the group in `folder`, with a file beside it.
pub(crate) fn enrol(engine: &Engine, folder: &Path, name: &str, count: usize) -> Result<Member> {
    let file = folder.join(name);
    Authority::open(folder)?.issue(engine, Some(name), count as u32, &file)?;
    Member::open(file)
}

/// Has `count` connected callers say hello at once, to a server that computes on `engine`.
/// It fails unless each agrees its own key with the server.
pub fn burst(engine: &Engine, count: usize, route: &crate::Route) -> Result<Burst> {
    if count > MOST_CALLERS {
        return Err(Error::Input(format!("a burst has at most {MOST_CALLERS} callers")));
    }
    let (folder, cpu) = (tempfile::tempdir().map_err(Error::Output)?, Engine::new(Device::Cpu)?);
    Authority::create(folder.path())?;
    let host = enrol(&cpu, folder.path(), "host", count)?;
    let tickets = enrol(&cpu, folder.path(), "caller", count)?.spend(count)?;
    Desk::warm_up(engine)?;

    let (server, terms) = (Server::bind("127.0.0.1:0")?, Terms::new(PROTOCOL, PATIENCE)?);
    let (connected, start, is_over) =
        (Barrier::new(count), OnceLock::new(), AtomicBool::new(false));
    let entrance = route.to(server.address)?;
    let call = |ticket: Result<_>| {
        let wire = terms.call(&entrance.address.to_string(), Ok);
        connected.wait();
        start.get_or_init(Instant::now);
        Ok(initiate(&cpu, &wire?, &ticket?)?.as_ref().map(SessionKey::fingerprint))
    };
    let agreed = Mutex::new(HashSet::new());
    let (keys, seconds, batches) = thread::scope(|scope| {
        let desk = Desk::open(scope, engine, &host);
        let serve = |caller: &Caller| -> Result<_> {
            caller.welcome();
            let wire = terms.answer(caller.socket.clone())?;
            let key = desk.respond(&wire, &Hello::receive(&wire)?, desk.spend()?)?;
            agreed.lock().extend(key.map(|key| Some(key.fingerprint())));
            Ok(())
        };
        thread::scope(|scope| {
            scope.spawn(|| {
                server.run(PATIENCE, || is_over.load(Relaxed), |caller| drop(serve(caller)))
            });
            let callers = Vec::from_iter(tickets.into_iter().map(|t| scope.spawn(|| call(t))));
            let keys = Vec::from_iter(callers.into_iter().map(join));
            is_over.store(true, Relaxed);
            (keys, start.get().map_or(0.0, |start| start.elapsed().as_secs_f64()), desk.batches())
        })
    });
    let keys = keys.into_iter().collect::<Result<HashSet<_>>>()?;
    if keys.len() != count || keys != *agreed.lock() {
        return Err(Error::Peer("wrong result: not every caller agreed its own key".into()));
    }
    let pairing_seconds = batches.time.as_secs_f64();
    Ok(Burst { seconds, pairing_seconds, batches: batches.count, largest_batch: batches.largest })
}
