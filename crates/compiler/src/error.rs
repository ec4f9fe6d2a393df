//! Why a program, a file or an input was refused.

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// A message for the user. One about C source has its file, line and an excerpt.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

impl From<hushgrid_circuit::Error> for Error {
    fn from(error: hushgrid_circuit::Error) -> Self {
        Self(error.to_string())
    }
}

/// An offset into the preprocessed text.
pub(crate) type Position = usize;

/// An error whose position is yet to be turned into a file and a line.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub at: Position,
    pub cause: String,
}

pub(crate) type Outcome<T> = std::result::Result<T, Box<Fault>>;

pub(crate) fn fault<T>(at: Position, cause: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Fault { at, cause: cause.into() }))
}

pub(crate) fn unsupported<T>(at: Position, what: &str) -> Outcome<T> {
    fault(at, format!("{what} not supported"))
}
