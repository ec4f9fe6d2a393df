use crate::PATIENCE;
use hushgrid::align::{Alphabet, Comparison, Options, compare};
use hushgrid::peer::{Credentials, Error, Fingerprint, Identity, Link, Result};
use hushgrid::psi;
use std::time::Duration;
use std::{io, thread};

fn meet(link: Link, sequence: &[u8]) -> Result<u64> {
    let sequence = Comparison::edit(Alphabet::Dna).read(sequence, None).unwrap();
    Ok(compare(&sequence, link, &Options::default())?.0)
}

#[test]
fn two_identities_meet() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    let (ours, theirs) = (Identity::load_or_create(&path).unwrap(), Identity::generate().unwrap());
    let told: Fingerprint = ours.fingerprint().to_string().parse().unwrap();
    assert_eq!(Identity::load(&path).unwrap().fingerprint(), told);

    let trust = Credentials::pinned(&ours, theirs.fingerprint());
    let listener = Link::listen("127.0.0.1:0", trust, PATIENCE).unwrap().on_stranger(|_: &str| ());
    let address = listener.local_address().unwrap().to_string();
    let connector = Link::connect(&address, Credentials::pinned(&theirs, told), PATIENCE).unwrap();
    let other = thread::spawn(move || meet(connector, b"GAT"));
    assert_eq!((meet(listener, b"GATT").unwrap(), other.join().unwrap().unwrap()), (1, 1));

    let refusal = Credentials::certified(&path, &path, &path, Some("peer.example")).unwrap_err();
    assert!(matches!(refusal, Error::Input(why) if why.contains("certificate")));
}

#[test]
fn errors() {
    let (alone, _absent) = Link::loopback(Duration::from_millis(50)).unwrap();
    let error = meet(alone, b"A").unwrap_err();
    assert!(matches!(error, Error::Peer(_)) && error.is_peer_or_device_failure());

    let options = psi::Options::new(["id".parse().unwrap()]);
    let Err(Error::Table(error)) = psi::Party::open("no such file", options) else { panic!() };
    let psi::TableError { file, line, cause, io_kind, .. } = &error;
    assert_eq!((*line, *io_kind), (None, Some(io::ErrorKind::NotFound)));
    assert_eq!((file.as_str(), error.to_string()), ("no such file", format!("{file}: {cause}")));

    let text = || "why".to_owned();
    for error in [
        Error::Input(text()),
        Error::Output(io::Error::other(text())),
        Error::System(text()),
        Error::Mismatch(text()),
        Error::Engine(hushgrid::Error::InvalidArgument(text())),
    ] {
        assert!(error.to_string().ends_with("why") && !error.is_peer_or_device_failure());
    }
}
