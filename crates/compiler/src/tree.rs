//! The checked program: names are resolved, and every conversion is explicit.

use std::rc::Rc;

use crate::error::{Fault, Outcome, Position};
use crate::types::{Signature, Type};
use crate::words::{Int, Op};

#[derive(Default)]
pub struct Unit {
    /// Globals, static locals and string literals.
    pub statics: Vec<Static>,
    pub functions: Vec<Function>,
    /// Names of functions and variables. The first is empty.
    pub names: Vec<String>,
    /// Where the library ends, and the user's source begins.
    pub start: Position,
    /// The functions that the initialisers of globals name.
    pub named: Vec<usize>,
    /// Functions whose very types are refused, by name.
    pub refused: Vec<(String, Box<Fault>)>,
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
    /// The function in which it is declared.
    pub function: Option<usize>,
}

pub struct Function {
    /// Its type is that of the result.
    pub result: Variable,
    pub signature: Rc<Signature>,
    /// As its definition has them, so that an array has its length.
    pub parameters: Vec<Variable>,
    /// The parameters, then the other variables.
    pub locals: Vec<Local>,
    /// A fault in it counts only if it is called.
    pub body: Option<Outcome<Statement>>,
    /// The functions that it names.
    pub named: Vec<usize>,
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
    /// Of a float, its bits.
    Constant(i128),
    Null,
    AddressOfLocal(usize),
    AddressOfStatic(usize),
    AddressOfFunction(usize),
    /// Of a type that varies.
    SizeOf(Type),
    /// Makes a local anew, and gives its address.
    Literal(usize, Initial),
    Load(Inner),
    /// A pointer moved by `index` elements. `len` is that of the array, if it is indexed directly.
    /// The stride is multiplied by the size of a `varying` type.
    Offset {
        pointer: Inner,
        index: Inner,
        stride: i64,
        len: Option<usize>,
        varying: Option<Type>,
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
    Call(Inner, Vec<Expression>),
    Intrinsic(Intrinsic, Vec<Expression>),
}

/// What the library cannot write in C.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// Whether a number is known at compile time.
    IsKnown,
    /// The most that a number can be.
    Most,
    /// The bytes from a pointer to the end of the string's array.
    Room,
    /// `memmove`.
    Move,
    /// `qsort`.
    Sort,
}

pub enum Statement {
    Expression(Expression),
    Declare(usize, Option<Initial>),
    Block(Vec<Statement>),
    If(Expression, Box<Statement>, Box<Statement>),
    Loop(Box<Loop>),
    Switch(Expression, Vec<Case>, Vec<Statement>),
    /// Statements that `goto` may leave, for the label of this number which follows them.
    Before(usize, Vec<Statement>),
    Goto(usize),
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
    /// The value of an integer constant.
    pub fn constant(&self) -> Option<i128> {
        self.known().filter(|_| !matches!(self.ty, Type::Float(_)))
    }

    /// That, or the bits of a constant float.
    pub fn known(&self) -> Option<i128> {
        if let Kind::Constant(value) = self.kind { Some(value) } else { None }
    }
}
