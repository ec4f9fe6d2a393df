//! Moving shares between layouts. Each move is one strided copy of bits.
//!
//! When something is repeated across lanes, repetition i of lane l is lane i·L + l.

use std::ops::Range;
use std::ptr;

use hushgrid_circuit::Shares;
use hushgrid_ot::silent::Batch;
use hushgrid_runtime::Region;
use zeroize::Zeroizing;

use super::abi::{Copy, Work};
use super::{Machine, Matrix};
use crate::{Result, device_failure};

/// Some rows of a matrix, in order.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    matrix: &'a Matrix,
    first: usize,
    pub count: usize,
}

/// The numbers of some rows, where the kernel can read them.
pub(crate) struct RowList {
    numbers: Matrix,
    count: usize,
    highest: usize,
}

impl Matrix {
    pub fn rows(&self, range: Range<usize>) -> Rows<'_> {
        Rows { matrix: self, first: range.start, count: range.len() }
    }

    pub fn all(&self) -> Rows<'_> {
        self.rows(0..self.rows)
    }

    fn row_bits(&self) -> i64 {
        64 * self.stride() as i64
    }
}

impl Rows<'_> {
    pub fn part(self, range: Range<usize>) -> Self {
        Self { first: self.first + range.start, count: range.len(), ..self }
    }

    pub fn lanes(self) -> usize {
        self.matrix.lanes
    }

    fn start(self) -> i64 {
        self.first as i64 * self.matrix.row_bits()
    }
}

/// The least and the greatest of `start` plus fewer than so many of each step.
fn reach(start: i64, steps: &[i64], counts: &[u64]) -> [i64; 2] {
    let spans = steps.iter().zip(counts).map(|(step, &count)| step * (count as i64 - 1));
    spans.fold([start; 2], |[low, high], span| [low + span.min(0), high + span.max(0)])
}

impl Machine {
    /// The fields are those of [`Copy`]. The target starts at this row and lane, and its outer step
    /// is in rows.
    fn copy(
        &self,
        (target, [row, lane], outer_step): (&mut Matrix, [usize; 2], i64),
        (source, list, from): (&Region, Option<&RowList>, [i64; 4]),
        counts: [usize; 4],
    ) -> Result<()> {
        if counts.contains(&0) {
            return Ok(());
        }
        let counts @ [outer, rows, segments, length] = counts.map(|count| count as u64);
        let (stride, source_rows) =
            (target.stride() as i64, list.map_or(rows, |l| l.highest as u64 + 1));
        let (to, target_start) =
            ([outer_step * stride, stride], row as i64 * 64 * stride + lane as i64);
        let fits = |[low, high]: [i64; 2], length: u64, region: &Region| {
            low >= 0 && high as u64 + length <= 8 * region.bytes() as u64
        };
        assert!(fits(reach(from[0], &from[1..], &[outer, source_rows, segments]), length, source));
        assert!(fits(
            reach(target_start, &to.map(|words| 64 * words), &counts),
            segments * length,
            target.region()
        ));
        let copy = Copy {
            source: source.address(),
            target: target.region_mut().address_mut(),
            row_numbers: list.map_or(ptr::null(), |list| list.numbers.region().address()),
            from,
            to,
            target_start: target_start as u64,
            counts,
        };
        // SAFETY: both ends were checked above. The pool frees no region before a wait.
        unsafe { self.kernel.run(&self.pool.commands, Work::Copy(copy)) }
    }

    /// Copies rows of as many lanes as the target has.
    pub fn place(&self, target: &mut Matrix, row: usize, source: Rows) -> Result<()> {
        let bits = source.count * 64 * target.stride();
        let from = (source.matrix.region(), None, [source.start(), 0, 0, 0]);
        self.copy((target, [row, 0], 0), from, [1, 1, 1, bits])
    }

    /// Sets the first two rows to the constants.
    pub fn set_constants(&self, target: &mut Matrix) -> Result<()> {
        let counts = [1, 2, target.stride(), 64];
        self.copy((target, [0, 0], 0), (self.constants.region(), None, [0, 0, 64, 0]), counts)
    }

    pub fn row_list(&self, numbers: &[u32]) -> Result<RowList> {
        let highest = numbers.iter().max().map_or(0, |&number| number as usize);
        Ok(RowList {
            numbers: self.stored(bytemuck::cast_slice(numbers))?,
            count: numbers.len(),
            highest,
        })
    }

    /// The rows that a list names.
    pub fn select(&self, source: &Matrix, list: &RowList) -> Result<Matrix> {
        let mut target = self.matrix(list.count, source.lanes)?;
        let from = (source.region(), Some(list), [0, 0, source.row_bits(), 0]);
        self.copy((&mut target, [0, 0], 0), from, [1, list.count, 1, 64 * source.stride()])?;
        Ok(target)
    }

    /// Copies some `lanes` of some rows to this row and lane.
    pub fn slice(
        &self,
        target: &mut Matrix,
        at: [usize; 2],
        source: Rows,
        lanes: Range<usize>,
    ) -> Result<()> {
        let from = [source.start() + lanes.start as i64, 0, source.matrix.row_bits(), 0];
        self.copy(
            (target, at, 0),
            (source.matrix.region(), None, from),
            [1, source.count, 1, lanes.len()],
        )
    }

    /// Lays repetitions side by side, as many as fill the target's lanes. The first is `source`,
    /// and each next lies `step` rows on.
    pub fn spread(&self, target: &mut Matrix, row: usize, source: Rows, step: isize) -> Result<()> {
        let (row_bits, lanes) = (source.matrix.row_bits(), source.lanes());
        let from = [source.start(), 0, row_bits, step as i64 * row_bits];
        let counts = [1, source.count, target.lanes / lanes, lanes];
        self.copy((target, [row, 0], 0), (source.matrix.region(), None, from), counts)
    }

    /// The reverse of [`spread`](Self::spread): the first repetition goes to `row`.
    pub fn collect(
        &self,
        target: &mut Matrix,
        row: usize,
        source: Rows,
        step: isize,
    ) -> Result<()> {
        let from = [source.start(), target.lanes as i64, source.matrix.row_bits(), 0];
        let counts = [source.lanes() / target.lanes, source.count, 1, target.lanes];
        self.copy((target, [row, 0], step as i64), (source.matrix.region(), None, from), counts)
    }

    /// Copies some OTs of a batch into two rows.
    pub fn take_ots(
        &self,
        target: &mut Matrix,
        at: [usize; 2],
        batch: &Batch,
        ots: Range<usize>,
    ) -> Result<()> {
        let from = [ots.start as i64, 0, 4 * batch.memory.bytes() as i64, 0];
        self.copy((target, at, 0), (&batch.memory, None, from), [1, 2, 1, ots.len()])
    }

    /// Waits until no kernel is reading a batch.
    pub fn wait(&self) -> Result<()> {
        self.pool.commands.wait().map_err(device_failure)
    }

    /// Sets so many rows of a matrix of one lane.
    pub fn upload(
        &self,
        target: &mut Matrix,
        row: usize,
        count: usize,
        bits: impl Iterator<Item = bool>,
    ) -> Result<()> {
        let (mut bytes, mut packed) =
            (Zeroizing::new(vec![0; count.div_ceil(8)]), self.matrix(1, count)?);
        bits.enumerate().for_each(|(index, bit)| bytes[index / 8] |= u8::from(bit) << (index % 8));
        packed.write(&bytes)?;
        self.collect(target, row, packed.all(), 1)
    }

    /// The bits of a matrix of one lane.
    pub fn download(&self, source: &Matrix) -> Result<Shares> {
        let (mut packed, mut words) = (self.matrix(1, source.rows)?, Zeroizing::new(Vec::new()));
        self.spread(&mut packed, 0, source.rows(0..1), 1)?;
        packed.read(&mut words)?;
        Ok(Shares::new(
            (0..source.rows).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect(),
        ))
    }
}
