//! Gathers the requests of many threads into batches.
//!
//! Nothing waits for a batch to fill: the next one is whatever came while the last one ran.

use crate::{Error, Result};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::thread::Scope;

/// Its worker ends when it is dropped.
pub struct Batcher<Request, Reply>(Sender<(Request, SyncSender<Result<Reply>>)>);

impl<Request: Send, Reply: Send> Batcher<Request, Reply> {
    /// `work` gives one reply for each request, in order.
    pub fn start<'scope>(
        scope: &'scope Scope<'scope, '_>,
        work: impl Fn(&[Request]) -> Result<Vec<Reply>> + Send + 'scope,
    ) -> Self
    where
        Request: 'scope,
        Reply: 'scope,
    {
        let (sender, queue) = mpsc::channel::<(Request, SyncSender<_>)>();
        // Without its thread, every request fails.
        _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            for first in &queue {
                let (requests, waiting): (Vec<_>, Vec<_>) =
                    [first].into_iter().chain(queue.try_iter()).unzip();
                let mut replies = work(&requests).map(Vec::into_iter);
                for waiter in waiting {
                    let _ = waiter.send(match &mut replies {
                        Ok(replies) => replies.next().ok_or_else(lost),
                        Err(error) => Err(Error::System(error.to_string())),
                    });
                }
            }
        });
        Self(sender)
    }

    /// Waits for the reply.
    pub fn ask(&self, request: Request) -> Result<Reply> {
        let (waiter, reply) = mpsc::sync_channel(1);
        self.0.send((request, waiter)).map_err(|_| lost())?;
        reply.recv().map_err(|_| lost())?
    }
}

fn lost() -> Error {
    Error::System("a batch gave no reply".into())
}
