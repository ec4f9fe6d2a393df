//! Values that are slow to make, made once each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::cache::Key;

/// Locks a mutex whose contents stay valid if a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

type Cell<T> = Arc<Mutex<Option<Arc<T>>>>;

/// Callers with one key wait for each other; callers with different keys do not.
pub(crate) struct OnceMap<T>(Mutex<HashMap<Key, Cell<T>>>);

impl<T> OnceMap<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    /// A failure is not remembered, so the next caller tries again.
    pub(crate) fn get_or_make(&self, key: Key, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let cell = Arc::clone(lock(&self.0).entry(key).or_default());
        let mut value = lock(&cell);
        match &*value {
            Some(made) => Ok(Arc::clone(made)),
            None => Ok(Arc::clone(value.insert(Arc::new(make()?)))),
        }
    }

    /// Never waits for a value that is being made.
    pub(crate) fn contains(&self, key: Key) -> bool {
        lock(&self.0).get(&key).is_some_and(|cell| cell.try_lock().is_ok_and(|made| made.is_some()))
    }
}
