//! Number, character and string literals.

use lang_c::ast::{
    Constant, Float, FloatBase, FloatFormat, IntegerBase, IntegerSize, StringLiteral,
};
use lang_c::span::Node;

use super::expression::integer;
use crate::error::{Outcome, Position, fault, unsupported};
use crate::gates::float::Format;
use crate::tree::{Expression, Kind};
use crate::types::Type;
use crate::words::{Int, Range};

pub fn constant(Node { node, span }: &Node<Constant>) -> Outcome<Expression> {
    let at = span.start;
    let number = match node {
        Constant::Integer(number) if !number.suffix.imaginary => number,
        Constant::Character(text) => {
            let [byte] = unescape(text, at)?[..] else {
                return unsupported(at, "characters of several bytes are");
            };
            return Ok(integer((byte as i8).into(), Int::INT, at));
        }
        Constant::Float(number) if !number.suffix.imaginary => return float(number, at),
        _ => return unsupported(at, "complex numbers are"),
    };
    let radix = match number.base {
        IntegerBase::Decimal => 10,
        IntegerBase::Octal => 8,
        IntegerBase::Hexadecimal => 16,
        IntegerBase::Binary => 2,
    };
    let value = i128::from_str_radix(&number.number, radix).unwrap_or(i128::MAX);
    let allowed = |int: &Int| {
        (int.bits == 64 || number.suffix.size == IntegerSize::Int)
            && if number.suffix.unsigned { !int.signed } else { int.signed || radix != 10 }
            && Range::point(value).fits(*int)
    };
    match [Int::INT, Int::unsigned(32), Int::LONG, Int::SIZE].into_iter().find(allowed) {
        Some(int) => Ok(integer(value, int, at)),
        None => fault(at, "this number is too large for its type"),
    }
}

fn float(Float { base, number, suffix }: &Float, at: Position) -> Outcome<Expression> {
    let format = match suffix.format {
        FloatFormat::Float => Format::Single,
        FloatFormat::Double => Format::Double,
        _ => return unsupported(at, "long double is"),
    };
    let value = match (base, format) {
        (FloatBase::Hexadecimal, _) => hexadecimal(number),
        (_, Format::Single) => number.parse::<f32>().ok().map(f64::from),
        (_, Format::Double) => number.parse().ok(),
    };
    let Some(value) = value else { return fault(at, "this number has too many digits") };
    Ok(Expression { kind: Kind::Constant(format.bits(value)), ty: Type::Float(format), at })
}

fn hexadecimal(number: &str) -> Option<f64> {
    let (digits, exponent) = number.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = (exponent.parse::<i64>().ok()? - 4 * fraction.len() as i64).clamp(-2000, 2000);
    // In two steps, as the whole power may be out of range.
    let power = |exponent: i64| f64::from_bits(((1023 + exponent) as u64) << 52);
    Some(significand as f64 * power(exponent / 2) * power(exponent - exponent / 2))
}

/// With the closing zero.
pub fn string_bytes(literal: &Node<StringLiteral>) -> Outcome<Vec<u8>> {
    let parts = literal.node.iter().map(|part| unescape(part, literal.span.start));
    Ok(parts.chain([Ok(vec![0])]).collect::<Outcome<Vec<_>>>()?.concat())
}

fn unescape(quoted: &str, at: Position) -> Outcome<Vec<u8>> {
    let [b'"' | b'\'', inside @ .., _] = quoted.as_bytes() else {
        return unsupported(at, "wide characters are");
    };
    let (mut bytes, mut rest) = (Vec::new(), inside.iter().copied().peekable());
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (radix, most) =
            if rest.next_if_eq(&b'x').is_some() { (16, usize::MAX) } else { (8, 3) };
        let digit = || rest.next_if(|&next| char::from(next).is_digit(radix)).map(char::from);
        let digits: String = std::iter::from_fn(digit).take(most).collect();
        let escaped = match rest.next_if(|_| digits.is_empty()) {
            Some(mark @ (b'\\' | b'\'' | b'"' | b'?')) => Some(mark),
            // These stand for the codes from 7 on.
            Some(letter) => {
                b"abtnvfr".iter().zip(7..).find(|(x, _)| **x == letter).map(|(_, code)| code)
            }
            None => u8::from_str_radix(&digits, radix).ok(),
        };
        bytes.push(escaped.map_or_else(|| unsupported(at, "this escape is"), Ok)?);
    }
    Ok(bytes)
}
