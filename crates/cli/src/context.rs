//! What every command is given: the engine, its output, and the report.

use crate::args::CommonArgs;
use crate::outcome::{Failure, Result};
use hushgrid::Engine;
use hushgrid_tables::{Output, Writer};
use parking_lot::Mutex;
use serde_json::{Map, Value};
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

pub struct Context {
    pub args: CommonArgs,
    pub engine: Engine,
    /// Whether a peer has come and agreed to the job.
    pub has_met: Arc<AtomicBool>,
    launcher: Vec<OsString>,
    started: Instant,
    report_file: Option<Output>,
    report: Mutex<Map<String, Value>>,
    warnings: Mutex<Vec<String>>,
}

impl Context {
    pub fn start(
        mut args: CommonArgs,
        launcher: Vec<OsString>,
        has_met: Arc<AtomicBool>,
    ) -> Result<Self> {
        let started = Instant::now();
        // Opened now, so that a bad path is found before the work and not after it.
        let report_file =
            args.report.as_deref().map(|path| Output::create(Some(path))).transpose()?;
        let engine = Engine::with_threads(args.device, args.threads())?;
        // Only the engine shares work among GPUs.
        args.device = args.device.single();
        let (report, warnings) = Default::default();
        Ok(Self { args, engine, has_met, launcher, started, report_file, report, warnings })
    }

    /// Another process of this program, with no arguments yet.
    pub fn relaunch(&self) -> Result<Command> {
        let Some((program, words)) = self.launcher.split_first() else {
            return Ok(Command::new(std::env::current_exe()?));
        };
        let mut command = Command::new(program);
        command.args(words);
        Ok(command)
    }

    /// Standard output or `-o`. The command must commit it.
    pub fn output(&self) -> Result<Output> {
        Ok(Output::create(self.args.output.as_deref())?)
    }

    /// Like [`output`](Self::output), for CSV, which becomes the format that the name asks for.
    /// Only its owner can read a private file.
    pub fn table_output(&self, is_private: bool) -> Result<Writer> {
        let create = if is_private { Writer::create_private } else { Writer::create };
        Ok(create(self.args.output.as_deref())?)
    }

    /// The path of `-o`, for a result that cannot go to standard output.
    pub fn output_file(&self, what: &str) -> Result<&Path> {
        let path = self.args.output.as_deref().filter(|&path| path != Path::new("-"));
        path.ok_or_else(|| Failure::input(format!("name a file for {what} with -o FILE")))
    }

    /// Tells the user something on standard error, unless `--quiet` was given.
    pub fn note(&self, message: impl Display) {
        if !self.args.quiet {
            // A closed standard error is no reason to abandon the work.
            let _ = writeln!(io::stderr(), "{message}");
        }
    }

    /// Tells the user, once, of something that bears on the answer: under `--quiet` too, and in
    /// `--report`.
    pub fn warn(&self, warning: impl Display) {
        let (warning, mut given) = (warning.to_string(), self.warnings.lock());
        if !given.contains(&warning) {
            let _ = writeln!(io::stderr(), "warning: {warning}");
            given.push(warning);
        }
    }

    /// The time since the command began.
    pub fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    /// Sets a key of `--report`.
    pub fn record(&self, key: &str, value: impl Into<Value>) {
        self.report.lock().insert(key.to_owned(), value.into());
    }

    /// Writes `--report`.
    pub fn finish(self) -> Result<()> {
        let Some(mut file) = self.report_file else { return Ok(()) };
        let mut report = self.report.into_inner();
        report.entry("device").or_insert_with(|| self.engine.device_used().into());
        report.insert("warnings".to_owned(), self.warnings.into_inner().into());
        report.insert("seconds".to_owned(), self.started.elapsed().as_secs_f64().into());
        writeln!(file, "{}", Value::Object(report))?;
        Ok(file.commit()?)
    }
}
