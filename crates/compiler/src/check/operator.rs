//! Operators, with C's promotions. Those on constants are folded.

use lang_c::ast::{
    self, BinaryOperator as B, BinaryOperatorExpression, UnaryOperator as U,
    UnaryOperatorExpression,
};
use lang_c::span::Node;

use super::conversion::{common, computed, convert, decay, truth};
use super::expression::{dereference, integer};
use super::pointer::{index, on_pointers};
use super::{Checker, Constness};
use crate::error::{Outcome, Position, fault};
use crate::gates::float::{Format, Real};
use crate::tree::{Expression, Kind};
use crate::types::Type;
use crate::words::{Int, Op};

impl Checker {
    pub(super) fn unary(
        &mut self,
        written: &UnaryOperatorExpression,
        at: Position,
    ) -> Outcome<Expression> {
        let (operand, number) = (&*written.operand, |value| integer(value, Int::INT, at));
        match written.operator.node {
            U::PreIncrement => self.update(B::Plus, operand, number(1), false),
            U::PreDecrement => self.update(B::Minus, operand, number(1), false),
            U::PostIncrement => self.update(B::Plus, operand, number(1), true),
            U::PostDecrement => self.update(B::Minus, operand, number(1), true),
            U::Address => {
                let (mut address, ty) = address_of(self.expression(operand)?)?;
                if let Type::Bits(_) = ty {
                    return fault(at, "a bit-field has no address");
                }
                // `&a[n]` may point just past the array.
                if let Kind::Offset { len, .. } = &mut address.kind {
                    *len = None;
                }
                Ok(Expression { ty: ty.pointer(), ..*address })
            }
            U::Indirection => dereference(self.value(operand)?),
            U::Plus | U::Minus => {
                let (value, negates) = (self.value(operand)?, written.operator.node == U::Minus);
                let Type::Float(format) = value.ty else {
                    return operate(if negates { B::Minus } else { B::Plus }, number(0), value, at);
                };
                let sign = integer(i128::from(negates) << (format.width() - 1), Int::SIZE, at);
                Ok(computed(Op::Xor, [value, sign], Type::Float(format), at))
            }
            U::Complement => operate(B::BitwiseXor, self.value(operand)?, number(-1), at),
            U::Negate => Ok(not(self.condition(operand)?)),
        }
    }

    pub(super) fn binary(&mut self, written: &BinaryOperatorExpression) -> Outcome<Expression> {
        let (BinaryOperatorExpression { operator, lhs, rhs }, at) =
            (written, written.operator.span.start);
        let updating = match operator.node {
            B::AssignMultiply => B::Multiply,
            B::AssignDivide => B::Divide,
            B::AssignModulo => B::Modulo,
            B::AssignPlus => B::Plus,
            B::AssignMinus => B::Minus,
            B::AssignShiftLeft => B::ShiftLeft,
            B::AssignShiftRight => B::ShiftRight,
            B::AssignBitwiseAnd => B::BitwiseAnd,
            B::AssignBitwiseXor => B::BitwiseXor,
            B::AssignBitwiseOr => B::BitwiseOr,
            B::Assign => {
                let (address, ty) = self.target(lhs)?;
                let value = Box::new(convert(self.value(rhs)?, &ty)?);
                return Ok(Expression { kind: Kind::Assign { address, value }, ty, at });
            }
            B::Index => return index(self.expression(lhs)?, self.value(rhs)?, lhs.span.start),
            _ => return operate(operator.node.clone(), self.value(lhs)?, self.value(rhs)?, at),
        };
        let operand = self.value(rhs)?;
        self.update(updating, lhs, operand, false)
    }

    fn target(&mut self, written: &Node<ast::Expression>) -> Outcome<(Box<Expression>, Type)> {
        let is_const = self.constness(written).is_some_and(|(x, _)| x != Constness::Mutable);
        let (address, ty) = address_of(self.expression(written)?)?;
        if is_const || ty.size() == 0 || matches!(ty, Type::Array(..)) {
            return fault(written.span.start, "this cannot be assigned to");
        }
        Ok((address, ty))
    }

    fn update(
        &mut self,
        operator: B,
        target: &Node<ast::Expression>,
        operand: Expression,
        gives_old: bool,
    ) -> Outcome<Expression> {
        let ((address, ty), at) = (self.target(target)?, target.span.start);
        let [old, new] = [(0, &ty), (1, &operand.ty)].map(|(which, ty)| Expression {
            kind: Kind::Operands(which),
            ty: ty.clone(),
            at,
        });
        let value = Box::new(convert(operate(operator, decay(old)?, new, at)?, &ty)?);
        Ok(Expression {
            kind: Kind::Update { address, operand: Box::new(operand), value, gives_old },
            ty,
            at,
        })
    }
}

fn address_of(value: Expression) -> Outcome<(Box<Expression>, Type)> {
    let Kind::Load(address) = value.kind else { return fault(value.at, "this is not an object") };
    Ok((address, value.ty))
}

pub fn not(bit: Expression) -> Expression {
    match bit.constant() {
        Some(known) => integer((known == 0).into(), Int::INT, bit.at),
        None => Expression { at: bit.at, kind: Kind::Not(Box::new(bit)), ty: Type::INT },
    }
}

pub fn conditional(condition: Expression, a: Expression, b: Expression) -> Outcome<Expression> {
    let ty = match (&a.ty, &b.ty) {
        (x @ (Type::Int(_) | Type::Float(_)), y @ (Type::Int(_) | Type::Float(_))) => common(x, y),
        (Type::Void, _) | (_, Type::Void) => Type::Void,
        (Type::Pointer(to), Type::Pointer(_)) if **to == Type::Void => b.ty.clone(),
        (Type::Int(_), other) | (other, _) => other.clone(),
    };
    let (a, b, at) = (convert(a, &ty)?, convert(b, &ty)?, condition.at);
    Ok(match condition.constant() {
        Some(0) => b,
        Some(_) => a,
        None => {
            Expression { kind: Kind::Conditional(condition.into(), a.into(), b.into()), ty, at }
        }
    })
}

fn operate(operator: B, a: Expression, b: Expression, at: Position) -> Outcome<Expression> {
    let has_float = [&a, &b].iter().any(|x| matches!(x.ty, Type::Float(_)));
    let op = match operator {
        // A NaN is neither less nor greater.
        B::LessOrEqual if has_float => return on_floats(Real::AtMost, a, b, at),
        B::GreaterOrEqual if has_float => return on_floats(Real::AtMost, b, a, at),
        B::LogicalAnd => return conditional(truth(a)?, truth(b)?, integer(0, Int::INT, at)),
        B::LogicalOr => return conditional(truth(a)?, integer(1, Int::INT, at), truth(b)?),
        B::NotEquals => return operate(B::Equals, a, b, at).map(not),
        B::GreaterOrEqual => return operate(B::Less, a, b, at).map(not),
        B::LessOrEqual => return operate(B::Greater, a, b, at).map(not),
        B::Greater => return operate(B::Less, b, a, at),
        B::Less => Op::Less,
        B::Equals => Op::Equal,
        B::Plus => Op::Add,
        B::Minus => Op::Subtract,
        B::Multiply => Op::Multiply,
        B::Divide => Op::Divide,
        B::Modulo => Op::Remainder,
        B::ShiftLeft => Op::ShiftLeft,
        B::ShiftRight => Op::ShiftRight,
        B::BitwiseAnd => Op::And,
        B::BitwiseOr => Op::Or,
        B::BitwiseXor => Op::Xor,
        _ => unreachable!("assignments and indexing are checked apart"),
    };
    let real = match op {
        _ if !has_float => return arithmetic(op, a, b, at),
        Op::Add => Real::Add,
        Op::Subtract => Real::Subtract,
        Op::Multiply => Real::Multiply,
        Op::Divide => Real::Divide,
        Op::Less => Real::Less,
        Op::Equal => Real::Equal,
        _ => return fault(at, "this operator does not take floats"),
    };
    on_floats(real, a, b, at)
}

pub fn on_floats(real: Real, a: Expression, b: Expression, at: Position) -> Outcome<Expression> {
    let ty = common(&a.ty, &b.ty);
    let op = Op::Float(real, if let Type::Float(format) = ty { format } else { Format::Double });
    let operands = [convert(a, &ty)?, convert(b, &ty)?];
    Ok(match real {
        Real::Less | Real::AtMost | Real::Equal => {
            Expression { ty: Type::INT, ..computed(op, operands, Type::Int(Int::BOOL), at) }
        }
        _ => computed(op, operands, ty, at),
    })
}

pub fn arithmetic(op: Op, a: Expression, b: Expression, at: Position) -> Outcome<Expression> {
    let (&Type::Int(x), &Type::Int(y)) = (&a.ty, &b.ty) else { return on_pointers(op, a, b, at) };
    let is_shift = matches!(op, Op::ShiftLeft | Op::ShiftRight);
    let int = if is_shift { x.promoted() } else { x.common(y) };
    let (a, mut b) = (convert(a, &Type::Int(int))?, convert(b, &Type::Int(int))?);
    if is_shift {
        b = arithmetic(Op::And, b, integer(i128::from(int.bits) - 1, int, at), at)?;
    }
    let (own, result) =
        if matches!(op, Op::Less | Op::Equal) { (Int::BOOL, Int::INT) } else { (int, int) };
    Ok(Expression { ty: Type::Int(result), ..computed(op, [a, b], Type::Int(own), at) })
}
