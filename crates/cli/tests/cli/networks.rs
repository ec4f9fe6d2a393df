//! Two sides that can open no port, and the flags for awkward networks.

use crate::support::{Folder, Run, run};
use crate::two_parties::{Side, parties};
use hushgrid_testkit::skip;
use std::net::TcpListener;
use std::path::Path;

const SSHD: &str = "/usr/sbin/sshd";
/// Large enough to ask for further connections.
const JOB: &str = "align edit examples/genome-a.fa --protocol garble";

/// Has `relay.example` stand for an sshd that runs for each call, and listens on no port.
fn stand_in_for_the_third_host(folder: &Folder) {
    for key in ["host", "user"] {
        Run::of(folder.command("ssh-keygen", &format!("-t ed25519 -f {key} -N")).arg(""), b"")
            .exits(0);
    }
    let here = folder.path("").display().to_string();
    folder.write(
        "server",
        format!("HostKey {here}host\nAuthorizedKeysFile {here}user.pub\nStrictModes no\n"),
    );
    folder.write(
        "client",
        format!(
            "Host relay.example\nProxyCommand {SSHD} -i -f {here}server\nIdentityFile {here}user\n\
             StrictHostKeyChecking no\nUserKnownHostsFile {here}known\nBatchMode yes\n"
        ),
    );
}

#[test]
fn the_manuals_recipe_joins_two_sides_through_a_third_host() {
    if !Path::new(SSHD).exists() {
        return skip("sshd", "HUSHGRID_REQUIRE_TOOLS");
    }
    let (folder, [ours, theirs]) = parties();
    stand_in_for_the_third_host(&folder);
    let (listener, address) = Side::listen(&folder, &format!("{JOB} {ours}"));
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [middle, near] = free.map(|port| port.local_addr().unwrap().to_string());
    let recipe = include_str!("../../../../docs/channel.md").lines();
    let tunnels = Vec::from_iter(recipe.filter_map(|line| line.strip_prefix("ssh ")).map(|line| {
        let line = line.replace("127.0.0.1:7400", &address).replace("127.0.0.1:7401", &middle);
        let line = line.replace("127.0.0.1:7402", &near);
        Side::of(&mut folder.command("ssh", &format!("-F client {line}")))
    }));
    assert_eq!(tunnels.len(), 2);
    let called = folder.run(&format!("{JOB} {theirs} --connect {near} --timeout 30")).exits(0);
    assert_eq!([called.stdout, listener.end().exits(0).stdout], ["0\n", "0\n"]);
}

#[test]
fn one_connection_carries_a_large_job() {
    let one = run(&format!("{JOB} --with examples/genome-a.fa --connections 1")).exits(0);
    assert_eq!(one.stdout, "0\n");
    run(&format!("{JOB} --with examples/genome-a.fa --connections 0")).is_refused("--connections");
}

#[test]
fn a_proxy_is_for_the_connector_and_its_password_is_never_printed() {
    let (folder, [ours, _]) = parties();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let side = |flags: String| folder.run(&format!("{JOB} {ours} --timeout 1 {flags}"));
    side(format!("--listen 127.0.0.1:0 --proxy http://{closed}")).is_refused("side that connects");
    let wrong = side(format!("--connect {closed} --proxy ftp://me:sesame@{closed}"));
    wrong.is_refused("http://HOST:PORT");
    let absent = side(format!("--connect {closed} --proxy http://me:sesame@{closed}")).exits(3);
    assert!(absent.stderr.contains(&format!("the proxy http://{closed} does not answer")));
    assert!(!(wrong.stderr + &absent.stderr).contains("sesame"));
}
