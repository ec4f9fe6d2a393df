//! Numbers that are known in every iteration of a loop, but differ between them, as its counter does.
//!
//! Such a column is an input of the graph that stands for the iterations. A comparison of steadily
//! changing columns is decided for the first iteration, and the graph then stands only for those
//! that would decide it alike.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Graph, Int, Number, Op, Range};

/// A column that wraps sooner than this is listed. Otherwise the iterations end there.
const LEAST_UNWRAPPED: usize = 1 << 16;
/// The values of all listed columns together.
const MOST_LISTED: usize = 1 << 23;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Column {
    Steady { first: i128, step: i128 },
    Listed(Rc<[i128]>),
}

pub struct Columns {
    /// The iterations for which all that was traced so far holds. It only falls.
    pub count: usize,
    pub listed: usize,
    of: FxHashMap<usize, Column>,
    /// The results so far, as an inner loop asks for the same again and again.
    results: FxHashMap<(Op, Int, [Number; 3]), Number>,
}

impl Column {
    pub fn at(&self, turn: usize) -> i128 {
        match self {
            Self::Steady { first, step } => first + step * turn as i128,
            Self::Listed(values) => values[turn],
        }
    }

    /// Over so many iterations, of which there is one at least.
    pub fn range(&self, count: usize) -> Range {
        let ends = Range::point(self.at(0)).join(Range::point(self.at(count - 1)));
        match self {
            Self::Steady { .. } => ends,
            Self::Listed(values) => {
                values[..count].iter().fold(ends, |r, &x| r.join(Range::point(x)))
            }
        }
    }
}

impl Columns {
    pub fn new(count: usize) -> Self {
        Self { count, listed: 0, of: FxHashMap::default(), results: FxHashMap::default() }
    }

    pub fn of(&self, node: usize) -> Option<&Column> {
        self.of.get(&node)
    }

    /// The first iteration always stays, so that every column has a value.
    pub fn end_at(&mut self, count: i128) {
        self.count = count.clamp(1, self.count as i128) as usize;
    }
}

/// For how many steps `first` stays in `range`, itself included.
fn stay(first: i128, step: i128, range: Range) -> i128 {
    let room = if step > 0 { range.high - first } else { first - range.low };
    room.checked_div(step.abs()).map_or(i128::MAX, |steps| steps + 1)
}

impl Graph {
    /// A constant is a column too.
    pub fn column(&self, number: Number) -> Option<Column> {
        match number {
            Number::Known(first) => Some(Column::Steady { first, step: 0 }),
            Number::Secret(node) => self.columns.as_ref()?.of(node).cloned(),
        }
    }

    pub fn is_column(&self, number: Number) -> bool {
        matches!((number, &self.columns), (Number::Secret(node), Some(all)) if all.of(node).is_some())
    }

    /// The value of a constant, or that of a column for as long as it keeps its first.
    pub fn decide(&mut self, number: Number) -> Option<i128> {
        let column = self.column(number)?;
        if let (Number::Secret(_), Some(columns)) = (number, &mut self.columns) {
            let alike = (0..columns.count).take_while(|&turn| column.at(turn) == column.at(0));
            columns.end_at(alike.count() as i128);
        }
        Some(column.at(0))
    }

    /// The numbers `first + step × turn`, for as long as they fit.
    pub fn steady(&mut self, first: i128, step: i128, int: Int) -> Number {
        self.all_columns().end_at(stay(first, step, int.range()));
        self.add_column(Column::Steady { first, step })
    }

    /// The column of these values, one for each iteration.
    pub fn listed(&mut self, values: Vec<i128>) -> Number {
        let (first, step) = (values[0], values.get(1).map_or(0, |second| second - values[0]));
        self.all_columns().listed += values.len();
        self.add_column(match values.windows(2).all(|pair| pair[1] - pair[0] == step) {
            true => Column::Steady { first, step },
            false => Column::Listed(values.into()),
        })
    }

    pub fn all_columns(&mut self) -> &mut Columns {
        self.columns.as_mut().expect("the graph stands for a loop")
    }

    fn add_column(&mut self, column: Column) -> Number {
        let range = column.range(self.all_columns().count);
        range.single().map_or_else(
            || {
                let node = self.nodes.len();
                self.all_columns().of.insert(node, column);
                self.input(range)
            },
            Number::Known,
        )
    }

    /// The result of an operation, if its operands are all columns.
    pub(super) fn on_columns(&mut self, op: Op, int: Int, operands: [Number; 3]) -> Option<Number> {
        self.columns.as_ref()?;
        if operands.iter().any(|&x| x.node().is_some() && !self.is_column(x)) {
            return None;
        } else if let Some(&known) = self.columns.as_ref()?.results.get(&(op, int, operands)) {
            return Some(known);
        }
        let columns =
            [self.column(operands[0])?, self.column(operands[1])?, self.column(operands[2])?];
        let result =
            self.on_steady(op, int, &columns).unwrap_or_else(|| self.by_listing(op, int, &columns));
        self.all_columns().results.insert((op, int, operands), result);
        Some(result)
    }

    fn by_listing(&mut self, op: Op, int: Int, columns: &[Column; 3]) -> Number {
        let all = self.all_columns();
        all.end_at(MOST_LISTED.saturating_sub(all.listed) as i128);
        let values =
            (0..all.count).map(|turn| op.apply(int, columns.each_ref().map(|x| x.at(turn))));
        self.listed(values.collect())
    }

    fn on_steady(&mut self, op: Op, int: Int, columns: &[Column; 3]) -> Option<Number> {
        let [Column::Steady { first: a, step: da }, Column::Steady { first: b, step: db }, _] =
            *columns
        else {
            return None;
        };
        let (gap, closing, far) = (a - b, da - db, 1 << 100);
        let step = match op {
            Op::Cast => da,
            Op::Add => da + db,
            Op::Subtract => da - db,
            Op::Multiply if da == 0 || db == 0 => {
                a.checked_mul(db)?.checked_add(b.checked_mul(da)?)?
            }
            Op::ShiftLeft if db == 0 => da.checked_mul(1 << (b & 63))?,
            Op::Less | Op::Equal => {
                let (low, high) = match op {
                    _ if gap < 0 => (-far, -1),
                    Op::Less => (0, far),
                    _ if gap == 0 => (0, 0),
                    _ => (1, far),
                };
                if op == Op::Less || closing != 0 && gap % closing == 0 {
                    self.all_columns().end_at(stay(gap, closing, Range { low, high }));
                }
                return Some(Number::Known(op.apply(int, [a, b, 0])));
            }
            _ => return None,
        };
        let (first, enough) =
            (op.apply(int, [a, b, 0]), self.all_columns().count.min(LEAST_UNWRAPPED));
        (stay(first, step, int.range()) >= enough as i128).then(|| self.steady(first, step, int))
    }
}
