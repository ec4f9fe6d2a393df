//! Evaluating expressions.

use std::rc::Rc;

use super::memory::Handle;
use super::pointer::{Pointer, Term};
use super::{Tracer, Value};
use crate::error::{Outcome, fault};
use crate::gates::float::Real;
use crate::limits;
use crate::tree::{Expression, Kind, Variable};
use crate::types::{Scalar, Type};
use crate::words::{Int, Number, Op};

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
                let is_plain = expression.ty.scalar()? == object.scalar(0) && !object.is_behind;
                object
                    .cells
                    .first()
                    .filter(|_| is_plain && !matches!(expression.ty, Type::Bits(_)))
                    .cloned()
            }
            _ => None,
        }
    }

    /// Evaluates for the effects alone.
    pub(super) fn discard(&mut self, expression: &Expression) -> Outcome<()> {
        let Expression { kind: Kind::Update { address, operand, value, .. }, ty, at } = expression
        else {
            return self.evaluate(expression).map(drop);
        };
        self.spend(1)?;
        let (to, operand) = (self.pointer(address)?, self.evaluate(operand)?);
        self.reach(*at);
        // Adding to each element, or else adding zero, is no dearer than a read and a write, and a
        // loop of it is a sum.
        if let (Pointer::Into { terms: Some(_), .. }, Kind::Binary(op, int, ..)) =
            (&to, &value.kind)
            && matches!(op, Op::Add | Op::Subtract | Op::Or | Op::Xor)
            && *ty == Type::Int(*int)
        {
            let Some(target) = self.place(&to, 0, Scalar::Int(*int))? else { return Ok(()) };
            return self.scatter(target, Number::ONE, &|this, place| {
                this.operands = [this.read(place)?, operand.clone()];
                let new = this.evaluate(value)?;
                this.overwrite(place, new)
            });
        }
        self.update(&to, ty, operand, value).map(drop)
    }

    /// Gives the old value and the new.
    fn update(
        &mut self,
        to: &Pointer,
        ty: &Type,
        operand: Value,
        value: &Expression,
    ) -> Outcome<[Value; 2]> {
        let old = self.load(to, 0, ty)?;
        self.operands = [old.clone(), operand];
        let new = self.evaluate(value)?;
        self.store(to, 0, ty, &new)?;
        Ok([old, new])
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
            Kind::AddressOfFunction(number) => Value::Pointer(Pointer::Function(*number)),
            Kind::SizeOf(ty) => Value::Number(Number::Known(self.fixed(ty)?.size() as i128)),
            Kind::Literal(local, initial) if !self.frames.is_empty() => {
                address(Some(self.declare(*local, Some(initial))?))?
            }
            Kind::Literal(..) => return fault(*at, "this is not a constant"),
            Kind::Load(from) => {
                let from = self.pointer(from)?;
                self.reach(*at);
                self.load(&from, 0, ty)?
            }
            Kind::Offset { pointer, index, stride, len, varying } => {
                let (pointer, index) = (self.pointer(pointer)?, self.number(index)?);
                let size =
                    varying.as_ref().map_or(Ok(1), |ty| self.fixed(ty).map(|ty| ty.size()))?;
                Value::Pointer(
                    self.moved(pointer, Term { index, stride: stride * size as i64, len: *len }),
                )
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
                let (number, Some(int)) = (self.number(inner)?, ty.int()) else {
                    unreachable!("a cast is to an integer")
                };
                Value::Number(self.graph.cast(number, int))
            }
            Kind::Truth(inner) => Value::Number(match self.evaluate(inner)? {
                Value::Number(number) => {
                    self.note_gap(number, Number::ZERO);
                    self.graph.truth(number)
                }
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
                self.reach(*at);
                Value::Number(self.operate(*op, *int, a, b))
            }
            Kind::Conditional(condition, a, b) => self.conditional(condition, [a, b], ty)?,
            Kind::Assign { address, value } => {
                let (to, value) = (self.pointer(address)?, self.evaluate(value)?);
                self.reach(address.at);
                self.store(&to, 0, ty, &value)?;
                value
            }
            Kind::Update { address, operand, value, gives_old } => {
                let (to, operand) = (self.pointer(address)?, self.evaluate(operand)?);
                self.reach(*at);
                let [old, new] = self.update(&to, ty, operand, value)?;
                if *gives_old { old } else { new }
            }
            Kind::Operands(which) => self.operands[*which].clone(),
            Kind::Sequence(list) => {
                list.iter().try_fold(Value::VOID, |_, item| self.evaluate(item))?
            }
            Kind::Call(callee, arguments) => {
                let Type::Pointer(to) = &callee.ty else { unreachable!("it points to a function") };
                let Type::Function(signature) = &**to else {
                    unreachable!("it points to a function")
                };
                let (callee, arguments) = (self.pointer(callee)?, self.evaluate_all(arguments)?);
                self.reach(*at);
                self.call_through(&callee, signature, arguments)?
            }
            Kind::Intrinsic(intrinsic, arguments) => {
                let arguments = self.evaluate_all(arguments)?;
                self.intrinsic(*intrinsic, &arguments)?
            }
        })
    }

    fn evaluate_all(&mut self, list: &[Expression]) -> Outcome<Vec<Value>> {
        list.iter().map(|item| self.evaluate(item)).collect()
    }

    fn operate(&mut self, op: Op, int: Int, a: Number, b: Number) -> Number {
        match (op, a, b) {
            (Op::Less | Op::Equal, ..) => self.note_gap(a, b),
            (Op::And | Op::Or | Op::Xor, Number::Secret(_), Number::Secret(_)) => {
                return self.graph.logic(op, int, a, b);
            }
            (Op::Float(real, _), Number::Known(_), Number::Known(_)) => {
                self.work.steps += real.folding_steps()
            }
            (Op::Float(Real::Divide, format), _, Number::Known(divisor)) => {
                if let Some(factor) = format.exact_reciprocal(divisor).map(Number::Known) {
                    return self.graph.binary(Op::Float(Real::Multiply, format), int, a, factor);
                }
            }
            _ => {}
        }
        self.graph.binary(op, int, a, b)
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
        Ok(self.choose_whole(ty, condition, a, b))
    }

    /// The type, with the lengths that its arrays have now.
    fn fixed(&mut self, ty: &Type) -> Outcome<Type> {
        let (element, len) = match *ty {
            Type::Array(ref element, len) if ty.varies() => (element, len as i128),
            Type::Varying(ref element, local) => {
                let holder = self.frames.last().and_then(|frame| *frame.locals.get(local)?);
                let len = holder
                    .filter(|&x| self.memory.exists(x))
                    .map(|x| self.cell(x, 0))
                    .transpose()?;
                let len =
                    if let Some(Value::Number(len)) = len { self.graph.decide(len) } else { None };
                let Some(len) = len else {
                    return self.fault("this array's length must be known at compile time; give it the most that it can be");
                };
                (element, len)
            }
            _ => return Ok(ty.clone()),
        };
        // An array of no elements is undefined, but common where a recursion ends.
        let fixed = Type::Array(Rc::new(self.fixed(element)?), len.clamp(1, 1 << 32) as usize);
        match fixed.size() {
            _ if len < 0 && !self.is_dead() => self.fault("an array's length must be positive"),
            0..=limits::OBJECT_BYTES => Ok(fixed),
            _ => {
                self.fault(format!("an object may have {} MiB at most", limits::OBJECT_BYTES >> 20))
            }
        }
    }

    /// An object that lasts until the block in hand ends.
    pub(super) fn allocate(
        &mut self,
        Variable { ty, label, at, .. }: &Variable,
    ) -> Outcome<Handle> {
        let object = if ty.varies() {
            self.reach(*at);
            let fixed = self.fixed(ty)?;
            self.memory.allocate(&fixed, *label, self.at())?
        } else {
            self.memory.allocate(ty, *label, *at)?
        };
        self.scoped.push(object);
        self.spend(self.memory[object].cells.len() + 2)?;
        Ok(object)
    }
}
