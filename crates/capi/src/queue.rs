//! The batching queue.

use std::ffi::c_void;
use std::ptr;
use std::time::Duration;

use hushgrid::Status;
use hushgrid::queue::{self, Limits, Refusal};

use crate::batch::{Engine, Operation};
use crate::errors::{Code, Failure, HUSHGRID_FULL, Result, guard, invalid};
use crate::pointers::{array, create, free, object};

/// Gathers single requests from any threads into batches.
pub struct Queue(queue::Queue);

/// One request's status and outputs.
pub struct Answer(queue::Answer);

/// Bytes, which it does not own.
#[repr(C)]
pub struct Cell {
    /// Where they start.
    pub data: *const u8,
    /// How many there are.
    pub length: usize,
}

/// Is given an answer that lasts until it returns, or NULL if `code` says that the batch failed.
pub type Callback =
    Option<unsafe extern "C" fn(context: *mut c_void, code: Code, answer: *const Answer)>;

unsafe fn request<'a>(cells: *const Cell, count: usize) -> Result<Vec<&'a [u8]>> {
    // SAFETY: the caller's contract.
    unsafe {
        let cells = array("cells", cells, count)?.iter();
        cells.map(|cell| array("a cell's data", cell.data, cell.length)).collect()
    }
}

/// Makes a queue. A batch starts when it has `batch_size` requests, or its first has waited for
/// `delay_microseconds`. At most `capacity` requests wait or run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_queue_new(
    engine: *const Engine,
    operation: *const Operation,
    batch_size: usize,
    delay_microseconds: u64,
    capacity: usize,
    queue: *mut *mut Queue,
) -> Code {
    let mut limits = Limits::default();
    (limits.batch_size, limits.capacity) = (batch_size, capacity);
    limits.delay = Duration::from_micros(delay_microseconds);
    // SAFETY: the caller's contract.
    unsafe {
        create(queue, || {
            let (engine, operation) = (object("engine", engine)?, object("operation", operation)?);
            Ok(Queue(queue::Queue::new(engine.0.clone(), operation.0.clone(), limits)?))
        })
    }
}

/// Submits a cell for each input, and waits for room and then for the answer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_queue_call(
    queue: *const Queue,
    cells: *const Cell,
    count: usize,
    answer: *mut *mut Answer,
) -> Code {
    // SAFETY: the caller's contract.
    unsafe {
        create(answer, || {
            let Queue(queue) = object("queue", queue)?;
            if queue.is_own_thread() {
                return Err(invalid("a callback cannot wait for its own queue"));
            }
            Ok(Answer(queue.submit(&request(cells, count)?)?.wait()?))
        })
    }
}

/// Copies in a cell for each input, and returns at once. If it gives HUSHGRID_OK, `callback` is
/// called once: on the queue's thread, or on this one if the answer is already there. No batch runs
/// during a callback, so keep it short. It must not throw or jump out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_queue_submit(
    queue: *const Queue,
    cells: *const Cell,
    count: usize,
    callback: Callback,
    context: *mut c_void,
) -> Code {
    guard(|| {
        let callback = callback.ok_or_else(|| invalid("callback is NULL"))?;
        // SAFETY: the caller's contract.
        let ticket = unsafe { object("queue", queue)?.0.try_submit(&request(cells, count)?) };
        let ticket = ticket.map_err(|refusal| match refusal {
            Refusal::Full => Failure(HUSHGRID_FULL, refusal.to_string()),
            _ => invalid(refusal),
        })?;
        let context = context.expose_provenance();
        ticket.then(move |outcome| {
            let mut answer = None;
            let code = guard(|| Ok(outcome.map(|found| answer = Some(Answer(found)))?));
            let answer = answer.as_ref().map_or(ptr::null(), ptr::from_ref);
            // SAFETY: the caller vouches for the function, and for its context on any thread.
            unsafe { callback(ptr::with_exposed_provenance_mut(context), code, answer) };
        });
        Ok(())
    })
}

/// Answers every request that the queue has taken, and frees it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_queue_free(queue: *mut Queue) {
    // SAFETY: the caller's contract.
    unsafe { free(queue) }
}

/// 0 if the request succeeded, or its signature is valid. For NULL it is not 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_answer_status(answer: *const Answer) -> u8 {
    // SAFETY: the caller's contract.
    unsafe { answer.as_ref() }.map_or(Status::Fault, |answer| answer.0.status()) as u8
}

/// An output, which lasts as long as the answer. It is empty if the request failed, or there is no
/// such output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_answer_cell(answer: *const Answer, output: usize) -> Cell {
    // SAFETY: the caller's contract.
    let cell = unsafe { answer.as_ref() }.and_then(|answer| answer.0.get(output));
    Cell { data: cell.map_or(ptr::null(), <[u8]>::as_ptr), length: cell.map_or(0, <[u8]>::len) }
}

/// Frees an answer of hushgrid_queue_call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hushgrid_answer_free(answer: *mut Answer) {
    // SAFETY: the caller's contract.
    unsafe { free(answer) }
}
