//! Shallow gadgets: the same function in fewer levels of ANDs, for more ANDs.
//!
//! Adders, comparisons, the last row of a product and running ANDs or ORs are all chains in which
//! each link is G ⊕ P·t, where t is the link before, and G and P do not wait for it.
//!
//! 1. Find each link from the gates alone, so that any circuit gains, wherever it came from.
//! 2. Compose the links' (G, P) as a prefix network (Sklansky, 1960), which for n links has about
//!    log n levels and n log n ANDs. If only the last link is read, what remains is a tree of 3n.
//! 3. Take a link from the network only where that is shallower than its own gates.
//!
//! Every rewriting is an identity of polynomials, so a poor guess at a chain costs only gates.

use std::collections::HashMap;
use std::sync::Arc;

use crate::{Builder, CONSTANTS, Circuit, Gate, Netlist, Op, Result, Step, Wire};

/// Larger netlists are left as they are.
const MOST_GATES: usize = 1 << 21;
/// A wire that more gates read is a condition, and not a carry.
const MOST_READERS: u8 = 4;

/// Makes steps shallow, and each of their bodies only once.
#[derive(Default)]
pub struct Shallower(HashMap<[u8; 32], Arc<Circuit>>);

impl Shallower {
    /// A step with the same operands and the same outputs.
    pub fn step(&mut self, step: &Step) -> Result<Step> {
        let mut step = step.clone();
        match &mut step {
            Step::Gates { netlist, .. } if netlist.gates().len() > MOST_GATES => {}
            Step::Gates { netlist, .. } => *netlist = Arc::new(Rewriter::rewrite(netlist)?),
            Step::Repeat(repeat) => repeat.body = self.circuit(&repeat.body)?,
            Step::Grid(grid) => grid.cell = self.circuit(&grid.cell)?,
        }
        Ok(step)
    }

    /// A circuit with the same outputs.
    pub fn circuit(&mut self, circuit: &Circuit) -> Result<Arc<Circuit>> {
        if let Some(known) = self.0.get(circuit.digest()) {
            return Ok(Arc::clone(known));
        }
        let steps = circuit.steps().iter().map(|step| self.step(step)).collect::<Result<_>>()?;
        let shallow = Circuit::new(circuit.inputs(), steps, circuit.outputs().clone())?;
        self.0.insert(*circuit.digest(), Arc::clone(&shallow));
        Ok(shallow)
    }
}

/// G ⊕ P·t, as the new wires G and P.
type Affine = [Wire; 2];

/// An old wire that is an AND, or an AND XORed with one more wire.
#[derive(Clone, Copy)]
struct Link {
    /// Its number in its chain, from 1.
    count: u32,
    /// The composition of the last links, as many as the lowest bit of `count` is worth.
    block: Affine,
    /// The link before those.
    before: Option<usize>,
}

struct Rewriter<'a> {
    old: &'a Netlist,
    builder: Builder,
    /// The levels of ANDs before each new wire.
    depths: Vec<u32>,
    /// These three are by old wire.
    new: Vec<Wire>,
    readers: Vec<u8>,
    links: Vec<Option<Link>>,
}

impl<'a> Rewriter<'a> {
    fn rewrite(old: &'a Netlist) -> Result<Netlist> {
        let (builder, _) = Builder::new([old.inputs()]);
        let first = CONSTANTS + old.inputs();
        let mut this = Self {
            old,
            builder,
            depths: vec![0; first],
            new: (0..first).map(Wire::at).collect(),
            readers: vec![0; first + old.gates().len()],
            links: vec![None; first],
        };
        for wire in old.gates().iter().flat_map(|gate| gate.inputs) {
            let plain = this.without_not(wire).0.index();
            this.readers[plain] = this.readers[plain].saturating_add(1);
        }
        for &gate in old.gates() {
            let (wire, link) = this.gate(gate);
            this.new.push(wire);
            this.links.push(link);
        }
        let outputs = Vec::from_iter(old.outputs().iter().map(|wire| this.new[wire.index()]));
        this.builder.finish(outputs)?.flatten()
    }

    fn old_gate(&self, wire: Wire) -> Option<Gate> {
        wire.index().checked_sub(CONSTANTS + self.old.inputs()).map(|gate| self.old.gates()[gate])
    }

    /// The old wire under a NOT, and the constant that was added to it.
    fn without_not(&self, wire: Wire) -> (Wire, Wire) {
        match self.old_gate(wire) {
            Some(Gate { op: Op::Xor, inputs: [Wire::ONE, plain] | [plain, Wire::ONE] }) => {
                (plain, Wire::ONE)
            }
            _ => (wire, Wire::ZERO),
        }
    }

    /// The two old wires that `wire` is the XOR of, but for a NOT.
    fn terms(&self, wire: Wire) -> Option<[Wire; 2]> {
        let gate = self.old_gate(self.without_not(wire).0);
        gate.filter(|gate| gate.op == Op::Xor).map(|gate| gate.inputs)
    }

    fn depth(&self, wire: Wire) -> u32 {
        self.depths[wire.index()]
    }

    fn make(&mut self, op: Op, a: Wire, b: Wire) -> Wire {
        let wire = if op == Op::And { self.builder.and(a, b) } else { self.builder.xor(a, b) };
        if wire.index() == self.depths.len() {
            self.depths.push(self.depth(a).max(self.depth(b)) + u32::from(op == Op::And));
        }
        wire
    }

    /// `sum ⊕ a·b`.
    fn add_product(&mut self, sum: Wire, a: Wire, b: Wire) -> Wire {
        let product = self.make(Op::And, a, b);
        self.make(Op::Xor, sum, product)
    }

    /// An old wire in terms of the old wire `t`, as far as one XOR shows that.
    fn affine(&mut self, wire: Wire, t: Wire) -> Affine {
        let (plain, constant) = self.without_not(wire);
        if plain == t {
            return [constant, Wire::ONE];
        }
        for [term, other] in self.terms(wire).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let (found, negation) = self.without_not(term);
            if found == t {
                let constant = self.make(Op::Xor, constant, negation);
                return [self.make(Op::Xor, self.new[other.index()], constant), Wire::ONE];
            }
        }
        [self.new[wire.index()], Wire::ZERO]
    }

    /// The old wires x, y and r of a gate that is xy ⊕ r.
    fn as_product(&self, gate: Gate) -> Option<[Wire; 3]> {
        let [a, b] = gate.inputs;
        if gate.op == Op::And {
            return Some([a, b, Wire::ZERO]);
        }
        let (last, rest) = (self.old_gate(a.max(b))?, a.min(b));
        (last.op == Op::And && rest != Wire::ONE).then_some([last.inputs[0], last.inputs[1], rest])
    }

    /// The latest link that one of two factors reads.
    fn carry(&self, factors: [Wire; 2]) -> Option<Wire> {
        let is_local =
            |wire: &Wire| self.readers[self.without_not(*wire).0.index()] <= MOST_READERS;
        let near = factors
            .into_iter()
            .filter(is_local)
            .flat_map(|x| self.terms(x).into_iter().flatten().chain([x]));
        near.map(|wire| self.without_not(wire).0)
            .filter(|t| self.links[t.index()].is_some() && is_local(t))
            .max_by_key(|&t| (self.depth(self.new[t.index()]), t))
    }

    /// The new wire of an old gate, and what later links need to know of it.
    fn gate(&mut self, gate: Gate) -> (Wire, Option<Link>) {
        let [a, b] = gate.inputs.map(|wire| self.new[wire.index()]);
        let rippled = self.make(gate.op, a, b);
        let Some([x, y, r]) = self.as_product(gate) else { return (rippled, None) };
        let first_link =
            (rippled, Some(Link { count: 1, block: [rippled, Wire::ZERO], before: None }));
        let Some(t) = self.carry([x, y]) else { return first_link };
        let [[gx, px], [gy, py], [gr, pr]] = [x, y, r].map(|wire| self.affine(wire, t));
        if [gx, gy, gr].iter().any(|&g| self.depth(g) >= self.depth(self.new[t.index()])) {
            return first_link;
        }
        let p =
            [(px, gy), (py, gx), (px, py)].iter().fold(pr, |p, &(a, b)| self.add_product(p, a, b));
        let mut composed = [self.add_product(gr, gx, gy), p];

        let count = self.links[t.index()].map_or(0, |link| link.count) + 1;
        let (mut link, mut cursor) =
            (Link { count, block: composed, before: Some(t.index()) }, Some(t.index()));
        let mut covered = 1;
        while let Some(earlier) = cursor.and_then(|wire| self.links[wire]) {
            let ([g, p], [earlier_g, earlier_p]) = (composed, earlier.block);
            composed = [self.add_product(g, p, earlier_g), self.make(Op::And, p, earlier_p)];
            (cursor, covered) = (earlier.before, covered + (1 << earlier.count.trailing_zeros()));
            if covered == 1 << count.trailing_zeros() {
                (link.block, link.before) = (composed, cursor);
            }
        }
        let wire =
            if self.depth(composed[0]) < self.depth(rippled) { composed[0] } else { rippled };
        if link.before.is_none() {
            link.block[0] = wire;
        }
        (wire, Some(link))
    }
}
