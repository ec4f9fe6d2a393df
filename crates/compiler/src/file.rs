//! The compiled file. docs/compiler.md gives its layout. Every release must read all earlier versions.

use std::collections::HashMap;
use std::sync::Arc;

use hushgrid_circuit::{
    Audience, Axis, CONSTANTS, Circuit, Gate, Grid, MAX_WIRES, Netlist, Op, Party, Repeat, Step,
    Wire, Wires,
};
use sha2::{Digest, Sha256};

use crate::gates::float::Format;
use crate::shape::{Shape, Typed};
use crate::words::Int;
use crate::{Compiled, Error, Result, limits};

/// The last bytes show whether a transfer has changed line ends.
const MAGIC: &[u8] = b"\x89hushgrid\r\n\x1a\n";
/// The latest. A program is written as version 1 if that can hold it.
const VERSION: usize = 2;
const CHECKSUM_BYTES: usize = 32;
const PARTIES: [Option<Party>; 3] = [Some(Party::A), Some(Party::B), None];
const AUDIENCES: [Audience; 3] =
    [Audience::Only(Party::A), Audience::Only(Party::B), Audience::Both];

impl Compiled {
    /// Whether these bytes start like a compiled file.
    pub fn is_file(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..9])
    }

    /// The compiled file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut writer = Writer { bytes: MAGIC.to_vec(), numbers: HashMap::new() };
        let mut shapes =
            self.inputs.iter().map(|x| &x.shape).chain(self.outputs.iter().map(|x| &x.shape));
        let is_old = shapes.all(Shape::is_of_first_version) && self.program.public().is_empty();
        writer.number(if is_old { 1 } else { VERSION });
        writer.ports(&self.inputs, &PARTIES);
        writer.ports(&self.outputs, &AUDIENCES);
        writer.circuit(self.program.circuit());
        let checksum = Sha256::digest(&writer.bytes);
        [&writer.bytes[..], &checksum].concat()
    }

    /// Reads a compiled file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let content = bytes.strip_prefix(MAGIC).ok_or_else(damaged)?;
        let mut reader = Reader { rest: content, circuits: Vec::new() };
        let version = reader.number()?;
        if !(1..=VERSION).contains(&version) {
            return Err(Error(format!(
                "it is a compiled file of version {version}, and this release reads up to version {VERSION}"
            )));
        }
        let (rest, checksum) =
            reader.rest.split_last_chunk::<CHECKSUM_BYTES>().ok_or_else(damaged)?;
        if Sha256::digest(&bytes[..bytes.len() - CHECKSUM_BYTES])[..] != checksum[..] {
            return Err(damaged());
        }
        reader.rest = rest;
        let (inputs, outputs) = (reader.ports(&PARTIES)?, reader.ports(&AUDIENCES)?);
        while !reader.rest.is_empty() {
            let circuit = reader.circuit()?;
            reader.circuits.push(circuit);
        }
        Self::new(reader.circuits.pop().ok_or_else(damaged)?, inputs, outputs)
    }
}

fn damaged() -> Error {
    Error("the compiled file is damaged or cut short; copy or compile it again".into())
}

struct Writer {
    bytes: Vec<u8>,
    /// Of the circuits written so far, by digest.
    numbers: HashMap<[u8; 32], usize>,
}

impl Writer {
    fn number(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.number(items.len());
        items.iter().for_each(|item| write(self, item));
    }

    fn text(&mut self, text: &str) {
        self.number(text.len());
        self.bytes.extend(text.as_bytes());
    }

    fn ports<Owner: PartialEq>(&mut self, ports: &[Typed<Owner>], owners: &[Owner]) {
        self.list(ports, |this, port| {
            this.text(&port.name);
            this.number(
                owners.iter().position(|owner| *owner == port.owner).expect("all are listed"),
            );
            this.shape(&port.shape);
        });
    }

    fn shape(&mut self, shape: &Shape) {
        match shape {
            Shape::Int(int) => self.bytes.extend([int.signed.into(), int.bits]),
            Shape::Float(format) => self.bytes.extend([4, format.width() as u8]),
            Shape::Array(element, len) => {
                self.number(2);
                self.number(*len);
                self.shape(element);
            }
            Shape::Struct(members) => {
                self.number(3);
                self.list(members, |this, (name, shape)| {
                    this.text(name);
                    this.shape(shape);
                });
            }
        }
    }

    fn wires(&mut self, wires: &Wires) {
        self.list(wires.runs(), |this, run| {
            this.number(run.start);
            this.number(run.len());
        });
    }

    /// Writes the circuits that it repeats, and then itself, unless that has been done.
    fn circuit(&mut self, circuit: &Circuit) {
        if self.numbers.contains_key(circuit.digest()) {
            return;
        }
        circuit.steps().iter().filter_map(Step::body).for_each(|(body, _)| self.circuit(body));
        self.number(circuit.inputs());
        self.list(circuit.steps(), |this, step| {
            let header = match step {
                Step::Gates { .. } => vec![0],
                Step::Repeat(repeat) => vec![1, this.numbers[repeat.body.digest()], repeat.count],
                Step::Grid(grid) => {
                    vec![2, this.numbers[grid.cell.digest()], grid.rows.count, grid.columns.count]
                }
            };
            header.into_iter().for_each(|number| this.number(number));
            step.operands().into_iter().for_each(|wires| this.wires(wires));
            if let Step::Gates { netlist, .. } = step {
                this.netlist(netlist);
            }
        });
        self.wires(circuit.outputs());
        self.numbers.insert(*circuit.digest(), self.numbers.len());
    }

    fn netlist(&mut self, netlist: &Netlist) {
        let mut own = CONSTANTS + netlist.inputs();
        self.list(netlist.gates(), |this, gate| {
            let [a, b] = gate.inputs.map(|wire| own - wire.index());
            this.number(2 * a + usize::from(gate.op == Op::And));
            this.number(b);
            own += 1;
        });
        self.list(netlist.outputs(), |this, wire| this.number(wire.index()));
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    circuits: Vec<Arc<Circuit>>,
}

impl Reader<'_> {
    fn number(&mut self) -> Result<usize> {
        let len = 1 + self.rest.iter().take(5).position(|&byte| byte < 0x80).ok_or_else(damaged)?;
        let digits = self.rest.split_off(..len).ok_or_else(damaged)?;
        Ok(digits.iter().rev().fold(0, |number, &digit| number << 7 | usize::from(digit & 0x7f)))
    }

    /// Each item takes a byte at least, so a false count cannot make this allocate much.
    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.number()?).map(|_| read(self)).collect()
    }

    fn text(&mut self) -> Result<String> {
        let len = self.number()?;
        let text = self.rest.split_off(..len).and_then(|bytes| std::str::from_utf8(bytes).ok());
        text.filter(|text| !text.contains(char::is_control)).map(str::to_owned).ok_or_else(damaged)
    }

    fn ports<Owner: Copy>(&mut self, owners: &[Owner]) -> Result<Vec<Typed<Owner>>> {
        self.list(|this| {
            let (name, owner) = (this.text()?, *owners.get(this.number()?).ok_or_else(damaged)?);
            Ok(Typed { name, owner, shape: this.shape(0)? })
        })
    }

    fn shape(&mut self, depth: usize) -> Result<Shape> {
        let shape = match (self.number()?, self.number()?) {
            _ if depth > limits::NESTING => return Err(damaged()),
            (4, 32) => Shape::Float(Format::Single),
            (4, 64) => Shape::Float(Format::Double),
            (kind @ (0 | 1), bits @ 1..=64) => {
                Shape::Int(Int { bits: bits as u8, signed: kind == 1 })
            }
            (2, len @ 1..) => Shape::Array(Box::new(self.shape(depth + 1)?), len),
            (3, count @ 1..) => {
                let members = (0..count).map(|_| Ok((self.text()?, self.shape(depth + 1)?)));
                Shape::Struct(members.collect::<Result<_>>()?)
            }
            _ => return Err(damaged()),
        };
        Ok(shape)
    }

    fn wires(&mut self) -> Result<Wires> {
        let runs = self.list(|this| match (this.number()?, this.number()?) {
            (start, len) if start + len <= MAX_WIRES => Ok(Wires::run(start..start + len)),
            _ => Err(damaged()),
        })?;
        Ok(Wires::concat(&runs))
    }

    fn body(&mut self) -> Result<Arc<Circuit>> {
        let number = self.number()?;
        self.circuits.get(number).cloned().ok_or_else(damaged)
    }

    fn circuit(&mut self) -> Result<Arc<Circuit>> {
        Ok(Circuit::new(self.number()?, self.list(Self::step)?, self.wires()?)?)
    }

    fn step(&mut self) -> Result<Step> {
        Ok(match self.number()? {
            0 => {
                let inputs = self.wires()?;
                Step::Gates { netlist: Arc::new(self.netlist(inputs.len())?), inputs }
            }
            1 => {
                let (body, count) = (self.body()?, self.number()?);
                Step::Repeat(Repeat {
                    body,
                    count,
                    shared: self.wires()?,
                    each: self.wires()?,
                    state: self.wires()?,
                })
            }
            2 => {
                let (cell, counts) = (self.body()?, [self.number()?, self.number()?]);
                let (shared, row_data, column_data) = (self.wires()?, self.wires()?, self.wires()?);
                let rows = Axis { count: counts[0], data: row_data, state: self.wires()? };
                let columns = Axis { count: counts[1], data: column_data, state: self.wires()? };
                Step::Grid(Grid { cell, shared, rows, columns })
            }
            _ => return Err(damaged()),
        })
    }

    fn netlist(&mut self, inputs: usize) -> Result<Netlist> {
        let mut own = CONSTANTS + inputs;
        let gates = self.list(|this| {
            let (first, second) = (this.number()?, this.number()?);
            let [a, b] = [first / 2, second]
                .map(|back| own.checked_sub(back).map(Wire::at).ok_or_else(damaged));
            own += 1;
            Ok(Gate { op: if first % 2 == 1 { Op::And } else { Op::Xor }, inputs: [a?, b?] })
        })?;
        Ok(Netlist::new(inputs, gates, self.list(|this| this.number().map(Wire::at))?)?)
    }
}
