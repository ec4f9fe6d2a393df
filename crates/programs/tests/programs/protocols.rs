//! Sharing and garbling as a user meets them: with real OTs, over TLS.

use crate::support::{TIMEOUT, check, options, together};
use hushgrid_channel::{Channel, Error, Job, Link, Stream};
use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix, plain};
use hushgrid_circuit::testing::{Dice, program};
use hushgrid_circuit::{Party, samples};
use hushgrid_programs::{Options, Protocol, Schedule, Security, Summary, compare, run};
use hushgrid_share::Processor;

fn under(protocol: Protocol, threads: usize) -> Options {
    let mut options = options(Schedule::Auto, threads);
    options.protocol = protocol;
    options
}

#[test]
fn random_circuits_are_right_under_every_protocol_and_pairing() {
    let gpu = hushgrid_testkit::gpu(Processor::gpu(0));
    let (gpu, mut dice) = (gpu.unwrap_or_else(|| Processor::emulated_gpu().unwrap()), Dice(51));
    for round in 0..24 {
        let protocol = [Protocol::Share, Protocol::Share, Protocol::Auto][round % 3];
        let [a, b] = [1, 2].map(|side| {
            let mut options = under(protocol, 1 + dice.below(4));
            options.sharing = (round & side != 0).then(|| gpu.clone());
            options
        });
        let circuit = if round < 12 {
            dice.circuit(round % 7, round % 5, round % 4, 4)
        } else {
            dice.busy_circuit(20_000..300_000)
        };
        let summary = check(&program(&circuit), [&a, &b], &mut dice);
        assert!(protocol == Protocol::Auto || summary.protocol == "share");
    }
}

#[test]
fn alignments_on_shares_give_the_textbook_answer() {
    let local = Comparison::local(Matrix::blosum62(), Gaps::new(12, 7)).unwrap();
    let (options, mut dice) = (under(Protocol::Share, 2), Dice(52));
    for (comparison, longest) in [(Comparison::edit(Alphabet::Dna), 300), (local, 30)] {
        for lengths in [[0, 0], [0, 5], [1, 40], [longest, longest - 7]] {
            let [a, b] = lengths.map(|n| comparison.read(&dice.picks(b"ACGT", n), None).unwrap());
            let side = |own, link| compare(own, link, &options);
            let (ours, theirs) =
                Link::play_both(TIMEOUT, |link| side(&a, link), |link| side(&b, link)).unwrap();
            assert_eq!([ours.0, theirs.0], [plain::compare(&comparison, a.codes(), b.codes()); 2]);
        }
    }
}

#[test]
fn ten_million_shared_ands_take_under_seven_million_bytes() {
    let options = under(Protocol::Share, 2);
    let summary = check(&samples::lanes_program(4883).unwrap(), [&options; 2], &mut Dice(53));
    let each = (summary.bytes_sent + summary.bytes_received) as f64 / summary.and_gates as f64;
    assert!(summary.and_gates / 1000 == 10_000 && each < 0.7, "{each} bytes an AND");
    assert_eq!(summary.rounds, 32);
}

#[test]
fn dual_execution_is_right_for_twice_the_bytes_and_refuses_what_would_undo_it() {
    let (program, mut dice) = (samples::lanes_program(600).unwrap(), Dice(54));
    let mut options = under(Protocol::Auto, 3);
    options.security = Security::DualExecution;
    let Summary { bytes_sent, bytes_received, and_gates, .. } =
        check(&program, [&options; 2], &mut dice);
    assert_eq!([bytes_sent, bytes_received].map(|bytes| bytes / and_gates), [32; 2]);
    for (protocol, schedule) in
        [(Protocol::Share, Schedule::Auto), (Protocol::Auto, Schedule::Swap)]
    {
        (options.protocol, options.schedule) = (protocol, schedule);
        let (inputs, link) =
            (vec![false; program.input_bits(Party::A)], Link::loopback(TIMEOUT).unwrap().0);
        let error = run(&program, Party::A, &inputs, link, &options).unwrap_err();
        assert!(matches!(&error, Error::Input(text) if text.contains("leave out")), "{error}");
    }
}

#[test]
fn another_protocol_is_named_on_both_sides() {
    let program = samples::lanes_program(1).unwrap();
    let side = |party, link, protocol| {
        let inputs = vec![false; program.input_bits(party)];
        run(&program, party, &inputs, link, &under(protocol, 1)).unwrap_err()
    };
    let links = Link::loopback(TIMEOUT).unwrap();
    let errors = together(
        || side(Party::A, links.0, Protocol::Share),
        || side(Party::B, links.1, Protocol::Auto),
    );
    for error in [errors.0, errors.1] {
        assert!(matches!(&error, Error::Mismatch(text) if text.contains("--protocol")), "{error}");
    }
}

/// What party b says of a party a that greets it, and then follows `script`.
fn complaint_about(script: impl FnOnce(&Channel, Stream) + Send) -> String {
    let (program, (listener, connector)) =
        (samples::lanes_program(200).unwrap(), Link::loopback(TIMEOUT).unwrap());
    let job = Job::new("run").with("the circuit's hash", program.digest());
    let job = job.with("garbling version", 2).with("sharing version", 1);
    let job =
        job.with("schedule", "auto").with("--security", "semi-honest").with("--protocol", "share");
    let leader = || {
        let channel = Channel::open(listener, &job).unwrap();
        channel.stream(0).exchange([0u8, 1, 0]).unwrap();
        script(&channel, channel.stream(0));
        channel
    };
    let (inputs, options) = (vec![false; program.input_bits(Party::B)], under(Protocol::Share, 1));
    match together(|| run(&program, Party::B, &inputs, connector, &options), leader).0 {
        Err(Error::Peer(complaint)) => complaint,
        other => panic!("{:?}", other.err()),
    }
}

#[test]
fn a_peer_that_breaks_the_plan_or_leaves_is_named() {
    let plan =
        |stream: Stream, method: u8| _ = (stream.send(&[u64::MAX]), stream.send(&[0, 0, method]));
    assert!(
        complaint_about(|_, stream| _ = stream.send(&[1u64 << 40])).contains("probes the link")
    );
    for method in [0, 3] {
        assert!(complaint_about(|_, stream| plan(stream, method)).contains("another protocol"));
    }
    let complaint = complaint_about(|channel, stream| {
        plan(stream, 1);
        _ = channel.stream(15).send(&[0u8; 5]).and(channel.stream(14).send(&[0u8; 5]));
    });
    assert!(complaint.contains("it sent 5 bytes where"), "{complaint}");
    let complaint = complaint_about(|channel, stream| {
        plan(stream, 1);
        _ = channel.stream(14).receive::<u8>(32);
        channel.abort();
    });
    assert!(complaint.contains("closed the connection"), "{complaint}");
}
