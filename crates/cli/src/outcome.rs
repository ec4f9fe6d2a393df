//! How a command ends, and the exit code of each ending.

use std::io;

pub const EXIT_CODES: &str = "Exit codes: 0 done; 1 done, and the answer is no; \
    2 bad usage or input; 3 the peer or the device failed; 4 a guard stopped the run.";

pub type Result<T> = std::result::Result<T, Failure>;

/// The verdict of a command that ran to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
}

impl Answer {
    pub fn yes_if(condition: bool) -> Self {
        if condition { Self::Yes } else { Self::No }
    }
}

impl From<Answer> for u8 {
    fn from(answer: Answer) -> Self {
        Self::from(answer == Answer::No)
    }
}

/// Why a command stopped early.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Bad usage or input.
    #[error("{0}")]
    Input(String),
    /// The device, the system or the peer failed.
    #[error("{0}")]
    Device(String),
    /// A guard stopped the run before anything was revealed.
    #[error("{0}")]
    Guard(String),
    /// Nobody reads the output any more, as after `| head`.
    #[error("the output was closed")]
    ClosedPipe,
}

impl Failure {
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::Input(message.into())
    }

    /// Names the file or flag that a complaint about input is about.
    pub fn about(self, subject: impl std::fmt::Display) -> Self {
        match self {
            Self::Input(cause) => Self::Input(format!("{subject}: {cause}")),
            other => other,
        }
    }
}

impl From<Failure> for u8 {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Input(_) => 2,
            Failure::Device(_) => 3,
            Failure::Guard(_) => 4,
            // What a shell shows for SIGPIPE. Zero would vouch for rows that were never checked.
            Failure::ClosedPipe => 141,
        }
    }
}

impl From<hushgrid::Error> for Failure {
    fn from(error: hushgrid::Error) -> Self {
        let kind = if error.is_device_failure() { Self::Device } else { Self::Input };
        kind(error.to_string())
    }
}

impl From<hushgrid_tables::Error> for Failure {
    fn from(error: hushgrid_tables::Error) -> Self {
        match error.io_kind {
            Some(io::ErrorKind::BrokenPipe) => Self::ClosedPipe,
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Input(error.to_string()),
        }
    }
}
