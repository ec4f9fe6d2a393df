//! A batch as columns and kernel stages, before any device is chosen.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hushgrid_runtime::{Job, Outcome, Slot};
use zeroize::Zeroizing;

use crate::kernel::{Arithmetic, Domain, Hashing, KernelId, flags};
use crate::{Column, ColumnBuf, Hash, Result, Rows, Status};

/// A column of a plan, or the same byte range of each of its cells.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    index: usize,
    part: Option<(usize, usize)>,
}

impl Cell {
    pub fn part(self, skip: usize, length: usize) -> Self {
        Self { part: Some((self.part.map_or(0, |part| part.0) + skip, length)), ..self }
    }

    pub fn slot(self, slots: &[Slot]) -> Slot {
        self.part.map_or(slots[self.index], |(skip, length)| slots[self.index].part(skip, length))
    }
}

enum Data<'a> {
    Borrowed(Column<'a>),
    Owned(ColumnBuf),
    Constant(Zeroizing<Vec<u8>>),
    Output(usize),
    Scratch(usize),
}

/// What a table of a point's multiples is for, which decides how large it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CombUse {
    SecretScalars,
    PublicGenerator,
    PublicKey,
}

/// A table of a valid point's multiples, which executors build and keep.
#[derive(Clone)]
pub(crate) struct Comb {
    pub domain: Arc<Domain>,
    pub point: Vec<u8>,
    /// The mode that decodes `point`.
    pub mode: u32,
    pub usage: CombUse,
}

pub(crate) struct Step {
    pub kernel: KernelId,
    pub cells: Vec<Cell>,
    pub combs: Vec<Comb>,
    pub flags: u32,
}

pub(crate) struct Plan<'a> {
    pub rows: usize,
    pub steps: Vec<Step>,
    /// Whether inputs or scratch are secret.
    pub secret: bool,
    /// Whether outputs are.
    pub secret_results: bool,
    data: Vec<Data<'a>>,
    /// Rows that were found wrong before any kernel saw them. They run on a stand-in.
    refused: Vec<(usize, Status)>,
}

/// The columns that [`Plan::detach`] left for the device to fill and to keep.
#[derive(Default)]
pub(crate) struct Detached {
    /// Each with the number of the sample that it held.
    pub inputs: Vec<(Cell, usize)>,
    /// Each with its width.
    pub outputs: Vec<(Cell, usize)>,
}

impl<'a> Plan<'a> {
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            steps: vec![],
            secret: false,
            secret_results: false,
            data: vec![],
            refused: vec![],
        }
    }

    /// A plan with as many rows as these columns, or one if all are repeated.
    pub fn over(columns: &[Column]) -> Result<Self> {
        let mut counts = columns.iter().filter_map(Column::rows);
        let expected = counts.next().unwrap_or(1);
        match counts.find(|&count| count != expected) {
            Some(found) => Err(hushgrid_runtime::Error::RowCount { expected, found }.into()),
            None => Ok(Self::new(expected)),
        }
    }

    fn add(&mut self, data: Data<'a>) -> Cell {
        self.data.push(data);
        Cell { index: self.data.len() - 1, part: None }
    }

    pub fn input(&mut self, column: Column<'a>) -> Cell {
        self.add(Data::Borrowed(column))
    }

    pub fn constant(&mut self, cell: impl Into<Vec<u8>>) -> Cell {
        self.add(Data::Constant(Zeroizing::new(cell.into())))
    }

    pub fn output(&mut self, width: usize) -> Cell {
        self.add(Data::Output(width))
    }

    pub fn scratch(&mut self, width: usize) -> Cell {
        self.add(Data::Scratch(width))
    }

    /// An input that `convert` rewrites cell by cell, into a buffer that starts as `width` zeros.
    /// Where it returns false the row is refused, and `width` zeros stand in.
    pub fn converted(
        &mut self,
        column: Column,
        width: usize,
        refusal: Status,
        convert: impl Fn(&[u8], &mut Vec<u8>) -> bool,
    ) -> Cell {
        let mut converted = ColumnBuf::with_capacity(self.rows, self.rows * width);
        let mut cell = Zeroizing::new(Vec::with_capacity(width));
        for row in 0..column.rows().unwrap_or(1) {
            cell.clear();
            cell.resize(width, 0);
            if !convert(column.get(row), &mut cell) {
                cell.clear();
                cell.resize(width, 0);
                let rows = if column.rows().is_some() { row..row + 1 } else { 0..self.rows };
                self.refused.extend(rows.map(|row| (row, refusal)));
            }
            converted.push(&cell);
        }
        self.add(if column.rows().is_some() {
            Data::Owned(converted)
        } else {
            Data::Constant(cell)
        })
    }

    /// An input whose cells must have one of these lengths.
    pub fn sized(
        &mut self,
        column: Column<'a>,
        lengths: RangeInclusive<usize>,
        refusal: Status,
    ) -> Cell {
        let fits = |cell: &[u8]| lengths.contains(&cell.len());
        let all_fit = match column.width() {
            Some(width) => lengths.contains(&width),
            None => {
                lengths.start() != lengths.end() && (0..self.rows).all(|row| fits(column.get(row)))
            }
        };
        if all_fit {
            return self.input(column);
        }
        self.converted(column, *lengths.start(), refusal, |cell, copy| {
            if fits(cell) {
                cell.clone_into(copy);
            }
            fits(cell)
        })
    }

    /// An input of big-endian numbers, with leading zeros added or dropped to give `width` bytes.
    pub fn numbers(&mut self, column: Column<'a>, width: usize, refusal: Status) -> Cell {
        if column.width() == Some(width) {
            return self.input(column);
        }
        self.converted(column, width, refusal, |cell, padded| {
            let (excess, digits) = cell.split_at(cell.len().saturating_sub(width));
            padded[width - digits.len()..].copy_from_slice(digits);
            !cell.is_empty() && excess.iter().all(|&byte| byte == 0)
        })
    }

    pub fn compute(
        &mut self,
        operation: Arithmetic,
        domain: &Arc<Domain>,
        cells: &[Cell],
        flags: u32,
    ) -> &mut Step {
        self.step(KernelId::Arithmetic(operation, domain.clone()), cells, flags)
    }

    pub fn hash(
        &mut self,
        operation: Hashing,
        hash: Hash,
        cells: &[Cell],
        flags: u32,
    ) -> &mut Step {
        self.step(KernelId::Hashing(operation, hash), cells, flags)
    }

    pub fn step(&mut self, kernel: KernelId, cells: &[Cell], flags: u32) -> &mut Step {
        let flags = flags | flags::when(self.secret, flags::SECRET_DATA);
        self.steps.push(Step { kernel, cells: cells.to_vec(), combs: vec![], flags });
        self.steps.last_mut().expect("one was just pushed")
    }

    /// Stretches a plan on `samples` to `rows` rows, with scratch for its inputs and outputs.
    /// It fails, and spoils the plan, if the host had to rewrite or refuse any cell.
    pub fn detach(&mut self, rows: usize, samples: &[impl AsRef<[u8]>]) -> Option<Detached> {
        let mut detached = Detached::default();
        for (index, data) in self.data.iter_mut().enumerate() {
            let cell = Cell { index, part: None };
            *data = Data::Scratch(match *data {
                Data::Borrowed(column) if column.rows().is_some() => {
                    let start = column.get(0).as_ptr();
                    let sample = samples.iter().position(|cells| cells.as_ref().as_ptr() == start);
                    detached.inputs.push((cell, sample?));
                    column.width()?
                }
                Data::Output(width) => {
                    detached.outputs.push((cell, width));
                    width
                }
                Data::Owned(_) => return None,
                _ => continue,
            });
        }
        self.rows = rows;
        self.refused.is_empty().then_some(detached)
    }

    /// The work of one row, in 256-bit field products.
    pub fn cost(&self) -> f64 {
        self.steps.iter().map(|step| step.kernel.cost()).sum()
    }

    /// Every kernel that running the plan needs.
    pub fn kernels(&self) -> Vec<KernelId> {
        let combs = self.steps.iter().flat_map(|step| &step.combs);
        let builders =
            combs.map(|comb| KernelId::Arithmetic(Arithmetic::BuildComb, comb.domain.clone()));
        let mut kernels = vec![];
        for kernel in self.steps.iter().map(|step| step.kernel.clone()).chain(builders) {
            if !kernels.contains(&kernel) {
                kernels.push(kernel);
            }
        }
        kernels
    }

    /// A job on the first `rows` rows, with no stages yet, and the slot of each column.
    pub fn columns(&self, rows: usize) -> (Job<'_>, Vec<Slot>) {
        let mut job = Job::new(rows);
        if self.secret {
            job.mark_secret();
        }
        let slots = self.data.iter().map(|data| match data {
            Data::Borrowed(column) => job.input(column.slice(0..rows)),
            Data::Owned(cells) => job.input(cells.column().slice(0..rows)),
            Data::Constant(cell) => job.input(Column::repeated(cell)),
            Data::Output(width) => job.output(*width),
            Data::Scratch(width) => job.scratch(*width),
        });
        let slots = slots.collect();
        (job, slots)
    }

    /// The rows of each output, or one set of bare verdicts if the plan has no output.
    pub fn results(&self, outcome: Outcome) -> Vec<Rows> {
        let Outcome { status, mut outputs } = outcome;
        outputs.resize(outputs.len().max(1), vec![]);
        let mut widths = self.data.iter().filter_map(|data| match data {
            Data::Output(width) => Some(*width),
            _ => None,
        });
        let results = outputs.into_iter().map(|data| {
            let mut rows =
                Rows::new(status.clone(), data, widths.next().unwrap_or(0), self.secret_results);
            // Backwards, so that a row's first refusal is the one that stays.
            for &(row, refusal) in self.refused.iter().rev().filter(|(row, _)| *row < status.len())
            {
                rows.set_status(row, refusal);
            }
            rows
        });
        results.collect()
    }
}
