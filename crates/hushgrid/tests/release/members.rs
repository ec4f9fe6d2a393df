use crate::{PATIENCE, engine};
use hushgrid::handshake::{Authority, Enrolment, Member, Outcome, Rendezvous, Supply};
use hushgrid::peer::Result;
use hushgrid::psi::Format;
use hushgrid::records::{
    Lookup, Provider, Record, Router, RouterOptions, SealOptions, Sealed, Served, Token, fetch,
};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::{fs, thread};

/// Serves `store` for as long as one look-up takes.
pub fn look_up(
    store: &Path,
    router: Member,
    member: &Member,
    token: &Token,
) -> (Result<Lookup>, Served) {
    let (engine, stop, mut options) = (engine(), AtomicBool::new(false), RouterOptions::default());
    (options.lookups_per_hour, options.failures_per_hour, options.timeout) = (5, 5, PATIENCE);
    let router = Router::listen(&engine, store, router, "127.0.0.1:0", &options).unwrap();
    let address = router.local_address().to_string();
    thread::scope(|scope| {
        let serving = scope.spawn(|| router.serve(&stop, |_: &str| ()));
        let found = fetch(&engine, member, &address, token, PATIENCE);
        stop.store(true, Ordering::SeqCst);
        (found, serving.join().unwrap())
    })
}

fn group(folder: &Path) -> [Member; 2] {
    let authority = Authority::create(folder.join("group")).unwrap();
    ["north", "south"].map(|name| {
        assert_eq!(authority.issue(&engine(), Some(name), 3, folder.join(name)).unwrap(), name);
        Member::open(folder.join(name)).unwrap()
    })
}

#[test]
fn members_meet_until_one_is_revoked() {
    let (folder, engine) = (tempfile::tempdir().unwrap(), engine());
    let [north, south] = group(folder.path());
    let place = Rendezvous::listen("127.0.0.1:0", PATIENCE).unwrap();
    let call = Rendezvous::connect(&place.local_address().unwrap().to_string(), PATIENCE).unwrap();
    let (ours, theirs) = thread::scope(|scope| {
        let theirs = scope.spawn(|| south.handshake(&engine, call));
        (north.handshake(&engine, place).unwrap(), theirs.join().unwrap().unwrap())
    });
    let Outcome { key, supply, bytes_sent, bytes_received, .. } = ours;
    assert_eq!((bytes_sent, bytes_received), (theirs.bytes_received, theirs.bytes_sent));
    let [ours, theirs] = [key, theirs.key].map(Option::unwrap);
    let bytes: &[u8; 32] = ours.bytes();
    assert_eq!((bytes, ours.fingerprint()), (theirs.bytes(), theirs.fingerprint()));
    assert_eq!(north.supply().unwrap(), supply);
    let Supply { name, issued, left, revoked, .. } = &supply;
    assert_eq!((name.as_str(), *issued, *left, *revoked), ("north", 3u32, 2u32, 0usize));
    assert!(supply.is_low() && supply.to_string().contains('2'));

    let (authority, list) = (Authority::open(folder.path().join("group")), folder.path().join("l"));
    let authority = authority.unwrap();
    authority.revoke(&["south"], &list).unwrap();
    let Enrolment { name, is_revoked, .. } = &authority.members().unwrap()[1];
    assert_eq!((name.as_str(), *is_revoked, north.apply(&list).unwrap()), ("south", true, 1));
    let (ours, theirs) = north.handshake_with(&engine, &south, PATIENCE).unwrap();
    assert!(ours.key.is_none() && theirs.key.is_none());
}

#[test]
fn a_sealed_record_is_fetched() {
    let (folder, engine) = (tempfile::tempdir().unwrap(), engine());
    let path = |name| folder.path().join(name);
    fs::write(path("table"), b"id!note\na!caf\xe9\nb!tea\n").unwrap();
    let (mut options, (sender, steps)) = (SealOptions::new("id"), mpsc::channel());
    (options.k, options.tokens, options.escape_formulas) = (2, Some(path("tokens")), false);
    (options.separator, options.encoding) = ("!".parse().ok(), "windows-1252".parse().ok());
    options.format = Some(Format::Csv);
    options.on_progress(move |done: u64, total: u64| sender.send(done <= total).unwrap());
    let provider = Provider::load_or_create(path("key")).unwrap();
    let Sealed { records, buckets, fewest, bucket_bytes, .. } =
        provider.seal(&engine, path("table"), path("store"), &options).unwrap();
    assert_eq!((options.key.as_str(), records, buckets, fewest), ("id", 2, 1, 2));
    assert!(steps.try_recv().unwrap());

    let provider = Provider::load(path("key")).unwrap();
    let (token, is_there) = provider.token(&engine, path("store"), "a").unwrap();
    assert!(is_there && fs::read_to_string(path("tokens")).unwrap().contains(&token.to_string()));
    let [north, south] = group(folder.path());
    let (found, served) = look_up(&path("store"), north, &south, &token);
    let Lookup { record, supply, bytes_sent, bytes_received, .. } = found.unwrap();
    let Record { columns, cells, .. } = record.unwrap();
    assert_eq!((columns.join(","), cells.join(",")), ("id,note".into(), "a,café".into()));
    assert!(supply.left == 2 && bytes_received > bucket_bytes);
    assert_eq!((served.lookups, served.failed_calls, served.largest_batch), (1, 0, 1));
    assert_eq!((served.bytes_received, served.bytes_sent), (bytes_sent, bytes_received));
}
