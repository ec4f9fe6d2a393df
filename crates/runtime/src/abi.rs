//! What a kernel receives. Mirrors `kernels/core/batch.h`.

use std::ffi::c_void;
use std::ptr;

pub(crate) const MAX_CELLS: usize = 8;
pub(crate) const MAX_TABLES: usize = 2;

/// One column, as a kernel sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Cells {
    /// The first cell, or what the offsets count from.
    pub data: *mut u8,
    /// One more offset than there are rows, or null when all cells have one length.
    pub offsets: *const u64,
    /// Bytes from one cell to the next.
    pub stride: u32,
    /// Bytes in each cell.
    pub length: u32,
}

impl Cells {
    pub(crate) const UNUSED: Self = Self::fixed(ptr::null_mut(), 0, 0);

    /// `Job::validate` has checked that widths fit 32 bits.
    pub(crate) const fn fixed(data: *mut u8, stride: usize, length: usize) -> Self {
        Self { data, offsets: ptr::null(), stride: stride as u32, length: length as u32 }
    }

    pub(crate) const fn variable(data: *mut u8, offsets: *const u64) -> Self {
        Self { data, offsets, stride: 0, length: 0 }
    }
}

/// One chunk of a job, as one stage sees it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// The stage's columns, from the chunk's first row.
    pub cells: [Cells; MAX_CELLS],
    /// One byte a row. It starts at zero, and keeps the first failure.
    pub status: *mut u8,
    /// The stage's read-only tables.
    pub tables: [*const c_void; MAX_TABLES],
    /// A host kernel's constants. Null for device code.
    pub constants: *const c_void,
    /// Where this chunk starts in the job.
    pub first_row: u64,
    /// Rows in this chunk.
    pub rows: u32,
    /// The stage's options.
    pub flags: u32,
    /// The groups of rows in this chunk. In a stage across them, `first_row` and `rows` count items.
    pub groups: u32,
}

const _: () = assert!(size_of::<Cells>() == 24 && size_of::<Batch>() == 248);

/// A kernel compiled for the host.
pub type Entry = unsafe extern "C" fn(*const Batch);
