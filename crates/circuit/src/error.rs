//! Why a circuit, a sequence or a matrix was refused.

/// The result of anything in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// A sentence for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl Error {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    pub(crate) fn at(line: usize, cause: impl std::fmt::Display) -> Self {
        Self(format!("line {line}: {cause}"))
    }
}

pub(crate) fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<()> {
    if holds { Ok(()) } else { Err(Error(cause())) }
}
