//! Changes messages before they are encrypted, to test what the receiver makes of them.

use parking_lot::Mutex;
use std::cell::Cell;

type Tamper = Box<dyn Fn(&mut [u8]) + Send>;

static TAMPER: Mutex<Option<Tamper>> = Mutex::new(None);

/// Has `tamper` see every message that this process sends while `work` runs.
pub fn during<T>(tamper: impl Fn(&mut [u8]) + Send + 'static, work: impl FnOnce() -> T) -> T {
    *TAMPER.lock() = Some(Box::new(tamper));
    let outcome = work();
    *TAMPER.lock() = None;
    outcome
}

pub(crate) fn changed(message: &[u8]) -> Option<Vec<u8>> {
    TAMPER.lock().as_ref().map(|tamper| {
        let mut message = message.to_vec();
        tamper(&mut message);
        message
    })
}

thread_local! {
    /// How many bytes this thread's wires have carried, in both directions, and which to change.
    static TRAFFIC: Cell<(usize, Option<usize>)> = const { Cell::new((0, None)) };
}

/// Runs `work` with one byte of its messages changed inside TLS, as a lying peer would change it.
/// It also gives the number of bytes that passed.
pub fn with_one_byte<T>(target: Option<usize>, work: impl FnOnce() -> T) -> (T, usize) {
    TRAFFIC.set((0, target));
    (work(), TRAFFIC.take().0)
}

pub(crate) fn passing(mut message: Vec<u8>) -> Vec<u8> {
    let (passed, target) = TRAFFIC.get();
    TRAFFIC.set((passed + message.len(), target));
    if let Some(at) = target
        && let Some(byte) = at.checked_sub(passed).and_then(|at| message.get_mut(at))
    {
        *byte ^= ((at * 167) as u8).max(1);
    }
    message
}
