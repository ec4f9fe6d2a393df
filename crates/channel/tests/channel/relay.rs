//! What may stand between two sides: a forwarder, and an HTTP proxy.

use crate::support::*;
use hushgrid_channel::Link;
use parking_lot::Mutex;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

/// Forwards a channel's connections, keeps what it sees, and can stop forwarding some of them.
#[derive(Default)]
pub struct Relay {
    pub seen: Mutex<Vec<u8>>,
    pub frozen: AtomicBool,
    /// Bytes on the connections that would freeze.
    pub at_risk: AtomicUsize,
    /// Calls so far, and how many it takes before it hangs up on the rest.
    pub opened: AtomicUsize,
    pub most: Option<usize>,
    /// As a proxy: its replies, of which the last repeats, and the requests that it has read.
    pub replies: Vec<&'static str>,
    pub requests: Mutex<Vec<String>>,
}

impl Relay {
    pub fn links(self: &Arc<Self>, timeout: Duration, freezes: fn(usize) -> bool) -> (Link, Link) {
        let (ours, theirs) = pinned_pair();
        let (listener, target) = listen(ours, timeout);
        let port = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, relay) = (port.local_addr().unwrap().to_string(), Arc::clone(self));
        let connector = if self.replies.is_empty() {
            Link::connect(&address, theirs, timeout)
        } else {
            let proxy = format!("http://me:p%40ss@{address}").parse().unwrap();
            Link::connect(&target, theirs, timeout).unwrap().through(proxy)
        };
        thread::spawn(move || {
            for near in port.incoming().flatten() {
                let index = relay.opened.fetch_add(1, Relaxed);
                if relay.most.is_none_or(|most| index < most)
                    && relay.admits(&near, index)
                    && let Ok(far) = TcpStream::connect(&target)
                {
                    relay.copy(near.try_clone().unwrap(), far.try_clone().unwrap(), freezes(index));
                    relay.copy(far, near, freezes(index));
                }
            }
        });
        (listener, connector.unwrap())
    }

    fn admits(&self, mut near: &TcpStream, index: usize) -> bool {
        let Some(reply) = self.replies.get(index).or(self.replies.last()) else { return true };
        let lines = BufReader::new(near).lines().map_while(Result::ok);
        let request = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        self.requests.lock().push(request.join("\n"));
        near.write_all(reply.as_bytes()).is_ok() && reply.contains(" 200 ")
    }

    fn copy(self: &Arc<Self>, mut from: TcpStream, mut to: TcpStream, freezes: bool) {
        let relay = Arc::clone(self);
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = from.read(&mut buffer) {
                if freezes && relay.frozen.load(Relaxed) {
                    return thread::sleep(4 * SHORT);
                }
                relay.at_risk.fetch_add(if freezes { count } else { 0 }, Relaxed);
                relay.seen.lock().extend(&buffer[..count]);
                if to.write_all(&buffer[..count]).is_err() {
                    break;
                }
            }
            let _ = to.shutdown(Shutdown::Write);
        });
    }
}
