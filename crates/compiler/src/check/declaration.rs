//! Declarations of variables, types and functions.

use lang_c::ast::{
    Declaration, FunctionDefinition, Initializer, StaticAssert, StorageClassSpecifier,
};
use lang_c::span::Node;

use super::specifier::{Declared, Specifiers, complete};
use super::{Binding, Checker, Constness};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::tree::{Function, Initial, Statement, Static, Variable};
use crate::types::Type;

impl Checker {
    /// Gives the statements that make the locals.
    pub(super) fn declaration(
        &mut self,
        declaration: &Node<Declaration>,
    ) -> Outcome<Vec<Statement>> {
        let specifiers = self.specifiers(&declaration.node.specifiers, declaration.span.start)?;
        let mut statements = Vec::new();
        for Node { node: item, span } in &declaration.node.declarators {
            let declared = self.declarator(specifiers.ty.clone(), &item.declarator)?;
            match (&specifiers.storage, declared.parameters.is_some()) {
                (Some(StorageClassSpecifier::Typedef), true) => {
                    return unsupported(span.start, "function types are");
                }
                (Some(StorageClassSpecifier::Typedef), _) => {
                    self.bind(&declared.name, Binding::Type(declared.ty), span.start)?
                }
                (_, true) => drop(self.declare_function(declared, span.start)?),
                _ => {
                    let variable = self.variable(&declared.name, declared.ty, span.start);
                    statements.extend(self.object(
                        &specifiers,
                        variable,
                        item.initializer.as_ref(),
                    )?);
                }
            }
        }
        Ok(statements)
    }

    fn object(
        &mut self,
        specifiers: &Specifiers,
        variable: Variable,
        initializer: Option<&Node<Initializer>>,
    ) -> Outcome<Option<Statement>> {
        let Variable { name, mut ty, at, .. } = variable.clone();
        let is_extern = specifiers.storage == Some(StorageClassSpecifier::Extern);
        let is_global = is_extern || self.scopes.len() == 1;
        let is_static = is_global || specifiers.storage == Some(StorageClassSpecifier::Static);
        let earlier = match self.scopes[0].names.get(&name) {
            Some(&Binding::Static(number, _)) if is_global => Some(number),
            _ if is_extern && self.scopes.len() > 1 => {
                return fault(at, format!("declare `{name}` outside the function first"));
            }
            _ => None,
        };
        let number = match earlier {
            Some(number) => number,
            None if is_static => self.add_static(variable, None),
            None => self.add_local(variable, initializer.is_some()),
        };
        let binding = |constness| {
            if is_static {
                Binding::Static(number, constness)
            } else {
                Binding::Local(number, constness)
            }
        };
        self.bind(&name, binding(Constness::Mutable), at)?;
        let initial = initializer.map(|value| self.initial(&mut ty, value)).transpose()?;
        if specifiers.is_const && matches!(ty, Type::Int(_)) {
            let value = initial.as_ref().and_then(|initial| initial.first()?.1.constant());
            self.scope()
                .names
                .insert(name.clone(), binding(value.map_or(Constness::Const, Constness::Known)));
        }
        if !is_static {
            self.locals[number].variable.ty = complete(ty, at)?;
            return Ok(Some(Statement::Declare(number, initial)));
        }
        let object = &mut self.unit.statics[number];
        let agrees = match (&object.variable.ty, &ty) {
            (Type::Array(a, m), Type::Array(b, n)) => a == b && (m == n || *m.min(n) == 0),
            (a, b) => a == b,
        };
        if !agrees || object.initial.is_some() && initial.is_some() {
            return fault(at, format!("`{name}` is declared twice"));
        }
        object.defined = earlier.is_some() && object.defined || !is_extern || initial.is_some();
        object.initial = initial.or(object.initial.take());
        if object.variable.ty.size() == 0 && (object.defined || ty.size() > 0) {
            object.variable.ty = complete(ty, at)?;
        }
        Ok(None)
    }

    pub(super) fn add_static(&mut self, variable: Variable, initial: Option<Initial>) -> usize {
        self.unit.statics.push(Static { variable, initial, defined: true });
        self.unit.statics.len() - 1
    }

    fn declare_function(&mut self, declared: Declared, at: Position) -> Outcome<usize> {
        let Declared { name, ty, parameters } = declared;
        let Some(parameters) = parameters.filter(|_| !matches!(ty, Type::Array(..))) else {
            return fault(at, "this is not a function");
        };
        let functions = &mut self.unit.functions;
        let number = *self.function_numbers.entry(name.clone()).or_insert(functions.len());
        if let Some(known) = functions.get_mut(number) {
            let passed = |list: &Vec<Variable>| Vec::from_iter(list.iter().map(|x| decayed(&x.ty)));
            let lists = known.parameters.as_ref().zip(parameters.as_ref());
            if known.result.ty != ty || lists.is_some_and(|(a, b)| passed(a) != passed(b)) {
                return fault(at, format!("`{name}` was declared with another type"));
            }
            known.parameters = known.parameters.take().or(parameters);
        } else {
            let result = self.variable(&name, ty, at);
            self.unit.functions.push(Function {
                result,
                parameters,
                locals: Vec::new(),
                body: None,
            });
        }
        self.bind(&name, Binding::Function(number), at)?;
        Ok(number)
    }

    pub(super) fn function(&mut self, definition: &Node<FunctionDefinition>) -> Outcome<()> {
        let (function, at) = (&definition.node, definition.node.declarator.span.start);
        let base = self.specifiers(&function.specifiers, at)?.ty;
        let mut declared = self.declarator(base, &function.declarator)?;
        let parameters =
            declared.parameters.as_mut().map(|list| list.get_or_insert_default().clone());
        let result = declared.ty.clone();
        let number = self.declare_function(declared, at)?;
        if self.unit.functions[number].body.is_some() {
            return fault(at, "this function is defined twice");
        }
        self.result = Some(if result == Type::Void { result } else { complete(result, at)? });
        let body = self.scoped(|this| {
            for parameter in parameters.iter().flatten() {
                let ty = complete(decayed(&parameter.ty), parameter.at)?;
                let local = this.add_local(Variable { ty, ..parameter.clone() }, false);
                this.bind(
                    &parameter.name,
                    Binding::Local(local, Constness::Mutable),
                    parameter.at,
                )?;
            }
            this.statement(&function.statement)
        })?;
        let function = &mut self.unit.functions[number];
        (function.parameters, function.body, function.result.at) = (parameters, Some(body), at);
        function.locals = std::mem::take(&mut self.locals);
        self.result = None;
        Ok(())
    }

    pub(super) fn static_assert(&mut self, assertion: &Node<StaticAssert>) -> Outcome<()> {
        match self.constant(&assertion.node.expression)? {
            0 => fault(assertion.span.start, "this static assertion fails"),
            _ => Ok(()),
        }
    }
}

/// The type in which a parameter is passed.
pub fn decayed(ty: &Type) -> Type {
    if let Type::Array(element, _) = ty { element.pointer() } else { ty.clone() }
}
