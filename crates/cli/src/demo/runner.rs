//! Runs the demo's commands, and checks and prints their answers.

use super::Sample;
use crate::context::Context;
use crate::outcome::{Answer, Failure, Result};
use hushgrid_tables::{Output, ReadOptions, Reader};
use std::fs;
use std::io::{BufRead, BufReader, Cursor, Write};
use std::process::{Child, Command, Stdio};
use std::time::Instant;
use tempfile::TempDir;

pub struct Demo<'a> {
    context: &'a Context,
    folder: TempDir,
    output: Output,
    started: Instant,
    checks: usize,
    wrong: usize,
}

/// A server's process, which is ended when this is dropped.
pub struct Service {
    process: Child,
    pub address: String,
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl<'a> Demo<'a> {
    pub fn new(context: &'a Context) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        fs::create_dir_all(folder.path().join("examples/programs"))?;
        let output = context.output()?;
        Ok(Self { context, folder, output, started: Instant::now(), checks: 0, wrong: 0 })
    }

    pub fn heading(&mut self, text: &str) -> Result<()> {
        Ok(writeln!(self.output, "{}{text}", if self.checks == 0 { "" } else { "\n" })?)
    }

    /// Puts a file where commands will find it.
    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        Ok(fs::write(self.folder.path().join(path), bytes)?)
    }

    /// Shows `hushgrid ARGUMENTS`, split at spaces, and makes it ready to run.
    fn command(&mut self, arguments: &str) -> Result<Command> {
        writeln!(self.output, "  $ hushgrid {arguments}")?;
        self.output.flush()?;
        let common = &self.context.args;
        let mut command = self.context.relaunch()?;
        command
            .args(arguments.split(' '))
            .arg(format!("--device={}", common.device))
            .args(common.threads().map(|threads| format!("--threads={threads}")))
            .current_dir(self.folder.path())
            .stdin(Stdio::null());
        Ok(command)
    }

    /// Starts a server, and waits until it listens.
    pub fn start(&mut self, arguments: &str) -> Result<Service> {
        let process = self.command(arguments)?.stderr(Stdio::piped()).spawn()?;
        let (mut service, mut said) = (Service { process, address: String::new() }, String::new());
        if let Some(notes) = &mut service.process.stderr {
            BufReader::new(notes).read_line(&mut said)?;
        }
        let Some(address) = said.trim_end().strip_prefix("listening on ") else {
            return Err(Failure::Device(format!(
                "that command did not start\n{}",
                said.trim_end()
            )));
        };
        service.address = address.to_owned();
        Ok(service)
    }

    /// Runs a command, and gives what it printed.
    pub fn run(&mut self, arguments: &str) -> Result<Vec<u8>> {
        let ended = self.command(arguments)?.output()?;
        if let Some(0 | 1) = ended.status.code() {
            return Ok(ended.stdout);
        }
        let said = String::from_utf8_lossy(&ended.stderr);
        Err(Failure::Device(format!(
            "that command ended with {}\n{}",
            ended.status,
            said.trim_end()
        )))
    }

    /// Runs a command on a sample, and compares one column of results with the sample's `expected`.
    pub fn run_sample(&mut self, arguments: &str, sample: &Sample, result: &str) -> Result<()> {
        self.write(sample.path, sample.bytes)?;
        let found = column(&self.run(&format!("{arguments} {}", sample.path))?, result)?;
        let claim = format!("`{result}` is as expected in all {} rows", found.len());
        self.check(found == column(sample.bytes, "expected")?, &claim)
    }

    pub fn check(&mut self, holds: bool, claim: &str) -> Result<()> {
        self.checks += 1;
        self.wrong += usize::from(!holds);
        Ok(writeln!(self.output, "    {}: {claim}", if holds { "ok" } else { "WRONG, not true" })?)
    }

    pub fn finish(mut self) -> Result<Answer> {
        let (passed, seconds) = (self.checks - self.wrong, self.started.elapsed().as_secs_f64());
        writeln!(self.output, "\n{passed} of {} checks passed in {seconds:.1} s", self.checks)?;
        self.output.commit()?;
        // The work was done in other processes, so this one's engine cannot tell.
        if let device @ hushgrid_algebra::Device::Cuda(_) = self.context.args.device {
            self.context.record("device", device.to_string());
        }
        Ok(Answer::yes_if(self.wrong == 0))
    }
}

/// The cells of one column of a table.
pub fn column(table: &[u8], name: &str) -> Result<Vec<String>> {
    let options = ReadOptions::requiring([name]);
    let reader = Reader::from_stream("the demo's table", Cursor::new(table.to_vec()), &options)?;
    let (index, mut cells) = (reader.column(name)?, Vec::new());
    for chunk in reader {
        cells.extend(chunk?.rows().map(|row| row.text(index).to_owned()));
    }
    Ok(cells)
}
