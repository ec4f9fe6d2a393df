//! Triples, made ahead of their use by two threads: one for each direction of OTs.

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::thread::Scope;
use std::time::{Duration, Instant};

use hushgrid_channel::threads::{FirstFailure, stopped};
use hushgrid_channel::{STREAMS, random};
use hushgrid_circuit::Party;
use hushgrid_ot::silent::{Batch, Extension, Form, Role};

use crate::machine::{Machine, Matrix};
use crate::{Result, Setup};

/// Batches that may wait in each direction, of up to 15 million OTs and 4 MB each.
const AHEAD: usize = 8;

/// Hands each triple out once, in the order in which both sides made them.
pub(crate) struct Triples {
    /// As sender, and as receiver.
    makers: [Maker; 2],
    /// A batch from each, and how much of them is used.
    current: Option<([Batch; 2], usize)>,
    /// Ordered, and not yet taken.
    pub coming: u64,
    pub waited: Duration,
}

struct Maker {
    orders: Sender<u64>,
    batches: Receiver<Batch>,
    spares: Sender<Batch>,
}

impl Triples {
    pub fn start<'a>(
        scope: &'a Scope<'a, '_>,
        setup: Setup<'a>,
        failure: &FirstFailure<'a>,
    ) -> Self {
        let makers = [true, false].map(|is_sender| {
            let ((orders, ordered), (spares, spare)) = (mpsc::channel(), mpsc::channel());
            let (made, batches) = mpsc::sync_channel(AHEAD);
            failure.start(scope, move || make(setup, is_sender, &ordered, &made, &spare));
            Maker { orders, batches, spares }
        });
        Self { makers, current: None, coming: 0, waited: Duration::ZERO }
    }

    pub fn order(&mut self, count: u64) {
        self.coming += count;
        // A maker that has failed shows when its batch is wanted.
        self.makers.iter().filter(|_| count > 0).for_each(|maker| _ = maker.orders.send(count));
    }

    /// The rows a, u, b and v of so many triples.
    pub fn take(&mut self, machine: &Machine, count: usize) -> Result<Matrix> {
        let (mut triples, mut taken) = (machine.matrix(4, count)?, 0);
        self.coming -= count as u64;
        while taken < count {
            let (batches, used) = self.current.take().map_or_else(|| self.next(), Ok)?;
            let ots = used..batches[0].count.min(used + count - taken);
            let copied = [0, 1].map(|role| {
                machine.take_ots(&mut triples, [2 * role, taken], &batches[role], ots.clone())
            });
            taken += ots.len();
            let (batches, _) = self.current.insert((batches, ots.end));
            let is_spent = ots.end == batches[0].count;
            copied.into_iter().collect::<Result<()>>()?;
            if is_spent {
                machine.wait()?;
                let spent = self.current.take().into_iter().flat_map(|(batches, _)| batches);
                spent.zip(&self.makers).for_each(|(batch, maker)| _ = maker.spares.send(batch));
            }
        }
        Ok(triples)
    }

    /// Both directions move in step, so a maker that is far ahead never holds the other up.
    fn next(&mut self) -> Result<([Batch; 2], usize)> {
        let start = Instant::now();
        let [sent, received] = self.makers.each_ref().map(|maker| maker.batches.recv());
        self.waited += start.elapsed();
        Ok((sent.and_then(|sent| Ok([sent, received?])).map_err(|_| stopped())?, 0))
    }
}

fn make(
    setup: Setup,
    is_sender: bool,
    orders: &Receiver<u64>,
    made: &SyncSender<Batch>,
    spares: &Receiver<Batch>,
) -> Result<()> {
    let stream =
        setup.channel.stream(STREAMS - 1 - usize::from(is_sender == (setup.party == Party::A)));
    let mut role = match is_sender {
        true => Role::Sender(setup.ots.sender(stream, random::value::<u128>()? | 1)?),
        false => Role::Receiver(setup.ots.receiver(stream)?),
    };
    for count in orders {
        let mut extension =
            Extension::start(stream, &mut role, &setup.processor.ots, count, Form::Bits)?;
        while let Some(batch) = extension.next(stream, spares.try_recv().ok())? {
            made.send(batch).map_err(|_| stopped())?;
        }
    }
    Ok(())
}
