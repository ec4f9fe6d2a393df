//! Wire messages: two honest parties run a job, and the input says which bytes change on the way.
//! The answer may then be wrong, as the protocols trust an authenticated peer.

use std::io::Cursor;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use hushgrid_algebra::{Device, Interrupt};
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_protocols::Result;
use hushgrid_protocols::channel::{Link, tampering};
use hushgrid_protocols::psi::{Options, Party, Protocol};

use crate::{ENGINE, Parser};

pub(crate) const PARSERS: &[Parser] = &[
    on_the_wire("psi-dh", |changes| survives(changes, |link| intersect(link, Protocol::Dh))),
    on_the_wire("psi-ot", |changes| survives(changes, |link| intersect(link, Protocol::Ot))),
    on_the_wire("garbling", |changes| survives(changes, align)),
];

/// Parties that each wait for the other are not dead, so they are stopped after this long.
const PATIENCE: Duration = Duration::from_secs(10);

const fn on_the_wire(name: &'static str, feed: fn(&[u8]) -> bool) -> Parser {
    Parser {
        name,
        feed,
        seeds: || Vec::from_iter((0..8).map(|n| vec![n, 0, 0, 0])),
        quick_rounds: 30,
    }
}

fn intersect(link: Link, protocol: Protocol) -> Result<()> {
    let mut options = Options::new(["id".parse()?]);
    (options.protocol, options.memory) = (protocol, 256 << 20);
    let party = Party::from_stream("table", Cursor::new("id\na\nb\nc\n"), options)?;
    party.intersect(&ENGINE, link)?.write_csv(&mut Vec::new())
}

fn align(link: Link) -> Result<()> {
    let sequence = Comparison::edit(Alphabet::Dna).read(b">a\nGATTACA\n", None).expect("bases");
    let mut options = hushgrid_garble::Options::default();
    (options.device, options.threads) = (Device::Cpu, Some(1));
    hushgrid_garble::compare(&sequence, link, &options).map(drop)
}

/// Each four bytes name a message, a place in it, and the bits to flip there.
fn survives(changes: &[u8], play: impl Fn(Link) -> Result<()> + Sync) -> bool {
    let (changes, sent) = (changes.as_chunks::<4>().0.to_vec(), AtomicUsize::new(0));
    let tamper = move |message: &mut [u8]| {
        let number = sent.fetch_add(1, Ordering::Relaxed);
        for &[_, low, high, bits] in changes.iter().filter(|c| usize::from(c[0] % 32) == number) {
            let place = usize::from(u16::from_le_bytes([low, high]));
            place.checked_rem(message.len()).into_iter().for_each(|place| message[place] ^= bits);
        }
    };
    let interrupt = Interrupt::default();
    let (finished, waiting) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let watchdog = interrupt.clone();
        scope.spawn(move || {
            if waiting.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                watchdog.raise();
            }
        });
        let _finished = finished;
        let side = |link: Link| play(link.interrupted_by(interrupt.clone()));
        tampering::during(tamper, || Link::play_both(PATIENCE, side, side)).is_ok()
    })
}
