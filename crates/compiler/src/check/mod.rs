//! From the parser's tree to the checked one. Whatever is not supported is refused here,
//! but only if the program comes to use it.

mod call;
mod conversion;
mod declaration;
mod declarator;
mod expression;
mod function;
mod initializer;
mod literal;
mod operator;
mod pointer;
mod specifier;
mod statement;

use std::collections::{HashMap, HashSet};

use lang_c::ast::{ExternalDeclaration, TranslationUnit};

use crate::error::{Fault, Outcome, Position, fault};
use crate::tree::{Expression, Local, Unit, Variable};
use crate::types::Type;

#[derive(Clone)]
enum Binding {
    Local(usize, Constness),
    Static(usize, Constness),
    Enumerator(i128),
    Function(usize),
    Type(Type),
    /// Using the name is this fault.
    Refused(Box<Fault>),
}

#[derive(Clone, Copy, PartialEq)]
enum Constness {
    Mutable,
    Const,
    /// A `const` integer with a constant value, which may then size an array.
    Known(i128),
}

#[derive(Default)]
struct Scope {
    names: HashMap<String, Binding>,
    tags: HashMap<String, Type>,
}

#[derive(Default)]
struct Checker {
    unit: Unit,
    scopes: Vec<Scope>,
    /// The number of each function, in whichever scope it was declared.
    function_numbers: HashMap<String, usize>,
    /// The functions that the source defines, anywhere. They hide those of the library.
    defined: HashSet<String>,
    /// These five are of the function in hand.
    function: Option<usize>,
    locals: Vec<Local>,
    /// The labels ahead in the blocks in hand, each with its position.
    labels: Vec<(String, Position)>,
    /// What sets the lengths of the varying types that were just read.
    lengths: Vec<Expression>,
    result: Option<Type>,
    /// How many of each surround the statement in hand.
    loops: usize,
    switches: usize,
    parameter_lists: usize,
}

/// The library comes first, and the user's source from `start` on.
pub fn check(parsed: &TranslationUnit, start: Position) -> Outcome<Unit> {
    let mut checker = Checker { scopes: vec![Scope::default()], ..Checker::default() };
    checker.unit.names.push(String::new());
    checker.unit.start = start;
    for item in &parsed.0 {
        if let ExternalDeclaration::FunctionDefinition(function) = &item.node {
            checker.defined.insert(declarator::name_in(&function.node.declarator).into());
        }
    }
    for item in &parsed.0 {
        match &item.node {
            ExternalDeclaration::Declaration(declaration) => checker.global(declaration)?,
            ExternalDeclaration::StaticAssert(assertion) => checker.static_assert(assertion)?,
            ExternalDeclaration::FunctionDefinition(function) => checker.function(function)?,
        }
    }
    Ok(checker.unit)
}

impl Checker {
    fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.scopes.push(Scope::default());
        let result = work(self);
        self.scopes.pop();
        result
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("the file's scope stays")
    }

    fn find(&self, name: &str) -> Option<&Binding> {
        self.scopes.iter().rev().find_map(|scope| scope.names.get(name))
    }

    fn bind(&mut self, name: &str, binding: Binding, at: Position) -> Outcome<()> {
        let old = self.scope().names.insert(name.to_owned(), binding.clone());
        match (old, binding) {
            (None, _) => Ok(()),
            (Some(Binding::Type(a)), Binding::Type(b)) if a == b => Ok(()),
            (Some(Binding::Function(a)), Binding::Function(b))
            | (Some(Binding::Static(a, _)), Binding::Static(b, _))
                if a == b =>
            {
                Ok(())
            }
            _ => fault(at, format!("`{name}` is declared twice")),
        }
    }

    fn variable(&mut self, name: &str, ty: Type, at: Position) -> Variable {
        // Labels serve only `--explain`, so names beyond their reach go without.
        let label = u16::try_from(self.unit.names.len()).ok().filter(|_| !name.is_empty());
        self.unit.names.extend(label.map(|_| name.to_owned()));
        Variable { name: name.to_owned(), label: label.unwrap_or(0), ty, at }
    }

    fn add_local(&mut self, variable: Variable, initialised: bool) -> usize {
        self.locals.push(Local { variable, initialised, used: false, in_loop: self.loops > 0 });
        self.locals.len() - 1
    }
}
