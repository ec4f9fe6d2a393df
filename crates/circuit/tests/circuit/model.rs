use crate::support::{assert_refused, bits, number};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Circuit, MAX_DEPTH, Repeat, Wires};
use std::sync::Arc;

/// `(x, sum) -> (sum + x, sum)`.
fn running_sum() -> Arc<Circuit> {
    let (mut builder, [x, sum]) = Builder::with_words([8, 8]);
    let next = builder.add(&sum, &x);
    builder.finish([next, sum].concat()).unwrap()
}

fn repeated(body: &Arc<Circuit>, count: usize) -> hushgrid_circuit::Result<Arc<Circuit>> {
    let (mut builder, [shared, state]) = Builder::new([8, 8]);
    let each = Wires::default();
    let outputs = builder.repeat(Repeat { body: body.clone(), count, shared, each, state });
    builder.finish(outputs.slice(0..8))
}

#[test]
fn a_loop_gives_its_last_state_and_then_each_result() {
    let (mut builder, [each, state]) = Builder::new([24, 8]);
    let repeat = Repeat { body: running_sum(), count: 3, shared: Wires::default(), each, state };
    let outputs = builder.repeat(repeat);
    let circuit = builder.finish(outputs).unwrap();
    let found = circuit.evaluate(&[1, 2, 4, 10].map(|value| bits(value, 8)).concat());
    assert_eq!(Vec::from_iter(found.chunks(8).map(number)), [17, 10, 11, 13]);
    assert_eq!(circuit.and_gates(), 21);
}

#[test]
fn repeated_and_dead_gates_cost_nothing() {
    let (mut builder, [a, b]) = Builder::with_words([8, 8]);
    builder.multiply(&a, &b);
    builder.lanes(&running_sum(), 1, a.clone().into(), b.clone().into());
    let sums = [builder.add(&a, &b), builder.add(&b, &a)];
    let inverse = builder.not(a[0]);
    assert_eq!(builder.not(inverse), a[0]);
    assert_eq!(builder.finish(sums.concat()).unwrap().and_gates(), 7);
}

#[test]
fn inlining_keeps_the_function_of_random_circuits() {
    let mut dice = Dice(2);
    for _ in 0..60 {
        let circuit = dice.circuit(10, 20, 2, 5);
        let (mut builder, [inputs]) = Builder::with_words([10]);
        let outputs = builder.inline(&circuit, &inputs);
        let (flat, inputs) = (builder.finish(outputs).unwrap(), dice.bits(10));
        assert_eq!(flat.evaluate(&inputs), circuit.evaluate(&inputs));
        let gates = circuit.and_gates() + circuit.free_gates();
        assert_eq!(circuit.flatten().unwrap().gates().len() as u64, gates);
    }
}

#[test]
fn shapes_and_limits_are_checked() {
    let (mut builder, [inputs]) = Builder::new([17]);
    let outputs = builder.lanes(&running_sum(), 1, Wires::default(), inputs.clone());
    assert_refused(builder.finish(outputs), "do not fit");
    assert_refused(Builder::new([1]).0.finish(inputs), "another builder");
    assert_refused(repeated(&running_sum(), usize::MAX), "wires");

    let once = repeated(&running_sum(), 1).unwrap();
    let many = repeated(&once, 1 << 40).unwrap();
    assert_eq!(many.and_gates(), 7 << 40);
    assert_ne!(many.digest(), repeated(&once, 1 << 39).unwrap().digest());
    assert_refused(many.flatten(), "a flat one may have");
    assert_refused(repeated(&many, 1 << 40), "2^56");
    let deepest = (1..MAX_DEPTH).fold(once, |body, _| repeated(&body, 1).unwrap());
    assert_refused(repeated(&deepest, 1), "nest");
}
