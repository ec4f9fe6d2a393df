//! The caller's pointers as Rust's references. Each must be null, or valid for what it names.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use crate::errors::{Code, Failure, Result, guard, invalid};

fn null(name: &str) -> Failure {
    invalid(format!("{name} is NULL"))
}

pub(crate) unsafe fn object<'a, T>(name: &str, pointer: *const T) -> Result<&'a T> {
    // SAFETY: the caller's contract.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

pub(crate) unsafe fn array<'a, T>(name: &str, start: *const T, count: usize) -> Result<&'a [T]> {
    if count == 0 {
        Ok(&[])
    } else if start.is_null() {
        Err(null(name))
    } else if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        Err(invalid(format!("{name} is misaligned or longer than memory")))
    } else {
        // SAFETY: the caller's contract, and the checks above.
        Ok(unsafe { slice::from_raw_parts(start, count) })
    }
}

pub(crate) unsafe fn text<'a>(name: &str, start: *const c_char) -> Result<&'a str> {
    if start.is_null() {
        return Err(null(name));
    }
    // SAFETY: the caller's contract.
    unsafe { CStr::from_ptr(start) }.to_str().map_err(|_| invalid(format!("{name} is not UTF-8")))
}

/// Leaves a new object in `target`, or null if there is a failure.
pub(crate) unsafe fn create<T>(target: *mut *mut T, make: impl FnOnce() -> Result<T>) -> Code {
    guard(|| {
        // SAFETY: the caller's contract.
        let target = unsafe { target.cast::<std::mem::MaybeUninit<*mut T>>().as_mut() };
        let target = target.ok_or_else(|| null("the place for the result"))?.write(ptr::null_mut());
        *target = Box::into_raw(Box::new(make()?));
        Ok(())
    })
}

pub(crate) unsafe fn free<T>(object: *mut T) {
    guard(|| {
        if !object.is_null() {
            // SAFETY: `create` made it, and the caller gives it up.
            drop(unsafe { Box::from_raw(object) });
        }
        Ok(())
    });
}
