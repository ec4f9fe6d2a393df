//! Values that are slow to make, made once each.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::Result;
use crate::cache::Key;

type Cell<T> = Arc<Mutex<Option<Arc<T>>>>;

/// Callers with one key wait for each other; callers with different keys do not.
pub(crate) struct OnceMap<T>(Mutex<HashMap<Key, Cell<T>>>);

impl<T> OnceMap<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    /// A failure is not remembered, so the next caller tries again.
    pub(crate) fn get_or_make(&self, key: Key, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        let cell = Arc::clone(self.0.lock().entry(key).or_default());
        let mut value = cell.lock();
        match &*value {
            Some(made) => Ok(Arc::clone(made)),
            None => Ok(Arc::clone(value.insert(Arc::new(make()?)))),
        }
    }

    /// Never waits for a value that is being made.
    pub(crate) fn contains(&self, key: Key) -> bool {
        self.0
            .lock()
            .get(&key)
            .is_some_and(|cell| cell.try_lock().is_some_and(|made| made.is_some()))
    }
}
