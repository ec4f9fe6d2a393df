use std::sync::Arc;

use hushgrid_circuit::{Builder, Circuit, Repeat, Wires, samples};

use super::*;

/// The largest of so many 32-bit numbers, one after another.
fn chain(builder: &mut Builder, numbers: Wires) -> Wires {
    let (mut pair, [a, b]) = Builder::with_words([32, 32]);
    let larger = pair.max(&a, &b);
    let (body, count) = (pair.finish(larger).unwrap(), numbers.len() / 32 - 1);
    let (state, each) = (numbers.slice(0..32), numbers.slice(32..numbers.len()));
    builder.repeat(Repeat { body, count, shared: Wires::default(), each, state })
}

fn plan(circuit: &Circuit, protocol: Protocol, link: &str, card: Card) -> Plan {
    Planner::new(circuit).plan(protocol, link.parse().unwrap(), [Offer { threads: 16, card }; 2]).0
}

#[test]
fn a_deep_chain_is_never_shared_on_a_slow_link() {
    let (mut builder, [numbers]) = Builder::new([32 * 10_000]);
    let largest = chain(&mut builder, numbers);
    let circuit = builder.finish(largest).unwrap();
    for link in ["10Gbit,1ms", "1Gbit,20ms", "100Mbit,80ms", "10Mbit,10ms", "1Mbit,300ms"] {
        assert_eq!(
            plan(&circuit, Protocol::Auto, link, Card::Optional).methods,
            [Method::Garbled],
            "{link}"
        );
        assert_eq!(
            plan(&circuit, Protocol::Share, link, Card::None).methods,
            [Method::Shallow],
            "{link}"
        );
    }
}

#[test]
fn each_region_gets_the_protocol_that_suits_it() {
    let (mut builder, [shared, each]) = Builder::new([64, 16 * 40_000]);
    let wide = builder.lanes(&samples::lane(), 40_000, shared, each);
    let largest = chain(&mut builder, wide);
    let circuit = builder.finish(largest).unwrap();
    let methods = |protocol| plan(&circuit, protocol, "1Gbit,20ms", Card::None).methods;
    assert_eq!(methods(Protocol::Auto), [Method::Shared, Method::Garbled]);
    assert_eq!(methods(Protocol::Garble), [Method::Garbled; 2]);
}

#[test]
fn a_gpu_is_opened_only_where_it_pays() {
    let uses_gpu = |lanes, link| {
        let circuit = Arc::clone(samples::lanes_program(lanes).unwrap().circuit());
        plan(&circuit, Protocol::Auto, link, Card::Optional).uses_gpu
    };
    assert!(uses_gpu(1 << 22, "25Gbit,100us"));
    assert!(!uses_gpu(1 << 14, "25Gbit,100us") && !uses_gpu(1 << 22, "100Mbit,1ms"));
}
