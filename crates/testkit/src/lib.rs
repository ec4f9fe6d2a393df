//! What the tests of every crate share: skips that show, public vectors, and deadlines.
#![forbid(unsafe_code)]

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

/// Far more than any one command of a test takes, even on a busy machine.
const DEADLINE: Duration = Duration::from_secs(600);

/// Says that a test is skipped for want of something, or fails if `variable` is set to demand it.
#[track_caller]
pub fn skip(what: &str, variable: &str) {
    assert!(env::var_os(variable).is_none(), "{variable} is set, but there is no {what}");
    // Straight to the stream, which the test harness does not capture.
    io::stderr().write_all(format!("skipped: no {what}\n").as_bytes()).unwrap();
}

/// What was opened on a GPU; or `None`, after [`skip`].
#[track_caller]
pub fn gpu<T>(opened: Result<T, impl Display>) -> Option<T> {
    opened.inspect_err(|why| skip(&format!("GPU ({why})"), "HUSHGRID_REQUIRE_GPU")).ok()
}

/// A file of public test vectors, decompressed if its name ends in `.gz`; or `None`, after
/// [`skip`]. The folder is `HUSHGRID_VECTORS`, or else `shared/vectors` beside the checkout.
#[track_caller]
pub fn vectors(name: &str) -> Option<Vec<u8>> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/vectors");
    let path = env::var_os("HUSHGRID_VECTORS").map_or_else(beside, PathBuf::from).join(name);
    let Ok(content) = fs::read(path) else {
        skip(name, "HUSHGRID_VECTORS");
        return None;
    };
    if !name.ends_with(".gz") {
        return Some(content);
    }
    let mut plain = Vec::new();
    flate2::read::GzDecoder::new(&content[..]).read_to_end(&mut plain).unwrap();
    Some(plain)
}

/// Kills a child at the deadline, unless it is dropped first. That ends every wait for the child.
pub struct Watchdog {
    _is_awaited: Sender<()>,
}

impl Watchdog {
    /// Starts the clock.
    pub fn over(child: &Child) -> Self {
        Self::within(DEADLINE, child)
    }

    fn within(deadline: Duration, child: &Child) -> Self {
        let (id, (_is_awaited, dropped)) = (child.id(), mpsc::channel());
        thread::spawn(move || {
            if dropped.recv_timeout(deadline) == Err(RecvTimeoutError::Timeout) {
                eprintln!("killed a command that ran for over {deadline:?}");
                Command::new("sh").arg("-c").arg(format!("kill -KILL {id}")).status().unwrap();
            }
        });
        Self { _is_awaited }
    }
}

/// Waits for a child to end, and gives what it wrote. It fails if the deadline comes first.
#[track_caller]
pub fn finish(child: Child) -> Output {
    finish_within(DEADLINE, child)
}

#[track_caller]
fn finish_within(deadline: Duration, child: Child) -> Output {
    let (start, _watchdog) = (Instant::now(), Watchdog::within(deadline, &child));
    let output = child.wait_with_output().unwrap();
    assert!(start.elapsed() < deadline, "the command ends before the deadline");
    output
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic = "ends before the deadline"]
    fn a_command_that_hangs_fails_its_test() {
        finish_within(Duration::from_millis(10), Command::new("sleep").arg("60").spawn().unwrap());
    }

    #[test]
    #[should_panic = "PATH is set, but there is no such thing"]
    fn what_is_demanded_cannot_be_skipped() {
        skip("such thing", "PATH");
    }
}
