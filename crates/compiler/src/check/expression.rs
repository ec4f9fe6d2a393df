//! Expressions other than operators and calls.

use std::rc::Rc;

use lang_c::ast::{self, MemberExpression, MemberOperator};
use lang_c::span::Node;

use super::conversion::{convert, decay, truth};
use super::literal::{constant, string_bytes};
use super::operator::conditional;
use super::specifier::complete;
use super::{Binding, Checker, Constness};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::tree::{Expression, Kind, Unit};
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
            E::SizeOfTy(of) => {
                self.with_type(&of.node.0, |_, ty| Ok(size_of(complete(ty, at)?, at)))
            }
            E::SizeOfVal(of) => Ok(size_of(complete(self.expression(&of.node.0)?.ty, at)?, at)),
            E::AlignOf(of) => self.with_type(&of.node.0, |_, ty| {
                Ok(integer(complete(ty, at)?.align() as i128, Int::SIZE, at))
            }),
            E::UnaryOperator(unary) => self.unary(&unary.node, at),
            E::BinaryOperator(binary) => self.binary(&binary.node),
            E::Cast(cast) => self.with_type(&cast.node.type_name, |this, ty| {
                convert(this.value(&cast.node.expression)?, &ty)
            }),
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

    /// An expression that names a type, after whatever sets that type's lengths.
    fn with_type(
        &mut self,
        name: &Node<ast::TypeName>,
        make: impl FnOnce(&mut Self, Type) -> Outcome<Expression>,
    ) -> Outcome<Expression> {
        let earlier = self.lengths.len();
        let ty = self.type_name(name)?;
        let (mut list, value) = (self.lengths.split_off(earlier), make(self, ty)?);
        if list.is_empty() {
            return Ok(value);
        }
        let (ty, at) = (value.ty.clone(), value.at);
        list.push(value);
        Ok(Expression { kind: Kind::Sequence(list), ty, at })
    }

    fn identifier(&mut self, name: &str, at: Position) -> Outcome<Expression> {
        match self.in_library(name).or_else(|| self.find(name)) {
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
            Some(&Binding::Function(number)) => {
                let Unit { functions, named, .. } = &mut self.unit;
                self.function.map_or(named, |own| &mut functions[own].named).push(number);
                let ty = Type::Function(Rc::clone(&functions[number].signature));
                Ok(object(Kind::AddressOfFunction(number), ty, at))
            }
            Some(Binding::Refused(refusal)) => Err(refusal.clone()),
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
        Ok(object(Kind::Offset { pointer, index, stride: 1, len: None, varying: None }, ty, at))
    }
}

pub fn size_of(ty: Type, at: Position) -> Expression {
    match ty.varies() {
        true => Expression { kind: Kind::SizeOf(ty), ty: Type::Int(Int::SIZE), at },
        false => integer(ty.size() as i128, Int::SIZE, at),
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
