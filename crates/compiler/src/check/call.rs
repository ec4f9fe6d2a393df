//! Calls: of the user's functions, of the library's, and of what the library is built on.

use lang_c::ast::{self, CallExpression};

use super::conversion::{computed, convert};
use super::expression::integer;
use super::{Binding, Checker};
use crate::error::{Outcome, Position, fault, unsupported};
use crate::gates::float::Real;
use crate::library::{INTRINSIC, PREFIX};
use crate::tree::{Expression, Intrinsic, Kind};
use crate::types::Type;
use crate::words::{Int, Op};

const REALS: [(&str, Real); 11] = [
    ("sqrt", Real::Sqrt),
    ("floor", Real::Floor),
    ("ceil", Real::Ceil),
    ("trunc", Real::Trunc),
    ("round", Real::Round),
    ("exp", Real::Exp),
    ("log", Real::Log),
    ("log2", Real::Log2),
    ("log10", Real::Log10),
    ("tanh", Real::Tanh),
    ("pow", Real::Pow),
];

impl Checker {
    /// The library's function of this name, unless the source gives the name a meaning of its own.
    pub(super) fn in_library(&self, name: &str) -> Option<&Binding> {
        let is_free = match self.find(name) {
            Some(Binding::Function(_)) => !self.defined.contains(name),
            other => other.is_none() && !self.defined.contains(name),
        };
        is_free.then(|| {
            self.scopes[0].names.get(&format!("{PREFIX}{}", name.trim_start_matches("__builtin_")))
        })?
    }

    pub(super) fn call(&mut self, call: &CallExpression, at: Position) -> Outcome<Expression> {
        let mut subject = "this function".to_owned();
        if let ast::Expression::Identifier(name) = &call.callee.node {
            let name = &name.node.name;
            if let Some(name) = name.strip_prefix(INTRINSIC).filter(|_| at < self.unit.start) {
                let arguments = call.arguments.iter().map(|x| self.value(x));
                return Ok(intrinsic(name, arguments.collect::<Outcome<_>>()?, at));
            } else if self.in_library(name).or_else(|| self.find(name)).is_none() {
                return fault(at, missing(name));
            }
            subject = format!("`{name}`");
        }
        let callee = self.value(&call.callee)?;
        let signature = match &callee.ty {
            Type::Pointer(to) => {
                if let Type::Function(signature) = &**to {
                    Some(signature.clone())
                } else {
                    None
                }
            }
            _ => None,
        };
        let Some(signature) = signature else { return fault(at, "this is not a function") };
        let types = signature.parameters.as_deref().unwrap_or_default();
        if signature.takes_more {
            return unsupported(at, "variable arguments are");
        } else if types.len() != call.arguments.len() {
            return fault(at, format!("{subject} is declared with {} parameters", types.len()));
        }
        let arguments = call.arguments.iter().zip(types).map(|(x, ty)| convert(self.value(x)?, ty));
        let kind = Kind::Call(callee.into(), arguments.collect::<Outcome<_>>()?);
        Ok(Expression { kind, ty: signature.result.clone(), at })
    }
}

fn missing(name: &str) -> String {
    let advice = match name {
        "malloc" | "calloc" | "realloc" | "free" => "; there is no heap, so declare an array",
        "printf" | "fprintf" | "puts" | "putchar" | "scanf" => {
            "; a circuit has no input or output but its INPUT… and OUTPUT… variables, so put this \
             within #ifndef __HUSHGRID__"
        }
        "rand" | "srand" => "; let each party give random bits as an input, and XOR them",
        _ => "",
    };
    format!("no function `{name}` is declared{advice}")
}

/// Only the library calls these, and with the right types.
fn intrinsic(name: &str, mut arguments: Vec<Expression>, at: Position) -> Expression {
    let (intrinsic, ty) = match name {
        "is_known" => (Intrinsic::IsKnown, Type::INT),
        "most" => (Intrinsic::Most, Type::Int(Int::SIZE)),
        "room" => (Intrinsic::Room, Type::Int(Int::LONG)),
        "move" => (Intrinsic::Move, Type::Void),
        "sort" => (Intrinsic::Sort, Type::Void),
        _ => {
            let ty = arguments[0].ty.clone();
            let op = match (name, &ty, REALS.iter().find(|(known, _)| *known == name)) {
                (_, Type::Float(format), Some(&(_, real))) => Op::Float(real, *format),
                ("count_ones", ..) => Op::CountOnes,
                ("leading_zeros", ..) => Op::LeadingZeros,
                _ => unreachable!("the library has no other intrinsic"),
            };
            let (first, second) = (arguments.remove(0), arguments.pop());
            return computed(op, [first, second.unwrap_or(integer(0, Int::INT, at))], ty, at);
        }
    };
    Expression { kind: Kind::Intrinsic(intrinsic, arguments), ty, at }
}
