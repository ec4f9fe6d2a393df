//! What release 0.1.0 promised: every public name, reached through `hushgrid::` alone, and every
//! stored format. A change that needs an edit here breaks somebody's program.

mod batches;
mod garbling;
mod matching;
mod members;
mod peer;
mod queue;
mod stored;
mod traits;

use hushgrid::{Device, Engine};
use std::fmt::{Debug, Display};
use std::str::FromStr;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(60);

fn engine() -> Engine {
    Engine::with_threads(Device::Cpu, Some(2)).unwrap()
}

/// Checks that each value displays as, and parses from, its name, and that no other name parses.
fn assert_names<T: FromStr + Display + Debug + PartialEq>(names: &str, values: &[T]) {
    assert_eq!(Vec::from_iter(values.iter().map(T::to_string)).join(" "), names);
    for (name, value) in names.split(' ').zip(values) {
        assert_eq!(name.parse::<T>().ok().as_ref(), Some(value));
    }
    assert!("no such name".parse::<T>().is_err());
}
