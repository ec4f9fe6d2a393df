//! Moving values to secret places by networks of exchanges. Each layer is a loop, and becomes lanes.

use super::select::COMPARED_DEPTH;
use super::{Graph, Int, Number, Op, Range};

/// The places that a layer compares, the lower first.
pub type Layer = Vec<[usize; 2]>;

/// Batcher's merge exchange, which sorts any number of values (Knuth, algorithm 5.2.2 M).
pub fn sorting_layers(count: usize) -> impl Iterator<Item = Layer> {
    let halves =
        |top: usize| std::iter::successors(Some(top), |x| Some(x / 2)).take_while(|&x| x > 0);
    let top = count.next_power_of_two() / 2;
    let passes = halves(top).flat_map(move |bit| {
        let later =
            halves(top).take_while(move |&far| far > bit).map(move |far| (bit, bit, far - bit));
        [(bit, 0, bit)].into_iter().chain(later)
    });
    passes.map(move |(bit, side, distance)| layer(count, bit, side, distance))
}

/// Sorts values that first fall and then rise.
pub fn merging_layers(count: usize) -> impl Iterator<Item = Layer> {
    (0..count.next_power_of_two().ilog2()).rev().map(move |log| layer(count, 1 << log, 0, 1 << log))
}

fn layer(count: usize, bit: usize, side: usize, distance: usize) -> Layer {
    let lower = (0..count.saturating_sub(distance)).filter(|place| place & bit == side);
    lower.map(|place| [place, place + distance]).collect()
}

/// One of a run of writes to an array, at an index that rises by 0 or 1 each time.
#[derive(Clone, Copy)]
pub struct Append {
    pub when: Number,
    pub value: Number,
    /// What the index has risen by since the last.
    pub rise: Number,
    pub at: u32,
}

impl Graph {
    /// Does `work` for each item, as the iterations of a loop.
    pub fn each<T, U>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut work: impl FnMut(&mut Self, T) -> U,
    ) -> Vec<U> {
        self.open_loop(None);
        let iteration = |item| {
            let result = work(self, item);
            self.end_iteration();
            result
        };
        let results = items.into_iter().map(iteration).collect();
        self.close_loop();
        results
    }

    /// An operation that is never folded, so that it is alike in every iteration.
    pub fn rigid(&mut self, op: Op, int: Int, operands: &[Number]) -> Number {
        let operand = |which| operands.get(which).copied().unwrap_or(Number::ZERO);
        self.push(op, int, [0, 1, 2].map(operand), int.range())
    }

    pub fn swap_if(&mut self, swaps: Number, int: Int, values: &mut [Number], [i, j]: [usize; 2]) {
        [values[i], values[j]] = [[j, i], [i, j]]
            .map(|[a, b]| self.rigid(Op::Select, int, &[values[a], values[b], swaps]));
    }

    /// Every running total, in twice the operations and the logarithm of the depth.
    pub fn prefixes(&mut self, op: Op, int: Int, values: &mut [Number]) {
        let (count, levels) = (values.len(), values.len().max(1).ilog2());
        let rising = (0..levels).map(|log| (1 << log, (2 << log) - 1));
        for (reach, first) in rising.chain((0..levels).rev().map(|log| (1 << log, (3 << log) - 1)))
        {
            self.each((first..count).step_by(2 * reach), |this, place| {
                let operands = [values[place - reach], values[place], Number::ZERO];
                let range = Range::of(op, int, operands.map(|operand| this.range(operand)));
                values[place] = this.push(op, int, operands, range);
            });
        }
    }

    /// What some writes leave at each index from the least that `start`, the first index, can be:
    /// whether there is a value, and the value.
    ///
    /// Write k starts at the highest index that it could have. It then moves down by each bit of its
    /// distance, the lowest first, and in that order no two ever meet.
    pub fn compact(&mut self, start: Number, appends: &[Append], int: Int) -> Vec<[Number; 2]> {
        let first = self.range(start);
        let slack = (first.high - first.low) as usize;
        let most = Range::point((slack + appends.len() - 1) as i128).format();
        let mut distances = self.each(appends, |this, append| this.not(append.rise));
        distances[0] = self.binary(Op::Subtract, Int::LONG, Number::Known(first.high), start);
        self.prefixes(Op::Add, most, &mut distances);

        // A record is a bit that says it is there, its distance, and its value. A gap is all zeros.
        let value = self.joined_numbers(appends.iter().map(|append| append.value)).format();
        let stayers = self.last_writes(appends, int);
        let (mut route, mut records) =
            (Int::unsigned(most.bits + 1), vec![[Number::ZERO; 2]; slack]);
        records.extend(self.each(
            stayers.into_iter().zip(distances),
            |this, ([stays, own], distance)| {
                let marked = this.rigid(Op::Or, route, &[distance, Number::Known(1 << most.bits)]);
                [(route, marked), (value, own)]
                    .map(|(int, part)| this.rigid(Op::Select, int, &[part, Number::ZERO, stays]))
            },
        ));
        for log in 0..most.bits {
            route.bits -= 1;
            let parted = self.each(&records, |this, &[path, own]| {
                let moves = this.rigid(Op::Cast, Int::BOOL, &[path]);
                let path = this.rigid(Op::ShiftRight, route, &[path, Number::ONE]);
                [(route, path), (value, own)].map(|(int, part)| {
                    let moving = this.rigid(Op::Select, int, &[part, Number::ZERO, moves]);
                    [this.rigid(Op::Xor, int, &[part, moving]), moving]
                })
            });
            records = self.each(0..parted.len(), |this, place| {
                [(0, route), (1, value)].map(|(part, int)| {
                    let arriving =
                        parted.get(place + (1 << log)).map_or(Number::ZERO, |x| x[part][1]);
                    this.rigid(Op::Xor, int, &[parted[place][part][0], arriving])
                })
            });
        }
        records
    }

    /// For each write, whether it is the last chance of its index and that has been written; and
    /// with what. If the index rises just when it is written, as is usual, this takes no gates.
    fn last_writes(&mut self, appends: &[Append], int: Int) -> Vec<[Number; 2]> {
        let (mut written, mut value) = (Number::ZERO, Number::ZERO);
        let leaves = appends.iter().skip(1).map(|append| append.rise).chain([Number::ONE]);
        self.each(appends.iter().zip(leaves), |this, (append, leaves)| {
            if written == Number::ZERO && this.same(append.when, leaves, COMPARED_DEPTH) {
                return [append.when, append.value];
            }
            value = match written {
                Number::ZERO => append.value,
                _ => this.select(int, append.when, append.value, value),
            };
            let has = this.either(append.when, written);
            let stays = this.both(has, leaves);
            written = this.binary(Op::Xor, Int::BOOL, has, stays);
            [stays, value]
        })
    }
}
