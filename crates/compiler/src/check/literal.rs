//! Integer, character and string literals.

use lang_c::ast::{Constant, IntegerBase, IntegerSize, StringLiteral};
use lang_c::span::Node;

use super::expression::integer;
use crate::error::{Outcome, Position, fault, unsupported};
use crate::tree::Expression;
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
        _ => return unsupported(at, "floating point is"),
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
