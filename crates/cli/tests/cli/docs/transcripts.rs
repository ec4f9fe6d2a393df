//! The manual's `console` blocks, whose commands must print what is shown.
//!
//! A page's commands run in order. A name before the `$` is a machine, with its own variables and
//! working folder. Whatever addresses the page gives, the machines meet on loopback.

use super::{blocks, pages};
use crate::support::{Folder, HUSHGRID, Run};
use crate::two_parties::Side;
use regex::Regex;
use std::collections::HashMap;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

struct Step<'a> {
    machine: &'a str,
    command: &'a str,
    shown: &'a str,
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let prompt = Regex::new(r"(?m)^([a-z]*)\$ ((?:.*\\\n)*.*)\n").unwrap();
    let mut steps = Vec::new();
    for block in blocks(page, "console\n") {
        let mut outputs = prompt.split(block);
        assert_eq!(outputs.next(), Some(""), "it must start with a prompt: {block}");
        for (found, shown) in prompt.captures_iter(block).zip(outputs) {
            let (_, [machine, command]) = found.extract();
            steps.push(Step { machine, command, shown });
        }
    }
    steps
}

/// Numbers a table's random `link_id`s in the order in which they were first `seen`.
fn renumbered(output: &str, seen: &mut Vec<String>) -> String {
    if !output.starts_with("link_id,") {
        return output.to_owned();
    }
    let renumber = |line: &str| {
        let (id, rest) = line.split_once(',').unwrap();
        if !seen.iter().any(|known| known == id) {
            seen.push(id.to_owned());
        }
        format!("{},{rest}\n", seen.iter().position(|known| known == id).unwrap())
    };
    output.lines().map(renumber).collect()
}

struct Session {
    folder: Folder,
    /// The lines that have set each machine's variables and working folder.
    set_up: HashMap<String, String>,
    /// The fingerprints that the page shows, each with the one that was really made.
    fingerprints: Vec<(String, String)>,
    shown_links: Vec<String>,
    printed_links: Vec<String>,
}

impl Session {
    fn new() -> Self {
        let folder = Folder::new();
        // Commands write beside the examples, so those must be a copy.
        let copy = "cp -rL examples copy && rm examples && mv copy examples";
        Run::of(folder.command("sh", "-c").arg(copy), b"").exits(0);
        let (set_up, fingerprints) = Default::default();
        Self { folder, set_up, fingerprints, shown_links: vec![], printed_links: vec![] }
    }

    fn shell(&self, machine: &str, line: &str) -> Command {
        let set_up = self.set_up.get(machine).map_or("", String::as_str);
        let script = format!("set -eo pipefail\n{set_up}{line}");
        let script =
            self.fingerprints.iter().fold(script, |s, (shown, real)| s.replace(shown, real));
        let binaries = Path::new(HUSHGRID).parent().unwrap().display();
        let mut bash = self.folder.command("bash", "-c");
        bash.arg(script).env("PATH", format!("{binaries}:{}", env::var("PATH").unwrap()));
        bash
    }

    fn compare(&mut self, step: &Step, printed: &str) {
        let shown = renumbered(step.shown, &mut self.shown_links);
        assert_eq!(renumbered(printed, &mut self.printed_links), shown, "{}", step.command);
    }

    fn run_alone(&mut self, step: &Step) {
        let Step { machine, command, shown } = *step;
        assert!(!command.contains("--connect "), "no listener comes before {command}");
        let code = command.split_once("# exits ").map_or(0, |(_, rest)| rest[..1].parse().unwrap());
        let run = Run::of(&mut self.shell(machine, command), b"").exits(code);
        let printed = run.stdout + &run.stderr;
        if command.starts_with("hushgrid identity ") {
            assert_eq!(printed.len(), shown.len(), "{printed}");
            self.fingerprints.push((shown.trim().to_owned(), printed.trim().to_owned()));
        } else {
            self.compare(step, &printed);
        }
        if command.starts_with("cd ") || command.starts_with("PEER=") {
            *self.set_up.entry(machine.to_owned()).or_default() += &format!("{command}\n");
        }
    }

    /// Their notes on standard error hold times, so pages leave them out.
    fn run_together(&mut self, listener: &Step, connector: &Step) {
        let address = Regex::new(r"(--listen|--connect) \S+").unwrap();
        let at = |step: &Step, place: &str| {
            let line = address.replace_all(step.command, format!("$1 {place}"));
            self.shell(step.machine, &format!("exec {line}"))
        };
        let (side, place) = Side::of(&mut at(listener, "127.0.0.1:0")).listening();
        let called = Run::of(&mut at(connector, &place), b"").exits(0);
        self.compare(listener, &side.end().exits(0).stdout);
        self.compare(connector, &called.stdout);
    }
}

#[test]
fn each_command_prints_what_is_shown() {
    let (mut alone, mut together) = (0, 0);
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        assert_eq!(blocks(&page, "\n$ ").count(), 0, "mark it `console`: {}", path.display());
        let mut session = None;
        let mut steps = steps(&page).into_iter();
        while let Some(step) = steps.next() {
            let session = session.get_or_insert_with(Session::new);
            if step.command.contains("--listen ") {
                session.run_together(&step, &steps.next().unwrap());
                together += 1;
            } else {
                session.run_alone(&step);
                alone += 1;
            }
        }
    }
    assert!(alone >= 15 && together >= 3, "{alone} and {together}");
}
