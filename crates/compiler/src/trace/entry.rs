//! The entry function, from its inputs to its outputs.

use std::cell::RefCell;

use hushgrid_circuit::{Audience, Party};

use super::memory::Handle;
use super::pointer::Pointer;
use super::ports::{Port, Ports, audience, input_owner};
use super::{Shared, Tracer, Value};
use crate::Options;
use crate::error::{Outcome, Position, fault};
use crate::explain::Verdicts;
use crate::shape::{Shape, Typed};
use crate::tree::{Function, Local, Unit, Variable};
use crate::types::Type;
use crate::words::{Graph, Int, Number, Routine};

/// The output that tells both parties that `--unwind` was too small. No C variable has this name.
pub const UNWIND_FLAG: &str = "--unwind";

pub struct Trace {
    pub graph: Graph,
    pub routines: Vec<Routine>,
    pub verdicts: Verdicts,
    /// The public ones are the last.
    pub inputs: Vec<Typed<Option<Party>>>,
    pub outputs: Vec<Typed<Audience>>,
    /// Each integer of the outputs, and its width.
    pub results: Vec<(Number, usize)>,
    pub entry: Position,
}

fn find_entry(unit: &Unit, asked: Option<&str>) -> Outcome<usize> {
    let defined =
        || unit.functions.iter().enumerate().filter(|(_, function)| function.body.is_some());
    let named = |name: &str| defined().find(|(_, function)| function.result.name == name);
    let has_inputs = |(_, function): &(usize, &Function)| {
        function.locals.iter().any(|x| !x.initialised && input_owner(&x.variable.name).is_some())
    };
    let last = defined().next_back().map_or(usize::MAX, |(_, function)| function.result.at);
    let is_wanted = |name: &str| name == asked.unwrap_or("mpc_main");
    if let Some((_, refusal)) = unit.refused.iter().find(|(name, _)| is_wanted(name)) {
        return Err(refusal.clone());
    } else if let Some(name) = asked {
        return named(name).map_or_else(
            || fault(last, format!("no function `{name}` is defined")),
            |(number, _)| Ok(number),
        );
    }
    let with_inputs = Vec::from_iter(defined().filter(has_inputs));
    // A `main` that could not be compiled, and has no inputs, is the program's own test.
    let is_test = |main: &(usize, &Function)| {
        matches!(main.1.body, Some(Err(_))) && !with_inputs.is_empty() && !has_inputs(main)
    };
    let usual = named("mpc_main").or_else(|| named("main").filter(|main| !is_test(main)));
    match (usual, &with_inputs[..]) {
        (Some((number, _)), _) | (None, &[(number, _)]) => Ok(number),
        (None, []) => {
            let bodies =
                defined().filter_map(|(_, function)| function.body.as_ref()?.as_ref().err());
            if let Some(refusal) =
                unit.refused.iter().map(|(_, refusal)| refusal).chain(bodies).next()
            {
                return Err(refusal.clone());
            }
            fault(last, "there is no `mpc_main`, `main` or function with inputs; use --entry")
        }
        (None, [_, (_, second), ..]) => {
            fault(second.result.at, "several functions have inputs; choose one with --entry")
        }
    }
}

/// For each function, whether the entry names it, directly or not.
fn reachable(unit: &Unit, entry: usize) -> Vec<bool> {
    let (mut reached, mut waiting) =
        (vec![false; unit.functions.len()], [&unit.named[..], &[entry]].concat());
    while let Some(number) = waiting.pop() {
        if !std::mem::replace(&mut reached[number], true) {
            waiting.extend(&unit.functions[number].named);
        }
    }
    reached
}

pub fn trace(unit: &Unit, options: &Options) -> Outcome<Trace> {
    let entry = find_entry(unit, options.entry.as_deref())?;
    let function = &unit.functions[entry];
    if let Some(Err(refusal)) = &function.body {
        return Err(refusal.clone());
    }
    let (parameters, reached) = (&function.parameters, reachable(unit, entry));
    let mut ports = Ports::default();
    let mut statics = Vec::new();
    for object in &unit.statics {
        let name = &object.variable.name;
        let is_port = input_owner(name).is_some() || audience(name).is_some();
        let is_used = is_port || object.function.is_none_or(|function| reached[function]);
        let made = (object.defined && is_used)
            .then(|| ports.add(&object.variable, object.initial.is_some()));
        statics.push(made.transpose()?);
    }
    let (mut locals, mut by_parameter) = (Vec::new(), Vec::new());
    for (number, local) in function.locals.iter().enumerate() {
        let variable = parameters.get(number).unwrap_or(&local.variable);
        let is_port = variable.name.starts_with("INPUT") && !local.initialised
            || audience(&variable.name).is_some();
        let is_parameter = number < parameters.len();
        if is_parameter && !is_port && !local.used {
            // Such as `argc` and `argv`.
            locals.push(None);
            by_parameter.push((ports.memory.allocate(&local.variable.ty, 0, variable.at)?, false));
            continue;
        } else if is_parameter && !is_port {
            return fault(
                variable.at,
                "name each parameter of the entry INPUT_A…, INPUT_B…, INPUT_PUBLIC… or OUTPUT…",
            );
        } else if is_port && local.in_loop {
            return fault(variable.at, "an input or an output cannot be declared within a loop");
        }
        let ty = match &variable.ty {
            Type::Pointer(one) if is_parameter => Type::clone(one),
            ty => ty.clone(),
        };
        let object = is_port
            .then(|| ports.add(&Variable { ty, ..variable.clone() }, local.initialised))
            .transpose()?;
        let by_pointer = is_parameter && matches!(local.variable.ty, Type::Pointer(_));
        locals.push(object.filter(|_| !by_pointer));
        by_parameter.extend(object.filter(|_| is_parameter).map(|object| (object, by_pointer)));
    }

    let Ports { mut memory, mut inputs, outputs, .. } = ports;
    let at = function.result.at;
    let overrun = memory.allocate(&Type::Int(Int::BOOL), 0, at)?;
    let shared = RefCell::default();
    let mut tracer = Tracer::new((unit, options), &shared, memory, overrun);
    tracer.statics = statics;
    tracer.reach(at);
    inputs.sort_by_key(|port| port.typed.owner.is_none());
    tracer.fill(&inputs)?;
    for (number, object) in unit.statics.iter().enumerate() {
        if let (Some(handle), Some(initial)) = (tracer.statics[number], &object.initial) {
            tracer.initialise(handle, initial)?;
        }
    }
    let argument = |((object, by_pointer), parameter): ((Handle, bool), &Local)| match by_pointer {
        true => Ok(Value::Pointer(Pointer::to(object))),
        false => tracer.load(&Pointer::to(object), 0, &parameter.variable.ty),
    };
    let arguments =
        by_parameter.into_iter().zip(&function.locals).map(argument).collect::<Outcome<_>>()?;
    let returned = tracer.call(entry, arguments, locals)?;
    tracer.reach(at);
    tracer.finish(&function.result, &returned, inputs, outputs)
}

impl Tracer<'_> {
    /// The inputs must be the graph's first nodes.
    fn fill(&mut self, inputs: &[Port<Option<Party>>]) -> Outcome<()> {
        for (_, ty) in inputs.iter().flat_map(Port::numbers) {
            self.graph.input(ty.int().expect("a port holds numbers").range());
        }
        let mut nodes = (0..).map(|node| Value::Number(Number::Secret(node)));
        for port in inputs {
            for ((offset, ty), value) in port.numbers().into_iter().zip(&mut nodes) {
                self.store(&Pointer::to(port.object), offset, &ty, &value)?;
            }
        }
        self.spend(1)
    }

    fn finish(
        mut self,
        result: &Variable,
        returned: &Value,
        inputs: Vec<Port<Option<Party>>>,
        mut outputs: Vec<Port<Audience>>,
    ) -> Outcome<Trace> {
        if result.ty != Type::Void {
            let variable = Variable { name: "return".into(), label: 0, ..result.clone() };
            let object = self.allocate(&variable)?;
            self.store(&Pointer::to(object), 0, &result.ty, returned)?;
            outputs.push(Port::new(&variable, Audience::Both, object)?);
        }
        if outputs.is_empty() {
            return fault(
                result.at,
                "the entry function returns nothing, and has no OUTPUT… variable",
            );
        }
        let overrun = self.number_at(self.overrun, 0, &Type::Int(Int::BOOL))?;
        let mut results = Vec::new();
        for port in &outputs {
            for (offset, ty) in port.numbers() {
                // A run that was cut short must not show its unfinished values.
                let (value, int) =
                    (self.number_at(port.object, offset, &ty)?, ty.int().expect("it is a number"));
                results.push((self.graph.select(int, overrun, Number::ZERO, value), int.width()));
            }
        }
        let mut outputs = Vec::from_iter(outputs.into_iter().map(|port| port.typed));
        if overrun != Number::ZERO {
            results.push((overrun, 1));
            outputs.push(Typed {
                name: UNWIND_FLAG.into(),
                owner: Audience::Both,
                shape: Shape::BOOL,
            });
        }
        let inputs = inputs.into_iter().map(|port| port.typed).collect();
        let mut numbers = Vec::from_iter(results.iter().map(|&(number, _)| number));
        let graph = self.graph.without_reads(&mut numbers)?;
        results.iter_mut().zip(numbers).for_each(|(result, number)| result.0 = number);
        let Shared { routines, verdicts, .. } = self.shared.take();
        Ok(Trace { graph, routines, verdicts, inputs, outputs, results, entry: result.at })
    }

    fn number_at(&mut self, object: Handle, offset: usize, ty: &Type) -> Outcome<Number> {
        match self.load(&Pointer::to(object), offset, ty)? {
            Value::Number(number) => Ok(number),
            _ => unreachable!("a number was read"),
        }
    }
}
