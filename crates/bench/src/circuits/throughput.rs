//! Garbling alone, into memory. The tables are then evaluated, and every output label is checked.

use parking_lot::Mutex;
use std::sync::Arc;
use std::thread;

use hushgrid_circuit::testing::Dice;

use super::{RUNS, check, median, rate, time_runs};
use crate::{Error, Result};
use hushgrid_garble::labels::{self, Label, Labels};
use hushgrid_garble::processor::{Card, Core, Piece, Processor};
use hushgrid_garble::role::Keys;
use hushgrid_garble::tape::{GROUP_LANES, Tape};

/// Lanes in each thread's piece, which makes 8 MiB of tables, and pieces for each thread.
const PIECE_LANES: usize = 128;
const PIECES: usize = 4;
/// A GPU takes several pieces to reach its pace, as each thread's copy follows its transfer.
const GPU_PIECES: usize = 16;
/// 4 GiB of tables.
const MOST_LANES: usize = 1 << 16;

struct Sample {
    tape: Tape,
    lanes: usize,
    /// These three are the garbler's and then the evaluator's.
    keys: [Keys; 2],
    inputs: [Labels; 2],
    outputs: [Labels; 2],
    bits: Vec<bool>,
}

pub(super) fn measure(
    name: &str,
    processor: &Processor,
    threads: usize,
    lanes: Option<usize>,
    dice: &mut Dice,
) -> Result<Vec<crate::Measurement>> {
    if lanes.is_some_and(|lanes| !(1..=MOST_LANES).contains(&lanes)) {
        return Err(Error::Input(format!("this benchmark takes 1 to {MOST_LANES} rows")));
    }
    let mut figures = Vec::new();
    let mut record = |scope: &str, sample: Sample, times| {
        let ands = (sample.lanes * sample.tape.ands()) as u64;
        figures.push(rate(median(name, processor.device(), scope.into(), ands, times)));
        sample.check()
    };
    if let Some(card) = processor.card() {
        let mut sample = Sample::new(lanes.unwrap_or(4 * GROUP_LANES * card.blocks()), dice)?;
        let times = sample.resident(card)?;
        record("resident", sample, times)?;
    }
    let pieces = if processor.card().is_some() { GPU_PIECES } else { PIECES };
    let mut sample = Sample::new(lanes.unwrap_or(threads * pieces * PIECE_LANES), dice)?;
    let mut tables = vec![1; 2 * sample.lanes * sample.tape.ands()];
    let cores = |processor: &Processor| Vec::from_iter((0..threads).map(|_| processor.core()));
    let mut garblers = cores(processor);
    let times = time_runs(|| sample.in_host_memory(0, &mut garblers, &mut tables))?;
    sample.in_host_memory(1, &mut cores(&Processor::on_cpu()[0]), &mut tables)?;
    record("host", sample, times).map(|()| figures)
}

impl Sample {
    fn new(lanes: usize, dice: &mut Dice) -> Result<Self> {
        let (tape, garbler) = (hushgrid_garble::tape::sample(), Keys::fresh()?);
        let bits = dice.bits(lanes * tape.inputs());
        let zeros = labels::expand(hushgrid_channel::random::value()?, bits.len());
        let mut active = zeros.clone();
        labels::flip(&mut active, &bits, *garbler.delta);
        let outputs = [(); 2].map(|()| labels::zeros(lanes * tape.outputs()));
        let keys = [garbler.clone(), Keys::evaluator(garbler.salt)];
        Ok(Self { tape, lanes, keys, inputs: [zeros, active], outputs, bits })
    }

    fn resident(&mut self, card: &Arc<Card>) -> Result<Vec<f64>> {
        let mut repeats = vec![self.outputs[0].clone(); RUNS - 1];
        let sides = std::iter::repeat_n(0, RUNS).chain([1]);
        let pieces =
            repeats.iter_mut().chain(&mut self.outputs).zip(sides).map(|(outputs, side)| Piece {
                keys: &self.keys[side],
                tape: &self.tape,
                lanes: self.lanes,
                first_ordinal: 0,
                inputs: &self.inputs[side],
                outputs,
                tables: &mut [],
            });
        Ok(card.run_resident(pieces.collect())?[..RUNS]
            .iter()
            .map(|time| time.as_secs_f64())
            .collect())
    }

    fn in_host_memory(
        &mut self,
        side: usize,
        cores: &mut [Box<dyn Core>],
        tables: &mut [Label],
    ) -> Result<()> {
        let (tape, keys) = (&self.tape, &self.keys[side]);
        let inputs = self.inputs[side].chunks(PIECE_LANES * tape.inputs());
        let outputs = self.outputs[side].chunks_mut(PIECE_LANES * tape.outputs());
        let parts = inputs.zip(outputs).zip(tables.chunks_mut(2 * PIECE_LANES * tape.ands()));
        let pieces = Mutex::new(parts.enumerate().map(|(index, ((inputs, outputs), tables))| {
            let (lanes, first_ordinal) =
                (inputs.len() / tape.inputs(), (index * PIECE_LANES * tape.ands()) as u64);
            Piece { keys, tape, lanes, first_ordinal, inputs, outputs, tables }
        }));
        let next = || pieces.lock().next();
        thread::scope(|scope| {
            let work = |core: &mut Box<dyn Core>| {
                std::iter::from_fn(next).try_for_each(|piece| core.run(piece))
            };
            let threads =
                Vec::from_iter(cores.iter_mut().map(|core| scope.spawn(move || work(core))));
            threads
                .into_iter()
                .try_for_each(|thread| thread.join().expect("a kernel does not panic"))
        })
    }

    fn check(mut self) -> Result<()> {
        let lane = hushgrid_circuit::samples::lane();
        let expected =
            Vec::from_iter(self.bits.chunks(lane.inputs()).flat_map(|bits| lane.evaluate(bits)));
        labels::flip(&mut self.outputs[0], &expected, *self.keys[0].delta);
        check(self.outputs[0] == self.outputs[1])
    }
}
