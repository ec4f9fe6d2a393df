//! Calling functions.

use super::memory::{Handle, zero};
use super::paths::Jump;
use super::pointer::Pointer;
use super::recursion::Descent;
use super::{Frame, Tracer, Value};
use crate::error::Outcome;
use crate::limits;
use crate::tree::Variable;
use crate::types::{Signature, Type};
use crate::words::Number;

fn zeros(ty: &Type) -> Value {
    let cells = || Value::Cells(ty.cells().into_iter().map(|(_, scalar)| zero(scalar)).collect());
    ty.scalar().map_or_else(cells, zero)
}

/// Whether a function of one type can be called as the other. Programs cast pointers freely.
fn agree(own: &Signature, called: &Signature) -> bool {
    let alike =
        |a: &Type, b: &Type| a == b || matches!((a, b), (Type::Pointer(_), Type::Pointer(_)));
    let [given, taken] = [called, own].map(|x| x.parameters.as_deref().unwrap_or_default());
    alike(&own.result, &called.result)
        && given.len() == taken.len()
        && given.iter().zip(taken).all(|(a, b)| alike(a, b))
}

impl Tracer<'_> {
    pub(super) fn call_through(
        &mut self,
        callee: &Pointer,
        signature: &Signature,
        arguments: Vec<Value>,
    ) -> Outcome<Value> {
        let number = match *callee {
            Pointer::Function(number) => number,
            Pointer::Either(ref choice) => {
                let (a, b) = self.fork(choice.condition, |this, side| {
                    this.call_through(
                        &choice.sides[usize::from(!side)],
                        signature,
                        arguments.clone(),
                    )
                })?;
                return Ok(self.choose_whole(&signature.result, choice.condition, a, b));
            }
            Pointer::Lost => return self.lost(),
            _ if self.parked.is_empty() => return self.fault("this does not point to a function"),
            _ => return Ok(zeros(&signature.result)),
        };
        let function = &self.unit.functions[number];
        if !std::ptr::eq(&*function.signature, signature) && !agree(&function.signature, signature)
        {
            let name = &function.result.name;
            return self.fault(format!("no function `{name}` with these parameters is defined"));
        } else if let Some(result) = self.recall(number, &arguments)? {
            return Ok(result);
        }
        let (start, site) = (self.cost(), self.graph.site);
        let result = self.call(number, arguments, Vec::new())?;
        let [steps, operations] = self.cost_since(start);
        self.memos.entry(number).or_default().steps = if operations > 0 { steps } else { 0 };
        self.graph.site = site;
        Ok(result)
    }

    /// Traces a function. The entry function's inputs and outputs are among `locals` already.
    pub(super) fn call(
        &mut self,
        number: usize,
        arguments: Vec<Value>,
        mut locals: Vec<Option<Handle>>,
    ) -> Outcome<Value> {
        let function = &self.unit.functions[number];
        let Variable { name, ty, .. } = &function.result;
        let Some(body) = &function.body else {
            return self.fault(format!("no function `{name}` with these parameters is defined"));
        };
        let body = body.as_ref().map_err(Clone::clone)?;
        if self.options.unwind.is_some_and(|most| self.secret_recursions(number) > most) {
            return self.mark_overrun().map(|()| zeros(ty));
        }
        if self.frames.len() >= limits::CALL_DEPTH {
            return self.fault(format!(
                "calls nest over {} deep; recursion needs a static bound or --unwind",
                limits::CALL_DEPTH
            ));
        }
        let descent = Descent::new(self.at(), self.cost());
        self.block(|this| {
            locals.resize(function.locals.len(), None);
            for ((local, argument), slot) in function.locals.iter().zip(&arguments).zip(&mut locals)
            {
                let object = slot.map_or_else(|| this.allocate(&local.variable), Ok)?;
                this.store(&Pointer::to(object), 0, &local.variable.ty, argument)?;
                *slot = Some(object);
            }
            let result =
                (*ty != Type::Void).then(|| this.allocate(&function.result)).transpose()?;
            result.inspect(|&object| this.memory[object].label = 0);
            // Paths within a call need only be told from each other, so its guard starts afresh.
            let (guard, waiting) =
                (std::mem::replace(&mut this.guard, Number::ONE), this.parked.len());
            this.frames.push(Frame { function: number, locals, result, waiting, guard, descent });
            this.landing(Jump::Return, |this| this.execute(body))?;
            this.guard = guard;
            let done = this.frames.pop().expect("it was pushed");
            this.review_recursion(number, &done.descent)?;
            result.map_or(Ok(Value::VOID), |object| this.load(&Pointer::to(object), 0, ty))
        })
    }

    /// How deep a call of this function would recurse, counting only levels that a secret decides.
    fn secret_recursions(&self, function: usize) -> usize {
        let own = self.frames.iter().filter(|frame| frame.function == function);
        let waiting = Vec::from_iter(own.map(|frame| frame.waiting).chain([self.parked.len()]));
        waiting.windows(2).filter(|pair| pair[1] > pair[0]).count()
    }

    pub(super) fn mark_overrun(&mut self) -> Outcome<()> {
        // A listed column is no secret, and must not count against the bound.
        if self.graph.columns.as_ref().is_some_and(|columns| columns.listed > 0) {
            return self.fault(super::template::UNLIKE);
        }
        self.write(self.overrun, 0, Value::Number(Number::ONE))
    }
}
