//! Copying a graph, with its loops, while its nodes change.

use super::{Graph, Int, Loop, Node, Number, Op, Operand, Range};

/// What each node of one graph has become in another.
pub struct Copies<'a> {
    from: &'a Graph,
    places: Vec<Operand>,
}

impl<'a> Copies<'a> {
    pub fn new(from: &'a Graph) -> Self {
        Self { from, places: vec![Operand::ZERO; from.nodes.len()] }
    }

    pub fn of(&self, number: Number, to: &Graph) -> Number {
        if let Number::Secret(node) = number { to.number(self.places[node]) } else { number }
    }

    pub fn set(&mut self, node: usize, copy: Number, to: &mut Graph) {
        self.places[node] = to.operand(copy);
    }

    /// Copies one node. Its range is worked out again only if those of its operands have changed.
    pub fn copy(&mut self, index: usize, to: &mut Graph) {
        let node = &self.from.nodes[index];
        let old = node.operands.map(|operand| self.from.number(operand));
        let new = old.map(|number| self.of(number, to));
        let is_same = (0..3).all(|which| self.from.range(old[which]) == to.range(new[which]));
        let copy = to.like(node, new, is_same);
        self.set(index, copy, to);
    }
}

impl Graph {
    /// A node of another graph, on new operands.
    pub fn like(&mut self, node: &Node, operands: [Number; 3], keeps_range: bool) -> Number {
        self.site = node.site;
        let copy = match keeps_range || node.op.is_opaque() {
            true => self.push(node.op, node.int, operands, node.range()),
            false => self.emit(node.op, node.int, operands),
        };
        if let Number::Secret(copy) = copy {
            self.nodes[copy].variable = node.variable;
        }
        copy
    }

    /// Visits some nodes of another graph, and gives what is added meanwhile the same loops.
    pub fn follow(
        &mut self,
        nodes: std::ops::Range<usize>,
        loops: &[Loop],
        visit: &mut impl FnMut(&mut Self, usize),
    ) {
        let mut next = nodes.start;
        for inner in Loop::among(loops, nodes.clone()) {
            (next..inner.bounds[0]).for_each(|node| visit(self, node));
            self.open_loop(inner.at);
            for pair in inner.bounds.windows(2) {
                self.follow(pair[0]..pair[1], &inner.inner, visit);
                self.end_iteration();
            }
            self.close_loop();
            next = inner.end();
        }
        (next..nodes.end).for_each(|node| visit(self, node));
    }

    /// A copy in which the nodes of `inputs` are the inputs, and those of `known` are constants.
    /// Nothing that matters may read any other input. It also gives the copies of `outputs`.
    pub fn with_inputs(
        &self,
        inputs: &[(usize, Range)],
        known: &[(usize, i128)],
        outputs: &[Number],
    ) -> (Self, Vec<Number>) {
        let (mut to, mut copies) = (Self::default(), Copies::new(self));
        let mut is_given = vec![false; self.nodes.len()];
        for &(node, range) in inputs {
            let input = to.input(range);
            copies.set(node, input, &mut to);
            is_given[node] = true;
        }
        for &(node, value) in known {
            copies.set(node, Number::Known(value), &mut to);
            is_given[node] = true;
        }
        // An unknown stands in for the other inputs, so that no iteration folds where another does not.
        let mut unused = None;
        for (index, node) in self.nodes.iter().enumerate() {
            if node.op == Op::Input && !is_given[index] {
                let range = Int::BOOL.range();
                let stand_in = *unused.get_or_insert_with(|| {
                    to.push(Op::Cast, range.format(), [Number::ZERO; 3], range)
                });
                copies.set(index, stand_in, &mut to);
                is_given[index] = true;
            }
        }
        to.follow(0..self.nodes.len(), &self.loops, &mut |to, node| {
            if !is_given[node] {
                copies.copy(node, to);
            }
        });
        let outputs = outputs.iter().map(|&output| copies.of(output, &to)).collect();
        (to, outputs)
    }

    /// Marks `roots` and every node that they read, unless it is marked already. A node that is
    /// `tied` to another number marks that too.
    pub fn mark_needed(
        &self,
        needed: &mut [bool],
        roots: impl IntoIterator<Item = Number>,
        tied: impl Fn(usize) -> Option<Number>,
    ) {
        let mut waiting = Vec::from_iter(roots.into_iter().filter_map(Number::node));
        while let Some(index) = waiting.pop() {
            if !std::mem::replace(&mut needed[index], true) {
                waiting.extend(self.nodes[index].operands.iter().filter_map(|x| x.node()));
                waiting.extend(tied(index).and_then(Number::node));
            }
        }
    }
}
