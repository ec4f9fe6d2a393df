//! Declarators: pointers, arrays and functions around a name.

use std::rc::Rc;

use lang_c::ast::{
    ArraySize, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis, FunctionDeclarator,
    ParameterDeclaration,
};
use lang_c::span::Node;

use super::conversion::convert;
use super::specifier::{check_depth, check_extensions, complete};
use super::{Binding, Checker};
use crate::error::{Fault, Outcome, Position, fault};
use crate::tree::{Expression, Kind, Variable};
use crate::types::{Signature, Type};
use crate::words::Int;

/// Stands for the local that holds a length, in a list of parameters, which has no locals.
const UNSET: usize = usize::MAX;

pub struct Declared<'a> {
    pub name: String,
    pub ty: Type,
    /// Of a function, each as it was written and as it was understood.
    pub parameters: Vec<(&'a Node<ParameterDeclaration>, Variable)>,
}

pub fn name_in(declarator: &Node<Declarator>) -> &str {
    match &declarator.node.kind.node {
        DeclaratorKind::Abstract => "",
        DeclaratorKind::Identifier(name) => &name.node.name,
        DeclaratorKind::Declarator(inner) => name_in(inner),
    }
}

impl Checker {
    pub(super) fn object_declarator<'a>(
        &mut self,
        ty: Type,
        declarator: Option<&'a Node<Declarator>>,
    ) -> Outcome<Declared<'a>> {
        match declarator {
            Some(declarator) => self.declarator(ty, declarator),
            None => Ok(Declared { name: String::new(), ty, parameters: Vec::new() }),
        }
    }

    pub(super) fn declarator<'a>(
        &mut self,
        mut ty: Type,
        declarator: &'a Node<Declarator>,
    ) -> Outcome<Declared<'a>> {
        let (mut next, mut parameters) = (declarator, Vec::new());
        loop {
            let (Declarator { kind, derived, extensions }, at) = (&next.node, next.span.start);
            check_extensions(extensions)?;
            let is_pointer = |part: &&Node<_>| matches!(part.node, DerivedDeclarator::Pointer(_));
            let suffixes = derived.iter().rev().filter(|part| !is_pointer(part));
            for part in derived.iter().filter(is_pointer).chain(suffixes) {
                let function = |result, parameters, takes_more| {
                    Type::Function(Rc::new(Signature { result, parameters, takes_more }))
                };
                ty = match &part.node {
                    DerivedDeclarator::Pointer(_) => ty.pointer(),
                    DerivedDeclarator::Array(array) => self.array(ty, &array.node.size, at)?,
                    _ if ty.element().is_some() => {
                        return fault(at, "a function cannot return an array");
                    }
                    DerivedDeclarator::Function(list) => {
                        parameters = self.parameters(list)?;
                        let types = parameters.iter().map(|(_, x)| x.ty.decayed()).collect();
                        function(ty, Some(types), list.node.ellipsis == Ellipsis::Some)
                    }
                    DerivedDeclarator::KRFunction(names) if names.is_empty() => {
                        parameters.clear();
                        function(ty, None, false)
                    }
                    _ => return fault(at, "each parameter needs a known type"),
                };
                check_depth(&ty, at)?;
            }
            let DeclaratorKind::Declarator(inner) = &kind.node else {
                return Ok(Declared { name: name_in(next).into(), ty, parameters });
            };
            next = inner;
        }
    }

    fn array(&mut self, element: Type, size: &ArraySize, at: Position) -> Outcome<Type> {
        let element = Rc::new(complete(element, at)?);
        let len = match size {
            ArraySize::VariableExpression(len) | ArraySize::StaticExpression(len) => {
                self.value(len)
            }
            ArraySize::VariableUnknown => return Ok(Type::Varying(element, UNSET)),
            ArraySize::Unknown => return Ok(Type::Array(element, 0)),
        };
        if self.parameter_lists > 0 && !len.as_ref().is_ok_and(|len| len.constant().is_some()) {
            return Ok(Type::Varying(element, UNSET));
        }
        let len = len?;
        match len.constant().map(usize::try_from) {
            Some(Ok(len @ 1..)) => complete(Type::Array(element, len), at),
            Some(_) => fault(len.at, "an array's length must be positive"),
            None if self.function.is_none() || !matches!(len.ty, Type::Int(_)) => {
                fault(len.at, "this must be an integer constant")
            }
            None => {
                let (ty, at) = (Type::Int(Int::LONG), len.at);
                let variable = self.variable("", ty.clone(), at);
                let local = self.add_local(variable, true);
                let kind = Kind::Literal(local, vec![(0, convert(len, &ty)?)]);
                self.lengths.push(Expression { kind, ty: ty.pointer(), at });
                Ok(Type::Varying(element, local))
            }
        }
    }

    pub(super) fn parameter(
        &mut self,
        written: &Node<ParameterDeclaration>,
    ) -> Outcome<(String, Type)> {
        check_extensions(&written.node.extensions)?;
        let base = self.specifiers(&written.node.specifiers, written.span.start)?.ty;
        let Declared { name, ty, .. } =
            self.object_declarator(base, written.node.declarator.as_ref())?;
        Ok((name, ty))
    }

    fn parameters<'a>(
        &mut self,
        list: &'a Node<FunctionDeclarator>,
    ) -> Outcome<Vec<(&'a Node<ParameterDeclaration>, Variable)>> {
        self.parameter_lists += 1;
        let parameters = self.scoped(|this| {
            let mut parameters = Vec::new();
            for written in &list.node.parameters {
                let ((name, ty), at) = (this.parameter(written)?, written.span.start);
                // It has no value yet, but it hides any constant of its name.
                let unset = Box::new(Fault { at, cause: "this has no value here".into() });
                this.scope().names.insert(name.clone(), Binding::Refused(unset));
                if ty != Type::Void || list.node.parameters.len() > 1 {
                    parameters.push((written, this.variable(&name, ty, at)));
                }
            }
            // The function's body, and its callers, may go on to use a tag that is first named here.
            Ok((parameters, std::mem::take(&mut this.scope().tags)))
        });
        self.parameter_lists -= 1;
        let (parameters, tags) = parameters?;
        self.scope().tags.extend(tags);
        Ok(parameters)
    }
}
