//! Jobs: columns, and the stages that work on them.

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use crate::abi::{MAX_CELLS, MAX_TABLES};
use crate::table::ExecutorId;
use crate::{Across, Batch, Cells, Code, Column, Error, Interrupt, Kernel, Result, Table};

/// No machine has this much memory, and sums of sizes below it cannot overflow.
const MAX_JOB_BYTES: usize = 1 << 56;

/// A column of one job, or the same byte range of each of its cells.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    index: usize,
    view: View,
}

#[derive(Clone, Copy, Debug)]
enum View {
    Whole,
    Part {
        skip: usize,
        length: usize,
    },
    /// The column's bytes, cut anew into cells of this width: one for each item of a stage.
    Items {
        width: usize,
        skip: usize,
        length: usize,
    },
    /// A part that overran the part it was cut from. Running the job reports it.
    Overrun,
}

fn ends_within(skip: usize, length: usize, width: usize) -> bool {
    skip.checked_add(length).is_some_and(|end| end <= width)
}

impl Slot {
    /// `length` bytes of each cell, after the first `skip`. The slot must have a fixed width.
    #[must_use]
    pub fn part(self, skip: usize, length: usize) -> Self {
        let view = match self.view {
            View::Whole => View::Part { skip, length },
            View::Part { skip: start, length: width } if ends_within(skip, length, width) => {
                View::Part { skip: start.saturating_add(skip), length }
            }
            View::Items { width, skip: start, length: whole }
                if ends_within(skip, length, whole) =>
            {
                View::Items { width, skip: start + skip, length }
            }
            _ => View::Overrun,
        };
        Self { view, ..self }
    }

    /// The whole column as cells of `width` bytes, one for each item of a stage across rows.
    #[must_use]
    pub fn items(self, width: usize) -> Self {
        Self { view: View::Items { width, skip: 0, length: width }, ..self }
    }
}

/// One run of one kernel over every row.
#[derive(Clone, Debug)]
pub struct Stage {
    /// What to run.
    pub kernel: Arc<Kernel>,
    /// Up to eight columns, in the order that the kernel expects.
    pub cells: Vec<Slot>,
    /// Up to two tables.
    pub tables: Vec<Arc<Table>>,
    /// Options for the kernel.
    pub flags: u32,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Role<'a> {
    Input(Column<'a>),
    Output { width: usize },
    Scratch { width: usize },
    Room { width: usize, zeroed: bool },
}

impl Role<'_> {
    pub(crate) fn width(&self) -> Option<usize> {
        match *self {
            Self::Input(column) => column.width(),
            Self::Output { width } | Self::Scratch { width } | Self::Room { width, .. } => {
                Some(width)
            }
        }
    }
}

/// A whole column elsewhere on the device, which a scratch column is copied from or to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub column: usize,
    pub address: usize,
    pub is_inward: bool,
}

/// A batch of rows, and the stages to run on them. Mistakes are reported when it is run.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    rows: usize,
    pub(crate) roles: Vec<Role<'a>>,
    pub(crate) stages: Vec<Stage>,
    /// For each stage, how it reads across rows, if it does.
    pub(crate) across: Vec<Option<Across>>,
    pub(crate) group_rows: usize,
    pub(crate) transfers: Vec<Transfer>,
    pub(crate) secret: bool,
    pub(crate) in_whole_blocks: bool,
    pub(crate) interrupt: Interrupt,
}

impl<'a> Job<'a> {
    /// A job with no columns or stages yet.
    pub fn new(rows: usize) -> Self {
        Self {
            rows,
            roles: Vec::new(),
            stages: Vec::new(),
            across: Vec::new(),
            group_rows: 1,
            transfers: Vec::new(),
            secret: false,
            in_whole_blocks: false,
            interrupt: Interrupt::current(),
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Adds a column that stages read.
    pub fn input(&mut self, column: Column<'a>) -> Slot {
        self.add(Role::Input(column))
    }

    /// Adds a column that is returned.
    pub fn output(&mut self, width: usize) -> Slot {
        self.add(Role::Output { width })
    }

    /// Adds a column that only passes between stages.
    pub fn scratch(&mut self, width: usize) -> Slot {
        self.add(Role::Scratch { width })
    }

    /// Has a scratch column start as a copy of the cells at `address` on the device.
    ///
    /// # Safety
    /// Whenever the job runs, a cell for every row must lie there, end to end.
    pub unsafe fn copy_in(&mut self, scratch: Slot, address: usize) {
        self.transfers.push(Transfer { column: scratch.index, address, is_inward: true });
    }

    /// Has a scratch column copied to `address` on the device after the last stage.
    ///
    /// # Safety
    /// Whenever the job runs, there must be room there for every row, which nothing else uses.
    pub unsafe fn copy_out(&mut self, scratch: Slot, address: usize) {
        self.transfers.push(Transfer { column: scratch.index, address, is_inward: false });
    }

    /// Adds a stage after the others.
    pub fn stage(&mut self, stage: Stage) {
        self.stages.push(stage);
        self.across.push(None);
    }

    /// A stage's argument for some `items` of a chunk, given where each of the job's columns lies.
    pub(crate) fn batch(
        &self,
        index: usize,
        (columns, status): (&[Cells], *mut u8),
        rows: &Range<usize>,
        items: Range<usize>,
    ) -> Batch {
        let (stage, across) = (&self.stages[index], self.across[index]);
        let own_status = across.and_then(|across| across.status);
        let mut batch = Batch {
            cells: [Cells::UNUSED; MAX_CELLS],
            status: own_status
                .map_or(status, |slot| columns[slot.index].data.wrapping_add(items.start)),
            tables: [ptr::null(); MAX_TABLES],
            constants: match &stage.kernel.code {
                Code::Host { constants, .. } => constants.as_ptr().cast(),
                Code::Device { .. } => ptr::null(),
            },
            first_row: if across.is_some() { items.start } else { rows.start } as u64,
            rows: items.len() as u32,
            flags: stage.flags,
            groups: self.groups(rows.len()) as u32,
        };
        for (cells, slot) in batch.cells.iter_mut().zip(&stage.cells) {
            *cells = columns[slot.index];
            match slot.view {
                View::Part { skip, length } => {
                    cells.data = cells.data.wrapping_add(skip);
                    cells.length = length as u32;
                }
                View::Items { width, skip, length } => {
                    let first = cells.data.wrapping_add(items.start * width + skip);
                    *cells = Cells::fixed(first, width, length);
                }
                View::Whole | View::Overrun => {}
            }
        }
        for (address, table) in batch.tables.iter_mut().zip(&stage.tables) {
            *address = table.address();
        }
        batch
    }

    /// Has the executor wipe every buffer that it puts the job's data in.
    pub fn mark_secret(&mut self) {
        self.secret = true;
    }

    /// Has a GPU launch even a few rows as it would many, so that their answers vouch for a large batch.
    pub fn use_whole_blocks(&mut self) {
        self.in_whole_blocks = true;
    }

    pub(crate) fn add(&mut self, role: Role<'a>) -> Slot {
        self.roles.push(role);
        Slot { index: self.roles.len() - 1, view: View::Whole }
    }

    pub(crate) fn output_widths(&self) -> impl Iterator<Item = usize> {
        self.roles.iter().filter_map(|role| match *role {
            Role::Output { width } => Some(width),
            _ => None,
        })
    }

    /// Checks everything that an executor relies on.
    pub(crate) fn validate(&self, executor: ExecutorId) -> Result<()> {
        let mut bytes = self.rows;
        for role in &self.roles {
            let fits = match *role {
                Role::Input(column) => {
                    if let Some(found) = column.rows().filter(|&rows| rows != self.rows) {
                        return Err(Error::RowCount { expected: self.rows, found });
                    }
                    column.has_32_bit_lengths()
                }
                Role::Output { width } | Role::Scratch { width } | Role::Room { width, .. } => {
                    bytes = bytes.saturating_add(width.saturating_mul(self.rows));
                    u32::try_from(width).is_ok()
                }
            };
            if !fits {
                return Err(Error::InvalidColumn("a cell must be shorter than 4 GiB".into()));
            }
        }
        let is_scratch = |transfer: &Transfer| {
            matches!(self.roles.get(transfer.column), Some(Role::Scratch { .. }))
        };
        if !self.transfers.iter().all(is_scratch) {
            return Err(Error::InvalidJob("only scratch can be copied within a device".into()));
        }
        if bytes > MAX_JOB_BYTES {
            return Err(Error::HostMemory { bytes });
        }
        if !self.can_number(1) {
            return Err(Error::InvalidJob("a stage has too many items".into()));
        }
        match (0..self.stages.len()).find_map(|stage| self.problem_with(stage, executor)) {
            Some(problem) => Err(Error::InvalidJob(problem.into())),
            None => Ok(()),
        }
    }

    fn problem_with(&self, index: usize, executor: ExecutorId) -> Option<&'static str> {
        let (stage, across) = (&self.stages[index], self.across[index]);
        if stage.cells.len() > MAX_CELLS || stage.tables.len() > MAX_TABLES {
            return Some("a stage takes at most 8 columns and 2 tables");
        }
        if stage.tables.iter().any(|table| table.owner != executor) {
            return Some("a table was built on another device");
        }
        let status = across.and_then(|across| Some(across.status?.items(1)));
        stage.cells.iter().chain(&status).find_map(|slot| {
            let Some(role) = self.roles.get(slot.index) else {
                return Some("a slot belongs to another job");
            };
            match (slot.view, role.width()) {
                (View::Whole, _) => None,
                (View::Items { width, .. }, _) => {
                    let held = match *role {
                        Role::Output { width } => width,
                        _ => self.working_bytes(role, 1),
                    };
                    let fits = across.is_some() && self.items(index, 1).len() * width <= held;
                    (!fits).then_some("a stage's items run past the end of a column")
                }
                (View::Part { skip, length }, Some(width)) if ends_within(skip, length, width) => {
                    None
                }
                // An empty `ColumnBuf` has no width to check against, and no cell to overrun.
                (_, None) => (self.rows > 0).then_some("a variable column has no parts"),
                _ => Some("a part runs past the end of its cell"),
            }
        })
    }

    /// The size of the table that this job builds. The job must be valid.
    pub(crate) fn table_bytes(&self) -> Result<usize> {
        let bytes = self.output_widths().next().map(|width| width * self.rows);
        bytes.ok_or_else(|| Error::InvalidJob("a table needs an output".into()))
    }
}
