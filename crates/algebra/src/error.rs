//! Why a whole batch could not run. A row that fails is no error: it has a [`crate::Status`].

/// The result of a call on a batch.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a whole batch could not run.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name that stands for no curve, hash, scheme or device.
    #[error("{0}")]
    UnknownName(String),
    /// A curve that is too weak to use without asking for it.
    #[error("{name} is insecure: {reason}; pass --insecure (Strength::AllowInsecure) to use it")]
    InsecureCurve {
        /// The curve's name.
        name: String,
        /// What makes it weak.
        reason: String,
    },
    /// A curve's description is malformed, or describes no usable curve.
    #[error("invalid curve: {0}")]
    InvalidCurve(String),
    /// A field's modulus is not a prime of a supported size.
    #[error("invalid modulus: {0}")]
    InvalidModulus(String),
    /// Arguments that do not go together, or a value that applies to every row and is wrong.
    #[error("{0}")]
    InvalidArgument(String),
    /// A row that is wrong, in a call that has no verdict for each row.
    #[error("row {}: {status}", row + 1)]
    BadRow {
        /// The row, counted from zero.
        row: usize,
        /// What is wrong with it.
        status: crate::Status,
    },
    /// The operating system gave no random bytes.
    #[error("the system's random number generator failed: {0}")]
    Randomness(String),
    /// A check on the device's own work failed. Nothing that it computed is returned.
    #[error("wrong result: {0}")]
    WrongResult(String),
    /// The device, or the shape of a column.
    #[error(transparent)]
    Runtime(#[from] hushgrid_runtime::Error),
}

impl Error {
    /// Whether the machine is at fault, rather than the caller's input.
    pub fn is_device_failure(&self) -> bool {
        match self {
            Self::Randomness(_) | Self::WrongResult(_) => true,
            Self::Runtime(error) => error.is_device_failure(),
            _ => false,
        }
    }
}

pub(crate) fn invalid<T>(problem: impl Into<String>) -> Result<T> {
    Err(Error::InvalidArgument(problem.into()))
}
