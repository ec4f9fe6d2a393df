//! Stores, and look-ups with a damaged store, a lying router or a lying clinic.

use crate::derive::Signer;
use crate::handshake::exchange::initiate;
use crate::handshake::pseudonym::Name;
use crate::records::messages::{PROTOCOL, Request, knock};
use crate::records::store::{Description, HEAD_BYTES, MOST_BUCKET_BYTES, Store};
use crate::records::{
    Provider, Router, RouterOptions, SealOptions, Sealed, Served, Token, bucket, fetch,
};
use crate::testing::{ENGINE, Group, LONG, mutated, tampering, with_checksum};
use crate::{Error, Result};
use hushgrid_channel::wire::Terms;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

/// A group, and a store in which the key `N` has N % 9 letters.
struct Service {
    group: Group,
    provider: Provider,
    sealed: Sealed,
}

fn cells(key: usize) -> Vec<String> {
    vec![key.to_string(), "x".repeat(key % 9)]
}

impl Service {
    fn new(records: usize, k: u32) -> Self {
        let (group, mut options) = (Group::new(), SealOptions::new("id"));
        let rows = String::from_iter((0..records).map(|key| cells(key).join(",") + "\n"));
        fs::write(group.path("table"), format!("id,letters\n{rows}")).unwrap();
        options.k = k;
        let provider = Provider::load_or_create(group.path("key")).unwrap();
        let sealed =
            provider.seal(&ENGINE, group.path("table"), group.path("store"), &options).unwrap();
        Self { group, provider, sealed }
    }

    fn token(&self, key: &str) -> Result<(Token, bool)> {
        self.provider.token(&ENGINE, self.group.path("store"), key)
    }

    fn serve(&self, calls: usize, clinic: impl FnOnce(&str)) -> Served {
        let (store, member) = (self.group.path("store"), self.group.member("router", calls));
        let options = RouterOptions { failures_per_hour: 1000, ..RouterOptions::default() };
        let router = Router::listen(&ENGINE, store, member, "127.0.0.1:0", &options).unwrap();
        let (address, stop) = (router.local_address().to_string(), AtomicBool::new(false));
        thread::scope(|scope| {
            let serving = scope.spawn(|| router.serve(&stop, |_| {}));
            let outcome = catch_unwind(AssertUnwindSafe(|| clinic(&address)));
            stop.store(true, Relaxed);
            outcome.map_or_else(|panic| resume_unwind(panic), |()| serving.join().unwrap())
        })
    }
}

#[test]
fn every_record_is_in_its_bucket_among_at_least_k() {
    for (records, k) in [(1, 1), (3, 8), (200, 1), (500, 16)] {
        let service = Service::new(records, k);
        let store = Store::open(&service.group.path("store")).unwrap();
        let description = &store.description;
        let secret =
            |key: usize| *service.provider.token_for(&store.verifier, &key.to_string()).secret;
        let outputs = store
            .key
            .evaluate(&ENGINE, &Vec::from_iter((0..records + 9).map(secret)), |it| it)
            .unwrap();
        let mut loads = vec![0; description.buckets as usize];
        for (key, output) in outputs.iter().enumerate() {
            let (number, mut bytes) =
                (description.bucket_for(output), vec![0; service.sealed.bucket_bytes as usize]);
            store.read(number, 0, &mut bytes).unwrap();
            let found = bucket::open((&store.verifier, description), &bytes, output).unwrap();
            assert_eq!(found, (key < records).then(|| cells(key)));
            loads[number as usize] += u32::from(key < records);
            assert!(!bytes.windows(8).any(|run| run == [0; 8]), "padding must look like records");
        }
        assert_eq!(loads.iter().min(), Some(&service.sealed.fewest));
        assert!(
            service.sealed.fewest >= k.min(records as u32) && (records < 200 || loads.len() > 9)
        );
    }
}

#[test]
fn a_changed_byte_of_any_message_is_an_error() {
    let service = Service::new(12, 2);
    let (member, token) = (service.group.member("a", 200), service.token("5").unwrap().0);
    service.serve(200, |address| {
        let look_up = |target, timeout| {
            tampering(target, || fetch(&ENGINE, &member, address, &token, timeout))
        };
        let (honest, length) = look_up(None, LONG);
        assert_eq!(honest.unwrap().record.unwrap().cells, cells(5));
        let bucket = length - service.sealed.bucket_bytes as usize;
        for at in
            (0..bucket - 4).step_by(5).chain(bucket - 4..bucket).chain((bucket..length).step_by(47))
        {
            let (outcome, _) = look_up(Some(at), Duration::from_secs(2));
            assert!(matches!(outcome, Err(Error::Peer(_))), "byte {at}: {outcome:?}");
        }
        assert_eq!(look_up(None, LONG).0.unwrap().record.unwrap().cells, cells(5));
    });
}

#[test]
fn a_router_cannot_pass_off_another_bucket_or_hide_a_record() {
    let service = Service::new(60, 2);
    let (member, token) = (service.group.member("a", 2), service.token("5").unwrap().0);
    let (path, size) = (service.group.path("store"), service.sealed.bucket_bytes as usize);
    let original = fs::read(&path).unwrap();
    let start = original.len() - size * service.sealed.buckets as usize;
    let (mut swapped, mut emptied) = (original.clone(), original);
    swapped[start..].rotate_left(size);
    emptied[start..].chunks_mut(size).for_each(|bucket| bucket[..size - 64].fill(0));
    for bytes in [swapped, emptied] {
        fs::write(&path, bytes).unwrap();
        service.serve(1, |address| {
            let error = fetch(&ENGINE, &member, address, &token, LONG).unwrap_err();
            assert!(error.to_string().contains("not as the provider sealed it"), "{error}");
        });
    }
}

#[test]
fn a_member_cannot_spend_the_allowance_of_another() {
    let service = Service::new(3, 2);
    let (token, store) =
        (service.token("1").unwrap().0, Store::open(&service.group.path("store")).unwrap());
    let (member, other) =
        (service.group.member("a", 3), service.group.member("b", 1).spend_one().unwrap());
    let served = service.serve(3, |address| {
        let ask_as = |name, opening: Option<_>| {
            let (wire, ticket) =
                (Terms::new(PROTOCOL, LONG)?.call(address, Ok)?, member.spend_one()?);
            wire.send(&[&*knock(&token.store, &wire)])?;
            assert!(wire.receive()? == [0; 5] && initiate(&ENGINE, &wire, &ticket)?.is_some());
            let opening = opening.unwrap_or(ticket.credential.opening);
            Request { name: Name::new(name)?, opening, blinded: store.key.public }.send(&wire)?;
            wire.receive::<5>()
        };
        assert!(
            ask_as("fresh", None).is_err() && ask_as("b", Some(other.credential.opening)).is_err()
        );
        assert_eq!(ask_as("a", None).unwrap(), [0; 5]);
    });
    assert_eq!((served.lookups, served.failed_calls), (0, 3));
}

#[test]
fn callers_who_break_off_or_stall_do_not_hold_up_others_or_the_end() {
    let service = Service::new(3, 2);
    let (member, token) = (service.group.member("a", 1), service.token("1").unwrap().0);
    let (mut stalled, start) = (Vec::new(), Instant::now());
    let served = service.serve(20, |address| {
        for length in [0, 31, 32, 95, 96, 127].repeat(2) {
            let wire = Terms::new(PROTOCOL, LONG).unwrap().call(address, Ok).unwrap();
            let messages = [*knock(&token.store, &wire), [1; 32], [9; 32], [0; 32]];
            wire.send(&[&messages.as_flattened()[..length]]).unwrap();
            stalled.push(wire);
        }
        stalled.truncate(6);
        let found = fetch(&ENGINE, &member, address, &token, LONG).unwrap().record;
        assert_eq!(found.unwrap().cells, cells(1));
    });
    assert_eq!((served.lookups, served.failed_calls), (1, 12));
    assert!(start.elapsed() < RouterOptions::default().timeout / 2);
}

#[test]
fn a_damaged_store_or_key_never_gives_a_wrong_answer() {
    let service = Service::new(3, 3);
    let (store, key) = (service.group.path("store"), service.group.path("key"));
    let (member, original) = (service.group.member("router", 1), fs::read(&store).unwrap());
    for bytes in (0..200).map(|seed| mutated(&original, seed)) {
        fs::write(&store, &bytes).unwrap();
        assert_eq!(
            service.token("1").ok().map(|found| found.1),
            (bytes == original).then_some(true)
        );
        fs::write(&store, with_checksum(bytes, HEAD_BYTES)).unwrap();
        if Router::listen(&ENGINE, &store, member.clone(), "127.0.0.1:0", &RouterOptions::default())
            .is_ok()
        {
            assert!(service.token("1").ok().is_none_or(|found| found.1));
        }
    }
    let original = fs::read(&key).unwrap();
    for bytes in (0..100).map(|seed| mutated(&original, seed)) {
        fs::write(&key, &bytes).unwrap();
        assert_eq!(Provider::load_or_create(&key).is_ok(), bytes == original);
    }
}

#[test]
fn even_a_signed_description_is_held_to_the_limits() {
    let (signer, columns) = (Signer::new(&[1; 32].into()), vec!["id".into(), "é".into()]);
    let signed = Description { oprf_key: [2; 32], buckets: 1, slots: 3, slot_bytes: 40, columns }
        .sign(&signer);
    let mut accepted = 0;
    for mut bytes in (0..300).map(|seed| mutated(&signed[..signed.len() - 64], seed)) {
        let signature = signer.sign("hushgrid store description", &[&bytes]);
        bytes.extend(signature.as_ref());
        if let Ok(found) = Description::verify(&signer.verifier(), &bytes) {
            assert!(
                found.buckets > 0
                    && found.slot_bytes >= 32
                    && found.bucket_bytes() <= MOST_BUCKET_BYTES
            );
            accepted += 1;
        }
    }
    assert!((1..300).contains(&accepted));
}

#[test]
fn a_mistyped_token_is_refused() {
    let text = Token { store: [0xa1; 32], secret: [0xb2; 32].into() }.to_string();
    let wrapped = format!(" {}\r\n{}\n", &text[..70], text[70..].to_uppercase());
    assert_eq!(wrapped.parse::<Token>().unwrap().to_string(), text);
    for bytes in (0..500).map(|seed| mutated(text.as_bytes(), seed)) {
        let parsed = String::from_utf8_lossy(&bytes).parse::<Token>();
        assert_eq!(parsed.is_ok(), bytes.eq_ignore_ascii_case(text.as_bytes()));
    }
}
