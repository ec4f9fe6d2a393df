//! A server's side of many handshakes at once. Those that overlap share one write to the disk for
//! their pseudonyms, and one batch of the engine for their pairings.

use super::exchange::{Hello, SessionKey, respond};
use super::member::{Member, Ticket};
use super::pseudonym::{Name, Pseudonym, mint, pair};
use crate::Result;
use crate::batcher::Batcher;
use crate::derive::Secret;
use hushgrid_algebra::{Device, Engine, Group};
use hushgrid_channel::wire::Wire;
use parking_lot::Mutex;
use std::sync::Arc;
use std::thread::Scope;
use std::time::{Duration, Instant};

pub struct Desk {
    tickets: Batcher<(), Result<Ticket>>,
    pairings: Batcher<(Arc<Ticket>, Pseudonym), Secret>,
    batches: Arc<Mutex<Batches>>,
}

/// How the pairings were grouped.
#[derive(Clone, Copy, Default)]
pub struct Batches {
    pub count: u64,
    pub largest: usize,
    pub time: Duration,
}

impl Desk {
    pub fn open<'scope>(
        scope: &'scope Scope<'scope, '_>,
        engine: &'scope Engine,
        member: &'scope Member,
    ) -> Self {
        let batches = Arc::new(Mutex::new(Batches::default()));
        let tally = batches.clone();
        let pair_all = move |meetings: &[(Arc<Ticket>, Pseudonym)]| {
            let start = Instant::now();
            let meetings = meetings.iter().map(|(ticket, peer)| (&ticket.credential, *peer));
            let shared = pair(engine, Group::G2, &Vec::from_iter(meetings))?;
            let mut tally = tally.lock();
            tally.count += 1;
            tally.largest = tally.largest.max(shared.len());
            tally.time += start.elapsed();
            Ok(shared)
        };
        let tickets = Batcher::start(scope, |wanted| member.spend(wanted.len()));
        Self { tickets, pairings: Batcher::start(scope, pair_all), batches }
    }

    /// Runs one throwaway pairing, so that no caller waits while a GPU's kernels are compiled.
    pub fn warm_up(engine: &Engine) -> Result<()> {
        let cpu = Engine::with_threads(Device::Cpu, Some(1))?;
        let credentials = mint(&cpu, &[1; 32].into(), (&Name::new("nobody")?, &[0; 32]), 1)?;
        pair(engine, Group::G2, &[(&credentials[0], [0; 32])]).map(drop)
    }

    pub fn spend(&self) -> Result<Ticket> {
        self.tickets.ask(())?
    }

    pub fn respond(
        &self,
        wire: &Wire,
        hello: &Hello,
        ticket: Ticket,
    ) -> Result<Option<SessionKey>> {
        let ticket = Arc::new(ticket);
        respond(wire, hello, &ticket, || self.pairings.ask((ticket.clone(), hello.pseudonym())))
    }

    pub fn batches(&self) -> Batches {
        *self.batches.lock()
    }
}
