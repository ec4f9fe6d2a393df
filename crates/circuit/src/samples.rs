//! Circuits of Toffoli gates, an AND and an XOR each, in which every gate matters to the output.

use std::sync::Arc;

use crate::testing::program;
use crate::{Builder, Circuit, Program, Repeat, Result, Wires, Word};

const LANE_WIDTH: usize = 64;
const LANE_ROUNDS: usize = 32;
/// The last inputs of a [`lane`], which differ from one to the next.
pub const LANE_OWN_INPUTS: usize = 16;

fn round(builder: &mut Builder, state: &[crate::Wire]) -> Word {
    let near = |index: usize| state[index % state.len()];
    let toffoli = |index| {
        let product = builder.and(near(index + 1), near(index + 3));
        builder.xor(near(index + 7), product)
    };
    (0..state.len()).map(toffoli).collect()
}

/// 2,048 ANDs.
pub fn lane() -> Arc<Circuit> {
    let (mut builder, [shared, own]) = Builder::with_words([LANE_WIDTH, LANE_OWN_INPUTS]);
    let mut state =
        Vec::from_iter(shared.iter().zip(own.iter().cycle()).map(|(&a, &b)| builder.xor(a, b)));
    for _ in 0..LANE_ROUNDS {
        state = round(&mut builder, &state);
    }
    let sums = Vec::from_iter(state.chunks(8).map(|byte| builder.parity(byte)));
    builder.finish(sums).expect("a small flat circuit")
}

/// Independent lanes of 2,048 ANDs.
pub fn lanes_program(count: usize) -> Result<Program> {
    let (mut builder, [shared, each]) =
        Builder::new([LANE_WIDTH, LANE_OWN_INPUTS.saturating_mul(count)]);
    let outputs = builder.lanes(&lane(), count, shared, each);
    Ok(program(&builder.finish(outputs)?))
}

/// A loop over one level of `width` ANDs, which only the fine-grained schedule can share out.
pub fn wide_program(width: usize, count: usize) -> Result<Program> {
    let (mut builder, [state]) = Builder::with_words([width]);
    let next = round(&mut builder, &state);
    let body = builder.finish(next)?;
    let (mut builder, [state]) = Builder::new([width]);
    let outputs = builder.repeat(Repeat {
        body,
        count,
        shared: Wires::default(),
        each: Wires::default(),
        state,
    });
    Ok(program(&builder.finish(outputs)?))
}
