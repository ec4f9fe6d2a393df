use crate::support::{assert_refused, bits};
use hushgrid_circuit::format::{read, write_bristol};
use hushgrid_circuit::testing::Dice;
use hushgrid_circuit::{Audience, Party, Port, Program};

const FASHION: &str = "5 10\n2 2 2\n1 3\n\n4 2 0 1 2 3 4 5 MAND\n1 1 1 6 EQ\n2 1 4 6 7 XOR\n1 1 5 8 EQW\n1 1 0 9 INV\n";
const SHDL: &str =
    "// a < b\n0 input //a\n1 input\n2 output gate arity 2 table [ 0 0 1 0 ] inputs [ 0 1 ]\n";
const NAMES: &str = "Bob input integer \"b\" [ 1 ]\nAlice input integer \"a[0]\" [ 0 ]\nBob output integer \"less\" [ 2 ]\n";

#[test]
fn every_kind_of_bristol_gate_is_read_however_the_file_was_saved() {
    let utf16 =
        Vec::from_iter(format!("\u{feff}{FASHION}").encode_utf16().flat_map(u16::to_le_bytes));
    let saved = [
        FASHION.into(),
        FASHION.replace('\n', " \r\n").into(),
        FASHION.replace('\n', "\r").into(),
        utf16,
    ];
    for file in saved {
        let program = read(&file, None).unwrap();
        for x in (0..16).map(|value| bits(value, 4)) {
            assert_eq!(program.circuit().evaluate(&x), [!(x[0] & x[2]), x[1] & x[3], !x[0]]);
        }
    }
    let old = read(b"1 4\n2 1 1\n\n2 1 1 2 3 AND\n", None).unwrap();
    assert_eq!([Party::A, Party::B].map(|party| old.input_bits(party)), [2, 1]);
    assert_eq!(old.circuit().evaluate(&[false, true, true]), [true]);
}

#[test]
fn an_or_gate_costs_one_and() {
    let program = read(b"2 5\n2 1 2\n\n2 1 0 1 3 OR\n2 1 3 2 4 LOR\n", None).unwrap();
    assert_eq!(program.circuit().and_gates(), 2);
    for x in (0..8).map(|value| bits(value, 3)) {
        assert_eq!(program.circuit().evaluate(&x), [x[0] | x[1], x[0] | x[1] | x[2]]);
    }
}

#[test]
fn shdl_takes_order_and_owners_from_its_fmt_file() {
    let program = read(SHDL.as_bytes(), Some(NAMES.as_bytes())).unwrap();
    assert_eq!(program.outputs(), [Port::new("less", Audience::Only(Party::B), 1)]);
    for (a, b) in [(false, false), (false, true), (true, false), (true, true)] {
        assert_eq!(program.circuit().evaluate(&program.merge(&[a], &[b])), [!a & b]);
    }
    assert_eq!(read(SHDL.as_bytes(), None).unwrap().inputs(), [Port::new("input0", Party::A, 2)]);
}

#[test]
fn written_bristol_reads_back_as_the_same_function() {
    let mut dice = Dice(3);
    for outputs in 1..60 {
        let circuit = dice.circuit(9, outputs, 2, 3);
        let inputs = vec![Port::new("a", Party::A, 4), Port::new("b", Party::B, 5)];
        let program =
            Program::new(circuit.clone(), inputs, vec![Port::new("c", Audience::Both, outputs)]);
        let back = read(write_bristol(&program.unwrap()).unwrap().as_bytes(), None).unwrap();
        let inputs = dice.bits(9);
        assert_eq!(back.circuit().evaluate(&inputs), circuit.evaluate(&inputs));
        assert_eq!(back.circuit().and_gates(), circuit.and_gates());
    }
}

#[test]
fn a_malformed_file_is_refused_with_its_line() {
    for (file, from, to, reason) in [
        (FASHION, "5 10", "5", "line 1: expected the numbers"),
        (FASHION, "5 10", "4000000000 10", "line 1: over"),
        (FASHION, "5 10", "6 10", "line 9: the file ends after 5 of 6"),
        (FASHION, "5 10", "4 10", "line 9: line 1 promises only 4"),
        (FASHION, "5 10", "5 4000000000", "line 9: wire 3999999997 is needed"),
        (FASHION, "2 2 2", "3 2 2", "line 2: expected a count"),
        (FASHION, "4 6 7 XOR", "4 8 7 XOR", "line 7: wire 8 is needed"),
        (FASHION, "6 7 XOR", "6 10 XOR", "line 7: there is no wire 10"),
        (FASHION, "XOR", "NAND", "line 7: \"NAND\" is not a gate"),
        (FASHION, "1 6 EQ", "2 6 EQ", "line 6: these are not the operands"),
        (FASHION, "0 9", "-1 9", "line 9: \"-1\" is not a number"),
        (SHDL, "1 input", "0 input", "line 3: wire 0 is set twice"),
        (SHDL, "[ 0 1 ]", "[ 0 2 ]", "line 4: wire 2 is needed"),
        (SHDL, "0 0 1 0", "0 0 1", "line 4: expected 2 inputs and a table of 4"),
        (SHDL, "arity 2", "arity 99", "line 4: a gate may have at most 3"),
        (SHDL, "output ", "", "without an output"),
    ] {
        assert_refused(read(file.replacen(from, to, 1).as_bytes(), None), reason);
    }
    for (from, to, reason) in [
        ("[ 0 ]", "[ 1 ]", "line 2: wire 1 is listed twice"),
        ("[ 0 ]", "[ ]", "gives input 0 to nobody"),
        ("[ 0 ]", "[ 0 2 ]", "line 2: wire 2 is not an input"),
        ("[ 2 ]", "[ 7 ]", ".fmt file, line 3: wire 7"),
        ("Alice", "Eve", "neither Alice nor Bob"),
    ] {
        assert_refused(read(SHDL.as_bytes(), Some(NAMES.replace(from, to).as_bytes())), reason);
    }
    assert_refused(read(b"", None), "line 1: the file ends");
}

#[test]
fn damaged_files_are_refused_or_run() {
    let (mut dice, mut refused) = (Dice(4), 0);
    for round in 0..6000 {
        let mut files = [FASHION, SHDL, NAMES].map(|file| file.as_bytes().to_vec());
        let place = dice.below(files[round % 3].len());
        files[round % 3][place] = dice.picks(b"0123456789 \n[]\"\xff", 1)[0];
        match read(&files[(round % 3).min(1)], Some(&files[2])) {
            Ok(program) => drop(program.circuit().evaluate(&dice.bits(program.circuit().inputs()))),
            Err(_) => refused += 1,
        }
    }
    assert!((3000..6000).contains(&refused), "{refused}");
}
