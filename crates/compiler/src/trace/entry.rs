//! The entry function, and the inputs and outputs that CBMC-GC's names mark.

use std::collections::HashSet;

use hushgrid_circuit::{Audience, Party};

use super::memory::{Handle, Memory};
use super::pointer::Pointer;
use super::{Tracer, Value};
use crate::Options;
use crate::error::{Outcome, Position, fault};
use crate::explain::Verdicts;
use crate::shape::{Shape, Typed};
use crate::tree::{Function, Local, Unit, Variable};
use crate::types::{Scalar, Type};
use crate::words::{Graph, Int, Number};

/// The output that tells both parties that `--unwind` was too small. No C variable has this name.
pub const UNWIND_FLAG: &str = "--unwind";

pub struct Trace {
    pub graph: Graph,
    pub verdicts: Verdicts,
    pub inputs: Vec<Typed<Party>>,
    pub outputs: Vec<Typed<Audience>>,
    /// Each integer of the outputs, and its width.
    pub results: Vec<(Number, usize)>,
    pub entry: Position,
}

pub(super) fn input_owner(name: &str) -> Option<Party> {
    match name.strip_prefix("INPUT_")?.as_bytes().first() {
        Some(b'A') => Some(Party::A),
        Some(b'B') => Some(Party::B),
        _ => None,
    }
}

fn audience(name: &str) -> Option<Audience> {
    Some(match name.strip_prefix("OUTPUT")?.as_bytes() {
        [b'_', b'A', ..] => Audience::Only(Party::A),
        [b'_', b'B', ..] => Audience::Only(Party::B),
        _ => Audience::Both,
    })
}

fn find_entry(unit: &Unit, asked: Option<&str>) -> Outcome<usize> {
    let defined =
        || unit.functions.iter().enumerate().filter(|(_, function)| function.body.is_some());
    let named = |name: &str| defined().find(|(_, function)| function.result.name == name);
    let has_inputs = |(_, function): &(usize, &Function)| {
        function.locals.iter().any(|x| !x.initialised && input_owner(&x.variable.name).is_some())
    };
    let last = defined().next_back().map_or(usize::MAX, |(_, function)| function.result.at);
    if let Some(name) = asked {
        return named(name).map_or_else(
            || fault(last, format!("no function `{name}` is defined")),
            |(number, _)| Ok(number),
        );
    }
    let usual = named("mpc_main").or_else(|| named("main"));
    match (usual, &defined().filter(has_inputs).collect::<Vec<_>>()[..]) {
        (Some((number, _)), _) | (None, &[(number, _)]) => Ok(number),
        (None, []) => {
            fault(last, "there is no `mpc_main`, `main` or function with inputs; use --entry")
        }
        (None, [_, (_, second), ..]) => {
            fault(second.result.at, "several functions have inputs; choose one with --entry")
        }
    }
}

pub fn trace(unit: &Unit, options: &Options) -> Outcome<Trace> {
    let entry = find_entry(unit, options.entry.as_deref())?;
    let function = &unit.functions[entry];
    let parameters = function.parameters.as_deref().unwrap_or_default();
    let mut ports = Ports::default();
    let mut statics = Vec::new();
    for object in &unit.statics {
        let made = object.defined.then(|| ports.add(&object.variable, object.initial.is_some()));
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
                "name each parameter of the entry INPUT_A…, INPUT_B… or OUTPUT…",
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

    let Ports { mut memory, inputs, outputs, .. } = ports;
    let at = function.result.at;
    let overrun = memory.allocate(&Type::Int(Int::BOOL), 0, at)?;
    let mut tracer = Tracer {
        unit,
        unwind: options.unwind,
        graph: Graph::default(),
        verdicts: Verdicts::default(),
        memory,
        statics,
        frames: Vec::new(),
        scoped: Vec::new(),
        guard: Number::ONE,
        parked: Vec::new(),
        parked_ever: 0,
        targets: Vec::new(),
        loops: Vec::new(),
        operands: [Value::VOID, Value::VOID],
        overrun,
        at,
        oldest_change: u32::MAX,
        steps: 0,
        depth: 0,
    };
    inputs.iter().try_for_each(|port| tracer.fill(port))?;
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
    tracer.graph.function = function.result.label;
    tracer.finish(&function.result, &returned, inputs, outputs)
}

struct Port<Owner> {
    typed: Typed<Owner>,
    object: Handle,
    ty: Type,
}

#[derive(Default)]
struct Ports {
    memory: Memory,
    inputs: Vec<Port<Party>>,
    outputs: Vec<Port<Audience>>,
    names: HashSet<String>,
}

impl<Owner> Port<Owner> {
    fn new(variable: &Variable, owner: Owner, object: Handle) -> Outcome<Self> {
        let Variable { name, ty, at, .. } = variable;
        let Some(shape) = Shape::of(ty) else {
            return fault(*at, "an input or an output cannot hold a pointer");
        };
        Ok(Self { typed: Typed { name: name.clone(), owner, shape }, object, ty: ty.clone() })
    }

    fn integers(&self) -> Vec<(usize, Int)> {
        let mut list = Vec::new();
        self.ty.scalars(0, &mut |offset, scalar| {
            if let Scalar::Int(int) = scalar {
                list.push((offset, int));
            }
        });
        list
    }
}

impl Ports {
    /// Makes an object that lasts throughout, and lists it if its name says so.
    fn add(&mut self, variable: &Variable, initialised: bool) -> Outcome<Handle> {
        let Variable { name, ty, at, label } = variable;
        if ty.size() == 0 {
            return fault(*at, format!("the size of `{name}` is unknown"));
        }
        let object = self.memory.allocate(ty, *label, *at)?;
        if name.starts_with("INPUT") && !initialised {
            let Some(owner) = input_owner(name) else {
                return fault(*at, "an input's name must start with INPUT_A or INPUT_B");
            };
            self.inputs.push(Port::new(variable, owner, object)?);
        } else if let Some(owner) = audience(name) {
            self.outputs.push(Port::new(variable, owner, object)?);
        } else {
            return Ok(object);
        }
        if !self.names.insert(name.clone()) {
            return fault(*at, format!("two inputs or outputs are named `{name}`"));
        }
        Ok(object)
    }
}

impl Tracer<'_> {
    /// Sets cells directly, as the inputs must be the graph's first nodes.
    fn fill(&mut self, port: &Port<Party>) -> Outcome<()> {
        for (offset, int) in port.integers() {
            let object = &mut self.memory[port.object];
            let (cell, ..) = object.cell_at(offset);
            object.cells[cell] = Value::Number(self.graph.input(int.range()));
        }
        self.spend(1)
    }

    fn finish(
        mut self,
        result: &Variable,
        returned: &Value,
        inputs: Vec<Port<Party>>,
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
        let overrun = self.integer_at(self.overrun, 0, Int::BOOL)?;
        let mut results = Vec::new();
        for port in &outputs {
            for (offset, int) in port.integers() {
                // A run that was cut short must not show its unfinished values.
                let value = self.integer_at(port.object, offset, int)?;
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
        Ok(Trace {
            graph: self.graph,
            verdicts: self.verdicts,
            inputs,
            outputs,
            results,
            entry: result.at,
        })
    }

    fn integer_at(&mut self, object: Handle, offset: usize, int: Int) -> Outcome<Number> {
        match self.load_scalar(&Pointer::to(object), offset, Scalar::Int(int))? {
            Value::Number(number) => Ok(number),
            _ => unreachable!("an integer was read"),
        }
    }
}
