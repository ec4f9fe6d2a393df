//! Certificates as OpenSSL makes them, and a listener's warnings.

use crate::support::{Folder, HUSHGRID, Run};
use crate::two_parties::{Side, parties};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

const JOB: &str = "align edit examples/less-a.json --alphabet bytes";

/// A folder in which the manual's recipe has run, and so has `ca`, `clinic` and `registry`.
fn by_the_recipe() -> Option<Folder> {
    let (folder, page) = (Folder::with_openssl()?, include_str!("../../../../docs/channel.md"));
    let recipe = page.split("```").find(|block| block.contains("openssl req")).unwrap();
    Run::of(folder.command("sh", "-ec").arg(recipe.strip_prefix("sh").unwrap()), b"").exits(0);
    Some(folder)
}

fn flags(name: &str) -> String {
    format!("{JOB} --cert {name}.pem --tls-key {name}.key --ca ca.pem")
}

/// What the listener and the connector said, when the listener is stopped at its first complaint.
fn complaints(folder: &Folder, [listener, connector]: [&str; 2]) -> [String; 2] {
    let (mut listener, address) =
        Side::listen(folder, &format!("{} --peer-name x.example", flags(listener)));
    let called =
        folder.run(&format!("{} --connect {address} --peer-name clinic.example", flags(connector)));
    [listener.next_note(), called.exits(3).stderr]
}

#[test]
fn the_recipe_works_and_a_listener_without_a_peer_name_is_warned() {
    let Some(folder) = by_the_recipe() else { return };
    for (name, is_warned) in [("--peer-name registry.example", false), ("", true)] {
        let (listener, address) = Side::listen(&folder, &format!("{} {name}", flags("clinic")));
        let call = format!("{} --connect {address} --peer-name clinic.example", flags("registry"));
        assert_eq!(folder.run(&call).exits(0).stdout, "0\n");
        assert_eq!(listener.end().exits(0).stderr.contains("--peer-name"), is_warned);
    }
}

#[test]
fn both_sides_name_what_is_wrong_with_a_certificate() {
    let Some(folder) = by_the_recipe() else { return };
    let make = |name: &str, curve: &str, more: &str| {
        folder.openssl(&format!(
            "req -newkey ec -pkeyopt group:{curve} -nodes -keyout {name}.key -out {name}.pem \
             -subj /CN={name} {more}"
        ))
    };
    let leaf = "-x509 -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:clinic.example";
    let issued = format!("{leaf} -CA ca.pem -CAkey ca.key");
    make("usual", "P-256", "-x509");
    make("alone", "P-256", leaf);
    make("server", "P-256", &format!("{issued} -addext extendedKeyUsage=serverAuth"));
    make("client", "P-256", &format!("{issued} -addext extendedKeyUsage=clientAuth"));
    make("big-ca", "P-521", "-x509");
    make("under-big", "P-256", &format!("{leaf} -CA big-ca.pem -CAkey big-ca.key"));
    folder.write("ca.pem", folder.read("ca.pem") + &folder.read("big-ca.pem"));
    for (sides, cause) in [
        (["clinic", "usual"], "CA:TRUE"),
        (["usual", "registry"], "CA:TRUE"),
        (["clinic", "alone"], "self-signed"),
        (["alone", "registry"], "self-signed"),
        (["clinic", "server"], "clientAuth"),
        (["client", "registry"], "serverAuth"),
        (["clinic", "under-big"], "P-521"),
        (["under-big", "registry"], "P-521"),
    ] {
        let said = complaints(&folder, sides);
        assert!(said.iter().all(|message| message.contains(cause)), "{sides:?}: {said:?}");
    }

    // These are of no use with any peer, so nobody waits for one.
    make("big", "P-521", &issued);
    let mut unusable = vec![("big", "P-521")];
    make("old", "P-256", "");
    folder.write("old.pem", folder.openssl("x509 -req -in old.pem -CA ca.pem -CAkey ca.key"));
    // OpenSSL stopped writing version 1 in its release 3.2.
    if String::from_utf8(folder.openssl("x509 -in old.pem -text")).unwrap().contains("Version: 1") {
        unusable.push(("old", "old.pem: the certificate is X.509 version 1"));
    }
    for (name, cause) in unusable {
        for route in ["--listen 127.0.0.1:0", "--connect 127.0.0.1:0"] {
            folder.run(&format!("{} {route}", flags(name))).is_refused(cause);
        }
    }
}

#[test]
fn health_checks_do_not_hide_a_wrong_key() {
    let (folder, [ours, theirs]) = parties();
    let wrong = folder.run("identity c").exits(0).stdout;
    let (listener, address) = Side::listen(&folder, &format!("{JOB} {ours}"));
    let check_health = || {
        for probe in ["", "GET /health HTTP/1.1\r\n\r\n"].repeat(15) {
            let mut socket = TcpStream::connect(&address).unwrap();
            socket.write_all(probe.as_bytes()).and_then(|()| socket.shutdown(Shutdown::Write)).ok();
            socket.read_to_end(&mut vec![]).ok();
        }
    };
    check_health();
    let impostor = theirs.replace("--identity b", "--identity c");
    folder.run(&format!("{JOB} {impostor} --connect {address}")).exits(3);
    check_health();
    folder.run(&format!("{JOB} {theirs} --connect {address}")).exits(0);
    let warnings = listener.end().exits(0).stderr;
    assert!(warnings.contains(wrong.trim()) && warnings.lines().count() <= 4, "{warnings}");
}

#[test]
fn too_many_open_files_is_not_blamed_on_the_peer() {
    let (folder, [ours, theirs]) = parties();
    let limited = |files: u8, arguments: String| {
        let mut shell = folder.command("sh", "-c");
        shell.arg(format!(
            "ulimit -n {files}; exec '{HUSHGRID}' {JOB} {}",
            arguments.replace('\n', " ")
        ));
        Side::of(&mut shell)
    };
    let (listener, address) = limited(4, format!("{ours} --listen 127.0.0.1:0")).listening();
    let _connector =
        Side::of(&mut folder.command(HUSHGRID, &format!("{JOB} {theirs} --connect {address}")));
    listener.end().is_refused("too many open files");
    let (_listener, address) = Side::listen(&folder, &format!("{JOB} {ours}"));
    limited(4, format!("{theirs} --connect {address}")).end().exits(0);
    limited(4, "--with examples/less-b.json".into()).end().is_refused("too many open files");
}
