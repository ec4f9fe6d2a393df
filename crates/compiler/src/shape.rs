//! The C types of inputs and outputs, and their values as JSON.

use std::collections::HashSet;

use hushgrid_circuit::Port;
use serde_json::{Map, Number, Value};

use crate::gates::float::{Format, Real, fold};
use crate::types::Type;
use crate::words::Int;
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Int(Int),
    Float(Format),
    Array(Box<Shape>, usize),
    Struct(Vec<(String, Shape)>),
}

/// An input or an output.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed<Owner> {
    pub name: String,
    pub owner: Owner,
    pub shape: Shape,
}

impl<Owner: Copy> Typed<Owner> {
    pub fn port(&self) -> Port<Owner> {
        Port::new(&*self.name, self.owner, self.shape.width())
    }
}

impl Shape {
    pub const BOOL: Self = Self::Int(Int::BOOL);

    /// None if the type holds a pointer.
    pub fn of(ty: &Type) -> Option<Self> {
        Some(match ty {
            Type::Int(int) => Self::Int(*int),
            Type::Bits(field) => Self::Int(field.int()),
            Type::Float(format) => Self::Float(*format),
            Type::Array(element, len) => Self::Array(Box::new(Self::of(element)?), *len),
            _ => {
                let mut members = Vec::new();
                for member in ty.record()?.stored() {
                    match Self::of(&member.ty)? {
                        Self::Struct(inner) if member.name.is_empty() => members.extend(inner),
                        shape => members.push((member.name.clone(), shape)),
                    }
                }
                Self::Struct(members)
            }
        })
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Int(int) => int.width(),
            Self::Float(format) => format.width(),
            Self::Array(element, len) => element.width().saturating_mul(*len),
            Self::Struct(members) => {
                members.iter().fold(0, |sum, (_, shape)| sum.saturating_add(shape.width()))
            }
        }
    }

    /// Whether version 1 of the compiled file can hold it.
    pub fn is_of_first_version(&self) -> bool {
        match self {
            Self::Int(int) => *int == Int::BOOL || int.bits >= 8 && int.bits.is_power_of_two(),
            Self::Float(_) => false,
            Self::Array(element, _) => element.is_of_first_version(),
            Self::Struct(members) => members.iter().all(|(_, shape)| shape.is_of_first_version()),
        }
    }

    /// Appends a value's bits. Messages name the part at fault, and never show a secret value.
    pub fn encode(
        &self,
        value: &Value,
        name: &dyn Fn() -> String,
        bits: &mut Vec<bool>,
    ) -> Result<()> {
        let refuse = |cause: String| Err(Error(format!("{}: {cause}", name())));
        match (self, value) {
            (Self::Int(int), _) => {
                let range = int.range();
                let Some(number) = integer(value).filter(|&number| range.contains(number)) else {
                    return refuse(format!(
                        "its type, {}, takes a whole number from {} to {}",
                        c_name(*int),
                        range.low,
                        range.high
                    ));
                };
                bits.extend((0..int.bits).map(|bit| number >> bit & 1 == 1));
                Ok(())
            }
            (Self::Float(format), _) => {
                let Some(number) = real(value, *format) else {
                    let name = if *format == Format::Single { "float" } else { "double" };
                    return refuse(format!(
                        "its type, {name}, takes a number within its range, or \"inf\", \"-inf\" or \"nan\""
                    ));
                };
                bits.extend((0..format.width()).map(|bit| number >> bit & 1 == 1));
                Ok(())
            }
            (Self::Array(element, len), Value::Array(items)) if items.len() == *len => {
                let mut items = items.iter().enumerate();
                items.try_for_each(|(index, item)| {
                    element.encode(item, &|| format!("{}[{index}]", name()), bits)
                })
            }
            (Self::Array(_, len), Value::Array(items)) => {
                refuse(format!("it needs {len} elements, not {}", items.len()))
            }
            (Self::Array(element, len), Value::String(text))
                if matches!(**element, Self::Int(Int { bits: 8, .. })) =>
            {
                if text.len() > *len {
                    return refuse(format!("it holds {len} bytes, not {}", text.len()));
                }
                let bytes = text.bytes().chain(std::iter::repeat(0)).take(*len);
                bits.extend(bytes.flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1)));
                Ok(())
            }
            (Self::Array(_, len), _) => refuse(format!("it needs a list of {len} elements")),
            (Self::Struct(members), Value::Object(given)) => {
                if let Some(extra) = unknown_key(given, members.iter().map(|(name, _)| name)) {
                    return refuse(format!("it has no member {extra:?}"));
                }
                members.iter().try_for_each(|(member, shape)| match given.get(member) {
                    Some(value) => shape.encode(value, &|| format!("{}.{member}", name()), bits),
                    None => refuse(format!("its member {member} is missing")),
                })
            }
            (Self::Struct(_), _) => refuse("it needs an object".into()),
        }
    }

    pub fn decode(&self, bits: &mut impl Iterator<Item = bool>) -> Value {
        match self {
            Self::Int(int) => {
                let raw =
                    bits.take(int.width()).zip(0..).map(|(bit, place)| i128::from(bit) << place);
                let number = int.wrap(raw.sum());
                if int.signed { (number as i64).into() } else { (number as u64).into() }
            }
            Self::Float(format) => {
                let raw =
                    bits.take(format.width()).zip(0..).map(|(bit, place)| i128::from(bit) << place);
                // JSON has no numbers for these.
                match format.value(raw.sum()) {
                    number if number.is_finite() => number.into(),
                    number => number.to_string().to_lowercase().into(),
                }
            }
            Self::Array(element, len) => (0..*len).map(|_| element.decode(bits)).collect(),
            Self::Struct(members) => {
                members.iter().map(|(name, shape)| (name, shape.decode(bits))).collect()
            }
        }
    }
}

pub fn unknown_key<'a>(
    given: &'a Map<String, Value>,
    known: impl Iterator<Item = &'a String>,
) -> Option<&'a String> {
    let known: HashSet<_> = known.collect();
    given.keys().find(|key| !known.contains(key))
}

/// Some programs write 5 as `5.0`. From 2^53 on, such a number may have been rounded.
pub fn whole_number(number: &Number) -> Option<i128> {
    let exact = number.as_f64().filter(|x| x.fract() == 0.0 && x.abs() < 2f64.powi(53));
    number.as_i128().or(exact.map(|x| x as i128))
}

/// A JSON integer or Boolean, or a string of digits, as many JSON writers round large numbers.
fn integer(value: &Value) -> Option<i128> {
    match value {
        Value::Bool(bit) => Some((*bit).into()),
        Value::Number(number) => whole_number(number),
        Value::String(text) => match text.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
            None => text.parse().ok(),
        },
        _ => None,
    }
}

/// The bits of the nearest float to a JSON number, or to a string of one.
fn real(value: &Value, format: Format) -> Option<i128> {
    let (number, is_word) = match value {
        Value::Bool(bit) => (u8::from(*bit).into(), false),
        Value::Number(number) => match number.as_i128() {
            Some(whole) => return Some(fold(Real::FromInteger, format, [whole, 0], (0, false))),
            None => (number.as_f64()?, false),
        },
        Value::String(text) => {
            (text.trim().parse().ok()?, !text.contains(|c: char| c.is_ascii_digit()))
        }
        _ => return None,
    };
    let bits = format.bits(number);
    (is_word || format.value(bits).is_finite()).then_some(bits)
}

fn c_name(int: Int) -> String {
    match int {
        Int::BOOL => "bool".into(),
        _ if !Shape::Int(int).is_of_first_version() => format!("a bit-field of width {}", int.bits),
        _ => format!("{}int{}_t", if int.signed { "" } else { "u" }, int.bits),
    }
}
