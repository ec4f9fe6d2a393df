//! Values in JSON: numbers, booleans, and strings of hex for any width.

use crate::parse_file;
use crate::{Result, bad_input};
use hushgrid_circuit::{Party, Program};
use hushgrid_compiler::whole_number;
use serde_core::de::{Deserializer, MapAccess, Visitor};
use serde_json::{Map, Value};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use zeroize::Zeroizing;

/// Values by name. Lists and objects are spread out, as `name[0]` and `name.member`.
#[derive(Default)]
pub struct Inputs(BTreeMap<String, Value>);

/// Keeps a name that is given twice, which a map would drop without a word.
struct Members;

impl<'de> Visitor<'de> for Members {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object of named inputs")
    }

    fn visit_map<A: MapAccess<'de>>(
        self,
        mut map: A,
    ) -> std::result::Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

/// Visits the members of each file's object.
fn read_members<'a>(
    paths: impl IntoIterator<Item = &'a Path>,
    mut visit: impl FnMut(String, Value) -> Result<()>,
) -> Result<()> {
    for path in paths {
        parse_file(path, |file| {
            let (text, None) = hushgrid_files::text::decode(file) else {
                return Err(bad_input("it is not UTF-8, as JSON must be; save it so"));
            };
            let mut json = serde_json::Deserializer::from_str(&text);
            let members =
                json.deserialize_map(Members).and_then(|members| json.end().map(|()| members));
            let members = members.map_err(|error| bad_input(error.to_string()))?;
            members.into_iter().try_for_each(|(name, value)| visit(name, value))
        })?;
    }
    Ok(())
}

fn given_twice(name: &str) -> crate::Error {
    bad_input(format!("{name:?} is given twice"))
}

/// Values by name, with their lists and objects whole, for a program that has C's types.
/// Each party's file has the public inputs.
pub fn read_whole<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Map<String, Value>> {
    let mut values = Map::new();
    read_members(paths, |name, value| match values.insert(name.clone(), value) {
        Some(_) if !name.starts_with("INPUT_PUBLIC") => Err(given_twice(&name)),
        Some(old) if old != values[&name] => {
            Err(bad_input(format!("the public input {name:?} has two different values")))
        }
        _ => Ok(()),
    })?;
    Ok(values)
}

impl Inputs {
    pub fn read<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let mut inputs = Self::default();
        read_members(paths, |name, value| inputs.add(name, value))?;
        Ok(inputs)
    }

    pub fn of(values: Map<String, Value>) -> Result<Self> {
        let mut inputs = Self::default();
        values.into_iter().try_for_each(|(name, value)| inputs.add(name, value))?;
        Ok(inputs)
    }

    /// The parser refuses more than 128 levels, which bounds this recursion.
    fn add(&mut self, name: String, value: Value) -> Result<()> {
        match value {
            Value::Array(items) => {
                (0..).zip(items).try_for_each(|(i, item)| self.add(format!("{name}[{i}]"), item))
            }
            Value::Object(members) => members
                .into_iter()
                .try_for_each(|(member, value)| self.add(format!("{name}.{member}"), value)),
            _ if self.0.contains_key(&name) => Err(given_twice(&name)),
            _ => {
                self.0.insert(name, value);
                Ok(())
            }
        }
    }

    /// The input bits of `party`, or of both parties, in the circuit's order.
    pub fn into_bits(
        mut self,
        program: &Program,
        party: Option<Party>,
    ) -> Result<Zeroizing<Vec<bool>>> {
        let (own, others): (Vec<_>, Vec<_>) =
            program.inputs().iter().partition(|port| party.is_none_or(|party| port.owner == party));
        if let Some(port) = others.iter().find(|port| self.0.contains_key(&port.name)) {
            return Err(bad_input(format!("{:?} is party {}'s input", port.name, port.owner)));
        }
        let mut bits = Zeroizing::new(Vec::with_capacity(program.circuit().inputs()));
        for port in own {
            let outcome = match self.0.remove(&port.name) {
                Some(value) => append(&value, port.width, &mut bits),
                None if port.width == 0 => Ok(()),
                None => Err("is missing; give it with --input"),
            };
            let (name, width) = (&port.name, port.width);
            outcome
                .map_err(|fault| bad_input(format!("the {width}-bit input {name:?} {fault}")))?;
        }
        match self.0.keys().next() {
            Some(name) => {
                Err(bad_input(format!("the circuit has no input {name:?}; see `hushgrid circuit`")))
            }
            None => Ok(bits),
        }
    }
}

/// No message shows the value, which is secret.
fn append(
    value: &Value,
    width: usize,
    bits: &mut Vec<bool>,
) -> std::result::Result<(), &'static str> {
    let number =
        |value: i128| (Vec::from_iter((0..128).map(|bit| value >> bit & 1 == 1)), value < 0);
    let (given, is_negative) = match value {
        Value::Bool(value) => number((*value).into()),
        Value::Number(value) => number(
            whole_number(value)
                .ok_or("is not a whole number of up to 64 bits; use a string of hex")?,
        ),
        Value::String(text) if could_be_decimal(text.trim(), width) => {
            return Err("could be decimal or hex; drop the quotes, or start it with 0x");
        }
        Value::String(text) => (hex_bits(text).ok_or("is a string, but not of hex digits")?, false),
        _ => return Err("is null"),
    };
    // A negative number must keep its sign within the width.
    let spare = width.checked_sub(usize::from(is_negative));
    if !spare.is_some_and(|spare| given.iter().skip(spare).all(|&bit| bit == is_negative)) {
        return Err("does not fit");
    }
    bits.extend(given.into_iter().chain(std::iter::repeat(is_negative)).take(width));
    Ok(())
}

/// Digits alone are taken for hex only in the form in which a wide output is written.
fn could_be_decimal(text: &str, width: usize) -> bool {
    let as_written = width > 64 && text.len() == 2 * width.div_ceil(8);
    !as_written && !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn hex_bits(text: &str) -> Option<Vec<bool>> {
    let text = text.trim();
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let digits: Vec<u32> =
        digits.chars().rev().map(|digit| digit.to_digit(16)).collect::<Option<_>>()?;
    let bits = digits.iter().flat_map(|digit| (0..4).map(move |bit| digit >> bit & 1 == 1));
    (!digits.is_empty()).then(|| bits.collect())
}

/// An unsigned number up to 64 bits, and big-endian hex above.
pub fn to_json(bits: &[bool]) -> Value {
    let number = |bits: &[bool]| bits.iter().rev().fold(0, |sum, &bit| sum << 1 | u64::from(bit));
    if bits.len() <= 64 {
        return number(bits).into();
    }
    String::from_iter(bits.chunks(8).rev().map(|byte| format!("{:02x}", number(byte)))).into()
}
