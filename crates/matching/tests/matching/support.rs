use hushgrid_algebra::{Device, Engine};
use hushgrid_channel::Link;
use hushgrid_channel::{Error, Result};
use hushgrid_matching::{Options, Party, Protocol, Summary};
use std::io::Cursor;
use std::sync::LazyLock;
use std::time::Duration;

pub const LONG: Duration = Duration::from_secs(60);
pub const PROTOCOLS: [Protocol; 2] = [Protocol::Dh, Protocol::Ot];

pub static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    let gpu = hushgrid_testkit::gpu(Engine::new(Device::Cuda(0)));
    gpu.unwrap_or_else(|| Engine::new(Device::Cpu).unwrap())
});

pub fn together<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let b = scope.spawn(b);
        (a(), b.join().unwrap())
    })
}

/// The message of an error that must be the peer's.
pub fn peer_failure<T>(outcome: Result<T>) -> String {
    match outcome {
        Err(Error::Peer(message)) => message,
        other => panic!("expected the peer to fail, not {:?}", other.err()),
    }
}

pub fn options(keys: &[&str], protocol: Protocol) -> Options {
    let mut options = Options::new(keys.iter().map(|key| key.parse().unwrap()));
    options.protocol = protocol;
    options
}

pub fn party(table: &str, options: &Options) -> Party {
    Party::from_stream("table", Cursor::new(table.to_owned()), options.clone()).unwrap()
}

pub struct Learned {
    /// Empty if no rows were learned.
    pub csv: String,
    pub summary: Summary,
}

pub fn play(party: Party, link: Link) -> Result<Learned> {
    let mut shared = party.intersect(&ENGINE, link)?;
    let mut csv = Vec::new();
    let written = shared.write_csv(&mut csv);
    assert_eq!(written.is_ok(), shared.summary().matching_rows.is_some());
    Ok(Learned { csv: String::from_utf8(csv).unwrap(), summary: shared.summary().clone() })
}

/// What the listener and the connector learn.
pub fn intersect(listener: &str, connector: &str, options: &Options) -> (Learned, Learned) {
    let links = Link::loopback(LONG).unwrap();
    together(
        || play(party(listener, options), links.0).unwrap(),
        || play(party(connector, options), links.1).unwrap(),
    )
}
