//! Why a two-party job stopped.

use std::{fmt, io};

/// The result of anything that two parties do.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a two-party job stopped. It displays as a sentence for the user.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This side's options, credentials or data cannot be used.
    #[error("{0}")]
    Input(String),
    /// A table could not be read.
    #[error(transparent)]
    Table(#[from] hushgrid_files::Error),
    /// The result could not be written.
    #[error(transparent)]
    Output(io::Error),
    /// This machine refused randomness or room to spill.
    #[error("{0}")]
    System(String),
    /// The sides asked for different things. Both get this error.
    #[error("the two sides disagree: {0}")]
    Mismatch(String),
    /// The peer never came, is not who it should be, went away or broke the protocol.
    #[error("{0}")]
    Peer(String),
    /// A guard of either side stopped the run before anything was revealed. Both get this error.
    #[error("a guard stopped the run: {0}")]
    Guard(String),
    /// The curve engine failed.
    #[error(transparent)]
    Engine(#[from] hushgrid_algebra::Error),
}

impl Error {
    /// Whether the peer or the device failed, rather than the usage or the input.
    pub fn is_peer_or_device_failure(&self) -> bool {
        match self {
            Self::Peer(_) => true,
            Self::Engine(error) => error.is_device_failure(),
            _ => false,
        }
    }
}

/// The error for a peer that does `what`, which no honest one would.
pub fn violation(what: impl fmt::Display) -> Error {
    Error::Peer(format!("the peer broke the protocol: {what}"))
}

/// The error for a `name` that none of a setting's values has.
pub fn unknown_name<T: strum::VariantNames>(name: &str) -> Error {
    Error::Input(format!("{name:?} is not one of {}", T::VARIANTS.join(", ")))
}
