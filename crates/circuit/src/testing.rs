//! Seeded random circuits and data, for tests and benchmarks. None of it is fit for secrets.

use std::sync::Arc;

use crate::{
    Audience, Axis, Builder, Circuit, Grid, Party, Port, Program, Repeat, Wire, Wires, Word,
};

/// The circuit with the first half of its inputs from A, the rest from B, and its outputs for both.
pub fn program(circuit: &Arc<Circuit>) -> Program {
    let (all, half) = (circuit.inputs(), circuit.inputs() / 2);
    let inputs = vec![Port::new("a", Party::A, half), Port::new("b", Party::B, all - half)];
    let outputs = vec![Port::new("result", Audience::Both, circuit.outputs().len())];
    Program::new(Arc::clone(circuit), inputs, outputs).expect("the ports cover the circuit")
}

/// A seeded generator (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    /// 64 bits.
    pub fn roll(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number below `end`.
    pub fn below(&mut self, end: usize) -> usize {
        (self.roll() % end as u64) as usize
    }

    /// `count` bits.
    pub fn bits(&mut self, count: usize) -> Vec<bool> {
        (0..count).map(|_| self.roll() & 1 == 1).collect()
    }

    /// `count` of `choices`, with repeats.
    pub fn picks<T: Copy>(&mut self, choices: &[T], count: usize) -> Vec<T> {
        (0..count).map(|_| choices[self.below(choices.len())]).collect()
    }

    /// A circuit of every kind of step, nested `depth` deep, each repeated up to `most` times.
    pub fn circuit(
        &mut self,
        inputs: usize,
        outputs: usize,
        depth: usize,
        most: usize,
    ) -> Arc<Circuit> {
        let (mut builder, [mut wires]) = Builder::with_words([inputs]);
        wires.extend([Wire::ZERO, Wire::ONE]);
        self.gates(&mut builder, &mut wires);
        for _ in 0..if depth == 0 { 0 } else { 1 + self.below(3) } {
            let set = self.region(&mut builder, &wires, depth - 1, most);
            wires.extend(set.iter());
            self.gates(&mut builder, &mut wires);
        }
        // Every wire reaches an output, so that nothing is dead and any fault can show.
        let mut sums: Word = vec![Wire::ZERO; outputs];
        for (wire, place) in wires.into_iter().zip((0..outputs).cycle()) {
            sums[place] = builder.xor(sums[place], wire);
        }
        builder.finish(sums).expect("the shapes fit")
    }

    /// A nested circuit with so many ANDs.
    pub fn busy_circuit(&mut self, ands: std::ops::Range<u64>) -> Arc<Circuit> {
        let mut circuits = std::iter::repeat_with(|| self.circuit(24, 64, 2, 60));
        circuits.find(|circuit| ands.contains(&circuit.and_gates())).expect("the search has no end")
    }

    fn gates(&mut self, builder: &mut Builder, wires: &mut Word) {
        for _ in 0..1 + self.below(12) {
            let picked = self.picks(wires, 3);
            let product = builder.and(picked[0], picked[1]);
            wires.push(builder.xor(product, picked[2]));
        }
    }

    fn region(
        &mut self,
        builder: &mut Builder,
        wires: &[Wire],
        depth: usize,
        most: usize,
    ) -> Wires {
        let [shared, data, other_data, state] = [(); 4].map(|()| self.below(4));
        let [count, columns] = [(); 2].map(|()| self.below(most + 1));
        let (kind, results) = (self.below(3), 1 + self.below(3));
        let state = if kind == 0 { 0 } else { state };
        let inputs = shared + data + state + if kind == 2 { other_data + results } else { 0 };
        let body = self.circuit(inputs, state + results, depth, most.min(4));
        let mut pick = |count| Wires::from(self.picks(wires, count));
        let (shared, each) = (pick(shared), pick(data * count));
        if kind < 2 {
            return builder.repeat(Repeat { body, count, shared, each, state: pick(state) });
        }
        let rows = Axis { count, data: each, state: pick(state * count) };
        let columns = Axis {
            count: columns,
            data: pick(other_data * columns),
            state: pick(results * columns),
        };
        let (across, down) = builder.grid(Grid { cell: body, shared, rows, columns });
        Wires::concat([&across, &down])
    }
}
