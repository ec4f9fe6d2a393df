//! A reused tweak can leak Δ while every answer stays right, so it is tested for directly.

use parking_lot::Mutex;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use hushgrid_channel::{Channel, memory};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Backend, Circuit, Gate, Input, Netlist, Op, Party, Wire};
use hushgrid_ot::Ideal;

use crate::labels::Label;
use crate::processor::{Core, Piece};
use crate::{Error, Garbling, Processor, Result, Schedule, Setup};

/// For each salt: the offset, every ordinal, and every row of the tables.
type Log = Arc<Mutex<HashMap<Label, (Label, Vec<u64>, Vec<Label>)>>>;

struct Spy(Box<dyn Core>, Log);

impl Core for Spy {
    fn run(&mut self, piece: Piece) -> Result<()> {
        let Piece { keys, first_ordinal, tables, .. } = piece;
        self.0.run(Piece { tables: &mut *tables, ..piece })?;
        if keys.is_garbler {
            let mut log = self.1.lock();
            let (_, ordinals, rows) = log.entry(keys.salt).or_insert((*keys.delta, vec![], vec![]));
            ordinals.extend((first_ordinal..).take(tables.len() / 2));
            rows.extend_from_slice(tables);
        }
        Ok(())
    }
}

/// Computes the circuit twice on one side's shares and the other's, and gives the regions swapped.
fn play(circuit: &Circuit, schedule: Schedule, processor: Processor) -> Result<usize> {
    let (ots, processor, count) = (&Ideal::default(), &processor, &|_| {});
    let bits = [1, 2].map(|seed| Dice(seed).bits(circuit.inputs()));
    let side = |channel: &Channel, party: Party| {
        let setup = Setup {
            channel,
            party,
            ots,
            schedule,
            link_is_slow: false,
            clock: &Default::default(),
            streams: 4,
            threads: 4,
            processor,
            count,
        };
        let (mut garbling, inputs) =
            (Garbling::open(setup)?, [Input::Shared(&bits[party as usize])]);
        garbling.compute(circuit, &inputs)?;
        Ok((garbling.compute(circuit, &inputs)?, garbling.swapped_regions()))
    };
    let (a, b) = memory::play(|a| side(a, Party::A), |b| side(b, Party::B))?;
    let xor = |a: &[bool], b: &[bool]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a ^ b));
    assert_eq!(xor(&a.0, &b.0), circuit.evaluate(&xor(&bits[0], &bits[1])));
    Ok(a.1)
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
        let swapped = play(circuit, schedule, spy).unwrap();

        let log = std::mem::take(&mut *log.lock());
        assert_eq!(log.len(), if swapped > 0 { 2 } else { 1 });
        let (mut all_ordinals, mut all_rows) = (Vec::new(), HashSet::new());
        for (delta, ordinals, rows) in log.into_values() {
            assert!(delta & 1 == 1 && offsets.insert(delta), "each direction has a fresh offset");
            all_ordinals.extend(ordinals);
            // With equal tweaks and labels, a gate's two rows would differ only by the offset.
            all_rows.extend(rows.iter().map(|row| *row.min(&(row ^ delta))));
        }
        all_ordinals.sort_unstable();
        assert!(all_ordinals.into_iter().eq(0..2 * circuit.and_gates()), "{schedule}");
        assert_eq!(all_rows.len() as u64, 4 * circuit.and_gates(), "{schedule}");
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
    let error = play(&identical_gates(70_000), Schedule::Fine, failing).unwrap_err();
    assert_eq!(error.to_string(), "the card fell out");
}
