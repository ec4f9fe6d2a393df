//! Links that allow few connections, or only a proxy.

use crate::relay::Relay;
use crate::support::*;
use hushgrid_channel::{Channel, Link, Proxy, STREAMS, WINDOW_BYTES};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};

const OK: &str = "HTTP/1.1 200 Connection established\r\nVia: test\r\n\r\n";

fn meet(links: (Link, Link)) -> (Channel, Channel) {
    together(|| open(links.0).unwrap(), || open(links.1).unwrap())
}

/// Enough on every stream, both ways, to move them all while they are in use.
fn work((a, b): &(Channel, Channel)) {
    for stream in 0..STREAMS {
        together(|| chat(a, b, stream, 300_000), || chat(b, a, STREAMS - 1 - stream, 200_000));
    }
}

fn finish((a, b): (Channel, Channel)) {
    together(|| a.finish().unwrap(), || b.finish().unwrap());
}

#[test]
fn a_small_job_takes_one_connection_and_a_large_one_the_smaller_limit() {
    for limits in [[1, 17], [17, 1], [4, 9], [99, 99]] {
        let relay = Arc::new(Relay::default());
        let (links, [ours, theirs]) = (relay.links(LONG, |_| false), limits.map(usize::try_into));
        let sides =
            meet((links.0.connections(ours.unwrap()), links.1.connections(theirs.unwrap())));
        chat(&sides.0, &sides.1, 5, 100_000);
        assert_eq!(relay.opened.load(Relaxed), 1);
        let expected = limits[0].min(limits[1]).min(17);
        for _ in (0..20).take_while(|&round| round < 2 || relay.opened.load(Relaxed) < expected) {
            work(&sides);
        }
        finish(sides);
        assert_eq!(relay.opened.load(Relaxed), expected);
    }
}

#[test]
fn a_forwarder_that_allows_few_connections_is_named_and_does_not_stop_the_job() {
    let (relay, (tell, told)) =
        (Arc::new(Relay { most: Some(3), ..<_>::default() }), mpsc::channel());
    let links = relay.links(LONG, |_| false);
    let sides =
        meet((links.0, links.1.on_warning(move |text| tell.send(text.to_owned()).unwrap())));
    work(&sides);
    let warning = told.recv_timeout(LONG).unwrap();
    assert!(
        warning.starts_with("only 3 of 17") && warning.ends_with("--connections 3"),
        "{warning}"
    );
    work(&sides);
    finish(sides);
}

#[test]
fn on_one_connection_a_stream_that_is_not_read_holds_up_no_other() {
    let links = Link::loopback(LONG).unwrap();
    let (a, b) = meet((links.0.connections(1.try_into().unwrap()), links.1));
    let large = vec![9u8; 8 * WINDOW_BYTES];
    let read_late = || {
        chat(&a, &b, 1, 4 * WINDOW_BYTES);
        b.stream(0).receive::<u8>(large.len()).unwrap()
    };
    assert!(together(read_late, || a.stream(0).send(&large).unwrap()).0 == large);
}

#[test]
fn a_proxy_carries_every_connection_and_is_asked_again_while_the_listener_is_away() {
    let replies = vec!["HTTP/1.1 503 Unavailable\r\n\r\n", OK];
    let relay = Arc::new(Relay { replies, ..Relay::default() });
    let links = relay.links(LONG, |_| false);
    let address = links.0.local_address().unwrap();
    let sides = meet(links);
    while relay.requests.lock().len() < 18 {
        work(&sides);
    }
    finish(sides);
    let request = format!(
        "CONNECT {address} HTTP/1.1\nHost: {address}\nProxy-Authorization: Basic bWU6cEBzcw=="
    );
    assert!(relay.requests.lock().iter().all(|each| *each == request));
}

#[test]
fn a_proxys_refusal_is_named_at_once_and_its_password_never() {
    for (reply, cause) in [
        ("HTTP/1.1 407 Who\r\n\r\n", "user and password"),
        ("HTTP/1.0 403 No\r\n\r\n", "status 403"),
        ("SSH-2.0-OpenSSH\r\n", "is not an HTTP proxy"),
    ] {
        let relay = Arc::new(Relay { replies: vec![reply], ..Relay::default() });
        let (_listener, connector) = relay.links(LONG, |_| false);
        let message = peer_failure(open(connector));
        assert!(message.contains(cause) && !message.contains("p%40ss"), "{message}");
    }
    for text in ["127.0.0.1:3128", "socks5://127.0.0.1:1080", "https://127.0.0.1", "http://"] {
        assert!(text.parse::<Proxy>().is_err(), "{text}");
    }
}
