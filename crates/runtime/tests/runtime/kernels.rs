//! Small device kernels, and the answers that they should give.

use std::sync::Arc;

use hushgrid_runtime::{Code, Column, Job, Kernel, Outcome, Slot, Source, Stage};

const HEADERS: &[(&str, &str)] = &[
    ("core/target.h", include_str!("../../../../kernels/core/target.h")),
    ("core/batch.h", include_str!("../../../../kernels/core/batch.h")),
];

const BLOCK_THREADS: u32 = 64;
const ROWS_PER_THREAD: u32 = 3;

/// A kernel that runs `body` for each `row` of `batch`.
pub fn source(body: &str) -> Source {
    let text = format!(
        r#"#include "core/batch.h"
#include "core/target.h"
using namespace hg;
static_assert(sizeof(Batch) == {batch_bytes}, "Rust and C++ disagree on Batch");

HG_INLINE void each(const Batch& batch, u32 row) {{ {body} }}

#ifdef HG_EMULATED
extern "C" void run(const Batch* batch) {{
  for (u32 row = 0; row < batch->rows; row++) each(*batch, row);
}}
#else
extern "C" __global__ void run(Batch batch) {{
  const u32 first = (blockIdx.x * blockDim.x + threadIdx.x) * {ROWS_PER_THREAD};
  for (u32 row = first; row < first + {ROWS_PER_THREAD} && row < batch.rows; row++) each(batch, row);
}}
#endif
"#,
        batch_bytes = size_of::<hushgrid_runtime::Batch>()
    );
    Source { name: "test".into(), text, headers: HEADERS }
}

pub fn kernel(body: &str) -> Arc<Kernel> {
    let code = Code::Device {
        source: source(body),
        block_threads: BLOCK_THREADS,
        rows_per_thread: ROWS_PER_THREAD,
    };
    // SAFETY: the tests give each kernel the columns and tables that it expects.
    unsafe { Kernel::new(code) }
}

pub fn stage(body: &str, cells: &[Slot]) -> Stage {
    Stage { kernel: kernel(body), cells: cells.to_vec(), tables: Vec::new(), flags: 0 }
}

/// Adds a hash of cell 0, and the row's number, to cell 1: adding shows a start that is not zero.
/// Then fails the rows whose number is a multiple of the flags.
pub const HASH: &str = "
  u64 hash = batch.cells[0].size(row);
  const u8* cell = batch.cells[0].at(row);
  for (u32 i = 0, size = batch.cells[0].size(row); i < size; i++) hash = hash * 31 + cell[i];
  hash += batch.first_row + row;
  for (u32 i = 0; i < 8; i++) batch.cells[1].at(row)[i] += u8(hash >> 8 * i);
  if (batch.flags != 0 && (batch.first_row + row) % batch.flags == 0) batch.status[row] += 7;";

pub fn hash(cell: &[u8], row: usize) -> [u8; 8] {
    let step = |hash: u64, &byte: &u8| hash.wrapping_mul(31).wrapping_add(byte.into());
    cell.iter().fold(cell.len() as u64, step).wrapping_add(row as u64).to_le_bytes()
}

const FAILING_EVERY: usize = 1001;

pub fn hash_job(column: Column<'_>, rows: usize) -> Job<'_> {
    let mut job = Job::new(rows);
    let cells = [job.input(column), job.output(8)];
    job.stage(Stage { flags: FAILING_EVERY as u32, ..stage(HASH, &cells) });
    job
}

/// Checks what came of [`hash_job`].
pub fn check_hashes(outcome: &Outcome, column: Column, rows: usize) {
    assert_eq!((outcome.status.len(), outcome.outputs[0].len()), (rows, rows * 8));
    for (row, &found) in outcome.outputs[0].as_chunks().0.iter().enumerate() {
        let expected = match row % FAILING_EVERY {
            0 => (7, [0; 8]),
            _ => (0, hash(column.get(row), row)),
        };
        assert_eq!((outcome.status[row], found), expected, "row {row} of {rows}");
    }
}

pub fn noise(bytes: usize) -> Vec<u8> {
    (0..bytes as u64).map(|index| (index.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).collect()
}
