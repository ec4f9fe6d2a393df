//! C's conversions.

use super::expression::integer;
use super::operator::{not, on_floats};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::gates::float::Real;
use crate::tree::{Expression, Kind};
use crate::types::Type;
use crate::words::{Int, Op};

/// An operation whose result wraps into `ty`. It is folded if its operands are constants.
pub fn computed(op: Op, [a, b]: [Expression; 2], ty: Type, at: Position) -> Expression {
    let int = ty.int().expect("the result is a number");
    let kind = match (a.known(), b.known()) {
        (Some(a), Some(b)) => Kind::Constant(op.apply(int, [a, b, 0])),
        _ => Kind::Binary(op, int, a.into(), b.into()),
    };
    Expression { kind, ty, at }
}

pub fn unary(op: Op, value: Expression, ty: Type) -> Expression {
    let at = value.at;
    computed(op, [value, integer(0, Int::INT, at)], ty, at)
}

/// The usual arithmetic conversions, for two numbers.
pub fn common(a: &Type, b: &Type) -> Type {
    match (a, b) {
        (Type::Int(x), Type::Int(y)) => Type::Int(x.common(*y)),
        (Type::Float(x), Type::Float(y)) => Type::Float(*x.max(y)),
        (float @ Type::Float(_), _) | (_, float) => float.clone(),
    }
}

/// An array or a function becomes a pointer, and a bit-field an integer.
pub fn decay(value: Expression) -> Outcome<Expression> {
    match (value.kind, &value.ty) {
        (Kind::Load(address), Type::Array(..) | Type::Varying(..) | Type::Function(_)) => {
            Ok(Expression { ty: value.ty.decayed(), ..*address })
        }
        (_, Type::Array(..)) => fault(value.at, "this array is not an object"),
        (Kind::Load(_), ty) if ty.size() == 0 => fault(value.at, "this value's size is unknown"),
        (kind, Type::Bits(field)) => {
            let int = if field.width > 32 { field.unit } else { field.int().promoted() };
            let at = value.at;
            Ok(Expression {
                kind: Kind::Sequence(vec![Expression { kind, ..value }]),
                ty: Type::Int(int),
                at,
            })
        }
        (kind, _) => Ok(Expression { kind, ..value }),
    }
}

/// A `_Bool`: whether the value is not zero.
pub fn truth(value: Expression) -> Outcome<Expression> {
    let (ty, at) = (Type::Int(Int::BOOL), value.at);
    match (&value.ty, value.constant()) {
        (Type::Float(_), _) => {
            truth(not(on_floats(Real::Equal, value, integer(0, Int::INT, at), at)?))
        }
        (own, _) if own.scalar().is_none() => fault(at, "a number or a pointer is needed here"),
        (_, Some(known)) => Ok(integer((known != 0).into(), Int::BOOL, at)),
        _ => Ok(Expression { kind: Kind::Truth(Box::new(value)), ty, at }),
    }
}

pub fn convert(value: Expression, to: &Type) -> Outcome<Expression> {
    let at = value.at;
    let kind = match (&value.ty, to, value.constant()) {
        (Type::Pointer(_), Type::Pointer(_), _) | (_, Type::Void, _) => Kind::Sequence(vec![value]),
        (from, to, _) if from == to && to.element().is_none() => return Ok(value),
        (_, Type::Int(Int::BOOL), _) => return truth(value),
        (_, Type::Bits(field), _) => Kind::Cast(convert(value, &Type::Int(field.unit))?.into()),
        (_, Type::Int(int), Some(known)) => return Ok(integer(known, *int, at)),
        (Type::Int(_), Type::Int(_), _) => Kind::Cast(Box::new(value)),
        (Type::Int(_), &Type::Float(format), _) => {
            return Ok(unary(Op::Float(Real::FromInteger, format), value, to.clone()));
        }
        (&Type::Float(format), Type::Float(_), _) => {
            return Ok(unary(Op::Float(Real::ToOtherFormat, format), value, to.clone()));
        }
        (&Type::Float(format), &Type::Int(int), _) => {
            // The types that x86-64 converts through, which decide what a value out of range gives.
            let through = if int == Int::unsigned(32) { Int::LONG } else { int.promoted() };
            return convert(
                unary(Op::Float(Real::ToInteger, format), value, Type::Int(through)),
                to,
            );
        }
        (_, Type::Pointer(_), Some(0)) => Kind::Null,
        (Type::Int(_), Type::Pointer(_), _) | (Type::Pointer(_), Type::Int(_), _) => {
            return unsupported(at, "conversions between pointers and integers are");
        }
        _ => return fault(at, "this value does not have the type that is needed"),
    };
    Ok(Expression { kind, ty: to.clone(), at })
}
