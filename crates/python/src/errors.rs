//! The library's errors as the package's exceptions.

use pyo3::{PyErr, import_exception};

import_exception!(hushgrid._errors, InputError);
import_exception!(hushgrid._errors, DeviceError);
import_exception!(hushgrid._errors, GuardError);
import_exception!(hushgrid._errors, PeerError);
import_exception!(hushgrid._errors, RowError);

/// An exception. It exists so that `?` can convert errors of other crates.
pub struct Raised(pub PyErr);

pub type Result<T> = std::result::Result<T, Raised>;

pub fn bad_input(problem: impl ToString) -> Raised {
    Raised(InputError::new_err(problem.to_string()))
}

pub fn device_failure(problem: impl ToString) -> Raised {
    Raised(DeviceError::new_err(problem.to_string()))
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> Self {
        raised.0
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<hushgrid_algebra::Error> for Raised {
    fn from(error: hushgrid_algebra::Error) -> Self {
        if let hushgrid_algebra::Error::BadRow { row, status } = error {
            return Self(RowError::new_err((format!("index {row}: {status}"), status.as_str())));
        }
        if error.is_device_failure() { device_failure(error) } else { bad_input(error) }
    }
}

impl From<hushgrid::peer::Error> for Raised {
    fn from(error: hushgrid::peer::Error) -> Self {
        use hushgrid::peer::Error;
        match error {
            Error::Engine(error) => error.into(),
            Error::Peer(cause) => Self(PeerError::new_err(cause)),
            Error::Guard(cause) => Self(GuardError::new_err(cause)),
            _ => bad_input(error),
        }
    }
}
