//! Host code on the CPU, and the checks that every job passes.

use std::slice;

use hushgrid_runtime::{
    Batch, Code, Column, ColumnBuf, Cpu, Entry, Error, Gpu, Job, Kernel, Slot, Stage, Table,
};

use crate::kernels::{HASH, hash, noise, stage};

fn host_stage(entry: Entry, cells: &[Slot]) -> Stage {
    // SAFETY: the tests give each entry the columns and tables that it expects.
    let kernel = unsafe { Kernel::new(Code::Host { entry, constants: vec![0, 100] }) };
    Stage { kernel, cells: cells.to_vec(), tables: Vec::new(), flags: 0 }
}

/// # Safety
/// The batch must have this column and row.
unsafe fn locate(batch: &Batch, column: usize, row: usize) -> (*mut u8, usize) {
    let cells = batch.cells[column];
    if cells.offsets.is_null() {
        return (cells.data.wrapping_add(row * cells.stride as usize), cells.length as usize);
    }
    // SAFETY: there is one more offset than there are rows.
    let [start, end] = unsafe { cells.offsets.add(row).cast::<[u64; 2]>().read() };
    (cells.data.wrapping_add(start as usize), (end - start) as usize)
}

/// Hashes cell 0 into cell 1, and fails rows whose number is a multiple of the second constant.
unsafe extern "C" fn hash_rows(batch: *const Batch) {
    // SAFETY: the executor passes a valid batch, whose second column is 8 bytes wide.
    unsafe {
        let batch = &*batch;
        let failing_every = *batch.constants.cast::<u64>().add(1) as usize;
        for row in 0..batch.rows as usize {
            let number = batch.first_row as usize + row;
            let (cell, length) = locate(batch, 0, row);
            let hash = hash(slice::from_raw_parts(cell, length), number);
            locate(batch, 1, row).0.cast::<[u8; 8]>().write(hash);
            *batch.status.add(row) = u8::from(number.is_multiple_of(failing_every));
        }
    }
}

/// Writes the chunk's size in each row, or with a table, that row of the table.
unsafe extern "C" fn chunk_sizes(batch: *const Batch) {
    // SAFETY: the executor passes a valid batch. Its column, and any table, have a byte a row.
    unsafe {
        let batch = &*batch;
        let table = batch.tables[0].cast::<u8>();
        for row in 0..batch.rows as usize {
            *batch.status.add(row) = u8::from(!table.addr().is_multiple_of(64));
            *locate(batch, 0, row).0 = match table.is_null() {
                true => batch.rows as u8,
                false => *table.add(batch.first_row as usize + row),
            };
        }
    }
}

#[test]
fn host_stages_see_every_kind_of_column() {
    let cpu = Cpu::new(Some(3)).unwrap();
    for rows in [0, 1, 33, 60_001] {
        let bytes = noise(rows * 5 + 9);
        let variable: ColumnBuf = (0..rows).map(|row| &bytes[row..][..row % 9]).collect();
        let fixed = Column::fixed(&bytes[9..], 5).unwrap();
        for column in [fixed, variable.column(), Column::repeated(b"same")] {
            let mut job = Job::new(rows);
            let (input, scratch, output) = (job.input(column), job.scratch(9), job.output(8));
            job.stage(host_stage(hash_rows, &[input, scratch.part(1, 8)]));
            job.stage(host_stage(hash_rows, &[scratch, output]));
            job.mark_secret();
            let outcome = cpu.run(&job).unwrap();
            assert_eq!(outcome.outputs[0].len(), rows * 8);
            for (row, &found) in outcome.outputs[0].as_chunks().0.iter().enumerate() {
                let scratch = [[0].as_slice(), &hash(column.get(row), row)].concat();
                let expected = if row % 100 == 0 { (1, [0; 8]) } else { (0, hash(&scratch, row)) };
                assert_eq!((outcome.status[row], found), expected, "row {row} of {rows}");
            }
        }
    }
}

#[test]
fn small_jobs_are_split_into_groups_and_tables_into_rows() {
    let cpu = Cpu::new(Some(16)).unwrap();
    let sizes_job = |tables| {
        let mut job = Job::new(70);
        let cells = [job.output(1)];
        job.stage(Stage { tables, ..host_stage(chunk_sizes, &cells) });
        job
    };
    let job = sizes_job(Vec::new());
    assert_eq!(cpu.run(&job).unwrap().outputs, [[[32; 64].as_slice(), &[6; 6]].concat()]);
    assert_eq!(cpu.run(&sizes_job(vec![cpu.table(&job).unwrap()])).unwrap().outputs, [[1; 70]]);
}

#[test]
fn jobs_that_do_not_fit_together_are_refused() {
    let cpu = Cpu::new(Some(1)).unwrap();
    let mut job = Job::new(2);
    let variable = job.input(Column::variable(b"abc", &[0, 1, 3]).unwrap());
    let output = job.output(8);
    let foreign = job.clone().scratch(8);
    let bad_stages = [
        host_stage(hash_rows, &[variable.part(0, 1), output]),
        host_stage(hash_rows, &[variable, output.part(1, 8)]),
        host_stage(hash_rows, &[variable, output.part(usize::MAX, 2)]),
        host_stage(hash_rows, &[variable, output.part(0, 2).part(1, 2)]),
        host_stage(hash_rows, &[variable, foreign]),
        host_stage(hash_rows, &[output; 9]),
        stage(HASH, &[variable, output]),
    ];
    for stage in bad_stages {
        let mut job = job.clone();
        job.stage(stage);
        assert!(matches!(cpu.run(&job), Err(Error::InvalidJob(_))), "{job:?}");
    }
    job.input(Column::fixed(b"abc", 1).unwrap());
    let error = cpu.run(&job).unwrap_err();
    assert!(matches!(error, Error::RowCount { expected: 2, found: 3 }));
    assert!(!error.is_device_failure());
}

#[test]
fn impossible_sizes_are_errors() {
    assert!(matches!(Cpu::new(Some(0)), Err(Error::InvalidSetting(_))));
    let mut job = Job::new(usize::MAX / 2);
    job.output(64);
    assert!(matches!(Cpu::new(None).unwrap().run(&job), Err(Error::HostMemory { .. })));
}

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<(Cpu, Gpu, Kernel, Table)>();
};
