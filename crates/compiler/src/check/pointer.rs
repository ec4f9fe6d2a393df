//! Indexing, and operators on pointers.

use super::conversion::{convert, decay};
use super::expression::{integer, object, size_of};
use super::operator::arithmetic;
use crate::error::{Outcome, Position, fault};
use crate::tree::{Expression, Kind};
use crate::types::Type;
use crate::words::{Int, Op};

pub fn index(array: Expression, index: Expression, at: Position) -> Outcome<Expression> {
    let known = if let Type::Array(_, len @ 1..) = array.ty { Some(len) } else { None };
    let mut address = arithmetic(Op::Add, decay(array)?, index, at)?;
    match (&mut address.kind, &address.ty) {
        (Kind::Offset { len, .. }, Type::Pointer(element)) => {
            *len = known;
            Ok(object(address.kind, Type::clone(element), at))
        }
        _ => fault(at, "this is not an array or a pointer"),
    }
}

pub fn on_pointers(op: Op, a: Expression, b: Expression, at: Position) -> Outcome<Expression> {
    let distance = |a: Expression, b: Expression| Expression {
        kind: Kind::Distance(a.into(), b.into()),
        ty: Type::Int(Int::LONG),
        at,
    };
    let has_size = |element: &Type| element.size() > 0 || element.varies();
    match (op, &a.ty.clone(), &b.ty) {
        (Op::Add | Op::Equal, Type::Int(_), Type::Pointer(_)) => on_pointers(op, b, a, at),
        (Op::Add | Op::Subtract, ty @ Type::Pointer(element), Type::Int(_))
            if has_size(element) =>
        {
            let stride = element.size().max(1) as i64 * if op == Op::Add { 1 } else { -1 };
            let varying = element.varies().then(|| Type::clone(element));
            let index = convert(b, &Type::Int(Int::LONG))?.into();
            Ok(Expression {
                kind: Kind::Offset { pointer: a.into(), index, stride, len: None, varying },
                ty: ty.clone(),
                at,
            })
        }
        (Op::Subtract, Type::Pointer(element), Type::Pointer(_)) if has_size(element) => {
            arithmetic(
                Op::Divide,
                distance(a, b),
                convert(size_of(Type::clone(element), at), &Type::Int(Int::LONG))?,
                at,
            )
        }
        (Op::Less, Type::Pointer(_), Type::Pointer(_)) => {
            arithmetic(Op::Less, distance(a, b), integer(0, Int::LONG, at), at)
        }
        (Op::Equal, ty @ Type::Pointer(_), _) => Ok(Expression {
            kind: Kind::SamePointer(a.into(), convert(b, ty)?.into()),
            ty: Type::INT,
            at,
        }),
        _ => fault(at, "this operator does not take operands of these types"),
    }
}
