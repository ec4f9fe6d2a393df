//! Two nested loops whose cells read only their left, upper and upper-left neighbours.

use hushgrid_circuit::{Axis, Grid};

use super::Level;
use super::tiles::{FEWEST_TILES, Ports, Tiles, all_equal};
use crate::Loops;
use crate::error::Outcome;
use crate::explain::Verdict;
use crate::words::{Graph, Loop, Number, Operand, Range};

/// What a cell passes on.
#[derive(Clone, Copy)]
enum Next {
    /// Its own node at this offset.
    Offset(usize),
    /// What it was given as this state of its column: the next cell's upper-left neighbour.
    Above(usize),
}

/// One value of each row, or of each column.
struct Strand {
    edge: Vec<Operand>,
    range: Range,
    port: Option<usize>,
    /// None for data, which does not change.
    next: Option<Next>,
}

/// The cell's inputs, in the order that a [`Grid`] gives them.
#[derive(Default)]
struct Strands {
    shared: Vec<Strand>,
    row_data: Vec<Strand>,
    column_data: Vec<Strand>,
    across: Vec<Strand>,
    down: Vec<Strand>,
}

/// Like cells within like rows.
struct Table<'a> {
    graph: &'a Graph,
    rows: &'a Tiles,
    cells: Tiles,
    columns: usize,
    /// Which offsets of a cell matter.
    kept: Vec<bool>,
}

impl Table<'_> {
    /// The cell that holds a node, and the node's offset there.
    fn locate(&self, operand: Operand) -> Option<(usize, usize)> {
        let place = operand.node()?.checked_sub(self.cells.starts[0])?;
        let (row, within) = (place / self.rows.len, place % self.rows.len);
        let column = within / self.cells.len;
        (column < self.columns).then_some((row * self.columns + column, within % self.cells.len))
    }

    fn strand(&self, edge: Vec<Operand>, port: Option<usize>, next: Option<Next>) -> Strand {
        let mut range = self.graph.joined(edge.iter().copied());
        if let Some(Next::Offset(offset)) = next {
            range = range.join(self.graph.joined(self.cells.across(offset).map(Operand::of)));
        }
        Strand { edge, range, port, next }
    }

    fn strands(&self, ports: &Ports) -> Option<Strands> {
        let (mut strands, columns) = (Strands::default(), self.columns);
        for (port, sources) in ports.sources.iter().enumerate() {
            let (port, top) = (Some(port), sources[..columns].to_vec());
            let left = Vec::from_iter(sources.iter().step_by(columns).copied());
            let Some((_, offset)) = self.locate(sources[sources.len() - 1]) else {
                let (group, edge) = match sources.chunks(columns) {
                    _ if sources.iter().any(|&source| self.locate(source).is_some()) => {
                        return None;
                    }
                    _ if all_equal(sources) => (&mut strands.shared, vec![sources[0]]),
                    rows if rows.clone().all(all_equal) => (&mut strands.row_data, left),
                    rows if rows.clone().all(|row| row == top) => (&mut strands.column_data, top),
                    _ => return None,
                };
                group.push(self.strand(edge, port, None));
                continue;
            };
            let comes_from = |up: usize, back: usize| {
                self.kept[offset]
                    && sources.iter().enumerate().all(|(cell, &source)| {
                        let inside = cell / columns >= up && cell % columns >= back;
                        self.locate(source) == inside.then(|| (cell - up * columns - back, offset))
                    })
            };
            let own = Some(Next::Offset(offset));
            if comes_from(0, 1) {
                strands.across.push(self.strand(left, port, own));
            } else if comes_from(1, 0) {
                strands.down.push(self.strand(top, port, own));
            } else if comes_from(1, 1) {
                let above = self.strand([&top[1..], &top[..1]].concat(), None, own);
                let mut corner = self.strand(left, port, Some(Next::Above(strands.down.len())));
                corner.range = corner.range.join(above.range);
                strands.down.push(above);
                strands.across.push(corner);
            } else {
                return None;
            }
        }
        // With a dependence in one direction only, lanes do better.
        (!strands.across.is_empty() && !strands.down.is_empty()).then_some(strands)
    }
}

/// Rows that are a wavefront.
pub struct Wavefront<'a> {
    table: Table<'a>,
    ports: Ports,
    strands: Strands,
    /// The loop of the cells.
    inner: &'a Loop,
    before: Vec<usize>,
    after: Vec<usize>,
}

impl<'g> Level<'g, '_> {
    pub(super) fn plan_wavefront<'a>(
        &self,
        rows: &'a Tiles,
        loops: &'a [Loop],
    ) -> Option<Wavefront<'a>>
    where
        'g: 'a,
    {
        let graph = self.graph;
        let candidates = Loop::among(loops, rows.starts[0]..rows.starts[0] + rows.len).iter();
        let widest = candidates
            .flat_map(|inner| {
                Tiles::alike(graph, &inner.bounds).into_iter().map(move |run| (inner, run))
            })
            .filter(|(_, run)| run.starts.len() >= FEWEST_TILES && run.len > 0)
            .max_by_key(|(_, run)| run.nodes().len());
        let (inner, first_row) = widest.filter(|_| self.session.loops == Loops::Parallel)?;
        let starts = rows.starts.iter().flat_map(|row| first_row.across(row - rows.starts[0]));
        let cells = Tiles { starts: starts.collect(), len: first_row.len };
        let kept =
            (0..cells.len).map(|at| cells.across(at).any(|node| self.is_live(node))).collect();
        let table = Table { graph, rows, cells, columns: first_row.starts.len(), kept };
        if !self.links_rows(&table) {
            return None;
        }
        let ports = table.cells.ports(graph, &table.kept);
        let mut strands = table.strands(&ports)?;
        let (before, after) = self.surroundings(&table, &ports)?;
        let has_exits = self.add_exits(&table, &after, &mut strands);
        has_exits.then_some(Wavefront { table, ports, strands, inner, before, after })
    }

    /// Lowers the rows as a wavefront, if they are one.
    pub(super) fn wavefront(&mut self, rows: &Tiles, loops: &[Loop]) -> Outcome<Option<Verdict>> {
        let Some(Wavefront { table, ports, strands, inner, before, after }) =
            self.plan_wavefront(rows, loops)
        else {
            return Ok(None);
        };
        before.into_iter().try_for_each(|node| self.flat(node))?;
        self.grid(&table, &ports, &strands, &inner.inner)?;
        after.into_iter().try_for_each(|node| self.flat(node))?;
        inner.at.inspect(|&at| {
            self.session.verdicts.record(at, Verdict::WavefrontColumns, table.columns)
        });
        Ok(Some(Verdict::WavefrontRows))
    }

    /// A quick first test: whether the last cell reads any cell of another row.
    fn links_rows(&self, table: &Table) -> bool {
        let last = &self.graph.nodes[table.cells.last()..][..table.cells.len];
        let mut operands = last.iter().flat_map(|node| node.operands);
        operands.any(|x| x.node() < Some(table.rows.last()) && table.locate(x).is_some())
    }

    /// The rows' other nodes: those that need no cell, and those that do, which no cell may need.
    fn surroundings(&self, table: &Table, ports: &Ports) -> Option<(Vec<usize>, Vec<usize>)> {
        let (mut before, mut after) = (Vec::new(), Vec::new());
        let is_after = |x: &Operand, after: &[usize]| {
            x.node().is_some_and(|node| after.binary_search(&node).is_ok())
        };
        for node in table.rows.nodes() {
            if self.is_live(node) && table.locate(Operand::of(node)).is_none() {
                let mut operands = self.graph.nodes[node].operands.iter();
                let late = operands.any(|x| table.locate(*x).is_some() || is_after(x, &after));
                if late { after.push(node) } else { before.push(node) }
            }
        }
        let circular = ports.sources.iter().flatten().any(|source| is_after(source, &after));
        (!circular).then_some((before, after))
    }

    /// Gives a state to each value that is read later. Only the last row and column can be.
    fn add_exits(&self, table: &Table, after: &[usize], strands: &mut Strands) -> bool {
        let (cells, end) = (&table.cells, table.rows.nodes().end);
        let later = table.rows.nodes().filter(|&node| self.last_use[node] as usize >= end);
        let read = after.iter().flat_map(|&node| self.graph.nodes[node].operands);
        for (cell, offset) in later.map(Operand::of).chain(read).filter_map(|x| table.locate(x)) {
            let (group, count) = if cell + table.columns >= cells.starts.len() {
                (&mut strands.down, table.columns)
            } else if (cell + 1).is_multiple_of(table.columns) {
                (&mut strands.across, table.rows.starts.len())
            } else {
                return false;
            };
            if !group
                .iter()
                .any(|strand| matches!(strand.next, Some(Next::Offset(at)) if at == offset))
            {
                group.push(table.strand(
                    vec![Operand::ZERO; count],
                    None,
                    Some(Next::Offset(offset)),
                ));
            }
        }
        true
    }

    fn grid(
        &mut self,
        table: &Table,
        ports: &Ports,
        strands: &Strands,
        loops: &[Loop],
    ) -> Outcome<()> {
        let Strands { shared, row_data, column_data, across, down } = strands;
        let (graph, cells, columns) = (self.graph, &table.cells, table.columns);
        let rows = table.rows.starts.len();
        let (mut cell, mut values) = (Graph::default(), vec![Number::ZERO; ports.sources.len()]);
        let mut inputs = Vec::new();
        for strand in [shared, row_data, column_data, across, down].into_iter().flatten() {
            let input = cell.input(strand.range);
            inputs.push(input);
            if let Some(port) = strand.port {
                values[port] = strand.range.single().map_or(input, Number::Known);
            }
        }
        let copies = cells.copy((graph, loops), (&table.kept, ports), &values, &mut cell);
        let width = |strand: &Strand| strand.range.format().width();
        let outputs = across.iter().chain(down).filter_map(|strand| match strand.next? {
            Next::Offset(offset) => Some((copies[offset], width(strand))),
            Next::Above(place) => Some((inputs[inputs.len() - down.len() + place], width(strand))),
        });
        let lowered = self.session.lower(&cell, &outputs.collect::<Vec<_>>())?;
        self.charge(&lowered, cells.starts.len());

        let bus = |group: &[Strand], count: usize| {
            let part =
                |place: usize| group.iter().map(move |s| (graph.number(s.edge[place]), width(s)));
            self.store.bus((0..count).flat_map(part))
        };
        let axis =
            |count, data, state| Axis { count, data: bus(data, count), state: bus(state, count) };
        let (right, bottom) = self.builder.grid(Grid {
            cell: lowered.circuit,
            shared: bus(shared, 1),
            rows: axis(rows, row_data, across),
            columns: axis(columns, column_data, down),
        });
        let last_column =
            Vec::from_iter(cells.starts.iter().skip(columns - 1).step_by(columns).copied());
        let last_row = &cells.starts[(rows - 1) * columns..];
        for (wires, group, starts) in [(right, across, &last_column[..]), (bottom, down, last_row)]
        {
            let mut cursor = self.store.adopt(wires);
            for (start, strand) in
                starts.iter().flat_map(|start| group.iter().map(move |s| (start, s)))
            {
                let held = cursor.take(strand.range.format());
                if let Some(Next::Offset(offset)) = strand.next {
                    self.store.hold(start + offset, held);
                }
            }
        }
        Ok(())
    }
}
