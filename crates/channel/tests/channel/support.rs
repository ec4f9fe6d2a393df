use hushgrid_channel::{Channel, Credentials, Error, Identity, Job, Link, Result};
use std::time::Duration;

pub const LONG: Duration = Duration::from_secs(60);
pub const SHORT: Duration = Duration::from_secs(2);

pub fn together<A, B: Send>(a: impl FnOnce() -> A, b: impl FnOnce() -> B + Send) -> (A, B) {
    std::thread::scope(|scope| {
        let b = scope.spawn(b);
        (a(), b.join().unwrap())
    })
}

pub fn pinned_pair() -> (Credentials, Credentials) {
    let (a, b) = (Identity::generate().unwrap(), Identity::generate().unwrap());
    (Credentials::pinned(&a, b.fingerprint()), Credentials::pinned(&b, a.fingerprint()))
}

/// A listener on a free loopback port, and its address.
pub fn listen(credentials: Credentials, timeout: Duration) -> (Link, String) {
    let link = Link::listen("127.0.0.1:0", credentials, timeout).unwrap();
    let address = link.local_address().unwrap().to_string();
    (link, address)
}

pub fn open(link: Link) -> Result<Channel> {
    Channel::open(link, &Job::new("test"))
}

pub fn channels(timeout: Duration) -> (Channel, Channel) {
    let (listener, connector) = Link::loopback(timeout).unwrap();
    together(|| open(listener).unwrap(), || open(connector).unwrap())
}

/// The message of an error that must be the peer's.
pub fn peer_failure<T>(outcome: Result<T>) -> String {
    match outcome {
        Err(Error::Peer(message)) => message,
        other => panic!("expected the peer to fail, not {:?}", other.err()),
    }
}

/// Sends so many bytes on one stream, and checks what arrives.
pub fn chat(from: &Channel, to: &Channel, stream: usize, bytes: usize) {
    let message = Vec::from_iter((stream..stream + bytes / 4).map(|word| word as u32));
    let receive = || to.stream(stream).receive::<u32>(message.len()).unwrap();
    assert!(together(receive, || from.stream(stream).send(&message).unwrap()).0 == message);
}
