use crate::relay::Relay;
use crate::support::*;
use hushgrid_channel::{Channel, Job, Link, STREAMS};
use hushgrid_channel::{Error, Result};
use std::io::Write;
use std::net::TcpStream;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

#[test]
fn every_stream_carries_both_ways_at_once() {
    let (a, b) = channels(LONG);
    let play = |channel: Channel| {
        let lane = |index: usize, stream: hushgrid_channel::Stream<'_>| {
            // The first is far more than the sockets can buffer.
            let message: Vec<u32> = (index as u32..if index == 0 { 8 << 20 } else { 99 }).collect();
            let (received, sent) =
                together(|| stream.receive::<u32>(message.len()), || stream.send(&message));
            assert!(received? == message);
            sent
        };
        channel.on_streams(STREAMS, lane).unwrap();
        channel.finish().unwrap()
    };
    let (a, b) = together(|| play(a), || play(b));
    assert!([a.sent, a.received, b.sent, b.received].iter().all(|bytes| bytes >> 20 == 32));
}

#[test]
fn the_connector_may_start_first() {
    let (ours, theirs) = pinned_pair();
    let address = listen(ours.clone(), LONG).1;
    let late = || {
        thread::sleep(Duration::from_millis(300));
        open(Link::listen(&address, ours, LONG)?)?.stream(0).exchange(1u8)
    };
    let early = || open(Link::connect(&address, theirs, LONG)?);
    let (late, early) =
        together(late, || early().map(|channel| (channel.stream(0).exchange(2u8), channel)));
    assert_eq!((late.unwrap(), early.unwrap().0.unwrap()), (2, 1));
}

#[test]
fn strangers_do_not_end_the_wait() {
    let (ours, theirs) = pinned_pair();
    let (listener, address) = listen(ours, LONG);
    let visit = || {
        let _idle: Vec<_> = (0..140).map(|_| TcpStream::connect(&address).unwrap()).collect();
        TcpStream::connect(&address).unwrap().write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
        let impostor = Link::connect(&address, pinned_pair().0, LONG).unwrap();
        assert!(peer_failure(open(impostor)).contains("its fingerprint is"));
        open(Link::connect(&address, theirs, LONG)?)?.finish()
    };
    let (listened, connected) = together(|| open(listener)?.finish(), visit);
    assert!(listened.unwrap().received > 0 && connected.unwrap().received > 0);
}

#[test]
fn nobody_coming_is_the_peers_failure() {
    let (listener, connector) = Link::loopback(Duration::ZERO).unwrap();
    assert!(peer_failure(open(listener)).contains("no peer connected in 1s"));
    assert!(peer_failure(open(connector)).contains("no peer at 127.0.0.1"));
}

#[test]
fn both_sides_name_a_mismatch() {
    let links = Link::loopback(LONG).unwrap();
    let open = |link, size| match Channel::open(link, &Job::new("test").with("--size", size)) {
        Err(Error::Mismatch(message)) => message,
        other => panic!("{:?}", other.err()),
    };
    let (a, b) = together(|| open(links.0, 1), || open(links.1, 2));
    assert_eq!(a, "--size is \"1\" here and \"2\" at the peer");
    assert_eq!(b, "--size is \"2\" here and \"1\" at the peer");
}

#[test]
fn a_busy_peer_is_not_taken_for_dead() {
    let (waiting, busy) = channels(SHORT);
    let large = vec![7u8; 32 << 20];
    let compute = || {
        thread::sleep(2 * SHORT);
        busy.stream(1).send(&[5u8]).and(busy.stream(0).receive::<u8>(large.len()))
    };
    let wait =
        || together(|| waiting.stream(1).receive_one::<u8>(), || waiting.stream(0).send(&large));
    let ((answer, sent), received) = together(wait, compute);
    sent.unwrap();
    assert!(answer.unwrap() == 5 && received.unwrap() == large);
}

/// A side that waits at most `SHORT` for a live peer, and that peer.
fn impatient_and_peer() -> (Channel, Channel) {
    let (ours, theirs) = Link::loopback(LONG).unwrap();
    together(|| open(ours.stalling_at_most(SHORT)).unwrap(), || open(theirs).unwrap())
}

#[test]
fn signs_of_life_alone_do_not_hold_a_side_for_ever() {
    type Wait = fn(Channel) -> Result<()>;
    let read: Wait = |channel| channel.stream(0).receive_one::<u8>().map(drop);
    let write: Wait = |channel| channel.stream(0).send(&vec![0u8; 64 << 20]);
    let finish: Wait = |channel| channel.finish().map(drop);
    let cases = [(read, false), (write, false), (finish, false), (read, true), (write, true)];
    thread::scope(|scope| {
        for (wait, peer_says_goodbye) in cases {
            scope.spawn(move || {
                let (channel, peer) = impatient_and_peer();
                let start = Instant::now();
                let idle =
                    || if peer_says_goodbye { peer.finish().ok().and(None) } else { Some(peer) };
                let (outcome, _) = together(|| wait(channel), idle);
                if peer_says_goodbye {
                    return assert!(peer_failure(outcome).contains("done before the job was"));
                }
                assert!(peer_failure(outcome).contains("only signs of life for 2s"));
                assert!((SHORT / 2..LONG / 2).contains(&start.elapsed()));
            });
        }
    });
}

#[test]
fn own_work_and_messages_on_another_stream_are_no_stall() {
    let (channel, peer) = impatient_and_peer();
    thread::sleep(3 * SHORT / 2);
    let chat = || {
        for _ in 0..15 {
            thread::sleep(SHORT / 10);
            channel.stream(1).send(&[0u8])?;
        }
        peer.stream(0).send(&[5u8])
    };
    let (answer, chatted) = together(|| channel.stream(0).receive_one::<u8>(), chat);
    assert_eq!((answer.unwrap(), chatted.unwrap()), (5, ()));
}

#[test]
fn a_stalled_link_fails_readers_and_writers_in_time() {
    let whole_link: fn(usize) -> bool = |_| true;
    for (freezes, writes) in [(whole_link, true), (|index| index > 0, false)] {
        let relay = Arc::new(Relay::default());
        let links = relay.links(SHORT, freezes);
        let (channel, peer) = together(|| open(links.0).unwrap(), || open(links.1).unwrap());
        // A connection that is open may not yet carry the stream, and then its loss would not matter.
        while relay.at_risk.load(Relaxed) < 16 << 20 || relay.opened.load(Relaxed) <= STREAMS {
            chat(&peer, &channel, 0, 1 << 20);
        }
        relay.frozen.store(true, Relaxed);
        let (start, stream) = (Instant::now(), channel.stream(0));
        let outcome = if writes {
            stream.send(&vec![0u8; 64 << 20])
        } else {
            stream.receive::<u8>(1).map(drop)
        };
        peer_failure(outcome);
        assert!(start.elapsed() < 2 * SHORT);
    }
}

#[test]
fn a_message_of_another_size_is_refused() {
    let (a, b) = channels(LONG);
    a.stream(3).send(&[0u8; 100]).unwrap();
    assert!(peer_failure(b.stream(3).receive::<u8>(8)).contains("100 bytes where 8 belong"));
    assert!(peer_failure(a.finish()).contains("closed the connection"));
}

#[test]
fn the_transcript_holds_no_message() {
    let (relay, message) = (Arc::new(Relay::default()), b"patient-".repeat(50));
    let links = relay.links(LONG, |_| false);
    let (a, b) = together(|| open(links.0).unwrap(), || open(links.1).unwrap());
    a.stream(3).send(&message).unwrap();
    assert_eq!(b.stream(3).receive::<u8>(message.len()).unwrap(), message);
    let (traffic, _) = together(|| b.finish().unwrap(), || a.finish().unwrap());
    let seen = relay.seen.lock();
    assert!(seen.len() as u64 >= traffic.received);
    assert!(!seen.windows(8).any(|bytes| bytes == b"patient-"));
}
