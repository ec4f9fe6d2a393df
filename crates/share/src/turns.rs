//! Groups of lanes that take turns on one thread, so that one computes while another's message travels.
//!
//! A group ends its turn just after it sends. Turns come in a fixed order, so both sides use their
//! triples and their stream alike, however long each step takes.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use crate::Result;

pub(crate) type Task<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + 'a>>;

/// Lets every other group have a turn.
pub(crate) async fn end_turn() {
    let mut has_ended = false;
    poll_fn(
        |_| if std::mem::replace(&mut has_ended, true) { Poll::Ready(()) } else { Poll::Pending },
    )
    .await;
}

/// Gives the tasks their turns in order, until all have ended or one fails.
pub(crate) async fn side_by_side(mut tasks: Vec<Task<'_, ()>>) -> Result<()> {
    poll_fn(|context| {
        let mut index = 0;
        while index < tasks.len() {
            match tasks[index].as_mut().poll(context)? {
                Poll::Ready(()) => drop(tasks.remove(index)),
                Poll::Pending => index += 1,
            }
        }
        if tasks.is_empty() { Poll::Ready(Ok(())) } else { Poll::Pending }
    })
    .await
}

/// Runs a task to its end, and counts in `rounds` how often it had to wait for the peer.
pub(crate) fn finish<T>(task: impl Future<Output = T>, rounds: &mut u64) -> T {
    let (mut task, mut context) = (pin!(task), Context::from_waker(Waker::noop()));
    loop {
        match task.as_mut().poll(&mut context) {
            Poll::Ready(outcome) => return outcome,
            Poll::Pending => *rounds += 1,
        }
    }
}
