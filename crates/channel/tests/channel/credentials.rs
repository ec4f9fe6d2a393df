use crate::support::*;
use hushgrid_channel::Result;
use hushgrid_channel::{Credentials, Fingerprint, Identity, Link, Traffic};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use std::fs;

type Authority = CertifiedIssuer<'static, KeyPair>;

fn authority() -> Authority {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

fn certified(name: &str, by: &Authority, trusts: &Authority, peer: Option<&str>) -> Credentials {
    let key = KeyPair::generate().unwrap();
    let params = CertificateParams::new([name.to_owned()]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let paths = ["cert", "key", "ca"].map(|name| folder.path().join(name));
    let pems = [params.signed_by(&key, by).unwrap().pem(), key.serialize_pem(), trusts.pem()];
    paths.iter().zip(pems).for_each(|(path, pem)| fs::write(path, pem).unwrap());
    Credentials::certified(&paths[0], &paths[1], &paths[2], peer).unwrap()
}

fn meet(ours: Credentials, theirs: Credentials) -> (Result<Traffic>, Result<Traffic>) {
    let (listener, address) = listen(ours, SHORT);
    let connector = Link::connect(&address, theirs, SHORT).unwrap();
    together(|| open(listener)?.finish(), || open(connector)?.finish())
}

fn assert_refused(ours: Credentials, theirs: Credentials, told_to_connector: &str) -> String {
    let (listened, connected) = meet(ours, theirs);
    let message = peer_failure(connected);
    assert!(message.contains(told_to_connector), "{message}");
    peer_failure(listened)
}

#[test]
fn an_identity_file_is_private_and_stable() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.pem");
    let fingerprint = Identity::load_or_create(&path).unwrap().fingerprint();
    assert_eq!(Identity::load_or_create(&path).unwrap().fingerprint(), fingerprint);
    assert_eq!(fingerprint.to_string().to_uppercase().parse::<Fingerprint>().unwrap(), fingerprint);
    assert!(fingerprint.to_string()[2..].parse::<Fingerprint>().is_err());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777, 0o600);

    let from_windows =
        format!("\u{feff}{}", fs::read_to_string(&path).unwrap().replace('\n', "\r\n"));
    fs::write(&path, from_windows).unwrap();
    assert_eq!(Identity::load(&path).unwrap().fingerprint(), fingerprint);

    fs::write(&path, "notes").unwrap();
    assert!(Identity::load_or_create(&path).is_err());
    assert_eq!(fs::read(&path).unwrap(), b"notes");
}

#[test]
fn a_listener_refuses_a_key_that_it_did_not_pin() {
    let [listener, peer, other] = [(); 3].map(|()| Identity::generate().unwrap());
    let ours = Credentials::pinned(&listener, peer.fingerprint());
    let theirs = Credentials::pinned(&other, listener.fingerprint());
    let message = assert_refused(ours, theirs, "it refused this side");
    assert!(message.contains(&other.fingerprint().to_string()), "{message}");
}

#[test]
fn certificates_are_checked_both_ways() {
    let (ca, other) = (authority(), authority());
    let listener = |peer| certified("127.0.0.1", &ca, &ca, peer);
    let connector = |by, peer| certified("b.example", by, &ca, peer);
    for peer in [None, Some("b.example")] {
        let (listened, connected) = meet(listener(peer), connector(&ca, None));
        assert!(listened.unwrap().received > 0 && connected.unwrap().received > 0);
    }
    std::thread::scope(|scope| {
        for (ours, theirs, message) in [
            (listener(None), connector(&other, None), "it refused this side"),
            (listener(Some("c.example")), connector(&ca, None), "does not accept the name"),
            (listener(None), connector(&ca, Some("a.example")), "certificate is not accepted"),
            (certified("127.0.0.1", &other, &ca, None), connector(&ca, None), "is not accepted"),
            (listener(None), pinned_pair().0, "both sides must use"),
        ] {
            scope.spawn(move || assert_refused(ours, theirs, message));
        }
    });
}
