//! Jobs through a relay that is as slow as a real link.

use hushgrid_algebra::{Device, Engine};
use hushgrid_bench::{Route, select};
use hushgrid_channel::{Channel, Job, Speed};
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Builder, Party, Program, Wire, Wires, samples};
use hushgrid_programs::{Options, Protocol, Schedule, Summary, run};
use std::time::Instant;

/// The seconds of a run whose answer is right, and its summary.
fn relayed(
    link: &str,
    program: &Program,
    protocol: Protocol,
    schedule: Schedule,
) -> (f64, Summary) {
    let (mut options, mut dice) = (Options::default(), Dice(41));
    (options.protocol, options.schedule, options.threads) = (protocol, schedule, Some(2));
    let inputs = [Party::A, Party::B].map(|party| dice.bits(program.input_bits(party)));
    let side = |party: Party, link| run(program, party, &inputs[party as usize], link, &options);
    let (route, started) = (link.parse::<Route>().unwrap(), Instant::now());
    let (a, b) = route.play_both(|a| side(Party::A, a), |b| side(Party::B, b)).unwrap();
    let seconds = started.elapsed().as_secs_f64();
    let clear = program.circuit().evaluate(&program.merge(&inputs[0], &inputs[1]));
    assert!(a.0 == clear && b.0 == clear);
    (seconds, a.1)
}

/// A busy machine can only lose time, so each schedule counts with its best of three runs.
fn assert_gain(program: &Program, one_way: Schedule, least: f64) {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..3 {
        for (swaps, schedule) in [one_way, Schedule::Auto].into_iter().enumerate() {
            let (seconds, summary) = relayed("100Mbit,0ms", program, Protocol::Garble, schedule);
            assert_eq!(summary.swapped_regions, swaps);
            best[swaps] = best[swaps].min(seconds);
        }
    }
    let [before, after] = best;
    eprintln!("{one_way}: {before:.2} s; swapped: {after:.2} s; gain: {:.2}", before / after);
    assert!(before / after >= least);
}

#[test]
fn swapping_roles_gains_on_lanes() {
    assert_gain(&samples::lanes_program(1600).unwrap(), Schedule::Coarse, 1.7);
}

#[test]
fn swapping_roles_gains_on_a_wavefront() {
    let program = Comparison::edit(Alphabet::Dna).program([700; 2]).unwrap();
    assert_gain(&program, Schedule::Wavefront, 1.4);
}

#[test]
fn the_relay_has_the_speed_that_it_is_given() {
    let open = |link| Channel::open(link, &Job::new("probe"));
    let measure = |link| {
        let channel = open(link)?;
        let speed = Speed::measure(channel.stream(0), 1 << 20, |_, bytes, _| bytes <= 4 << 20)?;
        channel.finish().map(|_| speed)
    };
    let answer = |link| open(link).and_then(|it| Speed::answer(it.stream(0)).and(it.finish()));
    let (speed, _) = "40Mbit,200ms".parse::<Route>().unwrap().play_both(measure, answer).unwrap();
    assert!(
        (4e6..6e6).contains(&speed.rate) && (0.2..0.3).contains(&speed.round_trip),
        "{speed:?}"
    );
}

#[test]
fn auto_shares_what_is_wide_garbles_what_is_deep_and_mixes_the_two() {
    let protocol = |program: &Program| {
        relayed("50Mbit,20ms", program, Protocol::Auto, Schedule::Auto).1.protocol
    };
    assert_eq!(protocol(&samples::lanes_program(2000).unwrap()), "share");
    let deep = samples::wide_program(16, 5000).unwrap();
    assert_eq!(protocol(&deep), "garble");

    let (mut builder, [shared, each]) = Builder::new([64, 16 * 2000]);
    let first = builder.lanes(&samples::lane(), 2000, shared.clone(), each.clone());
    let chained = builder.lanes(deep.circuit(), 1, Default::default(), first.slice(0..16));
    let shared = Wires::concat([&chained, &shared.slice(16..64)]);
    let second = builder.lanes(&samples::lane(), 2000, shared, each);
    let constants = [Wire::ONE, Wire::ZERO].into();
    let both = builder.finish(Wires::concat([&first, &second, &constants])).unwrap();
    assert_eq!(protocol(&hushgrid_circuit::testing::program(&both)), "mixed");
}

#[test]
fn a_benchmark_gives_its_link_as_its_scope() {
    let (engine, route) = (Engine::new(Device::Cpu).unwrap(), "1Gbit,2ms".parse().unwrap());
    let run = |name: &str| select(&[name.into()]).unwrap()[0].run_over(&route, &engine, Some(3));
    for name in [
        "garble/and",
        "share/and",
        "local/4",
        "program/logreg",
        "psi/3",
        "handshake/burst",
        "records/lookup",
    ] {
        assert_eq!(run(name).unwrap()[0].scope, "1Gbit,2ms", "{name}");
    }
    assert!(run("sign/p256").unwrap_err().to_string().contains("--link does not apply"));
}

/// The time that a long round trip adds, so that a busy machine counts for little.
#[test]
fn a_small_job_takes_fewer_than_seven_round_trips() {
    let (engine, program) = (Engine::new(Device::Cpu).unwrap(), samples::lanes_program(1).unwrap());
    let psi = |link: &str| {
        let side = |link| {
            let options = hushgrid_matching::Options::new(["id".parse()?]);
            let party = hushgrid_matching::Party::from_stream("table", &b"id\na\n"[..], options)?;
            party.intersect(&engine, link).map(drop)
        };
        let started = Instant::now();
        link.parse::<Route>().unwrap().play_both(side, side).unwrap();
        started.elapsed().as_secs_f64()
    };
    let circuit = |link: &str| relayed(link, &program, Protocol::Auto, Schedule::Auto).0;
    for job in [&psi as &dyn Fn(&str) -> f64, &circuit] {
        let round_trips = (job("1Gbit,600ms") - job("1Gbit,0ms")) / 0.6;
        assert!((4.0..7.0).contains(&round_trips), "{round_trips}");
    }
}
