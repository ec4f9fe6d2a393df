//! Sharing a pass over the keys among a bounded number of threads.

use crate::Result;
use parking_lot::{Condvar, Mutex};

/// Lets a limited number of threads through at a time.
pub(crate) struct Gate {
    vacancies: Mutex<usize>,
    vacated: Condvar,
}

impl Gate {
    pub fn new(places: usize) -> Self {
        Self { vacancies: Mutex::new(places), vacated: Condvar::new() }
    }

    pub fn pass<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Place<'a>(&'a Gate);
        impl Drop for Place<'_> {
            fn drop(&mut self) {
                *self.0.vacancies.lock() += 1;
                self.0.vacated.notify_one();
            }
        }
        let mut vacancies = self.vacancies.lock();
        self.vacated.wait_while(&mut vacancies, |left| *left == 0);
        *vacancies -= 1;
        drop(vacancies);
        let _place = Place(self);
        work()
    }
}

/// [`hushgrid_runtime::map_in_order`], with this crate's errors.
pub fn map_in_order<Item, Mapped>(
    workers: usize,
    source: impl Iterator<Item = Item> + Send,
    map: impl Fn(Item) -> Result<Mapped> + Sync,
    sink: impl FnMut(Mapped) -> Result<()> + Send,
) -> Result<()> {
    hushgrid_runtime::map_in_order(workers, source, map, sink)
}
