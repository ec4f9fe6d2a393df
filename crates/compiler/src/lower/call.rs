//! Calls of routines. A function or a table becomes one circuit, whatever the number of its calls.

use std::rc::Rc;

use hushgrid_circuit::{Builder, Wires};

use super::forecast::table_gates;
use super::store::Held;
use super::{Level, Lowered, Tally};
use crate::error::Outcome;
use crate::gates::look_up;
use crate::words::{Body, Graph, Int, Number, Op, Range, Routine, Site};

/// A circuit of more gates is not copied into its caller, where it could share gates with others.
const MOST_COPIED_GATES: u64 = 1 << 15;

impl Level<'_, '_> {
    pub(super) fn call(&mut self, call: usize, number: u16) -> Outcome<()> {
        let (graph, site) = (self.graph, self.graph.nodes[call].site);
        let is_result = |&node: &usize| graph.nodes[node].op == Op::Result;
        let results =
            (call + 1..graph.nodes.len()).take_while(is_result).filter(|&node| self.is_live(node));
        let place =
            |node: usize| graph.range(graph.number(graph.nodes[node].operands[1])).low as usize;
        let (nodes, wanted): (Vec<_>, Vec<_>) = results.map(|node| (node, place(node))).unzip();
        let arguments = graph.arguments(call);
        let held = match &self.session.routines[usize::from(number)] {
            Routine::Body(body) if body.at.is_some() => self.summary(body, &arguments, &wanted)?,
            routine => self.apply(number, routine, (&arguments, &wanted), site)?,
        };
        nodes.into_iter().zip(held).for_each(|(node, held)| self.store.hold(node, held));
        Ok(())
    }

    fn apply(
        &mut self,
        number: u16,
        routine: &Routine,
        (arguments, wanted): (&[Number], &[usize]),
        site: Site,
    ) -> Outcome<Vec<Held>> {
        let (widths, formats): (Vec<_>, Vec<_>) = match routine {
            Routine::Table(entries) => {
                let range =
                    Graph::default().joined_numbers(entries.iter().copied().map(Number::Known));
                (
                    vec![Range::point(entries.len() as i128 - 1).format().width()],
                    vec![range.format()],
                )
            }
            Routine::Body(body) => (
                body.graph.nodes[..body.shared].iter().map(|input| input.int.width()).collect(),
                wanted
                    .iter()
                    .map(|&place| body.graph.range(body.results[place]).format())
                    .collect(),
            ),
        };
        let key = (number, wanted.to_vec());
        let lowered = match (self.session.called.get(&key), routine) {
            (Some(known), _) => Rc::clone(known),
            (None, Routine::Table(entries)) => Rc::new(self.table(entries, widths[0], formats[0])?),
            (None, Routine::Body(body)) => Rc::new(self.function(body, wanted, &formats)?),
        };
        self.session.called.insert(key, Rc::clone(&lowered));
        self.charge(&lowered, 1);
        if let Routine::Table(_) = routine {
            *self.tally.entry((site, Op::Read)).or_default() += lowered.circuit.and_gates();
        }
        let inputs = self.store.bus(arguments.iter().copied().zip(widths));
        let gates = lowered.circuit.and_gates() + lowered.circuit.free_gates();
        let outputs = if gates <= MOST_COPIED_GATES && self.session.has_room() {
            let word = self.builder.inline(&lowered.circuit, &inputs.to_vec());
            self.count_gates(&word)?;
            let mut rest = &word[..];
            let mut next =
                |int: Int| rest.split_off(..int.width()).expect("each result has its wires");
            return Ok(formats
                .into_iter()
                .map(|format| self.store.loose(next(format), format))
                .collect());
        } else {
            self.builder.lanes(&lowered.circuit, 1, inputs, Wires::default())
        };
        let mut cursor = self.store.adopt(outputs);
        Ok(formats.into_iter().map(|format| cursor.take(format)).collect())
    }

    fn table(&mut self, entries: &[i128], bits: usize, format: Int) -> Outcome<Lowered> {
        self.session.spend(table_gates(entries))?;
        let (mut builder, [index]) = Builder::with_words([bits]);
        let entry = look_up(&mut builder, entries, &index, format.width());
        Ok(Lowered {
            circuit: self.session.finish(builder, entry.into())?,
            tally: Tally::default(),
        })
    }

    fn function(&mut self, body: &Body, wanted: &[usize], formats: &[Int]) -> Outcome<Lowered> {
        let outputs = wanted
            .iter()
            .zip(formats)
            .map(|(&place, format)| (body.results[place], format.width()));
        self.session.lower(&body.graph, &Vec::from_iter(outputs))
    }
}
