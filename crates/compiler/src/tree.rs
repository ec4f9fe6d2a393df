//! The checked program: names are resolved, and every conversion is explicit.

use crate::error::Position;
use crate::types::Type;
use crate::words::{Int, Op};

#[derive(Default)]
pub struct Unit {
    /// Globals, static locals and string literals.
    pub statics: Vec<Static>,
    pub functions: Vec<Function>,
    /// Names of functions and variables. The first is empty.
    pub names: Vec<String>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    /// Its number in [`Unit::names`].
    pub label: u16,
    pub ty: Type,
    pub at: Position,
}

pub struct Static {
    pub variable: Variable,
    pub initial: Option<Initial>,
    /// False while there is only an `extern` declaration.
    pub defined: bool,
}

pub struct Function {
    /// Its type is that of the result.
    pub result: Variable,
    /// As written, so that an array has its length. None for a declaration like `f()`.
    pub parameters: Option<Vec<Variable>>,
    /// The parameters, then the other variables.
    pub locals: Vec<Local>,
    pub body: Option<Statement>,
}

pub struct Local {
    pub variable: Variable,
    pub initialised: bool,
    pub used: bool,
    pub in_loop: bool,
}

/// Values by offset. The rest of the object is zero.
pub type Initial = Vec<(usize, Expression)>;

pub struct Expression {
    pub kind: Kind,
    pub ty: Type,
    pub at: Position,
}

type Inner = Box<Expression>;

/// An object is the [`Kind::Load`] of its address, and its type may be an array's.
pub enum Kind {
    Constant(i128),
    Null,
    AddressOfLocal(usize),
    AddressOfStatic(usize),
    /// Makes a local anew, and gives its address.
    Literal(usize, Initial),
    Load(Inner),
    /// A pointer moved by `index` elements. `len` is that of the array, if it is indexed directly.
    Offset {
        pointer: Inner,
        index: Inner,
        stride: i64,
        len: Option<usize>,
    },
    /// Bytes from the second pointer to the first.
    Distance(Inner, Inner),
    SamePointer(Inner, Inner),
    Cast(Inner),
    Truth(Inner),
    Not(Inner),
    Binary(Op, Int, Inner, Inner),
    Conditional(Inner, Inner, Inner),
    Assign {
        address: Inner,
        value: Inner,
    },
    /// Stores `value`, in which [`Kind::Operands`] stand for the old value and for `operand`.
    Update {
        address: Inner,
        operand: Inner,
        value: Inner,
        gives_old: bool,
    },
    Operands(usize),
    Sequence(Vec<Expression>),
    Call(usize, Vec<Expression>),
}

pub enum Statement {
    Expression(Expression),
    Declare(usize, Option<Initial>),
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Box<Statement>),
    Loop(Box<Loop>),
    Switch(Expression, Vec<Case>, Vec<Statement>),
    Break,
    Continue,
    Return(Option<Expression>),
}

pub struct Loop {
    pub at: Position,
    pub condition: Expression,
    pub tests_first: bool,
    pub body: Statement,
    pub step: Option<Expression>,
}

pub struct Case {
    /// None for `default`.
    pub value: Option<i128>,
    /// The number of the statement that it labels.
    pub start: usize,
}

impl Expression {
    pub fn constant(&self) -> Option<i128> {
        if let Kind::Constant(value) = self.kind { Some(value) } else { None }
    }
}
