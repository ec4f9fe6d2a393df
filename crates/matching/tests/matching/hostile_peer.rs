//! A peer with the right key, speaking the protocol by hand.

use crate::support::*;
use hushgrid_algebra::Curve;
use hushgrid_channel::Result;
use hushgrid_channel::{Channel, Job, Link, Stream};
use hushgrid_matching::{Protocol, Reveal};
use sha2::{Digest, Sha256};

const TABLE: &str = "id\nalpha\nbeta\n";

fn claim(link: Link, protocol: Protocol, keys: u64) -> Result<Channel> {
    greet(link, protocol, Reveal::Both, [keys, keys, 0])
}

/// It gives its number of keys to the guards and to the plan, and then its number of sent columns.
fn greet(
    link: Link,
    protocol: Protocol,
    reveal: Reveal,
    [guarded, keys, sent]: [u64; 3],
) -> Result<Channel> {
    let job = Job::new("psi, with key cleaning 2")
        .with("--key (kinds)", "text")
        .with("the answer (--count, --aligned)", "rows")
        .with("--reveal", reveal)
        .with("--protocol", protocol)
        .with("--security", if protocol == Protocol::Dh { "semi-honest" } else { "malicious" })
        .with("--curve", Curve::named("ristretto255").unwrap().name());
    let channel = Channel::open(link, &job)?;
    channel.stream(1).exchange([guarded, 0, u64::MAX, 0, u64::MAX, sent, 0, 0])?;
    channel.stream(0).exchange([keys, u64::MAX, u64::MAX, 1, 0, 0])?;
    Ok(channel)
}

/// The honest side listens and has two keys, so it is the receiver against any larger claim.
fn against<T: Send>(
    protocol: Protocol,
    claimed_keys: u64,
    script: impl FnOnce(Stream<'_>) -> Result<T> + Send,
) -> (String, Result<T>) {
    let links = Link::loopback(LONG).unwrap();
    let hostile = || script(claim(links.1, protocol, claimed_keys)?.stream(0));
    together(|| peer_failure(play(party(TABLE, &options(&["id"], protocol)), links.0)), hostile)
}

#[test]
fn a_peer_gets_round_neither_a_guard_nor_its_own_blindness() {
    for (claims, complaint) in
        [([3, 9, 0], "two numbers"), ([3, 3, 1], "columns where none belong")]
    {
        let (mut options, links) =
            (options(&["id"], Protocol::Auto), Link::loopback(LONG).unwrap());
        options.reveal = Reveal::Listener;
        let (message, _) = together(
            || peer_failure(play(party(TABLE, &options), links.0)),
            || greet(links.1, Protocol::Auto, Reveal::Listener, claims).and_then(Channel::finish),
        );
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn absurd_sizes_allocate_nothing() {
    for protocol in [Protocol::Auto, Protocol::Dh, Protocol::Ot] {
        assert!(against(protocol, u64::MAX, |_| Ok(())).0.contains("impossible numbers"));
        let (message, _) = against(protocol, 1 << 32, |stream| stream.send(&[1u8]));
        assert!(message.starts_with("the peer failed"), "{message}");
    }
}

#[test]
fn a_size_beyond_the_memory_limit_is_refused_with_the_limit_it_needs() {
    for protocol in PROTOCOLS {
        let (mut options, links) = (options(&["id"], protocol), Link::loopback(LONG).unwrap());
        options.memory = 100 << 20;
        let (refusal, _) = together(
            || play(party(TABLE, &options), links.0).err().unwrap().to_string(),
            || claim(links.1, protocol, 1 << 32).and_then(Channel::finish).unwrap(),
        );
        assert!(refusal.contains("4294967296 at the peer need --memory"), "{refusal}");
    }
}

#[test]
fn invalid_points_are_refused() {
    for point in [[0xff_u8; 32], [0; 32]] {
        let (message, _) = against(Protocol::Dh, 3, |stream| {
            stream.receive::<u8>(2 * 32)?;
            stream.send(&[point; 3]).and(stream.receive_one::<u8>())
        });
        assert!(message.contains("invalid point"), "{message}");
        let (message, _) = against(Protocol::Ot, 3, |stream| {
            stream.send(&[0u8; 32])?;
            stream.receive::<u8>(32)?;
            stream.send(&[[point[0] | 1; 32]; 256])?;
            stream.receive_one::<u8>()
        });
        assert!(message.contains("invalid point"), "{message}");
    }
}

#[test]
fn the_peer_sees_neither_keys_nor_digests_nor_the_same_points_twice() {
    let seen = || against(Protocol::Dh, 3, |stream| stream.receive::<[u8; 32]>(2)).1.unwrap();
    let (first, second) = (seen(), seen());
    assert!(first.iter().all(|point| !second.contains(point)));
    let digest = Sha256::digest(b"\x05\0\0\0alpha");
    assert!(
        !first.as_flattened().windows(5).any(|bytes| bytes == b"alpha" || bytes == &digest[..5])
    );
}
