//! Bristol Fashion, and the older format from which it grew.
//!
//! Gates are kept exactly as written, so that counts agree with other tools'. An OR becomes one
//! AND and two XORs.

use std::collections::HashMap;
use std::fmt::Write;

use super::numbers;
use crate::text::{lines, quote};
use crate::{
    Audience, CONSTANTS, Circuit, Error, Gate, MAX_FLAT_GATES, Netlist, Op, Party, Port, Program,
    Result, Wire,
};

pub(super) fn read(text: &str) -> Result<Program> {
    let mut lines = lines(text, "#").peekable();
    let mut header = |what: &str| match lines.next() {
        Some((line, words)) => Ok((line, numbers(line, words)?)),
        None => Err(Error::at(text.lines().count() + 1, format!("the file ends before {what}"))),
    };
    let (first, sizes) = header("the numbers of gates and wires")?;
    let [gate_count, wire_count] = sizes[..] else {
        return Err(Error::at(first, "expected the numbers of gates and of wires"));
    };
    let (second, inputs) = header("the widths of the inputs")?;
    // Only Bristol Fashion has a third line of numbers. A gate's line ends in a word.
    let third = lines.next_if(|(_, words)| words.ends_with(|end: char| end.is_ascii_digit()));
    let (inputs, outputs) = match (third, &inputs[..]) {
        (Some((third, words)), _) => {
            (counted(second, &inputs)?, counted(third, &numbers(third, words)?)?)
        }
        (None, &[a, b, output]) => (vec![a, b], vec![output]),
        (None, _) => return Err(Error::at(second, "expected three widths, or a line of outputs")),
    };
    let [input_bits, output_bits] = [&inputs, &outputs].map(|widths| widths.iter().sum::<usize>());
    if gate_count.max(input_bits).max(output_bits) > MAX_FLAT_GATES {
        return Err(Error::at(first, format!("over {MAX_FLAT_GATES} gates, inputs or outputs")));
    }
    if input_bits.max(output_bits) > wire_count {
        return Err(Error::at(first, "there are more inputs or outputs than wires"));
    }

    let mut reader = Reader { input_bits, wire_count, set: HashMap::new(), gates: Vec::new() };
    let (mut last, mut found) = (second, 0);
    for (line, words) in lines {
        (last, found) = (line, found + 1);
        if found > gate_count {
            return Err(Error::at(line, format!("line {first} promises only {gate_count} gates")));
        }
        reader.gate(line, words)?;
    }
    if found < gate_count {
        return Err(Error::at(last, format!("the file ends after {found} of {gate_count} gates")));
    }
    let leaving = (wire_count - output_bits..wire_count).map(|wire| reader.get(last, wire));
    let leaving = leaving.collect::<Result<_>>()?;
    let circuit = Circuit::of_netlist(Netlist::new(input_bits, reader.gates, leaving)?)?;

    let owner = |index| if index == 0 { Party::A } else { Party::B };
    let input = |(index, width)| Port::new(format!("input{index}"), owner(index), width);
    let output = |(index, width)| Port::new(format!("output{index}"), Audience::Both, width);
    let inputs = inputs.into_iter().enumerate().map(input).collect();
    Program::new(circuit, inputs, outputs.into_iter().enumerate().map(output).collect())
}

fn counted(line: usize, numbers: &[usize]) -> Result<Vec<usize>> {
    match numbers {
        [count, widths @ ..] if *count == widths.len() => Ok(widths.to_vec()),
        _ => Err(Error::at(line, "expected a count, and then that many widths")),
    }
}

struct Reader {
    input_bits: usize,
    wire_count: usize,
    /// A map, so that memory follows the file's length and not its header's claim.
    set: HashMap<u32, Wire>,
    gates: Vec<Gate>,
}

impl Reader {
    fn get(&self, line: usize, wire: usize) -> Result<Wire> {
        let input = (wire < self.input_bits).then(|| Wire::at(CONSTANTS + wire));
        let found = self.set.get(&(wire as u32)).copied().or(input);
        found.ok_or_else(|| Error::at(line, format!("wire {wire} is needed, but has not been set")))
    }

    fn push(&mut self, op: Op, inputs: [Wire; 2]) -> Wire {
        self.gates.push(Gate { op, inputs });
        Wire::at(CONSTANTS + self.input_bits + self.gates.len() - 1)
    }

    fn gate(&mut self, line: usize, words: &str) -> Result<()> {
        let (operands, name) = words.rsplit_once(char::is_whitespace).unwrap_or(("", words));
        let operands = numbers(line, operands)?;
        let (inputs, outputs) = match &operands[..] {
            [reads, sets, wires @ ..] if reads + sets == wires.len() => wires.split_at(*reads),
            _ => return Err(Error::at(line, "expected two counts, that many wires, and a gate")),
        };
        let values = match (name.to_ascii_uppercase().as_str(), inputs, outputs.len()) {
            ("XOR", &[a, b], 1) => {
                vec![self.push(Op::Xor, [self.get(line, a)?, self.get(line, b)?])]
            }
            ("OR" | "LOR", &[a, b], 1) => {
                let inputs = [self.get(line, a)?, self.get(line, b)?];
                let halves = [Op::Xor, Op::And].map(|op| self.push(op, inputs));
                vec![self.push(Op::Xor, halves)]
            }
            ("INV" | "NOT", &[a], 1) => vec![self.push(Op::Xor, [self.get(line, a)?, Wire::ONE])],
            ("EQW", &[a], 1) => vec![self.get(line, a)?],
            ("EQ", &[value @ (0 | 1)], 1) => vec![Wire::constant(value == 1)],
            ("AND", _, count @ 1) | ("MAND", _, count) if inputs.len() == 2 * count => {
                let and =
                    |(&a, &b)| Ok(self.push(Op::And, [self.get(line, a)?, self.get(line, b)?]));
                inputs.iter().zip(&inputs[count..]).map(and).collect::<Result<_>>()?
            }
            ("XOR" | "OR" | "LOR" | "INV" | "NOT" | "EQW" | "EQ" | "AND" | "MAND", ..) => {
                return Err(Error::at(line, format!("these are not the operands of {name}")));
            }
            _ => return Err(Error::at(line, format!("{} is not a gate", quote(name)))),
        };
        for (&wire, value) in outputs.iter().zip(values) {
            if wire >= self.wire_count {
                let count = self.wire_count;
                return Err(Error::at(line, format!("there is no wire {wire} among {count}")));
            }
            self.set.insert(wire as u32, value);
        }
        Ok(())
    }
}

/// The program in Bristol Fashion, flattened. That format has no names and no owners.
pub fn write_bristol(program: &Program) -> Result<String> {
    let netlist = program.circuit().flatten()?;
    let (inputs, gates, outputs) = (netlist.inputs(), netlist.gates(), netlist.outputs());
    let is_not = |gate: &Gate| gate.op == Op::Xor && gate.inputs.contains(&Wire::ONE);
    let constants_read = gates.iter().any(|gate| {
        gate.inputs.iter().filter(|wire| wire.index() < CONSTANTS).count()
            > usize::from(is_not(gate))
    });

    // Outputs must be the last wires. A gate sets its own if it can, and the others are copied.
    let first_gate = CONSTANTS + inputs;
    let (mut output_of, mut copies) = (HashMap::new(), Vec::new());
    for (place, wire) in outputs.iter().map(|wire| wire.index()).enumerate() {
        if wire < first_gate || *output_of.entry(wire).or_insert(place) != place {
            copies.push((wire, place));
        }
    }
    let constants = if constants_read { CONSTANTS } else { 0 };
    let gate_count = constants + gates.len() + copies.len();
    let first_output = inputs + gate_count - outputs.len();
    let mut names = Vec::from_iter((inputs..inputs + CONSTANTS).chain(0..inputs));
    let mut inner = inputs + constants..;
    for wire in first_gate..first_gate + gates.len() {
        names.extend(
            output_of.get(&wire).map(|place| first_output + place).or_else(|| inner.next()),
        );
    }

    let mut text = format!("{gate_count} {}\n", inputs + gate_count);
    let mut line = |line: std::fmt::Arguments| writeln!(text, "{line}").expect("a string grows");
    let public = program.public().iter().map(|port| Port::new("", Party::B, port.width));
    let ports = Vec::from_iter(program.inputs().iter().cloned().chain(public));
    line(format_args!("{}\n{}\n", widths(&ports), widths(program.outputs())));
    (0..constants).for_each(|value| line(format_args!("1 1 {value} {} EQ", names[value])));
    for (gate, own) in gates.iter().zip(&names[first_gate..]) {
        let [a, b] = gate.inputs.map(|wire| names[wire.index()]);
        match (gate.op, gate.inputs) {
            (Op::And, _) => line(format_args!("2 1 {a} {b} {own} AND")),
            (_, [Wire::ONE, _]) => line(format_args!("1 1 {b} {own} INV")),
            (_, [_, Wire::ONE]) => line(format_args!("1 1 {a} {own} INV")),
            _ => line(format_args!("2 1 {a} {b} {own} XOR")),
        }
    }
    for (wire, place) in copies {
        let (source, gate) = if wire < CONSTANTS { (wire, "EQ") } else { (names[wire], "EQW") };
        line(format_args!("1 1 {source} {} {gate}", first_output + place));
    }
    Ok(text)
}

fn widths<Owner>(ports: &[Port<Owner>]) -> String {
    ports.iter().fold(ports.len().to_string(), |line, port| format!("{line} {}", port.width))
}
