//! Peers that want something else, or break the protocol.

use crate::support::{TIMEOUT, options, together};
use hushgrid_channel::Error;
use hushgrid_channel::{Channel, Job, Link, Stream};
use hushgrid_circuit::Party;
use hushgrid_circuit::align::{Alphabet, Comparison};
use hushgrid_circuit::samples;
use hushgrid_ot::{SoftSpoken, Source};
use hushgrid_programs::{Schedule, compare, run};

#[test]
fn a_mismatch_is_named_on_both_sides() {
    let side = |link, (lanes, party, schedule)| {
        let program = samples::lanes_program(lanes).unwrap();
        run(&program, party, &vec![false; program.input_bits(party)], link, &options(schedule, 1))
            .unwrap_err()
    };
    for (theirs, reason) in [
        ((2, Party::B, Schedule::Auto), "circuit's hash"),
        ((1, Party::A, Schedule::Auto), "both are party a"),
        ((1, Party::B, Schedule::Fine), "schedule"),
    ] {
        let links = Link::loopback(TIMEOUT).unwrap();
        let errors =
            together(|| side(links.0, (1, Party::A, Schedule::Auto)), || side(links.1, theirs));
        for error in [errors.0, errors.1] {
            assert!(matches!(&error, Error::Mismatch(text) if text.contains(reason)), "{error}");
        }
    }
}

/// What an evaluator with a sequence of one base says of a garbler that follows `script`.
fn complaint_about(script: impl FnOnce(Stream) + Send) -> String {
    let (listener, connector) = Link::loopback(TIMEOUT).unwrap();
    let job = Job::new("align")
        .with("method", "edit")
        .with("alphabet", "dna")
        .with("max-distance", "none");
    let job = job.with("garbling version", 2).with("sharing version", 1);
    let job =
        job.with("schedule", "auto").with("--security", "semi-honest").with("--protocol", "garble");
    let sequence = Comparison::edit(Alphabet::Dna).read(b"A", None).unwrap();
    let garbler = || {
        let channel = Channel::open(listener, &job).unwrap();
        script(channel.stream(0));
        channel
    };
    match together(|| compare(&sequence, connector, &options(Schedule::Auto, 1)), garbler).0 {
        Err(Error::Peer(complaint)) => complaint,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_peer_chooses_no_allocation() {
    assert!(complaint_about(|stream| _ = stream.exchange(u32::MAX)).contains("too long"));
    let greet =
        |stream: Stream, threads: u8| _ = (stream.exchange(1u32), stream.exchange([0, threads, 0]));
    for threads in [0, 200] {
        assert!(complaint_about(|stream| greet(stream, threads)).contains("number of threads"));
    }
    for (length, reason) in [(u32::MAX, "too long"), (0, "ends inside a piece")] {
        let complaint = complaint_about(|stream| {
            greet(stream, 1);
            stream.send(&[7u128]).unwrap();
            let mut sender = SoftSpoken.sender(stream, 1).unwrap();
            sender.correlated(stream, 4).unwrap();
            stream.send(&[8u128]).unwrap();
            stream.send(&[length]).unwrap();
        });
        assert!(complaint.contains(reason), "{complaint}");
    }
}
