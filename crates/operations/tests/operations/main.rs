//! Operations by name, and the queue.

mod by_name;
mod ethereum;
mod groth16;
mod kzg;
mod queue;
mod sums;
mod tokens;

use std::sync::{Arc, LazyLock};

use hushgrid_algebra::{ColumnBuf, Device, Engine, Rows, Status};
use hushgrid_operations::Operation;

static ENGINE: LazyLock<Arc<Engine>> = LazyLock::new(|| {
    let gpu = hushgrid_testkit::gpu(Engine::new(Device::Cuda(0)));
    gpu.unwrap_or_else(|| Engine::new(Device::Cpu).unwrap()).into()
});

fn column<T: AsRef<[u8]>>(cells: impl IntoIterator<Item = T>) -> ColumnBuf {
    cells.into_iter().collect()
}

fn run(operation: &Operation, columns: &[&ColumnBuf]) -> Vec<Rows> {
    operation.run(&ENGINE, &Vec::from_iter(columns.iter().map(|cells| cells.column()))).unwrap()
}

fn statuses(operation: &Operation, columns: &[&ColumnBuf]) -> Vec<Status> {
    let rows = &run(operation, columns)[0];
    (0..rows.len()).map(|row| rows.status(row)).collect()
}
