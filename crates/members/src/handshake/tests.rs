use super::exchange::{Hello, initiate};
use super::meeting::PROTOCOL;
use super::pseudonym::{self, Name, mint};
use super::{Authority, Member, Outcome, Rendezvous};
use crate::Result;
use crate::testing::{ENGINE, Group, LONG, mutated, seeded, tampering, with_checksum};
use hushgrid_channel::server::Server;
use hushgrid_channel::threads::both;
use hushgrid_channel::wire::{Terms, Wire};
use parking_lot::Mutex;
use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// An honest listener's outcome, and what a caller who does as it likes gets from it.
fn call<T: Send>(member: &Member, caller: impl FnOnce(Wire) -> Result<T> + Send) -> (Outcome, T) {
    let rendezvous = Rendezvous::listen("127.0.0.1:0", LONG).unwrap();
    let address = rendezvous.local_address().unwrap().to_string();
    let listen = || member.handshake(&ENGINE, rendezvous);
    both(listen, || caller(Terms::new(PROTOCOL, LONG)?.call(&address, Ok)?)).unwrap()
}

/// The same for an honest connector.
fn answer<T: Send + Sync>(
    member: &Member,
    listener: impl Fn(Wire) -> Result<T> + Sync,
) -> (Outcome, T) {
    let (server, terms) =
        (Server::bind("127.0.0.1:0").unwrap(), Terms::new(PROTOCOL, LONG).unwrap());
    let serve = || {
        let got = OnceLock::new();
        server.run(
            LONG,
            || got.get().is_some(),
            |caller| {
                got.get_or_init(|| listener(terms.answer(caller.socket.clone())?));
            },
        );
        got.into_inner().unwrap()
    };
    let rendezvous = Rendezvous::connect(&server.address.to_string(), LONG).unwrap();
    both(|| member.handshake(&ENGINE, rendezvous), serve).unwrap()
}

/// Sends a message, and gives the reply.
fn swap<const N: usize>(wire: &Wire, message: [u8; N]) -> Result<[u8; N]> {
    wire.send(&[&message])?;
    wire.receive()
}

#[test]
fn credentials_are_what_blst_computes() {
    let (mut secret, name) = (seeded::<32>(1, "secret"), Name::new("a").unwrap());
    secret[0] &= 0x3f;
    for credential in mint(&ENGINE, &secret.into(), (&name, &[7; 32]), 3).unwrap() {
        // A BLS signature is the secret times the hash of the message.
        let (id, in_g1) =
            (credential.pseudonym, blst::min_sig::SecretKey::from_bytes(&secret).unwrap());
        assert_eq!(credential.g1, in_g1.sign(&id, pseudonym::G1_TAG, &[]).compress());
        let in_g2 = blst::min_pk::SecretKey::from_bytes(&secret).unwrap();
        assert_eq!(credential.g2, in_g2.sign(&id, pseudonym::G2_TAG, &[]).compress());
        assert!(name.owns(&id, &credential.opening));
        assert!(!Name::new("b").unwrap().owns(&id, &credential.opening));
        assert!(
            pseudonym::is_traced(&id, &[[6; 32], [7; 32]])
                && !pseudonym::is_traced(&id, &[[6; 32]])
        );
    }
}

#[test]
fn a_relayed_handshake_fails_and_so_does_its_replay() {
    let group = Group::new();
    let (listener, connector) = (group.member("a", 2), group.member("b", 2));
    let (connected, (listened, [asked, answered])) = answer(&connector, |near| {
        Ok(call(&listener, |far| {
            let hello = near.receive::<64>()?;
            let other_hello = swap(&far, hello)?;
            near.send(&[&other_hello])?;
            let confirmation = near.receive::<32>()?;
            let other_confirmation = swap(&far, confirmation)?;
            near.send(&[&other_confirmation])?;
            Ok([(hello, confirmation), (other_hello, other_confirmation)])
        }))
    });
    assert!(connected.key.is_none() && listened.key.is_none());

    let (listened, _) = call(&listener, |wire| swap(&wire, asked.0).and(swap(&wire, asked.1)));
    let (connected, _) =
        answer(&connector, |wire| swap(&wire, answered.0).and(swap(&wire, answered.1)));
    assert!(connected.key.is_none() && listened.key.is_none());
}

#[test]
fn a_reflected_handshake_fails() {
    let group = Group::new();
    let (outcome, ()) = answer(&group.member("a", 1), |wire| {
        wire.send(&[&wire.receive::<64>()?])?;
        wire.send(&[&wire.receive::<32>()?])
    });
    assert!(outcome.key.is_none());
}

#[test]
fn a_members_pseudonym_is_useless_without_its_credential() {
    let (group, other) = (Group::new(), Group::new());
    let mut ticket = other.member("a", 1).spend_one().unwrap();
    ticket.credential.pseudonym = group.member("a", 1).spend_one().unwrap().credential.pseudonym;
    let (outcome, key) = call(&group.member("b", 1), |wire| initiate(&ENGINE, &wire, &ticket));
    assert!(outcome.key.is_none() && key.is_none());
}

#[test]
fn a_changed_byte_gives_the_connector_no_key() {
    let group = Group::new();
    let (listener, connector) = (group.member("a", 40), group.member("b", 40));
    let play = |target| {
        let ticket = connector.spend_one().unwrap();
        call(&listener, |wire| Ok(tampering(target, || initiate(&ENGINE, &wire, &ticket).unwrap())))
    };
    let (outcome, (key, length)) = play(None);
    assert_eq!((outcome.key.unwrap().bytes(), length), (key.unwrap().bytes(), 192));
    for at in (0..length).step_by(5) {
        let (outcome, (key, _)) = play(Some(at));
        // The listener has made up its mind before its last message.
        assert!(key.is_none() && outcome.key.is_some() == (at >= 160), "byte {at}");
    }
}

const CHILD_VARIABLE: &str = "HUSHGRID_TEST_CALLER";

/// The test runs itself again as callers who share one file, and kills them at seeded moments.
#[test]
fn no_pseudonym_is_sent_twice_by_concurrent_and_killed_processes() {
    if let Ok(task) = env::var(CHILD_VARIABLE) {
        let (address, file) = task.split_once(' ').unwrap();
        let (member, end) = (Member::open(file).unwrap(), Instant::now() + LONG);
        while Instant::now() < end {
            let _ = member.handshake(&ENGINE, Rendezvous::connect(address, LONG).unwrap());
        }
        return;
    }
    let group = Group::new();
    let member = group.member("a", 1000);
    let (server, terms) =
        (Server::bind("127.0.0.1:0").unwrap(), Terms::new(PROTOCOL, LONG).unwrap());
    let (seen, is_over) = (Mutex::new(Vec::new()), AtomicBool::new(false));
    let (test, end) = (thread::current().name().unwrap().to_owned(), Instant::now() + LONG);
    let start_and_kill = |seed| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env(CHILD_VARIABLE, format!("{} {}", server.address, group.path("a").display()));
        let mut child = command.args(["--exact", &test]).stdout(Stdio::null()).spawn().unwrap();
        let enough = seen.lock().len() + 12;
        while seen.lock().len() < enough && Instant::now() < end {
            thread::sleep(Duration::from_micros(10 * u64::from(seeded::<1>(seed, "pause")[0])));
        }
        child.kill().and_then(|()| child.wait()).unwrap();
    };
    thread::scope(|scope| {
        scope.spawn(|| {
            server.run(
                LONG,
                || is_over.load(Relaxed),
                |caller| {
                    let hello =
                        terms.answer(caller.socket.clone()).and_then(|wire| Hello::receive(&wire));
                    seen.lock().extend(hello.map(|hello| hello.pseudonym()));
                },
            );
        });
        let lanes = [0, 8, 16, 24]
            .map(|first| scope.spawn(move || (first..first + 8).for_each(start_and_kill)));
        let ended = lanes.map(|lane| lane.join().is_ok());
        is_over.store(true, Relaxed);
        assert_eq!(ended, [true; 4]);
    });
    let mut seen = seen.into_inner();
    assert!(seen.len() >= 96);
    seen.extend(member.spend(1000).unwrap().iter().flatten().map(|t| t.credential.pseudonym));
    assert_eq!(HashSet::<_>::from_iter(&seen).len(), seen.len());
}

#[test]
fn what_is_spent_is_wiped_from_the_file() {
    let group = Group::new();
    let pseudonym = group.member("a", 2).spend_one().unwrap().credential.pseudonym;
    assert!(!fs::read(group.path("a")).unwrap().windows(32).any(|bytes| bytes == pseudonym));
}

#[test]
fn concurrent_issues_all_reach_the_roster() {
    let group = &Group::new();
    thread::scope(|scope| {
        for file in ["a", "b", "c", "d", "e", "f"] {
            scope.spawn(move || group.1.issue(&ENGINE, None, 1, group.path(file)).unwrap());
        }
    });
    assert_eq!(group.1.members().unwrap().len(), 6);
}

#[test]
fn damaged_files_are_refused() {
    let group = Group::new();
    let [member, _] = ["a", "b"].map(|name| group.member(name, 2));
    group.1.revoke(&["b"], group.path("list")).unwrap();
    assert_eq!(member.apply(group.path("list")).unwrap(), 1);
    let spend_all =
        || Member::open(group.path("a"))?.spend(2)?.into_iter().try_for_each(|t| t.map(drop));
    let open_group = || Authority::open(group.path(""))?.members().map(drop);
    let apply = || member.apply(group.path("list")).map(drop);
    let readers: [(_, &dyn Fn() -> Result<()>); 3] =
        [("list", &apply), ("authority", &open_group), ("a", &spend_all)];
    for (name, read) in readers {
        let original = fs::read(group.path(name)).unwrap();
        let checked = if name == "a" { super::member::HEADER_BYTES } else { original.len() };
        for bytes in (0..200).map(|seed| mutated(&original, seed)) {
            fs::write(group.path(name), &bytes).unwrap();
            // Bytes past a member's last revocation are what a crash in `apply` leaves.
            let is_whole = bytes == original || (name == "a" && bytes.starts_with(&original));
            assert_eq!(read().is_ok(), is_whole, "{name}");
            fs::write(group.path(name), with_checksum(bytes, checked)).unwrap();
            assert!(read().err().is_none_or(|error| !error.is_peer_or_device_failure()));
        }
        let mut newer = original.clone();
        newer[12] = 2;
        fs::write(group.path(name), newer).unwrap();
        assert!(read().unwrap_err().to_string().contains("version 2"));
    }
}
