//! The flags of every command that compiles C.

use crate::args::parse_file;
use crate::outcome::{Failure, Result};
use hushgrid_compiler::{Loops, Options};
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default, PartialEq)]
pub struct SourceArgs {
    /// The entry function [default: mpc_main, main, or the only one with inputs]
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Define a macro; may be repeated
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    defines: Vec<String>,
    /// Search a folder for included files; may be repeated
    #[arg(short = 'I', value_name = "FOLDER")]
    includes: Vec<PathBuf>,
    /// Bound each loop and recursion that a secret ends
    #[arg(long, value_name = "N")]
    unwind: Option<usize>,
    /// What loops may become: parallel, sequential or unrolled [default: parallel]
    #[arg(long, value_name = "FORM", value_parser = loops)]
    loops: Option<Loops>,
}

fn loops(name: &str) -> std::result::Result<Loops, &'static str> {
    match name {
        "parallel" => Ok(Loops::Parallel),
        "sequential" => Ok(Loops::Sequential),
        "unrolled" => Ok(Loops::Unrolled),
        _ => Err("the forms are parallel, sequential and unrolled"),
    }
}

impl SourceArgs {
    /// Gives a file and these flags to `compile` or `explain`, whose messages name the file.
    pub fn build<T>(
        &self,
        path: &Path,
        with: fn(&Path, &[u8], &Options) -> hushgrid_compiler::Result<T>,
    ) -> Result<T> {
        let mut options = Options::default();
        options.entry = self.entry.clone();
        options.defines = self.defines.clone();
        options.includes = self.includes.clone();
        options.unwind = self.unwind;
        options.loops = self.loops.unwrap_or_default();
        Ok(parse_file(path, |source| Ok(with(path, source, &options)))??)
    }
}

impl From<hushgrid_compiler::Error> for Failure {
    fn from(error: hushgrid_compiler::Error) -> Self {
        Self::Input(error.to_string())
    }
}
