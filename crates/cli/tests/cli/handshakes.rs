//! `group` and `handshake`, with each side in a process of its own.

use crate::support::{Folder, Run};
use crate::two_parties::Side;
use std::io::Write;
use std::net::TcpStream;

/// A folder with the group `g`, and a file of credentials named after each member.
pub fn group(members: &[&str], count: u32) -> Folder {
    let folder = Folder::new();
    folder.run("group new g").exits(0);
    for name in members {
        let issued =
            folder.run(&format!("group issue g --count {count} --member {name} -o {name}"));
        assert_eq!(issued.exits(0).stdout.trim(), *name);
    }
    folder
}

pub fn left(folder: &Folder, credentials: &str) -> u32 {
    folder.run(&format!("group show {credentials}")).cell("left").parse().unwrap()
}

fn meet(folder: &Folder, listener: &str, connector: &str) -> [Run; 2] {
    let (listener, address) = Side::listen(folder, &format!("handshake {listener}"));
    let connector = folder.run(&format!("handshake {connector} --connect {address}"));
    [listener.end(), connector]
}

#[test]
fn members_agree_a_new_key_each_time() {
    let folder = group(&["a", "b"], 20);
    let [a, b] =
        meet(&folder, "a --key-out a.key", "b --key-out b.key --report r").map(|r| r.exits(0));
    assert_eq!((a.stdout.len(), &a.stdout, &b.stderr[..]), (65, &b.stdout, ""));
    assert_eq!(folder.read("a.key"), folder.read("b.key"));
    assert_ne!(folder.read("a.key"), a.stdout);
    assert!(folder.read("r").contains("\"pseudonyms_left\":19"));
    assert_ne!(folder.run("handshake b --with a").exits(0).stdout, a.stdout);
    assert_eq!(["g/authority", "a", "a.key"].map(|name| folder.mode(name)), [0o600; 3]);
    assert_eq!((left(&folder, "a"), left(&folder, "b")), (18, 18));
}

#[test]
fn strangers_and_revoked_members_fail_alike() {
    let folder = group(&["a", "b", "c"], 20);
    folder.run("group new h").exits(0);
    assert_eq!(folder.run("group issue h --count 20 -o stranger").exits(0).stdout, "member-1\n");
    folder.run("group revoke g -o empty-list").exits(0);
    folder.run("group issue g --count 20 --member b -o more-b").exits(0);
    folder.run("group revoke g b").exits(0);
    folder.run("handshake a --with b").exits(0);
    for list in ["g/revoked", "empty-list"] {
        folder.run(&format!("group apply {list} a")).exits(0);
    }
    folder.run("group issue g --count 20 -o newcomer").exits(0);

    let pairs = [["a", "stranger"], ["a", "b"], ["b", "a"], ["a", "more-b"], ["newcomer", "b"]];
    let runs =
        Vec::from_iter(pairs.iter().flat_map(|[first, second]| meet(&folder, first, second)));
    for run in &runs {
        assert_eq!((run.code, &run.stdout[..], &run.stderr), (Some(1), "", &runs[0].stderr));
    }
    folder.run("handshake a --with c").exits(0);
    let roster = "member,status\na,active\nb,revoked\nc,active\nmember-4,active\n";
    assert_eq!(folder.run("group show g").exits(0).stdout, roster);
    folder.run("group apply g/revoked stranger").is_refused("another group");
    folder.run("group issue g --count 1 --member b -o b").is_refused("b is revoked");
}

#[test]
fn the_user_is_warned_before_pseudonyms_run_out() {
    let folder = group(&["a", "b"], 7);
    assert_eq!(folder.run("handshake a --with b").exits(0).stderr, "");
    for left in (0..=5).rev() {
        let said = folder.run("handshake a --with b").exits(0).stderr;
        assert!(said.contains(&format!("warning: {left} of 7 pseudonyms left")), "{said}");
    }
    folder.run("handshake a --with b").is_refused("no pseudonym is left");
    folder.run("handshake a --listen 127.0.0.1:0").is_refused("no pseudonym is left");
}

#[test]
fn callers_who_say_no_hello_cost_nothing() {
    let folder = group(&["a", "b"], 9);
    let (listener, address) = Side::listen(&folder, "handshake a");
    let _silent = TcpStream::connect(&address).unwrap();
    TcpStream::connect(&address).unwrap().write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    folder.run(&format!("handshake b --connect {address}")).exits(0);
    listener.end().exits(0);
    folder.run("handshake a --listen 127.0.0.1:0 --timeout 1").exits(3);
    assert_eq!(left(&folder, "a"), 8);
}

#[test]
fn mistakes_are_named_and_destroy_nothing() {
    let folder = group(&["a", "b"], 9);
    for (arguments, reason) in [
        ("group new g", "holds a group already"),
        ("group issue nowhere --count 1 -o c", "holds no group"),
        ("group issue g --count 1", "-o FILE"),
        ("group issue g --count 0 -o c", "from 1 to"),
        ("group issue g --count 1 --member =x -o c", "cannot be a member's name"),
        ("group issue g --count 1 -o g/authority", "would replace"),
        ("group revoke g a nobody", "no member nobody"),
        ("group revoke g a -o b", "not replaced"),
        ("group show g -o g/authority", "would replace"),
        ("handshake a --with b -o ./a", "would replace"),
        ("handshake a --with b --key-out b", "would replace"),
        ("handshake g/authority --with b", "not a member's credentials"),
        ("handshake a --connect nowhere", "HOST:PORT"),
    ] {
        folder.run(arguments).is_refused(reason);
    }
    assert_eq!(folder.run("group show g").exits(0).column("status"), ["active"; 2]);
    assert_eq!((left(&folder, "a"), left(&folder, "b")), (9, 9));
}
