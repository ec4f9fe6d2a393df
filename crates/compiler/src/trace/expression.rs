//! Evaluating expressions and calls.

use super::memory::{Handle, zero};
use super::paths::Jump;
use super::pointer::{Pointer, Term};
use super::{Frame, Tracer, Value};
use crate::error::{Outcome, fault};
use crate::limits;
use crate::tree::{Expression, Kind, Variable};
use crate::types::Type;
use crate::words::Number;

impl Tracer<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expression) -> Outcome<Value> {
        match self.at_hand(expression) {
            Some(value) => Ok(value),
            None => self.nested(|this| this.evaluate_kind(expression)),
        }
    }

    /// A constant or a local scalar. Most expressions are these, and they need no access checks.
    fn at_hand(&self, expression: &Expression) -> Option<Value> {
        match &expression.kind {
            Kind::Constant(value) => Some(Value::Number(Number::Known(*value))),
            Kind::Load(address) => {
                let Kind::AddressOfLocal(local) = address.kind else { return None };
                let handle = self.frames.last()?.locals[local]
                    .filter(|&handle| self.memory.exists(handle))?;
                let object = &self.memory[handle];
                (expression.ty.scalar()? == object.scalar(0)).then(|| object.cells[0].clone())
            }
            _ => None,
        }
    }

    pub(super) fn number(&mut self, expression: &Expression) -> Outcome<Number> {
        match self.evaluate(expression)? {
            Value::Number(number) => Ok(number),
            _ => unreachable!("the checker made it an integer"),
        }
    }

    fn pointer(&mut self, expression: &Expression) -> Outcome<Pointer> {
        match self.evaluate(expression)? {
            Value::Pointer(pointer) => Ok(pointer),
            _ => unreachable!("the checker made it a pointer"),
        }
    }

    fn evaluate_kind(&mut self, Expression { kind, ty, at }: &Expression) -> Outcome<Value> {
        let address = |object: Option<Handle>| match object {
            Some(object) => Ok(Value::Pointer(Pointer::to(object))),
            None => fault(*at, "this variable is not defined, or does not exist yet"),
        };
        Ok(match kind {
            Kind::Constant(value) => Value::Number(Number::Known(*value)),
            Kind::Null => Value::Pointer(Pointer::Null),
            Kind::AddressOfLocal(local) => {
                address(self.frames.last().and_then(|frame| frame.locals[*local]))?
            }
            Kind::AddressOfStatic(number) => address(self.statics[*number])?,
            Kind::Literal(local, initial) if !self.frames.is_empty() => {
                address(Some(self.declare(*local, Some(initial))?))?
            }
            Kind::Literal(..) => return fault(*at, "this is not a constant"),
            Kind::Load(from) => {
                let from = self.pointer(from)?;
                self.at = *at;
                self.load(&from, 0, ty)?
            }
            Kind::Offset { pointer, index, stride, len } => {
                let (pointer, index) = (self.pointer(pointer)?, self.number(index)?);
                Value::Pointer(self.moved(pointer, Term { index, stride: *stride, len: *len }))
            }
            Kind::Distance(a, b) => {
                let (a, b) = (self.pointer(a)?, self.pointer(b)?);
                match self.relate(&a, &b)? {
                    (Number::ZERO, _) => {
                        return fault(*at, "these pointers are into different objects");
                    }
                    (_, distance) => Value::Number(distance),
                }
            }
            Kind::SamePointer(a, b) => {
                let (a, b) = (self.pointer(a)?, self.pointer(b)?);
                Value::Number(self.same_pointer(&a, &b)?)
            }
            Kind::Cast(inner) => {
                let (number, &Type::Int(int)) = (self.number(inner)?, ty) else {
                    unreachable!("a cast is to an integer")
                };
                Value::Number(self.graph.cast(number, int))
            }
            Kind::Truth(inner) => Value::Number(match self.evaluate(inner)? {
                Value::Number(number) => self.graph.truth(number),
                Value::Pointer(pointer) => {
                    let null = self.same_pointer(&pointer, &Pointer::Null)?;
                    self.graph.not(null)
                }
                Value::Cells(_) => unreachable!("the checker made it a scalar"),
            }),
            Kind::Not(inner) => {
                let bit = self.number(inner)?;
                Value::Number(self.graph.not(bit))
            }
            Kind::Binary(op, int, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                Value::Number(self.graph.binary(*op, *int, a, b))
            }
            Kind::Conditional(condition, a, b) => self.conditional(condition, [a, b], ty)?,
            Kind::Assign { address, value } => {
                let (to, value) = (self.pointer(address)?, self.evaluate(value)?);
                self.at = address.at;
                self.store(&to, 0, ty, &value)?;
                value
            }
            Kind::Update { address, operand, value, gives_old } => {
                let (to, operand) = (self.pointer(address)?, self.evaluate(operand)?);
                self.at = *at;
                let old = self.load(&to, 0, ty)?;
                self.operands = [old.clone(), operand];
                let new = self.evaluate(value)?;
                self.store(&to, 0, ty, &new)?;
                if *gives_old { old } else { new }
            }
            Kind::Operands(which) => self.operands[*which].clone(),
            Kind::Sequence(list) => {
                list.iter().try_fold(Value::VOID, |_, item| self.evaluate(item))?
            }
            Kind::Call(function, arguments) => {
                let arguments =
                    arguments.iter().map(|x| self.evaluate(x)).collect::<Outcome<_>>()?;
                self.at = *at;
                self.call(*function, arguments, Vec::new())?
            }
        })
    }

    fn conditional(
        &mut self,
        condition: &Expression,
        sides: [&Expression; 2],
        ty: &Type,
    ) -> Outcome<Value> {
        let condition = self.number(condition)?;
        if let Number::Known(value) = condition {
            return self.evaluate(sides[usize::from(value == 0)]);
        }
        let (a, b) = self.fork(condition, |this, side| this.evaluate(sides[usize::from(!side)]))?;
        Ok(match (ty.scalar(), a, b) {
            (Some(scalar), a, b) => self.choose(scalar, condition, a, b),
            (None, Value::Cells(a), Value::Cells(b)) => {
                let pairs = ty.cells().into_iter().zip(a.into_iter().zip(b));
                Value::Cells(
                    pairs
                        .map(|((_, scalar), (a, b))| self.choose(scalar, condition, a, b))
                        .collect(),
                )
            }
            _ => Value::VOID,
        })
    }

    /// An object that lasts until the block in hand ends.
    pub(super) fn allocate(&mut self, variable: &Variable) -> Outcome<Handle> {
        let object = self.memory.allocate(&variable.ty, variable.label, variable.at)?;
        self.scoped.push(object);
        self.spend(self.memory[object].cells.len() + 2)?;
        Ok(object)
    }

    /// Calls a function. The entry function's inputs and outputs are among `locals` already.
    pub(super) fn call(
        &mut self,
        number: usize,
        arguments: Vec<Value>,
        mut locals: Vec<Option<Handle>>,
    ) -> Outcome<Value> {
        let function = &self.unit.functions[number];
        let Variable { name, ty, label, .. } = &function.result;
        let count = function.parameters.as_ref().map(Vec::len);
        let Some(body) = function.body.as_ref().filter(|_| count == Some(arguments.len())) else {
            return fault(
                self.at,
                format!("no function `{name}` with these parameters is defined"),
            );
        };
        if self.unwind.is_some_and(|most| self.secret_recursions(number) > most) {
            self.mark_overrun();
            let cells =
                || Value::Cells(ty.cells().into_iter().map(|(_, scalar)| zero(scalar)).collect());
            return Ok(ty.scalar().map_or_else(cells, zero));
        }
        if self.frames.len() >= limits::CALL_DEPTH {
            let cause = format!(
                "calls nest over {} deep; recursion needs a static bound or --unwind",
                limits::CALL_DEPTH
            );
            return fault(self.at, cause);
        }
        self.block(|this| {
            locals.resize(function.locals.len(), None);
            for ((local, argument), slot) in function.locals.iter().zip(&arguments).zip(&mut locals)
            {
                let object = slot.map_or_else(|| this.allocate(&local.variable), Ok)?;
                this.store(&Pointer::to(object), 0, &local.variable.ty, argument)?;
                *slot = Some(object);
            }
            let result = (*ty != Type::Void)
                .then(|| this.allocate(&Variable { label: 0, ..function.result.clone() }))
                .transpose()?;
            this.frames.push(Frame {
                function: number,
                locals,
                result,
                waiting: this.parked.len(),
            });
            // Paths within a call need only be told from each other, so its guard starts afresh.
            let caller = (this.guard, this.graph.function);
            (this.guard, this.graph.function) = (Number::ONE, *label);
            this.landing(Jump::Return, |this| this.execute(body))?;
            (this.guard, this.graph.function) = caller;
            this.frames.pop();
            result.map_or(Ok(Value::VOID), |object| this.load(&Pointer::to(object), 0, ty))
        })
    }

    /// How deep a call of this function would recurse, counting only levels that a secret decides.
    fn secret_recursions(&self, function: usize) -> usize {
        let own = self.frames.iter().filter(|frame| frame.function == function);
        let waiting = Vec::from_iter(own.map(|frame| frame.waiting).chain([self.parked.len()]));
        waiting.windows(2).filter(|pair| pair[1] > pair[0]).count()
    }

    pub(super) fn mark_overrun(&mut self) {
        self.write(self.overrun, 0, Value::Number(Number::ONE));
    }
}
