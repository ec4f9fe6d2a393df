//! The manual's examples, each page in a folder of its own. python/tests has those in Python.

mod links;
mod rust_tutorial;
mod transcripts;

use crate::support::{Folder, HUSHGRID, Run};
use std::fs;
use std::path::{Path, PathBuf};

/// Blocks that build, install or use another tool are not the command's to check.
const OTHER_TOOLS: [&str; 6] =
    ["cargo ", "pip ", "scripts/", "openssl ", "ssh ", "compute-sanitizer "];

/// Stands for `hushgrid`. Lines that need a peer or take long are only parsed, with a
/// fingerprint for its placeholder. Any other must exit 0, or as a comment `# exits N` on it says.
const PRELUDE: &str = r#"
set -eo pipefail
cp -rL examples copy && rm examples && mv copy examples
hushgrid() {
  case " $* " in
    *" --listen "* | *" --connect "* | " bench "*)
      "$HUSHGRID" $(sed -E "s/--peer [A-Z_]+/--peer $(printf %064d 0)/" <<<"$*") --help >/dev/null ;;
    *) code=0; "$HUSHGRID" "$@" || code=$?
      [ $code = "${EXITS:-0}" ] || { echo "hushgrid $* exits $code, not ${EXITS:-0}" >&2; false; } ;;
  esac
}
"#;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn pages() -> Vec<PathBuf> {
    let folders = ["docs", "docs/tutorials"].map(|name| fs::read_dir(root().join(name)).unwrap());
    let manual = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let manual = manual.filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    manual.chain(["README.md", "examples/README.md"].map(|page| root().join(page))).collect()
}

fn blocks<'a>(page: &'a str, opening: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(opening))
}

fn shell(script: &str) -> Run {
    let folder = Folder::new();
    let mut bash = folder.command("bash", "-c");
    let script = String::from_iter(script.lines().map(|line| match line.split_once("# exits ") {
        Some((command, rest)) => format!("EXITS={rest:.1}; {command}; EXITS=0\n"),
        None => format!("{line}\n"),
    }));
    Run::of(bash.arg(format!("{PRELUDE}{script}")).env("HUSHGRID", HUSHGRID), b"")
}

#[test]
fn the_commands_of_each_page_run_in_order() {
    let mut commands = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let own = |block: &&str| !OTHER_TOOLS.iter().any(|tool| block.contains(tool));
        let script: String = blocks(&page, "sh\n").filter(own).collect();
        let run = shell(&script);
        assert_eq!(run.code, Some(0), "{}: {}", path.display(), run.stderr);
        commands += script.matches("hushgrid ").count();
    }
    assert!(commands > 40, "{commands}");
}

/// The one block of a language in the whole manual, as a file in a fresh folder.
fn only_block(opening: &str, file: &str) -> Folder {
    let manual = String::from_iter(pages().iter().map(|path| fs::read_to_string(path).unwrap()));
    // The first program is an example, which its page's transcripts run.
    let first_program = include_str!("../../../../examples/programs/payroll.c");
    let [block] =
        Vec::from_iter(blocks(&manual, opening).filter(|&block| block != first_program))[..]
    else {
        panic!("each block of {opening} needs a test of its own")
    };
    let folder = Folder::new();
    folder.write(file, block);
    folder
}

#[test]
fn the_c_program_tells_who_is_richer() {
    let inputs = r#"{"INPUT_A_wealth": 9, "INPUT_B_wealth": 5}"#;
    let run = only_block("c\n", "richer.c").pipe("eval richer.c --input -", inputs);
    assert_eq!(run.exits(0).stdout, "{\"return\":1}\n");
}

#[test]
fn the_curve_file_is_p256() {
    let folder = only_block("toml\n", "mine.toml");
    let multiple = |curve| folder.run(&format!("mul --scalar 1234 --curve {curve}")).cell("result");
    assert_eq!(multiple("mine.toml"), multiple("p256"));
}
