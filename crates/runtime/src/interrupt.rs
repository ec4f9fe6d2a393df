//! Stopping long work from another thread, as Ctrl-C must inside an interpreter.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

thread_local! {
    static WATCHED: RefCell<Interrupt> = RefCell::default();
}

/// A request to stop, which its clones share.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    /// Calls `work`. Jobs that it makes on this thread fail soon after [`Self::raise`].
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Interrupt);
        impl Drop for Restore {
            fn drop(&mut self) {
                WATCHED.set(self.0.clone());
            }
        }
        let _outer = Restore(WATCHED.replace(self.clone()));
        work()
    }

    /// The one that this thread watches. Outside [`Self::watch`], nobody raises it.
    pub fn current() -> Self {
        WATCHED.try_with(|watched| watched.borrow().clone()).unwrap_or_default()
    }

    /// Asks the work to stop.
    pub fn raise(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether it has been asked to.
    pub fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::Interrupted) } else { Ok(()) }
    }
}
