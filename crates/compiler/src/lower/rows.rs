//! A loop that was traced once, whose iterations are the rows of a wavefront.

use hushgrid_circuit::{Axis, Grid};
use rustc_hash::FxHashMap;

use super::Level;
use super::store::{Held, Slot};
use super::summary::Summary;
use super::tiles::{FEWEST_TILES, Ports, Tiles, all_equal};
use crate::error::Outcome;
use crate::explain::Verdict;
use crate::words::{Graph, Number, Operand, Range};

/// One value of each row, or of each column, by what the body has for it at the edge.
struct Strand {
    edge: Vec<Number>,
    port: Option<usize>,
    /// For a state: the cell's offset that it takes next, and whether that is of the cell above.
    next: Option<(usize, bool)>,
}

/// The shared values, the data of rows and of columns, and the states of rows and of columns.
type Strands = [Vec<Strand>; 5];
const ACROSS: usize = 3;
const DOWN: usize = 4;

/// The cells of one row.
struct Row<'a> {
    summary: &'a Summary<'a>,
    cells: Tiles,
}

impl Row<'_> {
    fn next_of(&self, number: Number) -> Option<Number> {
        self.summary
            .body
            .next
            .get(number.node()?.checked_sub(self.summary.body.state().start)?)
            .copied()
    }

    /// The column and the offset of a cell's node.
    fn locate(&self, number: Number) -> Option<(usize, usize)> {
        let place =
            number.node().filter(|node| self.cells.nodes().contains(node))? - self.cells.starts[0];
        Some((place / self.cells.len, place % self.cells.len))
    }

    fn is_fixed(&self, number: Number) -> bool {
        number.node().is_none_or(|node| node < self.summary.body.shared)
    }

    /// Whether its value in every row can be had beforehand, if only as a state that takes such a value.
    fn is_of_row(&self, number: Number) -> bool {
        let is_free = |x: Number| {
            x.node().is_none_or(|node| !self.summary.tied[node]) && self.locate(x).is_none()
        };
        is_free(self.next_of(number).unwrap_or(number))
    }

    /// The states that take this offset of each column.
    fn down(&self, offset: usize, port: Option<usize>) -> Strand {
        let body = self.summary.body;
        let mut edge = vec![Number::ZERO; self.cells.starts.len()];
        for (node, &next) in
            body.state().zip(&body.next).filter(|&(node, _)| self.summary.needed[node])
        {
            if let Some((column, _)) = self.locate(next).filter(|&(_, own)| own == offset) {
                edge[column] = Number::Secret(node);
            }
        }
        Strand { edge, port, next: Some((offset, false)) }
    }

    fn strands(&self, ports: &Ports) -> Option<Strands> {
        let (graph, mut strands) = (&self.summary.body.graph, Strands::default());
        let mut diagonals = Vec::new();
        for (port, operands) in ports.sources.iter().enumerate() {
            let sources = Vec::from_iter(operands.iter().map(|&operand| graph.number(operand)));
            let (port, first, last) = (Some(port), sources[0], sources[sources.len() - 1]);
            // The offset that each column reads, so many columns back, in this row or in the last.
            let reads = |back: usize, is_above: bool| {
                let origin =
                    |source| self.locate(if is_above { self.next_of(source)? } else { source });
                let (_, offset) = origin(last)?;
                let mut columns = sources[back..].iter().enumerate();
                let is_regular =
                    columns.all(|(column, &source)| origin(source) == Some((column, offset)));
                (is_regular && (back == 0 || self.is_of_row(first))).then_some(offset)
            };
            let (group, edge, next) = if all_equal(operands) && self.is_of_row(first) {
                (usize::from(!self.is_fixed(first)), vec![first], None)
            } else if sources.iter().all(|&source| self.is_fixed(source)) {
                (2, sources, None)
            } else if let Some(offset) = reads(1, false) {
                (ACROSS, vec![first], Some((offset, false)))
            } else if let Some(offset) = reads(0, true) {
                (DOWN, sources, Some((offset, false)))
            } else {
                let offset = reads(1, true)?;
                diagonals.push((offset, sources));
                (ACROSS, vec![first], Some((offset, true)))
            };
            strands[group].push(Strand { edge, port, next });
        }
        let leaving =
            self.summary.lasts.iter().filter_map(|&k| self.locate(self.summary.body.next[k]));
        for offset in diagonals.iter().map(|x| x.0).chain(leaving.map(|(_, offset)| offset)) {
            if Self::find(&strands, offset).is_none() {
                strands[DOWN].push(self.down(offset, None));
            }
        }
        // Two states may take the same value, and yet start from different ones.
        let start = |number: &Number| number.node().map(|node| self.summary.argument(node, 0));
        let agree = diagonals.iter().all(|(offset, sources)| {
            let above =
                Self::find(&strands, *offset).map_or(&[][..], |place| &strands[DOWN][place].edge);
            sources[1..].iter().map(start).eq(above[..sources.len() - 1].iter().map(start))
        });
        (agree && !strands[ACROSS].is_empty() && !strands[DOWN].is_empty()).then_some(strands)
    }

    fn find(strands: &Strands, offset: usize) -> Option<usize> {
        strands[DOWN].iter().position(|strand| strand.next == Some((offset, false)))
    }
}

impl Level<'_, '_> {
    /// Gives the last states, if the loop is a wavefront.
    pub(super) fn summary_as_grid(
        &mut self,
        summary: &Summary,
    ) -> Outcome<Option<FxHashMap<usize, Held>>> {
        let (body, graph) = (summary.body, &summary.body.graph);
        let runs = graph.loops.iter().flat_map(|inner| {
            Tiles::alike(graph, &inner.bounds).into_iter().map(move |run| (inner, run))
        });
        let widest = runs
            .filter(|(_, run)| run.starts.len() >= FEWEST_TILES)
            .max_by_key(|(_, run)| run.nodes().len());
        let Some((inner, cells)) =
            widest.filter(|(_, run)| run.len > 0 && summary.results.is_empty())
        else {
            return Ok(None);
        };
        let row = Row { summary, cells };
        let (cells, columns) = (&row.cells, row.cells.starts.len());
        let kept = Vec::from_iter(
            (0..cells.len).map(|at| cells.across(at).any(|node| summary.needed[node])),
        );
        let ports = cells.ports(graph, &kept);
        let leaves = |&k: &usize| {
            row.locate(body.next[k]).is_some()
                || row.is_of_row(Number::Secret(body.state().start + k))
        };
        let reads_cell = |node: usize| {
            summary.needed[node]
                && graph.nodes[node].operands.iter().any(|&x| row.locate(graph.number(x)).is_some())
        };
        let is_whole = summary.lasts.iter().all(leaves)
            && !(cells.nodes().end..graph.nodes.len()).any(reads_cell);
        let Some(strands) = row.strands(&ports).filter(|_| is_whole) else { return Ok(None) };

        let mut free = summary.frontier(|node| cells.nodes().contains(&node));
        free.retain(|node| !cells.nodes().contains(node));
        let given: FxHashMap<_, _> = self.ahead(summary, free)?.into_iter().collect();
        // A number of the body in some row, with its range.
        let at_edge = |this: &Self, number: Number, turn: usize| {
            let (number, turn) =
                row.next_of(number).zip(turn.checked_sub(1)).unwrap_or((number, turn));
            let outer = match number.node() {
                Some(node) if node < body.state().end => summary.argument(node, turn),
                Some(node) => {
                    return (
                        given.get(&node).map_or(Slot::Known(0), |held| Slot::Held(held[turn])),
                        graph.range(number),
                    );
                }
                None => number,
            };
            (this.store.slot(outer), this.graph.range(outer))
        };
        let counts = [1, body.count, columns, body.count, columns];
        let value = |this: &Self, group: usize, strand: &Strand, place: usize| match group % 2 {
            0 => at_edge(this, strand.edge[place], 0),
            _ => at_edge(this, strand.edge[0], place),
        };

        // The cell is first made for any value that the body allows, and then narrowed from the edges on.
        let (mut cell, mut values, mut inputs) =
            (Graph::default(), vec![Number::ZERO; ports.sources.len()], Vec::new());
        for (group, strand) in strands
            .iter()
            .enumerate()
            .flat_map(|(group, list)| list.iter().map(move |x| (group, x)))
        {
            let edges = (0..counts[group]).map(|place| value(self, group, strand, place).1);
            let edge = edges.reduce(Range::join).expect("there is a row and a column");
            let inside = strand.next.map(|(offset, is_above)| {
                let above = Row::find(&strands, offset)
                    .filter(|_| is_above)
                    .map(|place| &strands[DOWN][place]);
                let top = above
                    .into_iter()
                    .flat_map(|above| (0..columns).map(|place| value(self, DOWN, above, place).1));
                top.fold(graph.joined(cells.across(offset).map(Operand::of)), Range::join)
            });
            inputs.push((cell.nodes.len(), edge));
            let input = cell.input(edge.join(inside.unwrap_or(edge)));
            strand.port.inspect(|&port| {
                values[port] = cell.range(input).single().map_or(input, Number::Known)
            });
        }
        let copies = cells.copy((graph, &inner.inner), (&kept, &ports), &values, &mut cell);
        let first_down = inputs.len() - strands[DOWN].len();
        let next = Vec::from_iter(strands[ACROSS..].iter().flatten().filter_map(|strand| {
            match strand.next? {
                (offset, true) => Some(Number::Secret(first_down + Row::find(&strands, offset)?)),
                (offset, false) => Some(copies[offset]),
            }
        }));
        cell.settle(&mut inputs, &next, body.count + columns);
        let (cell, next) = cell.with_inputs(&inputs, &[], &next);
        let mut formats = inputs.iter().map(|(_, range)| range.format());
        let formats =
            strands.each_ref().map(|group| Vec::from_iter(formats.by_ref().take(group.len())));
        let outputs =
            next.into_iter().zip(formats[ACROSS..].iter().flatten().map(|format| format.width()));
        let lowered = self.session.lower(&cell, &Vec::from_iter(outputs))?;
        self.charge(&lowered, body.count * columns);

        let [shared, row_data, column_data, across, down] = [0, 1, 2, ACROSS, DOWN].map(|group| {
            let places = (0..counts[group]).flat_map(|place| {
                strands[group].iter().zip(&formats[group]).map(move |x| (place, x))
            });
            self.store.bus_of(places.map(|(place, (strand, format))| {
                (value(self, group, strand, place).0, format.width())
            }))
        });
        let rows = Axis { count: body.count, data: row_data, state: across };
        let grid = Grid {
            cell: lowered.circuit,
            shared,
            rows,
            columns: Axis { count: columns, data: column_data, state: down },
        };
        let bottom = self.builder.grid(grid).1;
        let mut cursor = self.store.adopt(bottom);
        let bottom = Vec::from_iter(
            (0..columns).flat_map(|_| &formats[DOWN]).map(|&format| cursor.take(format)),
        );
        inner
            .at
            .inspect(|&at| self.session.verdicts.record(at, Verdict::WavefrontColumns, columns));

        let mut lasts = FxHashMap::default();
        for &k in &summary.lasts {
            let place = row.locate(body.next[k]).and_then(|(column, offset)| {
                Some(column * strands[DOWN].len() + Row::find(&strands, offset)?)
            });
            let held = place.map(|place| bottom[place]).unwrap_or_else(|| {
                let (slot, range) = at_edge(self, body.next[k], body.count - 1);
                let word = self.store.word(slot, range.format().width());
                self.store.loose(&word, range.format())
            });
            lasts.insert(k, held);
        }
        Ok(Some(lasts))
    }
}
