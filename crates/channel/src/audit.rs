//! A log of two-party runs: one line of JSON for each.

use crate::{Error, Result};
use hushgrid_files::Appender;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::io::{self, BufReader};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

/// The exit code of a run that a guard stopped.
const STOPPED: u8 = 4;
/// Settings that can quote a file's content, or hold a password.
const PRIVATE: [&str; 4] = ["null", "record", "with_record", "proxy"];

/// What is known of a run before it starts.
pub struct Intent<'a> {
    /// Such as `psi` or `align edit`.
    pub command: &'a str,
    /// The peer's fingerprint, or else its name or address.
    pub peer: Option<&'a str>,
    /// By the names of the flags, with underscores. Those that could be private are left out.
    pub settings: serde_json::Map<String, Value>,
    /// This side's input, if that is a file or a folder.
    pub input: Option<&'a Path>,
    /// Every other file of the run. The log may be none of them.
    pub files: Vec<&'a Path>,
}

/// One run's line, which is written when the run ends.
pub struct Audit {
    log: Appender,
    start: String,
    answers: Vec<&'static str>,
}

impl Audit {
    /// Opens the log, so that a bad path stops the run before it starts.
    pub fn begin(log: &Path, intent: Intent<'_>) -> Result<Self> {
        let Intent { command, peer, mut settings, input, files } = intent;
        let log = Appender::open(log, files.into_iter().chain(input))?;
        settings.retain(|name, _| !PRIVATE.contains(&&**name));
        let is_set = |name| settings.get(name).is_some_and(|value| value != false);
        let answers = match command.split(' ').next().unwrap_or_default() {
            _ if is_set("check") => vec![],
            "psi" if is_set("count") => vec!["count"],
            "psi" if is_set("send") => vec!["rows", "sent columns"],
            "linkage" if is_set("show_rule") => vec!["rows", "rules"],
            "psi" | "linkage" | "index" => vec!["rows"],
            "measure" => vec!["totals"],
            "handshake" => vec!["membership"],
            "records" => vec!["record"],
            _ => vec!["outputs"],
        };
        let seconds = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let time = chrono::DateTime::from_timestamp(seconds as i64, 0).unwrap_or_default();
        let start = format!(
            r#"{{"time":"{time:?}","command":{},"peer":{},"settings":{},"input_sha256":{}"#,
            json!(command),
            json!(peer),
            json!(settings),
            json!(input.and_then(|path| digest(path, 0).ok()))
        );
        Ok(Self { log, start, answers })
    }

    /// Writes the line. A run that failed after it `had_met` its peer may have revealed its answer.
    pub fn end(self, exit: u8, had_met: bool) -> Result<()> {
        let may_have_revealed = exit <= 1 || had_met && exit != STOPPED;
        let revealed = json!(if may_have_revealed { &self.answers[..] } else { &[] });
        let line = format!("{},\"revealed\":{revealed},\"exit\":{exit}}}\n", self.start);
        self.log.append(line.as_bytes()).map_err(Error::Table)
    }
}

/// SHA-256 of a file; or, for a folder, of a line `DIGEST  NAME` for each entry, in order.
fn digest(path: &Path, depth: usize) -> io::Result<String> {
    const DEEPEST: usize = 32;
    let (mut hasher, kind) = (Sha256::new(), path.metadata()?.file_type());
    if kind.is_file() && path != Path::new("-") {
        io::copy(&mut BufReader::with_capacity(1 << 20, std::fs::File::open(path)?), &mut hasher)?;
    } else if kind.is_dir() && depth < DEEPEST {
        let names = path.read_dir()?.map(|entry| Ok(entry?.file_name()));
        let mut names = names.collect::<io::Result<Vec<_>>>()?;
        names.sort();
        for name in names {
            let digest = digest(&path.join(&name), depth + 1)?;
            hasher.update(format!("{digest}  {}\n", name.display()));
        }
    } else {
        // A pipe can be read only once.
        return Err(io::ErrorKind::Unsupported.into());
    }
    Ok(hex::encode(hasher.finalize()))
}
