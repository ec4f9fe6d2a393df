//! `index`, with the server in a process of its own.

use crate::support::{Folder, HUSHGRID, Run};
use crate::two_parties::{Side, parties};
use std::fs;
use std::os::unix::fs::symlink;

const BUILD: &str = "index build - --key mail:email --secret secret";

fn mails(numbers: impl Iterator<Item = u32>) -> String {
    format!("mail\n{}", String::from_iter(numbers.map(|number| format!("u{number}@a.org\n"))))
}

/// A folder whose index `list` has the first 100 addresses, and each side's flags.
struct Service(Folder, [String; 2]);

impl Service {
    fn new() -> Self {
        let (folder, flags) = parties();
        folder.pipe(&format!("{BUILD} -o list"), mails(0..100)).exits(0);
        Self(folder, flags)
    }

    fn serve(&self, flags: &str) -> (Side, String) {
        Side::listen(&self.0, &format!("index serve {} {flags}", self.1[0]))
    }

    fn query_flags(&self, address: &str) -> String {
        format!("index query --key mail:email --index list --connect {address} {}", self.1[1])
    }

    fn query(&self, address: &str, flags: &str, table: &str) -> Run {
        self.0.pipe(&format!("{} - {flags}", self.query_flags(address)), table)
    }
}

#[test]
fn a_query_writes_its_own_rows_that_are_in_the_list_or_its_additions() {
    let service = Service::new();
    let folder = &service.0;
    let added = "Export\r\nE-Mail;x\r\nNew@B.org;1\r\nnew@b.org;2\r\n;3\r\nnobody;4\r\n";
    folder.write("added.csv", added);
    let build =
        "index build --secret secret -o more --report built --quiet --key e-mail:email added.csv";
    assert!(folder.run(build).exits(0).stderr.contains("\"nobody\""));
    assert!(folder.read("built").contains("\"keys\":1,") && folder.mode("secret") == 0o600);

    let other = folder.run("identity c").exits(0).stdout;
    let (server, address) = service.serve(&format!("{other} --secret secret --report served"));
    let table = "note,mail\n=1, U7@A.ORG\nb,u100@a.org\nc,Ann <new@b.org>\nd,\ne,u7@a.org\n";
    let found = service.query(&address, "--index more --audit log --report report", table);
    assert_eq!(found.exits(0).stdout, "note,mail\n'=1, U7@A.ORG\nc,Ann <new@b.org>\ne,u7@a.org\n");
    assert!(folder.read("report").contains("\"peer_keys\":101"));
    assert!(folder.read("log").contains("\"command\":\"index query\""));
    let as_other = service.query_flags(&address).replace("--identity b", "--identity c");
    folder.pipe(&format!("{as_other} - -o none.csv"), mails(200..203)).exits(0);
    assert_eq!(folder.read("none.csv"), "mail\n");

    server.signal("TERM");
    let said = server.end().exits(0).stderr;
    assert!(said.contains("without --quota") && said.contains("queries: 2; keys: 6;"), "{said}");
    assert!(folder.read("served").contains("\"keys\":6"));
}

#[test]
fn the_quota_outlasts_a_server_that_is_killed() {
    let service = Service::new();
    let folder = &service.0;
    let (server, address) = service.serve("--secret secret --quota 100");
    service.query(&address, "", &mails(0..60)).exits(0);
    server.signal("KILL");
    assert_eq!(server.end().code, None);

    // Another way to the same secret leads to the same counts, and so does a second server.
    symlink(folder.path("secret"), folder.path("link")).unwrap();
    let (first, second) =
        ["link", "secret"].map(|it| service.serve(&format!("--secret {it} --quota 100"))).into();
    let refused = service.query(&first.1, "-o out --audit log", &mails(0..41)).exits(4);
    assert!(refused.stderr.contains("40 are left") && !folder.path("out").exists());
    assert!(folder.read("log").contains("\"revealed\":[],\"exit\":4"));
    assert_eq!(service.query(&first.1, "", &mails(90..130)).exits(0).stdout, mails(90..100));
    assert_eq!(service.query(&second.1, "", &mails(0..1)).exits(4).stdout, "");
}

#[test]
fn a_server_that_is_killed_in_the_middle_of_a_query_has_counted_it() {
    let service = Service::new();
    let folder = &service.0;
    let (server, address) = service.serve("--secret secret --quota 200005");
    folder.write("many.csv", mails(0..200_000));
    let arguments = format!("{} many.csv -o out", service.query_flags(&address));
    let query = Side::of(&mut folder.command(HUSHGRID, &arguments));
    let start = std::time::Instant::now();
    while fs::metadata(folder.path("secret.counts")).unwrap().len() < 128 {
        assert!(start.elapsed().as_secs() < 60, "the query was not counted");
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    server.signal("KILL");
    assert!(query.end().exits(3).stdout.is_empty() && !folder.path("out").exists());
    let (_server, address) = service.serve("--secret secret --quota 200005");
    assert!(service.query(&address, "", &mails(0..6)).exits(4).stderr.contains("5 are left"));
}

#[test]
fn mistakes_are_named_and_lose_no_file() {
    let service = Service::new();
    let (folder, server) =
        (&service.0, format!("index serve {} --listen 127.0.0.1:0", service.1[0]));
    folder.write("mails.csv", mails(0..3));
    let kept =
        || ["list", "secret", "a", "mails.csv"].map(|name| fs::read(folder.path(name)).unwrap());
    let (before, query) = (kept(), service.query_flags("127.0.0.1:1"));
    folder.write("cut", &before[0][..500]);
    for (arguments, reason) in [
        (BUILD.to_owned(), "-o FILE"),
        (format!("{BUILD} -o secret"), "not replaced"),
        (format!("{BUILD} -o a"), "not replaced"),
        (format!("{BUILD} -o list --query-keys 0"), "--query-keys is from 1"),
        ("index build mails.csv --key mail --secret secret -o mails.csv".into(), "would replace"),
        ("index build - --key mail --secret same -o same".into(), "would replace"),
        ("index build - --key mail --secret a -o list".into(), "not the secret of an index"),
        ("index build - --key post --secret fresh -o list".into(), "post"),
        (format!("{server} --secret fresh"), "fresh"),
        (format!("{server} --secret list"), "not the secret of an index"),
        (format!("{server} --secret secret --quota 0"), "1 or more"),
        (format!("{server} --secret secret --quota 5 --counts list"), "not a file of counts"),
        (format!("{server} --secret secret --quota 5 --counts no/such"), "cannot be kept"),
        (format!("{query} - --index cut"), "cut: it is damaged or cut short"),
        (format!("{query} - -o list"), "would replace"),
        (format!("{query} -").replace(":email", ""), "kinds (email)"),
    ] {
        folder.pipe(&arguments, mails(0..3)).is_refused(reason);
    }
    assert!(kept() == before && !folder.path("fresh").exists() && !folder.path("same").exists());

    folder.run("index build mails.csv --key mail:email --secret other -o foreign").exits(0);
    let (_server, address) = service.serve("--secret other");
    let run = service.query(&address, "", &mails(0..3)).exits(3);
    assert!(run.stdout.is_empty() && run.stderr.contains("list is not this server's index"));
}
