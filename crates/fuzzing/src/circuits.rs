//! Sequences, circuit files and C.

use std::path::Path;

use hushgrid_circuit::align::{Alphabet, Comparison, Gaps, Matrix};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Program, format};
use hushgrid_compiler::{Compiled, Options, compile};
use sha2::{Digest, Sha256};

use crate::{Parser, files};

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "fasta",
        feed: |bytes| Comparison::edit(Alphabet::Dna).read(bytes, None).is_ok(),
        seeds: files!["examples/genome-a.fa"],
        quick_rounds: 2000,
    },
    Parser {
        name: "matrix",
        feed: |bytes| {
            Matrix::parse(bytes)
                .and_then(|matrix| Comparison::local(matrix, Gaps::new(11, 1))?.program([2, 2]))
                .is_ok_and(|program| runs(&program))
        },
        seeds: || vec![b"# Scores\n   A  C  G\nA  5 -4 -1\nC -4  5  0\nG -1  0  7\n".into()],
        quick_rounds: 1000,
    },
    Parser {
        name: "circuit",
        // A zero byte parts an SHDL file from its names.
        feed: |bytes| {
            let mut parts = bytes.splitn(2, |&byte| byte == 0);
            format::read(parts.next().unwrap_or_default(), parts.next())
                .is_ok_and(|program| runs(&program))
        },
        seeds: || vec![include_bytes!("../../../examples/less-8.txt").into(), SHDL.into()],
        quick_rounds: 2000,
    },
    Parser {
        name: "c",
        feed: |bytes| c(bytes).is_some_and(|compiled| runs(compiled.program())),
        seeds: SOURCES,
        quick_rounds: 200,
    },
    Parser {
        name: "compiled",
        // The checksum is added here, or no change would get past it.
        feed: |bytes| {
            Compiled::from_bytes(&[bytes, &Sha256::digest(bytes)].concat())
                .is_ok_and(|compiled| runs(compiled.program()))
        },
        seeds: || {
            let without_checksum = |source: Vec<u8>| {
                let bytes = c(&source).expect("a sound program").to_bytes();
                bytes[..bytes.len() - Sha256::output_size()].to_vec()
            };
            SOURCES().into_iter().map(without_checksum).collect()
        },
        quick_rounds: 1000,
    },
];

const SOURCES: fn() -> Vec<Vec<u8>> = files![
    "examples/programs/millionaires.c",
    "examples/programs/auction.c",
    "crates/hushgrid/tests/release/version-1/version-1.c",
];

const SHDL: &[u8] = b"0 input\n1 input\n2 output gate arity 2 table [ 0 0 1 0 ] inputs [ 0 1 ]\n\0\
    Bob input integer \"b\" [ 1 ]\nAlice input integer \"a\" [ 0 ]\nBob output integer \"c\" [ 2 ]\n";

/// A short file can rightly describe a long computation, which is not run.
const MOST_WORK: u64 = 1 << 16;

fn c(source: &[u8]) -> Option<Compiled> {
    compile(Path::new("program.c"), source, &Options::default()).ok()
}

fn runs(program: &Program) -> bool {
    let circuit = program.circuit();
    if circuit.and_gates().saturating_add(circuit.free_gates()).max(circuit.inputs() as u64)
        <= MOST_WORK
    {
        let outputs = circuit.evaluate(&Dice(1).bits(circuit.inputs()));
        assert_eq!(outputs.len(), circuit.outputs().len());
    }
    true
}
