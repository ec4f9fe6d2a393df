//! A batch as columns and kernel stages, before any device is chosen.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hushgrid_runtime::{Job, Outcome, Slot};
use zeroize::Zeroizing;

use crate::engine::Load;
use crate::kernel::{Arithmetic, Domain, Hashing, KernelId, flags};
use crate::sums::points::Slab;
use crate::{Column, ColumnBuf, Hash, Result, Rows, Status};

/// A column of a plan, or the same byte range of each of its cells.
#[derive(Clone, Copy)]
pub(crate) struct Cell {
    index: usize,
    items: Option<usize>,
    part: Option<(usize, usize)>,
}

impl Cell {
    pub fn part(self, skip: usize, length: usize) -> Self {
        Self { part: Some((self.part.map_or(0, |part| part.0) + skip, length)), ..self }
    }

    /// The whole column as cells of this width, one for each item of a stage across rows.
    pub fn items(self, width: usize) -> Self {
        Self { items: Some(width), part: None, ..self }
    }

    pub fn slot(self, slots: &[Slot]) -> Slot {
        let whole = self.items.map_or(slots[self.index], |width| slots[self.index].items(width));
        self.part.map_or(whole, |(skip, length)| whole.part(skip, length))
    }
}

enum Data<'a> {
    Borrowed(Column<'a>),
    Owned(ColumnBuf),
    Constant(Zeroizing<Vec<u8>>),
    Output(usize),
    Scratch(usize),
    /// Cells of this width at an address on the GPU.
    OnCard(usize, usize),
    /// So many bytes for each group of rows, and whether they start as zeros.
    Room(usize, bool),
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
    /// The table of a sum's points.
    pub slab: Option<Arc<Slab>>,
    pub flags: u32,
    /// For a stage that reads across rows, the things in a group and in an item.
    pub across: Option<(usize, usize)>,
    /// Where such a stage reports on its items.
    pub status: Option<Cell>,
}

impl Step {
    /// Has it run on an item for every `per_item` of each group's `per_group` things, not on rows.
    pub fn across(&mut self, per_group: usize, per_item: usize) -> &mut Self {
        self.across = Some((per_group, per_item));
        self
    }

    /// Gives each item a status of its own, in this room.
    pub fn reporting_to(&mut self, status: Cell) {
        self.status = Some(status);
    }
}

pub(crate) struct Plan<'a> {
    pub rows: usize,
    /// The rows that it will run on, if `rows` are only a sample of them.
    pub rows_in_all: usize,
    /// The rows in each of the groups that stages across rows work on.
    pub group_rows: usize,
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
            rows_in_all: rows,
            group_rows: 1,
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
        Cell { index: self.data.len() - 1, items: None, part: None }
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

    /// So many bytes for each group of rows. Unless they are `zeroed`, they start with any contents.
    pub fn room(&mut self, width: usize, zeroed: bool) -> Cell {
        self.add(Data::Room(width, zeroed))
    }

    /// An input that lies on the GPU. It must be there, with a cell for each row, whenever this runs.
    pub fn input_on_card(&mut self, address: usize, width: usize) -> Cell {
        self.add(Data::OnCard(address, width))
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
        let (cells, combs) = (cells.to_vec(), vec![]);
        self.steps.push(Step {
            kernel,
            cells,
            combs,
            slab: None,
            flags,
            across: None,
            status: None,
        });
        self.last_step()
    }

    pub fn last_step(&mut self) -> &mut Step {
        self.steps.last_mut().expect("a stage has been added")
    }

    /// Stretches a plan on `samples` to `rows` rows, with scratch for its inputs and outputs.
    /// It fails, and spoils the plan, if the host had to rewrite or refuse any cell.
    pub fn detach(&mut self, rows: usize, samples: &[impl AsRef<[u8]>]) -> Option<Detached> {
        let mut detached = Detached::default();
        for (index, data) in self.data.iter_mut().enumerate() {
            let cell = Cell { index, items: None, part: None };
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

    pub fn load(&self) -> Load {
        let cost = |step: &Step| {
            let items =
                |(per_group, per_item)| per_group as f64 / (per_item * self.group_rows) as f64;
            step.kernel.cost() * step.across.map_or(1.0, items)
        };
        Load {
            rows: self.rows,
            row_cost: self.steps.iter().map(cost).sum(),
            kernels: self.kernels(),
        }
    }

    /// What a stage is launched on, in so many rows.
    pub fn items(&self, step: &Step, rows: usize) -> usize {
        let items = |(per_group, per_item)| rows.div_ceil(self.group_rows) * per_group / per_item;
        step.across.map_or(rows, items)
    }

    /// A stage's kernel. It is the same for a sample as for all the rows, so that a sample can prove it.
    pub fn kernel_of(&self, step: &Step) -> KernelId {
        step.kernel.for_rows(self.items(step, self.rows_in_all))
    }

    /// Every kernel that running the plan needs.
    pub fn kernels(&self) -> Vec<KernelId> {
        let combs = self.steps.iter().flat_map(|step| &step.combs);
        let builders =
            combs.map(|comb| KernelId::Arithmetic(Arithmetic::BuildComb, comb.domain.clone()));
        let mut kernels = vec![];
        for kernel in self.steps.iter().map(|step| self.kernel_of(step)).chain(builders) {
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
        job.group_rows(self.group_rows);
        let slots = self.data.iter().map(|data| match data {
            Data::Borrowed(column) => job.input(column.slice(0..rows)),
            Data::Owned(cells) => job.input(cells.column().slice(0..rows)),
            Data::Constant(cell) => job.input(Column::repeated(cell)),
            Data::Output(width) => job.output(*width),
            Data::Scratch(width) => job.scratch(*width),
            Data::Room(width, zeroed) => job.room(*width, *zeroed),
            Data::OnCard(address, width) => {
                let copy = job.scratch(*width);
                // SAFETY: the caller of `input_on_card` keeps the cells there.
                unsafe { job.copy_in(copy, *address) };
                copy
            }
        });
        let slots = slots.collect();
        (job, slots)
    }

    /// The rows of each output, or one set of bare verdicts if the plan has no output.
    pub fn results(&self, outcome: Outcome) -> Vec<Rows> {
        let Outcome { status, mut outputs } = outcome;
        outputs.resize(outputs.len().max(1), vec![]);
        let (count, statuses) = (status.len(), std::iter::repeat_n(status, outputs.len()));
        let mut widths = self.data.iter().filter_map(|data| match data {
            Data::Output(width) => Some(*width),
            _ => None,
        });
        let results = outputs.into_iter().zip(statuses).map(|(data, status)| {
            let mut rows = Rows::new(status, data, widths.next().unwrap_or(0), self.secret_results);
            // Backwards, so that a row's first refusal is the one that stays.
            for &(row, refusal) in self.refused.iter().rev().filter(|(row, _)| *row < count) {
                rows.set_status(row, refusal);
            }
            rows
        });
        results.collect()
    }
}
