//! Wire messages: two honest parties run a job, and the input says which bytes change on the way.
//! An answer may then be wrong only where its protocol trusts an authenticated peer.

use std::io::Cursor;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use hushgrid_algebra::Device;
use hushgrid_channel::{Error, Result};
use hushgrid_channel::{Link, Proxy, memory, tampering};
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_matching::{Options, Party, Protocol};
use hushgrid_members::handshake::Member;
use hushgrid_members::records::{Router, RouterOptions, fetch};

use crate::stored::SAMPLES;
use crate::{ENGINE, Parser, in_file};

pub(crate) const PARSERS: &[Parser] = &[
    on_the_wire("psi-dh", |changes| survives(changes, 32, || intersect(Protocol::Dh))),
    on_the_wire("psi-ot", |changes| survives(changes, 32, || intersect(Protocol::Ot))),
    on_the_wire("garbling", |changes| survives(changes, 32, || align("garble", "semi-honest"))),
    on_the_wire("sharing", |changes| survives(changes, 64, || align("share", "semi-honest"))),
    on_the_wire("dual-execution", |changes| {
        survives(changes, 32, || align("garble", "dual-execution"))
    }),
    on_the_wire("handshake", |changes| survives(changes, 4, shake_hands)),
    on_the_wire("look-up", |changes| survives(changes, 11, look_up)),
    Parser {
        name: "frames",
        feed: |bytes| {
            let channel = memory::hearing(bytes);
            let heard = [0, 9].map(|stream| channel.stream(stream).receive_one::<u16>());
            heard.iter().all(Result::is_ok) && channel.finish().is_ok()
        },
        // A sign of life, data on two streams, a credit, a move and the goodbye.
        seeds: || {
            vec![b"\0\0\0\0\x02\0\0\x10ab\x02\0\0\x19cd\0\0\0\x31\0\0\0\x22\0\0\0\x40".to_vec()]
        },
        quick_rounds: 300,
    },
    Parser {
        name: "proxy",
        feed: |bytes| {
            "http://127.0.0.1".parse::<Proxy>().is_ok_and(|it| it.await_consent(bytes).is_ok())
        },
        seeds: || vec![b"HTTP/1.1 200 Connection established\r\nVia: 1.1 a\r\n\r\n".to_vec()],
        quick_rounds: 300,
    },
];

/// Parties that each wait for the other are not dead, so they are stopped after this long.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) const fn on_the_wire(name: &'static str, feed: fn(&[u8]) -> bool) -> Parser {
    Parser {
        name,
        feed,
        seeds: || Vec::from_iter((0..8).map(|n| vec![n, 0, 0, 0])),
        quick_rounds: 30,
    }
}

fn intersect(protocol: Protocol) -> Result<()> {
    let mut options = Options::new(["id".parse()?]);
    (options.protocol, options.memory) = (protocol, 256 << 20);
    on_both_sides(|link| {
        let own = if link.local_address().is_some() { "c" } else { "d" };
        let table = Cursor::new(format!("id\na\nb\n{own}\n"));
        let mut shared =
            Party::from_stream("table", table, options.clone())?.intersect(&ENGINE, link)?;
        assert!(shared.row_numbers().all(|row| row < 2) || protocol == Protocol::Dh);
        shared.write_csv(&mut Vec::new())
    })
}

fn align(protocol: &str, security: &str) -> Result<()> {
    let sequence = Comparison::edit(Alphabet::Dna).read(b">a\nGATTACA\n", None).expect("bases");
    let mut options = hushgrid_programs::Options::default();
    (options.device, options.threads) = (Device::Cpu, Some(1));
    (options.protocol, options.security) = (protocol.parse()?, security.parse()?);
    on_both_sides(|link| {
        let (distance, _) = hushgrid_programs::compare(&sequence, link, &options)?;
        assert!(distance == 0 || security == "semi-honest");
        Ok(())
    })
}

/// A peer is not trusted here, so no change may give the sides different keys.
fn shake_hands() -> Result<()> {
    let (ours, theirs) =
        with_members(|north, east| north.handshake_with(&ENGINE, &east, PATIENCE))?;
    let (Some(ours), Some(theirs)) = (ours.key, theirs.key) else {
        return Err(Error::Peer("no key".into()));
    };
    assert_eq!(ours.bytes(), theirs.bytes());
    Ok(())
}

/// No change may give another record, or the answer that there is none.
fn look_up() -> Result<()> {
    let token = String::from_utf8_lossy(&SAMPLES.token).parse()?;
    let lookup = with_members(|north, clinic| {
        let (folder, mut options) =
            (tempfile::tempdir().expect("a folder"), RouterOptions::default());
        options.counts = Some(folder.path().join("counts"));
        let router = in_file(&SAMPLES.store, |store| {
            Router::listen(&ENGINE, store, north, "127.0.0.1:0", &options)
        })?;
        let (address, stop) = (router.local_address().to_string(), AtomicBool::new(false));
        thread::scope(|scope| {
            scope.spawn(|| router.serve(&stop, |_| {}));
            let lookup = fetch(&ENGINE, &clinic, &address, &token, PATIENCE);
            stop.store(true, Ordering::Relaxed);
            lookup
        })
    })?;
    assert_eq!(lookup.record.expect("the token's record").cells, ["a", "1"]);
    Ok(())
}

/// Fresh copies of two members' files, so that pseudonyms never run out.
fn with_members<T>(work: impl FnOnce(Member, Member) -> Result<T>) -> Result<T> {
    in_file(&SAMPLES.credentials, |ours| {
        in_file(&SAMPLES.peer_credentials, |theirs| {
            work(Member::open(ours)?, Member::open(theirs)?)
        })
    })
}

fn on_both_sides(play: impl Fn(Link) -> Result<()> + Sync) -> Result<()> {
    let side = |link: Link| play(link.stalling_at_most(PATIENCE));
    Link::play_both(PATIENCE, side, side).map(drop)
}

/// Each four bytes name one of the first `messages`, a place in it, and the bits to flip there.
pub(crate) fn survives(changes: &[u8], messages: u8, job: impl FnOnce() -> Result<()>) -> bool {
    let (changes, sent) = (changes.as_chunks::<4>().0.to_vec(), AtomicUsize::new(0));
    let tamper = move |message: &mut [u8]| {
        let number = sent.fetch_add(1, Ordering::Relaxed);
        for &[_, low, high, bits] in
            changes.iter().filter(|c| usize::from(c[0] % messages) == number)
        {
            let place = usize::from(u16::from_le_bytes([low, high]));
            place.checked_rem(message.len()).into_iter().for_each(|place| message[place] ^= bits);
        }
    };
    tampering::during(tamper, job).is_ok()
}
