//! Fairplay's SHDL, and the `.fmt` file that names its inputs and outputs.

use std::collections::HashMap;

use super::{number, numbers, truth_table};
use crate::text::{lines, quote};
use crate::{Audience, Builder, Error, Party, Port, Program, Result, Wire, Word};

const GATE: &str = "expected `N input` or `N [output] gate arity A table [ … ] inputs [ … ]`";
const NAME: &str = "expected `Alice|Bob input|output integer \"NAME\" [ … ]`";

/// A port, its wires' numbers in the file, and its line.
struct Named<Owner>(Port<Owner>, Vec<usize>, usize);

struct Ports {
    inputs: Vec<Named<Party>>,
    outputs: Vec<Named<Audience>>,
}

pub(super) fn read(text: &str, names: Option<&str>) -> Result<Program> {
    let in_names = |error| Error::new(format!("in its .fmt file, {error}"));
    let ports = names.map_or_else(|| unnamed(text), |names| named(names).map_err(in_names))?;
    let listed =
        Vec::from_iter(ports.inputs.iter().flat_map(|port| port.1.iter().map(|&id| (id, port.2))));
    let (mut builder, [inputs]) = Builder::with_words([listed.len()]);
    let mut waiting = HashMap::new();
    for (&(id, line), wire) in listed.iter().zip(inputs) {
        if waiting.insert(id, wire).is_some() && names.is_some() {
            return Err(in_names(Error::at(line, format!("wire {id} is listed twice"))));
        }
    }

    let mut wires = HashMap::new();
    for (line, words) in lines(text, "//") {
        let (id, rest) = split(line, words)?;
        if wires.contains_key(&id) {
            return Err(Error::at(line, format!("wire {id} is set twice")));
        }
        let wire = if rest == "input" {
            let unlisted = || Error::at(line, format!("the .fmt file gives input {id} to nobody"));
            waiting.remove(&id).ok_or_else(unlisted)?
        } else {
            gate(&mut builder, &wires, line, rest)?
        };
        wires.insert(id, wire);
    }
    if let Some((id, line)) = listed.into_iter().find(|(id, _)| waiting.contains_key(id)) {
        return Err(in_names(Error::at(line, format!("wire {id} is not an input"))));
    }
    let mut outputs = Word::new();
    for Named(_, ids, line) in &ports.outputs {
        outputs.extend(look_up(&wires, *line, ids).map_err(in_names)?);
    }
    Program::new(
        builder.finish(outputs)?,
        ports.inputs.into_iter().map(|named| named.0).collect(),
        ports.outputs.into_iter().map(|named| named.0).collect(),
    )
}

fn split(line: usize, words: &str) -> Result<(usize, &str)> {
    let (id, rest) = words.split_once(char::is_whitespace).ok_or_else(|| Error::at(line, GATE))?;
    Ok((number(line, id)?, rest.trim_start()))
}

fn look_up(wires: &HashMap<usize, Wire>, line: usize, ids: &[usize]) -> Result<Word> {
    let unset = |id| Error::at(line, format!("wire {id} is needed, but has not been set"));
    ids.iter().map(|id| wires.get(id).copied().ok_or_else(|| unset(id))).collect()
}

fn gate(
    builder: &mut Builder,
    wires: &HashMap<usize, Wire>,
    line: usize,
    words: &str,
) -> Result<Wire> {
    let parts = Vec::from_iter(words.split(['[', ']']).map(str::trim));
    let [head, table, "inputs", inputs, ""] = parts[..] else { return Err(Error::at(line, GATE)) };
    let head = Vec::from_iter(head.split_whitespace());
    let ["gate", "arity", arity, "table"] = head.strip_prefix(&["output"]).unwrap_or(&head) else {
        return Err(Error::at(line, GATE));
    };
    let (arity, table) = (number(line, arity)?, numbers(line, table)?);
    let inputs = look_up(wires, line, &numbers(line, inputs)?)?;
    if arity > 3 {
        return Err(Error::at(line, "a gate may have at most 3 inputs"));
    }
    if inputs.len() != arity || table.len() != 1 << arity || table.iter().any(|&bit| bit > 1) {
        let rows = 1 << arity;
        return Err(Error::at(line, format!("expected {arity} inputs and a table of {rows} bits")));
    }
    let table = (0..8).map(|row| (table[row % table.len()] as u8) << row).sum();
    let inputs = [0, 1, 2].map(|index| inputs.get(index).copied().unwrap_or(Wire::ZERO));
    Ok(truth_table::build(builder, table, inputs))
}

/// Without a `.fmt` file, all inputs are one number of A's, and all outputs one number for both.
fn unnamed(text: &str) -> Result<Ports> {
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for (line, words) in lines(text, "//") {
        match split(line, words)? {
            (id, "input") => inputs.push(id),
            (id, rest) if rest.starts_with("output") => outputs.push(id),
            _ => {}
        }
    }
    if outputs.is_empty() {
        return Err(Error::at(text.lines().count(), "the file ends without an output gate"));
    }
    Ok(Ports {
        inputs: vec![Named(Port::new("input0", Party::A, inputs.len()), inputs, 1)],
        outputs: vec![Named(Port::new("output0", Audience::Both, outputs.len()), outputs, 1)],
    })
}

fn named(text: &str) -> Result<Ports> {
    let mut ports = Ports { inputs: Vec::new(), outputs: Vec::new() };
    for (line, words) in lines(text, "//") {
        let parts = Vec::from_iter(words.split('"').map(str::trim));
        let [head, name, list] = parts[..] else { return Err(Error::at(line, NAME)) };
        let list = list.strip_prefix('[').and_then(|list| list.strip_suffix(']'));
        let ids = numbers(line, list.ok_or_else(|| Error::at(line, NAME))?)?;
        let [who, direction, _type] = Vec::from_iter(head.split_whitespace())[..] else {
            return Err(Error::at(line, NAME));
        };
        let party = match who {
            "Alice" => Party::A,
            "Bob" => Party::B,
            _ => return Err(Error::at(line, format!("{} is neither Alice nor Bob", quote(who)))),
        };
        let (audience, width) = (Audience::Only(party), ids.len());
        match direction {
            "input" => ports.inputs.push(Named(Port::new(name, party, width), ids, line)),
            "output" => ports.outputs.push(Named(Port::new(name, audience, width), ids, line)),
            _ => return Err(Error::at(line, NAME)),
        }
    }
    Ok(ports)
}
