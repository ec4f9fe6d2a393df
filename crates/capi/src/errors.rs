//! Codes and messages, and the guard that keeps a panic out of the caller's frames.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use hushgrid::{Error, Status};

/// How a call ended. Each row has a status of its own besides.
pub type Code = i32;

/// The call ran. It says nothing of whether a row is valid.
pub const HUSHGRID_OK: Code = 0;
/// A bad argument or setting.
pub const HUSHGRID_INVALID: Code = 2;
/// The device or the system failed.
pub const HUSHGRID_DEVICE: Code = 3;
/// The queue is at its capacity.
pub const HUSHGRID_FULL: Code = 4;
/// A fault in hushgrid itself.
pub const HUSHGRID_INTERNAL: Code = 5;

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

pub(crate) struct Failure(pub Code, pub String);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

pub(crate) fn invalid(problem: impl ToString) -> Failure {
    Failure(HUSHGRID_INVALID, problem.to_string())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = if error.is_device_failure() { HUSHGRID_DEVICE } else { HUSHGRID_INVALID };
        Self(code, error.to_string())
    }
}

pub(crate) fn guard(call: impl FnOnce() -> Result<()>) -> Code {
    let ended = catch_unwind(AssertUnwindSafe(call)).unwrap_or_else(|_| {
        Err(Failure(HUSHGRID_INTERNAL, "hushgrid panicked; standard error says where".into()))
    });
    let Err(Failure(code, message)) = ended else { return HUSHGRID_OK };
    let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
    // It fails only while the thread ends.
    let _ = LAST_ERROR.try_with(|last| last.replace(message));
    code
}

/// Why this thread's last failed call failed. The text lasts until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn hushgrid_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// "ok" for the status 0, and a short reason for any other. The text lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn hushgrid_status_text(status: u8) -> *const c_char {
    static TEXTS: LazyLock<Vec<CString>> = LazyLock::new(|| {
        let text = |code| CString::new(Status::from_code(code).as_str()).unwrap_or_default();
        (0..=u8::MAX).map(text).collect()
    });
    TEXTS[usize::from(status)].as_ptr()
}

/// The library's version, as in "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn hushgrid_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code() {
        assert_eq!(guard(|| panic!("on purpose")), HUSHGRID_INTERNAL);
        assert!(LAST_ERROR.take().to_string_lossy().contains("panicked"));
    }
}
