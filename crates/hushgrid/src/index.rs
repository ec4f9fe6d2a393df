//! A published index: a small table against a huge one that changes slowly.
//!
//! The owner of a [`List`] builds an [`Index`] once, and may publish it. Its [`Server`] holds only
//! the secret. A [`Query`] has that server answer for its blinded keys, and then finds its rows in
//! the index. The keys and the reading of a table are set by [`psi::Options`](crate::psi::Options).
//!
//! ```
//! use hushgrid::index::{Index, List, Query, Remote, Server, ServerOptions};
//! use hushgrid::{Device, Engine, peer::Identity, psi::Options};
//! use std::sync::atomic::{AtomicBool, Ordering};
//! use std::time::Duration;
//!
//! let (engine, options) = (Engine::new(Device::Auto)?, Options::new(["id".parse()?]));
//! let folder = tempfile::tempdir()?;
//! let (secret, file) = (folder.path().join("list.key"), folder.path().join("list.hgi"));
//! List::from_stream("list", &b"id\na\nb\nc\n"[..], options.clone())?.build(&engine, &secret, &file)?;
//!
//! let (owner, caller, mut limits) = (Identity::generate()?, Identity::generate()?, ServerOptions::default());
//! limits.quota = Some(1000);
//! let server = Server::listen(&engine, &secret, "127.0.0.1:0", &owner, &[caller.fingerprint()], &limits)?;
//! let address = server.local_address().to_string();
//!
//! let remote = Remote::new(&address, &caller, owner.fingerprint(), Duration::from_secs(30));
//! let query = Query::from_stream("query", &b"id\nz\nB\n"[..], options)?;
//! let (indexes, stop) = ([Index::open(&engine, &file)?], AtomicBool::new(false));
//! let found = std::thread::scope(|scope| {
//!     scope.spawn(|| server.serve(&stop, |warning| eprintln!("{warning}")));
//!     let found = query.run(&engine, &indexes, &remote);
//!     stop.store(true, Ordering::Relaxed);
//!     found
//! })?;
//! assert_eq!(Vec::from_iter(found.row_numbers()), [1]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use hushgrid_matching::index::{
    Built, Index, List, MOST_QUERY_KEYS, QUERY_KEYS, Query, Remote, Served, Server, ServerOptions,
};
