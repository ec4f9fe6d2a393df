//! How a job is cut into chunks for the GPU, and cut finer when memory runs out.

use std::ops::Range;

use super::lane::MAX_LANES;
use crate::Job;
use crate::layout::Layout;

/// Enough rows to fill a large GPU.
const MAX_CHUNK_ROWS: usize = 256 << 10;
/// Below this, another chunk costs more than its overlap gains.
const MIN_CHUNK_ROWS: usize = 32 << 10;
/// Whole blocks, for the usual block sizes.
const ROW_GROUP: usize = 1024;
/// The GPU idles until the first chunk is packed, and while the last is unpacked. So a chunk has
/// about this many bytes, if that leaves it enough rows.
const USUAL_STAGING_BYTES: usize = 4 << 20;
const ENOUGH_ROWS: usize = 16 << 10;
const MAX_STAGING_BYTES: usize = 48 << 20;
/// A job's lanes together hold no more than this many of the largest chunks.
const FULL_LANES: usize = 6;
/// Scratch is never copied, so it may take more than the staging.
const MAX_ARENA_BYTES: usize = 512 << 20;
/// Lanes that take more than this together are fitted to the free memory before they start.
const LARGE_JOB_BYTES: usize = 256 << 20;
/// When chunks this small do not fit, fewer lanes serve better than smaller chunks.
const SMALL_ARENA_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub lanes: usize,
    /// Whether it needs enough memory to be worth asking the driver how much there is.
    pub is_large: bool,
    chunk_rows: usize,
    arena_bytes: usize,
}

impl Plan {
    pub(super) fn new(job: &Job, rows: Range<usize>, cores: usize) -> Self {
        // Stages across rows spread their fixed costs over a chunk, so theirs stay large.
        let is_across = job.across.iter().any(Option::is_some);
        let lanes = cores.clamp(4, if is_across { FULL_LANES } else { MAX_LANES });
        // Two chunks a lane or more, so that one lane copies while another computes.
        let share = rows.len().div_ceil(2 * lanes).next_multiple_of(ROW_GROUP);
        let chunk_rows = share.clamp(MIN_CHUNK_ROWS, MAX_CHUNK_ROWS);
        let Layout { results_end: staged, end, .. } = Layout::new(job, rows.clone());
        let [row_staged, row_arena] = [staged, end].map(|bytes| bytes.div_ceil(rows.len().max(1)));
        let usual_rows = USUAL_STAGING_BYTES / row_staged / ROW_GROUP * ROW_GROUP;
        let chunk_rows =
            if is_across { chunk_rows } else { chunk_rows.min(usual_rows.max(ENOUGH_ROWS)) };
        let by_bytes = staged.div_ceil(MAX_STAGING_BYTES).max(end.div_ceil(MAX_ARENA_BYTES));
        let chunks = rows.len().div_ceil(chunk_rows).max(by_bytes.min(rows.len()));
        let fitting =
            |most: usize, row: usize| FULL_LANES * most / most.min(row.saturating_mul(chunk_rows));
        let lanes = lanes
            .min(fitting(MAX_STAGING_BYTES, row_staged))
            .min(fitting(MAX_ARENA_BYTES, row_arena))
            .min(chunks);
        let is_large = lanes > 1 && lanes * (end / chunks) > LARGE_JOB_BYTES;
        Self { lanes, is_large, chunk_rows, arena_bytes: MAX_ARENA_BYTES }
    }

    /// With chunks whose lanes fit in `room`. Running out instead would free and pin every buffer
    /// again, for each batch. A power of two lets the next batch reuse this one's buffers.
    pub(super) fn within(self, room: usize) -> Self {
        let share = room.max(LARGE_JOB_BYTES) / self.lanes;
        Self { arena_bytes: self.arena_bytes.min(1 << share.ilog2()), ..self }
    }

    /// How many of the rows that are `left` go in the next chunk: one, even if it is over budget.
    pub(super) fn next_rows(&self, job: &Job, left: Range<usize>) -> usize {
        let fits = |rows| {
            let layout = Layout::new(job, left.start..left.start + rows);
            layout.results_end <= MAX_STAGING_BYTES
                && layout.end <= self.arena_bytes
                && job.can_number(rows)
        };
        let most = self.chunk_rows.min(left.len());
        if most <= 1 || fits(most) {
            return most;
        }
        let (mut enough, mut too_many) = (1, most);
        while too_many - enough > 1 {
            let middle = enough.midpoint(too_many);
            *(if fits(middle) { &mut enough } else { &mut too_many }) = middle;
        }
        if enough > ROW_GROUP { enough - enough % ROW_GROUP } else { enough }
    }

    /// A plan that needs less memory, given the size of a chunk that did not fit.
    pub(super) fn reduced(self, rows: usize, bytes: usize) -> Option<Self> {
        if rows > 1 && (self.lanes == 1 || bytes > SMALL_ARENA_BYTES) {
            Some(Self { arena_bytes: bytes / 2, ..self })
        } else {
            (self.lanes > 1).then_some(Self { lanes: 1, ..self })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Column;

    #[test]
    fn a_cell_over_budget_gets_a_chunk_to_itself() {
        let data = vec![0; MAX_STAGING_BYTES + 4];
        let end = data.len() as u64;
        let offsets = [0, 1, 2, end - 2, end - 1, end];
        let mut job = Job::new(5);
        job.input(Column::variable(&data, &offsets).unwrap());
        let plan = Plan::new(&job, 0..job.rows(), 16);
        assert_eq!([0, 2, 3, 5].map(|start| plan.next_rows(&job, start..5)), [2, 1, 2, 0]);
    }

    #[test]
    fn a_large_job_is_fitted_to_the_free_memory() {
        let mut job = Job::new(4 << 20);
        job.output(32);
        assert!(!Plan::new(&job, 0..job.rows(), 16).is_large);
        job.scratch(8192);
        let plan = Plan::new(&job, 0..job.rows(), 16);
        let held =
            |plan: Plan| plan.lanes * Layout::new(&job, 0..plan.next_rows(&job, 0..job.rows())).end;
        assert!(plan.is_large && held(plan) > 2 << 30);
        assert_eq!(held(plan.within(80 << 30)), held(plan));
        for room in [300 << 20, 1 << 30, 1500 << 20] {
            assert!((room / 3..=room).contains(&held(plan.within(room))), "{room}");
        }
    }

    #[test]
    fn reducing_ends_with_one_row_on_one_lane() {
        let mut job = Job::new(10_000_000);
        job.output(129);
        let mut plan = Plan::new(&job, 0..job.rows(), 16);
        assert_eq!((plan.lanes, plan.next_rows(&job, 0..job.rows())), (MAX_LANES, 31 << 10));
        let rows = loop {
            let rows = plan.next_rows(&job, 0..job.rows());
            match plan.reduced(rows, Layout::new(&job, 0..rows).end) {
                Some(smaller) => plan = smaller,
                None => break rows,
            }
        };
        assert_eq!((plan.lanes, rows), (1, 1));
    }
}
