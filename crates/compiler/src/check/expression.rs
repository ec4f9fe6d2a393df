//! Expressions other than operators, and C's conversions.

use std::rc::Rc;

use lang_c::ast::{self, CallExpression, MemberExpression, MemberOperator};
use lang_c::span::Node;

use super::declaration::decayed;
use super::literal::{constant, string_bytes};
use super::operator::conditional;
use super::specifier::complete;
use super::{Binding, Checker, Constness};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::tree::{Expression, Kind};
use crate::types::Type;
use crate::words::Int;

impl Checker {
    /// An expression as an operand: an array is then a pointer to its first element.
    pub(super) fn value(&mut self, written: &Node<ast::Expression>) -> Outcome<Expression> {
        if let Some((Constness::Known(value), Type::Int(int))) = self.constness(written) {
            return Ok(integer(value, *int, written.span.start));
        }
        decay(self.expression(written)?)
    }

    pub(super) fn constant(&mut self, written: &Node<ast::Expression>) -> Outcome<i128> {
        let value = self.value(written)?.constant();
        value.map_or_else(|| fault(written.span.start, "this must be an integer constant"), Ok)
    }

    pub(super) fn condition(&mut self, written: &Node<ast::Expression>) -> Outcome<Expression> {
        truth(self.value(written)?)
    }

    pub(super) fn constness(&self, written: &Node<ast::Expression>) -> Option<(Constness, &Type)> {
        let ast::Expression::Identifier(name) = &written.node else { return None };
        match *self.find(&name.node.name)? {
            Binding::Local(number, constness) => {
                Some((constness, &self.locals[number].variable.ty))
            }
            Binding::Static(number, constness) => {
                Some((constness, &self.unit.statics[number].variable.ty))
            }
            _ => None,
        }
    }

    pub(super) fn expression(&mut self, written: &Node<ast::Expression>) -> Outcome<Expression> {
        use ast::Expression as E;
        let at = written.span.start;
        let size = |bytes: usize| integer(bytes as i128, Int::SIZE, at);
        match &written.node {
            E::Identifier(name) => self.identifier(&name.node.name, at),
            E::Constant(literal) => constant(literal),
            E::StringLiteral(text) => {
                let bytes = string_bytes(text)?;
                let ty = Type::Array(Rc::new(Type::Int(Int::CHAR)), bytes.len());
                let initial = bytes.into_iter().map(|byte| integer(byte.into(), Int::CHAR, at));
                let variable = self.variable("", ty.clone(), at);
                let number = self.add_static(variable, Some(initial.enumerate().collect()));
                Ok(object(Kind::AddressOfStatic(number), ty, at))
            }
            E::CompoundLiteral(literal) if self.result.is_some() => {
                let mut ty = self.type_name(&literal.node.type_name)?;
                let initial = self.initial_list(&mut ty, &literal.node.initializer_list)?;
                let variable = self.variable("", complete(ty.clone(), at)?, at);
                Ok(object(Kind::Literal(self.add_local(variable, true), initial), ty, at))
            }
            E::Member(member) => self.member(&member.node, at),
            E::Call(call) => self.call(&call.node, at),
            E::SizeOfTy(of) => Ok(size(complete(self.type_name(&of.node.0)?, at)?.size())),
            E::SizeOfVal(of) => Ok(size(complete(self.expression(&of.node.0)?.ty, at)?.size())),
            E::AlignOf(of) => Ok(size(complete(self.type_name(&of.node.0)?, at)?.align())),
            E::UnaryOperator(unary) => self.unary(&unary.node, at),
            E::BinaryOperator(binary) => self.binary(&binary.node),
            E::Cast(cast) => {
                let ty = self.type_name(&cast.node.type_name)?;
                convert(self.value(&cast.node.expression)?, &ty)
            }
            E::Conditional(choice) => conditional(
                self.condition(&choice.node.condition)?,
                self.value(&choice.node.then_expression)?,
                self.value(&choice.node.else_expression)?,
            ),
            E::Comma(list) => {
                let list = list.iter().map(|item| self.value(item)).collect::<Outcome<Vec<_>>>()?;
                let ty = list.last().map_or(Type::Void, |last| last.ty.clone());
                Ok(Expression { kind: Kind::Sequence(list), ty, at })
            }
            E::CompoundLiteral(_) => unsupported(at, "compound literals outside a function are"),
            E::GenericSelection(_) => unsupported(at, "_Generic is"),
            E::OffsetOf(_) => unsupported(at, "offsetof is"),
            E::VaArg(_) => unsupported(at, "variable arguments are"),
            E::Statement(_) => unsupported(at, "statements within expressions are"),
        }
    }

    fn identifier(&mut self, name: &str, at: Position) -> Outcome<Expression> {
        match self.find(name) {
            Some(&Binding::Local(number, _)) => {
                self.locals[number].used = true;
                Ok(object(
                    Kind::AddressOfLocal(number),
                    self.locals[number].variable.ty.clone(),
                    at,
                ))
            }
            Some(&Binding::Static(number, _)) => Ok(object(
                Kind::AddressOfStatic(number),
                self.unit.statics[number].variable.ty.clone(),
                at,
            )),
            Some(&Binding::Enumerator(value)) => Ok(integer(value, Int::INT, at)),
            Some(Binding::Function(_)) => unsupported(at, "pointers to functions are"),
            _ => fault(at, format!("`{name}` is not declared")),
        }
    }

    fn member(&mut self, written: &MemberExpression, at: Position) -> Outcome<Expression> {
        let mut whole = self.value(&written.expression)?;
        if written.operator.node == MemberOperator::Indirect {
            whole = dereference(whole)?;
        }
        let name = &written.identifier.node.name;
        let Some(path) = whole.ty.record().and_then(|record| record.path(name)) else {
            return fault(written.identifier.span.start, format!("there is no member `{name}`"));
        };
        let (mut offset, mut ty) = (0, &whole.ty);
        for index in path {
            let (start, part) = ty.part(index).expect("the path leads to a member");
            (offset, ty) = (offset + start, part);
        }
        let ty = ty.clone();
        let pointer = match whole.kind {
            Kind::Load(pointer) => pointer,
            _ if self.result.is_none() => return fault(at, "this is not a constant"),
            // A value such as a function's result is put in an object first.
            _ => {
                let (variable, ty) = (self.variable("", whole.ty.clone(), at), whole.ty.pointer());
                let kind = Kind::Literal(self.add_local(variable, true), vec![(0, whole)]);
                Box::new(Expression { kind, ty, at })
            }
        };
        let index = Box::new(integer(offset as i128, Int::LONG, at));
        Ok(object(Kind::Offset { pointer, index, stride: 1, len: None }, ty, at))
    }

    fn call(&mut self, call: &CallExpression, at: Position) -> Outcome<Expression> {
        let ast::Expression::Identifier(name) = &call.callee.node else {
            return unsupported(at, "pointers to functions are");
        };
        let name = &name.node.name;
        let Some(&Binding::Function(number)) = self.find(name) else {
            return fault(at, format!("no function `{name}` is declared"));
        };
        let function = &self.unit.functions[number];
        let types = Vec::from_iter(function.parameters.iter().flatten().map(|x| decayed(&x.ty)));
        if types.len() != call.arguments.len() {
            return fault(at, format!("`{name}` is declared with {} parameters", types.len()));
        }
        let ty = function.result.ty.clone();
        let arguments =
            call.arguments.iter().zip(&types).map(|(x, ty)| convert(self.value(x)?, ty));
        Ok(Expression { kind: Kind::Call(number, arguments.collect::<Outcome<_>>()?), ty, at })
    }
}

pub fn integer(value: i128, int: Int, at: Position) -> Expression {
    Expression { kind: Kind::Constant(int.wrap(value)), ty: Type::Int(int), at }
}

pub fn object(address: Kind, ty: Type, at: Position) -> Expression {
    let address = Expression { kind: address, ty: ty.pointer(), at };
    Expression { kind: Kind::Load(Box::new(address)), ty, at }
}

pub fn dereference(pointer: Expression) -> Outcome<Expression> {
    let Type::Pointer(ty) = &pointer.ty else { return fault(pointer.at, "this is not a pointer") };
    Ok(Expression { ty: Type::clone(ty), at: pointer.at, kind: Kind::Load(Box::new(pointer)) })
}

pub fn decay(value: Expression) -> Outcome<Expression> {
    match (value.kind, &value.ty) {
        (Kind::Load(address), Type::Array(element, _)) => {
            Ok(Expression { ty: element.pointer(), ..*address })
        }
        (_, Type::Array(..)) => fault(value.at, "this array is not an object"),
        (Kind::Load(_), ty) if ty.size() == 0 => fault(value.at, "this value's size is unknown"),
        (kind, _) => Ok(Expression { kind, ..value }),
    }
}

/// A `_Bool`: whether the value is not zero.
pub fn truth(value: Expression) -> Outcome<Expression> {
    let (ty, at) = (Type::Int(Int::BOOL), value.at);
    match value.constant() {
        _ if value.ty.scalar().is_none() => fault(at, "a number or a pointer is needed here"),
        Some(known) => Ok(integer((known != 0).into(), Int::BOOL, at)),
        None => Ok(Expression { kind: Kind::Truth(Box::new(value)), ty, at }),
    }
}

pub fn convert(value: Expression, to: &Type) -> Outcome<Expression> {
    let at = value.at;
    let kind = match (&value.ty, to, value.constant()) {
        (from, to, _) if from == to && !matches!(to, Type::Array(..)) => return Ok(value),
        (_, Type::Void, _) => Kind::Sequence(vec![value]),
        (_, Type::Int(Int::BOOL), _) => return truth(value),
        (_, Type::Int(int), Some(known)) => return Ok(integer(known, *int, at)),
        (Type::Int(_), Type::Int(_), _) => Kind::Cast(Box::new(value)),
        (Type::Pointer(_), Type::Pointer(_), _) => Kind::Sequence(vec![value]),
        (_, Type::Pointer(_), Some(0)) => Kind::Null,
        (Type::Int(_), Type::Pointer(_), _) | (Type::Pointer(_), Type::Int(_), _) => {
            return unsupported(at, "conversions between pointers and integers are");
        }
        _ => return fault(at, "this value does not have the type that is needed"),
    };
    Ok(Expression { kind, ty: to.clone(), at })
}
