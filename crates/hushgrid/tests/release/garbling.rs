use crate::{PATIENCE, assert_names};
use hushgrid::Device;
use hushgrid::align::{self, Alphabet, Comparison, Gaps, Matrix, Schedule, compare};
use hushgrid::peer::{Error, Link};
use hushgrid::program::{CompileOptions, Loops, Options, Party, Program, Progress, Summary};
use serde_json::json;
use std::sync::mpsc;

#[test]
fn names() {
    use Schedule::*;
    let alphabets = [Alphabet::Acgt, Alphabet::Dna, Alphabet::Protein, Alphabet::Bytes];
    assert_names("acgt dna protein bytes", &alphabets);
    let schedules: [Schedule; 6] = Schedule::ALL;
    assert_eq!(schedules, [Auto, Serial, Fine, Coarse, Wavefront, Swap]);
    assert_names("auto serial fine coarse wavefront swap", &schedules);
    assert_eq!((Party::A.peer(), Party::B.to_string().as_str()), (Party::B, "b"));
}

#[test]
fn a_local_alignment() {
    let matrix = Matrix::parse(b"  A C\nA 2 -1\nC -1 2\n").unwrap();
    assert_ne!(matrix, Matrix::blosum62());
    let gaps = Gaps::new(3, 1);
    assert_eq!((gaps.open, gaps.extend), (3, 1));
    let local = Comparison::local(matrix, gaps).unwrap();
    let ours = local.read(b">x\nCC\n>y\nAACA\n", Some("y")).unwrap();
    let theirs = ours.comparison().read(b"CACAC", None).unwrap();
    assert_eq!((ours.len(), ours.is_empty()), (4, false));
    let refusal: align::InputError = local.read(b"A!", None).err().unwrap();
    assert!(refusal.to_string().contains('!'));

    let options = align::Options::default();
    let ((score, summary), _): ((u64, align::Summary), _) = Link::play_both(
        PATIENCE,
        |link| compare(&ours, link, &options),
        |link| compare(&theirs, link, &options),
    )
    .unwrap();
    assert!(score == 6 && summary.and_gates > 0);
}

#[test]
fn a_program() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("three.h"), "#define THREE 3\n").unwrap();
    let source = b"#include <three.h>\n\
        int f(int INPUT_A, int INPUT_B) { return INPUT_A * INPUT_B + THREE + FOUR; }";
    let mut options = CompileOptions::default();
    (options.entry, options.unwind) = (Some("f".into()), Some(4));
    (options.defines, options.includes) = (vec!["FOUR=4".into()], vec![folder.path().into()]);
    let programs = [Loops::Parallel, Loops::Sequential, Loops::Unrolled].map(|loops| {
        options.loops = loops;
        let program = Program::compile("f.c", source, &options).unwrap();
        let outputs = program.evaluate(&json!({"INPUT_A": 5, "INPUT_B": 7})).unwrap();
        assert_eq!(outputs, json!({"return": 42}));
        program
    });
    let (ours, theirs) = (&programs[0], Program::from_bytes(&programs[0].to_bytes()).unwrap());
    assert!(matches!(Program::from_bytes(b"no circuit"), Err(Error::Input(_))));

    let (mut options, (sender, steps)) = (Options::default(), mpsc::channel());
    (options.schedule, options.device, options.threads) = (Schedule::Serial, Device::Cpu, Some(1));
    options.on_progress(move |Progress { done, total, .. }| sender.send((done, total)).unwrap());
    let ((outputs, summary), _) = Link::play_both(
        PATIENCE,
        |link| ours.run(Party::A, &json!({"INPUT_A": 2}), link, &options),
        |link| theirs.run(Party::B, &json!({"INPUT_B": 3}), link, &options),
    )
    .unwrap();
    assert_eq!(outputs, json!({"return": 13}));
    let Summary { and_gates, bytes_sent, bytes_received, swapped_regions, device, .. } = summary;
    assert_eq!((and_gates, swapped_regions, device), (ours.and_gates(), 0, Device::Cpu));
    assert!(bytes_sent + bytes_received > 32 * and_gates);
    assert_eq!(steps.try_recv(), Ok((0, and_gates)));
}
