//! A published index: a large list as tags, in which a caller can look up only the keys that the
//! list's server has answered for.
//!
//! A key's `tag` is cut from its output under an OPRF, whose key comes from the publisher's
//! `secret`. The `builder` sorts the tags into `block`s, and `file` signs and checks those. A
//! `caller` gets its own keys' tags from the `server`, by the `messages` between them.

mod block;
mod builder;
mod caller;
mod file;
mod messages;
mod query;
mod secret;
mod server;
mod tag;
#[cfg(test)]
mod tests;

pub use builder::{Built, List};
pub use caller::Remote;
pub use file::Index;
pub use query::Query;
pub use server::{Served, Server, ServerOptions};
pub use tag::{MOST_QUERY_KEYS, QUERY_KEYS};

use crate::storage::key_set::KeySet;
use crate::storage::memory::Memory;
use crate::tables::census::Census;
use crate::tables::table::Table;
use crate::{Answer, Error, KeyRange, Options, Result, Source};
use hushgrid_algebra::Interrupt;
use hushgrid_channel::threads::{join, start};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// How often an interrupt is looked for.
const WATCH_PAUSE: Duration = Duration::from_millis(50);

/// Reads a table's header. A guard that would be ignored is refused.
fn open_table(source: Source, options: &Options, writes_rows: bool) -> Result<Table> {
    if options.answer != Answer::Rows
        || options.min_shared > 0
        || options.peer_keys != KeyRange::ANY
    {
        let refusal = "an index takes none of count, aligned, min_shared and peer_keys";
        return Err(Error::Input(refusal.into()));
    }
    let reader = source.open(options, |reading| {
        (reading.only_named_columns, reading.rewindable) = (!writes_rows, writes_rows);
    })?;
    Table::new(reader, options)
}

fn read_keys(
    table: &mut Table,
    options: &Options,
    memory: &Arc<Memory>,
) -> Result<(KeySet, Census)> {
    let stop = AtomicBool::new(false);
    let read = watched(|| stop.store(true, Relaxed), || table.read_keys(options, memory, &stop));
    Ok(read?.expect("only an interrupt stops it"))
}

/// Runs `work`, and calls `stop` if this thread is interrupted meanwhile.
fn watched<T>(stop: impl FnOnce() + Send, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let (interrupt, (running, ended)) = (Interrupt::current(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        let watcher = start(scope, move || {
            while ended.recv_timeout(WATCH_PAUSE) == Err(mpsc::RecvTimeoutError::Timeout) {
                if interrupt.is_raised() {
                    stop();
                    return Err(Error::System("interrupted".into()));
                }
            }
            Ok(())
        })?;
        let outcome = work();
        drop(running);
        join(watcher).and(outcome)
    })
}
