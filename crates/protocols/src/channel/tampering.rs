//! Changes messages before they are encrypted, to test what the receiver makes of them.

use crate::sync::lock;
use std::sync::Mutex;

type Tamper = Box<dyn Fn(&mut [u8]) + Send>;

static TAMPER: Mutex<Option<Tamper>> = Mutex::new(None);

/// Has `tamper` see every message that this process sends while `work` runs.
pub fn during<T>(tamper: impl Fn(&mut [u8]) + Send + 'static, work: impl FnOnce() -> T) -> T {
    *lock(&TAMPER) = Some(Box::new(tamper));
    let outcome = work();
    *lock(&TAMPER) = None;
    outcome
}

pub(super) fn changed(message: &[u8]) -> Option<Vec<u8>> {
    lock(&TAMPER).as_ref().map(|tamper| {
        let mut message = message.to_vec();
        tamper(&mut message);
        message
    })
}
