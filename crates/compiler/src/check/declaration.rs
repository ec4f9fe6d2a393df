//! Declarations of variables and types.

use lang_c::ast::{Declaration, Initializer, StaticAssert, StorageClassSpecifier};
use lang_c::span::Node;

use super::declarator::name_in;
use super::specifier::{Specifiers, complete};
use super::{Binding, Checker, Constness};
use crate::error::{Outcome, fault};
use crate::tree::{Initial, Statement, Static, Variable};
use crate::types::Type;

impl Checker {
    /// A fault counts only if one of the names is used, which those of inputs and outputs always are.
    pub(super) fn global(&mut self, declaration: &Node<Declaration>) -> Outcome<()> {
        let first_static = self.unit.statics.len();
        let Err(refusal) = self.declaration(declaration) else { return Ok(()) };
        let names = declaration.node.declarators.iter().map(|item| name_in(&item.node.declarator));
        let is_port = |name: &str| name.starts_with("INPUT") || name.starts_with("OUTPUT");
        if names.len() == 0 || names.clone().any(is_port) {
            return Err(refusal);
        }
        self.unit.statics[first_static..].iter_mut().for_each(|object| object.defined = false);
        self.scope()
            .names
            .extend(names.map(|name| (name.into(), Binding::Refused(refusal.clone()))));
        Ok(())
    }

    /// Gives the statements that make the locals.
    pub(super) fn declaration(
        &mut self,
        declaration: &Node<Declaration>,
    ) -> Outcome<Vec<Statement>> {
        let specifiers = self.specifiers(&declaration.node.specifiers, declaration.span.start)?;
        let mut statements = Vec::new();
        for Node { node: item, span } in &declaration.node.declarators {
            let declared = self.declarator(specifiers.ty.clone(), &item.declarator)?;
            statements.extend(self.lengths.drain(..).map(Statement::Expression));
            match (&specifiers.storage, &declared.ty) {
                (Some(StorageClassSpecifier::Typedef), _) => {
                    self.bind(&declared.name, Binding::Type(declared.ty), span.start)?
                }
                (_, Type::Function(_)) => drop(self.declare_function(&declared, span.start)?),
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
        if ty.varies() && (is_static || initializer.is_some()) {
            return fault(
                at,
                "an array of variable length cannot be static, or have an initialiser",
            );
        }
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
        self.unit.statics.push(Static {
            variable,
            initial,
            defined: true,
            function: self.function,
        });
        self.unit.statics.len() - 1
    }

    pub(super) fn static_assert(&mut self, assertion: &Node<StaticAssert>) -> Outcome<()> {
        match self.constant(&assertion.node.expression)? {
            0 => fault(assertion.span.start, "this static assertion fails"),
            _ => Ok(()),
        }
    }
}
