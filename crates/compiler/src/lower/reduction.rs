//! Carried values that only accumulate. Each lane starts from the identity, and a tree joins them.

use hushgrid_circuit::{Wires, Word};

use super::Level;
use super::arithmetic::Bits;
use super::repeat::{Escape, Flow, Plan};
use super::store::Held;
use crate::error::Outcome;
use crate::gates::sum_columns;
use crate::words::{Graph, Int, Node, Number, Op, Range, Site};

/// A sum of at most this many single bits is written out, at half the ANDs of a tree of adders.
const COUNTED_BITS: usize = 1 << 14;

const GATES_A_BIT: usize = 5;

pub struct Reduction {
    pub port: usize,
    /// Where the body leaves the new value.
    pub offset: usize,
    pub op: Op,
    pub identity: i128,
    pub variable: u16,
    int: Int,
    site: Site,
}

/// Who reads a value within the body.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    None,
    One { offset: usize, which: usize },
    Many,
}

impl Readers {
    pub fn add(&mut self, offset: usize, which: usize) {
        *self = if *self == Self::None { Self::One { offset, which } } else { Self::Many };
    }
}

impl Reduction {
    /// Every carried value as a reduction, or else the variable of one that is not.
    pub fn all(graph: &Graph, plan: &Plan) -> Result<Vec<Self>, u16> {
        let tiles = plan.tiles;
        let mut of_port = vec![Readers::None; plan.flows.len()];
        let mut of_offset = vec![Readers::None; tiles.len];
        for offset in (0..tiles.len).filter(|&offset| plan.kept[offset]) {
            for (which, inner) in tiles.inner_operands(graph, offset).into_iter().enumerate() {
                let readers = match (plan.ports.of[offset][which], inner) {
                    (Some(port), _) => &mut of_port[port],
                    (None, inner) => &mut of_offset[inner.expect("it is in the tile")],
                };
                readers.add(offset, which);
            }
        }
        let carried = plan.flows.iter().enumerate().filter_map(|(port, flow)| match *flow {
            Flow::Carried { offset, distance } => Some((port, offset, distance)),
            _ => None,
        });
        let mut carriers = vec![0; tiles.len];
        carried.clone().for_each(|(_, offset, _)| carriers[offset] += 1);
        let nodes = &graph.nodes[tiles.starts[0]..];
        let reduction = |(port, last, distance): (usize, usize, usize)| {
            let is_seen = |offset: usize| match offset == last {
                true => carriers[last] > 1 || plan.escapes[last] == Escape::Many,
                false => carriers[offset] > 0 || plan.escapes[offset] != Escape::None,
            };
            let chain = Self::along(nodes, &of_offset, (port, of_port[port], last), is_seen);
            chain.filter(|_| distance == 1).ok_or(nodes[last].variable)
        };
        carried.map(reduction).collect()
    }

    /// The old value must reach the new one, at `last`, along a chain that nothing else looks at.
    pub fn along(
        nodes: &[Node],
        all_readers: &[Readers],
        (port, mut readers, last): (usize, Readers, usize),
        is_seen: impl Fn(usize) -> bool,
    ) -> Option<Self> {
        let Node { int, variable, site, .. } = nodes[last];
        let (mut kind, mut one_type) = (None, true);
        loop {
            let Readers::One { offset, which } = readers else { return None };
            let node = &nodes[offset];
            let op = if node.op == Op::Subtract && which == 0 { Op::Add } else { node.op };
            let agrees = op == Op::Cast || op != Op::Subtract && *kind.get_or_insert(op) == op;
            // Wrapping into a type commutes with the operation, if no narrower one intervenes.
            if !agrees || node.int.bits < int.bits || is_seen(offset) {
                return None;
            }
            one_type &= node.int == int && op != Op::Cast;
            readers = all_readers[offset];
            if offset == last {
                break;
            }
        }
        let op = kind.filter(|op| one_type || !matches!(op, Op::Min | Op::Max))?;
        let identity = op.identity(int).filter(|_| readers == Readers::None)?;
        Some(Self { port, offset: last, op, identity, variable, int, site })
    }
}

impl Level<'_, '_> {
    /// Joins the lanes' parts, which lie in `range`, and the value before the loop.
    pub(super) fn reduce(
        &mut self,
        of: &Reduction,
        first: Number,
        parts: &[Held],
        range: Range,
    ) -> Outcome<Held> {
        let read = |&part| Bits { word: self.store.read(part, range.format().width()), range };
        let mut parts = Vec::from_iter(parts.iter().map(read));
        let counts = Range { low: 0, high: parts.len() as i128 };
        if of.op == Op::Add
            && range.fits(Int::BOOL)
            && parts.len() <= COUNTED_BITS
            && self.session.has_room()
        {
            let mut columns = vec![Word::new(); counts.format().width()];
            columns[0].extend(parts.iter().map(|part| part.word[0]));
            let ands = parts.len() as u64 - u64::from(parts.len().count_ones());
            *self.tally.entry((of.site, of.op)).or_default() += ands;
            self.session.spend(GATES_A_BIT * parts.len())?;
            parts = vec![Bits { word: sum_columns(&mut self.builder, columns), range: counts }];
        }
        while parts.len() > 1 {
            parts = self.join_pairs(of, &parts)?;
        }
        let first = self.store.bits(first);
        let total = self.operate(of.op, of.int, [&first, &parts[0], &Bits::known(0)], of.site)?;
        Ok(self.store.loose(&total.word, total.range.format()))
    }

    /// One level of the tree, as lanes.
    fn join_pairs(&mut self, of: &Reduction, parts: &[Bits]) -> Outcome<Vec<Bits>> {
        let (paired, odd) = parts.split_at(parts.len() & !1);
        let range = paired.iter().fold(paired[0].range, |range, part| range.join(part.range));
        let mut pair = Graph::default();
        pair.site = of.site;
        let [a, b] = [(); 2].map(|()| pair.input(range));
        let joined: Number = pair.binary(of.op, of.int, a, b);
        let wider = pair.range(joined);
        let body = self.session.lower(&pair, &[(joined, wider.format().width())])?;
        let count = paired.len() / 2;
        self.charge(&body, count);
        let each = paired.iter().flat_map(|part| part.at(range.format().width())).collect();
        let wires = self.builder.lanes(&body.circuit, count, Wires::default(), each);
        let words = wires.to_vec();
        self.store.adopt(wires);
        let joined = words.chunks(wider.format().width());
        Ok(joined
            .map(|word| Bits { word: word.to_vec(), range: wider })
            .chain(odd.to_vec())
            .collect())
    }
}
