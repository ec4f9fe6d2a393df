//! The caller's side of the exchange: its keys' words, from a server that sees none of them.

use super::file::Index;
use super::messages::{PROTOCOL, Verdict, batches, check_verdict, greeting};
use super::{tag, watched};
use crate::storage::key_set::KeySet;
use crate::storage::shelf::{Batch, Shelf};
use crate::{Error, Options, Result, Stage};
use hushgrid_algebra::Engine;
use hushgrid_channel::threads::{join, start};
use hushgrid_channel::wire::{Terms, Wire};
use hushgrid_channel::{Fingerprint, Identity, Proxy, violation};
use hushgrid_service::oprf::{Element, Questions};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

/// The batches that may await their answers: 8 MB on the wire, and as much again in memory.
const BATCHES_AHEAD: usize = 16;

type Asked = Questions<[u8; 16]>;

/// The way to an index's server.
pub struct Remote {
    address: String,
    terms: Terms,
}

impl Remote {
    /// The server at `HOST:PORT`, which must have the fingerprint `peer`. `timeout` limits the wait
    /// for it to come, and for each of its messages.
    pub fn new(address: &str, identity: &Identity, peer: Fingerprint, timeout: Duration) -> Self {
        let terms = Terms::between(PROTOCOL, identity, &[peer], timeout);
        Self { address: address.to_owned(), terms }
    }

    /// Has the calls go through `proxy`.
    pub fn through(mut self, proxy: Proxy) -> Self {
        self.terms.proxy = Some(proxy);
        self
    }

    /// Shelves each key's words with its number. It gives the bytes sent and received.
    pub(super) fn ask(
        &self,
        engine: &Engine,
        index: &Index,
        (keys, options): (&KeySet, &Options),
        words: &Shelf,
    ) -> Result<(u64, u64)> {
        let (wire, greeted) = self.terms.reach(&self.address)?;
        if greeted != greeting(index.head.publisher) {
            return Err(Error::Peer(format!(
                "{} is not this server's index: it was built under another secret",
                index.path.display()
            )));
        }
        let exchange = Exchange { engine, wire: &wire, keys, options };
        watched(|| wire.close(), || exchange.run(&index.head.publisher.oprf_key, words))?;
        Ok(wire.traffic())
    }
}

struct Exchange<'a> {
    engine: &'a Engine,
    wire: &'a Wire,
    keys: &'a KeySet,
    options: &'a Options,
}

impl Exchange<'_> {
    fn run(&self, public: &Element, words: &Shelf) -> Result<()> {
        self.wire.send(&[&self.keys.len().to_le_bytes()])?;
        let verdict: Verdict = bytemuck::cast(self.wire.receive::<32>()?);
        check_verdict(verdict, self.keys.len())?;
        let (sent, unanswered) = mpsc::sync_channel(BATCHES_AHEAD);
        std::thread::scope(|scope| {
            let sender = start(scope, || self.send(sent))?;
            // Closing frees a sender that the server has left blocked.
            let received =
                self.receive(unanswered, public, words).inspect_err(|_| self.wire.close());
            received.and(join(sender))
        })
    }

    fn send(&self, sent: SyncSender<Asked>) -> Result<()> {
        for batch in batches(self.keys.len()) {
            let inputs = self.keys.numbered(batch)?.into_iter().map(tag::input_of).collect();
            let questions = Questions::new(self.engine, inputs)?;
            self.wire.send(&[questions.blinded.as_flattened()])?;
            if sent.send(questions).is_err() {
                // The receiver has failed, and says why.
                break;
            }
        }
        Ok(())
    }

    fn receive(&self, unanswered: Receiver<Asked>, public: &Element, words: &Shelf) -> Result<()> {
        for (numbers, questions) in batches(self.keys.len()).zip(unanswered) {
            let mut answer = questions.blank_answer();
            self.wire.receive_into(answer.as_flattened_mut())?;
            let outputs = questions.finish(self.engine, public, &answer)?;
            let outputs =
                outputs.ok_or_else(|| violation("the proof of its answers does not hold"))?;
            let mut batch = Batch::default();
            for (number, &output) in numbers.clone().zip(outputs.iter()) {
                let found = tag::words_of(output);
                batch.push(tag::partition_of(found), &[found[0], found[1], number]);
            }
            words.add(&batch)?;
            self.options.report(Stage::Matching, numbers.end, self.keys.len());
        }
        Ok(())
    }
}
