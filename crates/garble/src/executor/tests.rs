//! A reused tweak can leak Δ while every answer stays right, so it is tested for directly.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use hushgrid_circuit::testing::{Dice, program};
use hushgrid_circuit::{Circuit, Gate, Netlist, Op, Party, Program, Wire};
use hushgrid_protocols::channel::Link;

use crate::labels::Label;
use crate::processor::{Core, Piece};
use crate::{Error, Options, Processor, Result, Schedule, Summary, lock};

/// For each salt: the offset, every ordinal, and every row of the tables.
type Log = Arc<Mutex<HashMap<Label, (Label, Vec<u64>, Vec<Label>)>>>;

struct Spy(Box<dyn Core>, Log);

impl Core for Spy {
    fn run(&mut self, piece: Piece) -> Result<()> {
        let Piece { keys, first_ordinal, tables, .. } = piece;
        self.0.run(Piece { tables: &mut *tables, ..piece })?;
        if keys.is_garbler {
            let mut log = lock(&self.1);
            let (_, ordinals, rows) = log.entry(keys.salt).or_insert((*keys.delta, vec![], vec![]));
            ordinals.extend((first_ordinal..).take(tables.len() / 2));
            rows.extend_from_slice(tables);
        }
        Ok(())
    }
}

fn play(program: &Program, schedule: Schedule, processor: Processor) -> Result<Summary> {
    let options =
        Options { schedule, threads: Some(4), processor: Some(processor), ..Options::default() };
    let side = |party, link| {
        crate::run(program, party, &vec![true; program.input_bits(party)], link, &options)
    };
    let sides = Link::play_both(
        Duration::from_secs(60),
        |link| side(Party::A, link),
        |link| side(Party::B, link),
    );
    sides.map(|((_, summary), _)| summary)
}

/// Every gate reads the same labels, so two tables are equal exactly when their tweaks are.
fn identical_gates(count: usize) -> Arc<Circuit> {
    let gates = vec![Gate { op: Op::And, inputs: [Wire::ONE; 2] }; count];
    Circuit::of_netlist(Netlist::new(0, gates, vec![]).unwrap()).unwrap()
}

#[test]
fn no_tweak_repeats_under_any_schedule() {
    let mut dice = Dice(11);
    let nested = [(); 2].map(|()| dice.busy_circuit(20_000..200_000));
    let mut offsets = HashSet::new();
    for (circuit, schedule) in
        nested.iter().chain([&identical_gates(70_000)]).flat_map(|c| Schedule::ALL.map(|s| (c, s)))
    {
        let log = Log::default();
        let (shared, fastest) = (Arc::clone(&log), Processor::on_cpu().swap_remove(0));
        let spy = Processor::new("spy", move || Spy(fastest.core(), Arc::clone(&shared)));
        let summary = play(&program(circuit), schedule, spy).unwrap();

        let log = std::mem::take(&mut *lock(&log));
        assert_eq!(log.len(), if summary.swapped_regions > 0 { 2 } else { 1 });
        let (mut all_ordinals, mut all_rows) = (Vec::new(), HashSet::new());
        for (delta, ordinals, rows) in log.into_values() {
            assert!(delta & 1 == 1 && offsets.insert(delta), "each direction has a fresh offset");
            all_ordinals.extend(ordinals);
            // With equal tweaks and labels, a gate's two rows would differ only by the offset.
            all_rows.extend(rows.iter().map(|row| *row.min(&(row ^ delta))));
        }
        all_ordinals.sort_unstable();
        assert!(all_ordinals.into_iter().eq(0..circuit.and_gates()), "{schedule}");
        assert_eq!(all_rows.len() as u64, 2 * circuit.and_gates(), "{schedule}");
    }
}

#[test]
fn a_failing_device_stops_both_sides_with_its_own_error() {
    struct Failing(Box<dyn Core>);
    impl Core for Failing {
        fn run(&mut self, piece: Piece) -> Result<()> {
            if piece.keys.is_garbler && piece.first_ordinal > 40_000 {
                return Err(Error::System("the card fell out".into()));
            }
            self.0.run(piece)
        }
    }
    let failing = Processor::new("failing", || Failing(Processor::on_cpu()[0].core()));
    let error = play(&program(&identical_gates(70_000)), Schedule::Fine, failing).unwrap_err();
    assert_eq!(error.to_string(), "the card fell out");
}
