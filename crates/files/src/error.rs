//! Errors that name the file, the line and the cause.

use std::{fmt, io};

/// Why a file could not be read or written. It displays as `FILE, line N: CAUSE`, ready for a user.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}", .line.map(|line| format!(", line {line}")).unwrap_or_default())]
#[non_exhaustive]
pub struct Error {
    /// The path as the user gave it, or `standard input` or `standard output`.
    pub file: String,
    /// The line at fault, from 1. Parquet has no lines, so its errors name the row in `cause`.
    pub line: Option<u64>,
    /// What is wrong and, where it is known, how to mend it.
    pub cause: String,
    /// Set when the system refused a read or write: `BrokenPipe`, for example, after `| head`.
    pub io_kind: Option<io::ErrorKind>,
}

/// An [`Error`] on its way up from code that does not know the file's name.
#[derive(Debug)]
pub struct Fault {
    part: String,
    line: Option<u64>,
    cause: String,
    io_kind: Option<io::ErrorKind>,
}

impl Fault {
    /// A fault of the content, on no particular line.
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { part: String::new(), line: None, cause: cause.to_string(), io_kind: None }
    }

    /// Says on which line it lies.
    pub fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Says where the fault lies when there is no line to name.
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    /// Says in which part of a table it lies, by what follows the table's name: `/part-1.csv`.
    pub fn in_part(self, suffix: &str) -> Self {
        Self { part: suffix.to_owned() + &self.part, ..self }
    }

    /// Names the file.
    pub fn in_file(self, file: &str) -> Error {
        Error {
            file: file.to_owned() + &self.part,
            line: self.line,
            cause: self.cause,
            io_kind: self.io_kind,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::new(error) }
    }
}
