//! Declarations and definitions of functions.

use std::rc::Rc;

use lang_c::ast::FunctionDefinition;
use lang_c::span::Node;

use super::declarator::{Declared, name_in};
use super::specifier::complete;
use super::{Binding, Checker, Constness};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::tree::{Function, Statement, Variable};
use crate::types::Type;

impl Checker {
    pub(super) fn declare_function(&mut self, declared: &Declared, at: Position) -> Outcome<usize> {
        let Declared { name, ty: Type::Function(signature), .. } = declared else {
            return fault(at, "this is not a function");
        };
        let functions = &mut self.unit.functions;
        let number = *self.function_numbers.entry(name.clone()).or_insert(functions.len());
        if let Some(Function { signature: known, .. }) = functions.get_mut(number) {
            let lists = known.parameters.as_ref().zip(signature.parameters.as_ref());
            if known.result != signature.result || lists.is_some_and(|(a, b)| a != b) {
                return fault(at, format!("`{name}` was declared with another type"));
            }
            if known.parameters.is_none() {
                *known = Rc::clone(signature);
            }
        } else {
            let (result, signature) =
                (self.variable(name, signature.result.clone(), at), signature.clone());
            let (parameters, locals, body, named) = Default::default();
            self.unit.functions.push(Function {
                result,
                signature,
                parameters,
                locals,
                body,
                named,
            });
        }
        self.bind(name, Binding::Function(number), at)?;
        Ok(number)
    }

    pub(super) fn function(&mut self, definition: &Node<FunctionDefinition>) -> Outcome<()> {
        let (function, at) = (&definition.node, definition.node.declarator.span.start);
        let base = self.specifiers(&function.specifiers, at);
        let declared = match base.and_then(|base| self.declarator(base.ty, &function.declarator)) {
            Ok(declared) => declared,
            Err(refusal) => {
                let name = name_in(&function.declarator).to_owned();
                self.scope().names.insert(name.clone(), Binding::Refused(refusal.clone()));
                self.unit.refused.push((name, refusal));
                return Ok(());
            }
        };
        let number = self.declare_function(&declared, at)?;
        if self.unit.functions[number].body.is_some() {
            return fault(at, "this function is defined twice");
        }
        let first_static = self.unit.statics.len();
        self.function = Some(number);
        let body = self.scoped(|this| this.body(function, &declared, number));
        if body.is_err() {
            self.unit.statics[first_static..].iter_mut().for_each(|object| object.defined = false);
        }
        let function = &mut self.unit.functions[number];
        function.parameters =
            declared.parameters.into_iter().map(|(_, variable)| variable).collect();
        (function.body, function.result.at) = (Some(body), at);
        function.locals = std::mem::take(&mut self.locals);
        (self.function, self.result, self.labels, self.lengths) = Default::default();
        (self.loops, self.switches) = (0, 0);
        Ok(())
    }

    fn body(
        &mut self,
        function: &FunctionDefinition,
        declared: &Declared,
        number: usize,
    ) -> Outcome<Statement> {
        let (signature, at) =
            (self.unit.functions[number].signature.clone(), function.declarator.span.start);
        for (_, parameter) in &declared.parameters {
            self.add_local(Variable { ty: parameter.ty.decayed(), ..parameter.clone() }, false);
        }
        if signature.takes_more {
            return unsupported(at, "variable arguments are");
        }
        let result = signature.result.clone();
        self.result = Some(if result == Type::Void { result } else { complete(result, at)? });
        for (local, (written, parameter)) in declared.parameters.iter().enumerate() {
            let mut ty = complete(parameter.ty.decayed(), parameter.at)?;
            // The lengths within what it points to can be read now that earlier parameters exist.
            if is_variably_modified(&ty) {
                ty = self.parameter(written)?.1.decayed();
            }
            self.locals[local].variable.ty = ty;
            self.bind(&parameter.name, Binding::Local(local, Constness::Mutable), parameter.at)?;
        }
        let mut statements = Vec::from_iter(self.lengths.drain(..).map(Statement::Expression));
        let body = self.statement(&function.statement)?;
        if statements.is_empty() {
            return Ok(body);
        }
        statements.push(body);
        Ok(Statement::Block(statements))
    }
}

fn is_variably_modified(ty: &Type) -> bool {
    match ty {
        Type::Pointer(inner) | Type::Array(inner, _) => is_variably_modified(inner),
        _ => ty.varies(),
    }
}
