//! What every executor of device code must do.

use std::thread;

use hushgrid_runtime::{Column, ColumnBuf, Error, Job, Stage};

use crate::kernels::{HASH, check_hashes, hash, hash_job, noise, stage};
use crate::support::{Device, on_each_device};

on_each_device!(
    every_row_is_right_however_the_job_is_chunked,
    variable_and_repeated_columns_reach_the_kernel,
    one_huge_cell_is_carried_whole,
    stages_share_scratch_and_parts_of_cells,
    columns_are_aligned_and_followed_by_zeros,
    tables_are_read_by_their_owner_only,
    a_failed_table_row_is_an_error,
    threads_share_an_executor,
    kernels_do_not_share_constants_of_one_name,
    a_compile_error_carries_the_log,
);

fn run_hashes(device: &Device, column: Column, rows: usize) {
    check_hashes(&device.run(&hash_job(column, rows)).unwrap(), column, rows);
}

fn every_row_is_right_however_the_job_is_chunked(device: &Device) {
    for rows in [0, 1, 31, 33, 191, 192, 193, 32_769, 1_000_003, 5] {
        run_hashes(device, Column::fixed(&noise(rows * 13), 13).unwrap(), rows);
    }
}

fn variable_and_repeated_columns_reach_the_kernel(device: &Device) {
    let bytes = noise(200);
    let cells: ColumnBuf = (0..100_000).map(|row| &bytes[row % 7..][..row % 101]).collect();
    run_hashes(device, cells.column(), cells.len());
    run_hashes(device, cells.column().slice(999..70_999), 70_000);
    run_hashes(device, Column::variable(&[], &[0; 41]).unwrap(), 40);
    run_hashes(device, Column::repeated(&bytes), 70_000);
    run_hashes(device, Column::repeated(&[]), 3);
}

fn one_huge_cell_is_carried_whole(device: &Device) {
    let huge = noise(70 << 20);
    let cells: ColumnBuf = [b"ab".as_slice(), &huge, b"c"].into_iter().collect();
    let mut job = Job::new(3);
    let slots = [job.input(cells.column()), job.output(1)];
    let last_byte =
        "*batch.cells[1].at(row) = batch.cells[0].at(row)[batch.cells[0].size(row) - 1];";
    job.stage(stage(last_byte, &slots));
    assert_eq!(device.run(&job).unwrap().outputs, [[b'b', huge[huge.len() - 1], b'c']]);
}

fn stages_share_scratch_and_parts_of_cells(device: &Device) {
    let rows = 70_001;
    let bytes = noise(rows * 10);
    let column = Column::fixed(&bytes, 10).unwrap();
    let mut job = Job::new(rows);
    let (wide, scratch, input, narrow) =
        (job.output(19), job.scratch(11), job.input(column), job.output(8));
    job.stage(stage(HASH, &[input.part(1, 8).part(2, 5), scratch.part(2, 8)]));
    job.stage(stage(HASH, &[scratch, wide.part(11, 8)]));
    job.stage(stage(HASH, &[wide, narrow]));
    job.mark_secret();
    let outcome = device.run(&job).unwrap();
    for row in 0..rows {
        let scratch = [[0; 2].as_slice(), &hash(&column.get(row)[3..8], row), &[0]].concat();
        let wide = [[0; 11].as_slice(), &hash(&scratch, row)].concat();
        assert_eq!(outcome.outputs[0][row * 19..][..19], wide, "row {row}");
        assert_eq!(outcome.outputs[1][row * 8..][..8], hash(&wide, row), "row {row}");
    }
}

fn columns_are_aligned_and_followed_by_zeros(device: &Device) {
    let check = "
      if (row + 1 < batch.rows) return;
      for (u32 c = 0; c < 5; c++) {
        if (reinterpret_cast<u64>(batch.cells[c].at(0)) % 256 != 0) batch.status[row] = 1;
        const u8* end = batch.cells[c].at(row) + batch.cells[c].size(row);
        for (u32 i = 0; i < 16; i++) if (end[i] != 0) batch.status[row] = 2;
      }";
    // An earlier job leaves its bytes in the buffers that are reused.
    run_hashes(device, Column::fixed(&[0xff; 90_000], 9).unwrap(), 10_000);
    let variable: ColumnBuf = (0..256).map(|row| vec![0xff; row % 5]).collect();
    let mut job = Job::new(256);
    let cells = [
        job.input(Column::fixed(&[0xff; 768], 3).unwrap()),
        job.input(variable.column()),
        job.input(Column::repeated(&[0xff; 256])),
        job.output(1),
        job.scratch(2),
    ];
    job.stage(stage(check, &cells));
    assert_eq!(device.run(&job).unwrap().status, [0; 256]);
}

fn tables_are_read_by_their_owner_only(device: &Device) {
    let table_of = |seed: &[u8]| {
        let mut job = Job::new(40_000);
        let cells = [job.input(Column::repeated(seed)), job.output(8)];
        job.stage(stage(HASH, &cells));
        device.table(&job).unwrap()
    };
    let look_up = "
      for (u32 t = 0; t < 2; t++) {
        if (reinterpret_cast<u64>(batch.tables[t]) % 64 != 0) batch.status[row] = 1;
        const u64 entry = static_cast<const u64*>(batch.tables[t])[39999 - batch.first_row - row];
        reinterpret_cast<u64*>(batch.cells[0].at(row))[t] = entry;
      }";
    let mut job = Job::new(40_000);
    let cells = [job.output(16)];
    job.stage(Stage { tables: vec![table_of(b"one"), table_of(b"two")], ..stage(look_up, &cells) });
    let expected = (0..40_000).rev().flat_map(|row| [hash(b"one", row), hash(b"two", row)]);
    assert!(device.run(&job).unwrap().outputs[0].iter().copied().eq(expected.flatten()));
    assert!(matches!(device.sibling().run(&job), Err(Error::InvalidJob(_))));
}

fn a_failed_table_row_is_an_error(device: &Device) {
    let failing = device.table(&hash_job(Column::repeated(b"seed"), 5));
    assert!(matches!(failing, Err(Error::TableRow { status: 7 })));
    assert!(matches!(device.table(&Job::new(5)), Err(Error::InvalidJob(_))));
}

fn threads_share_an_executor(device: &Device) {
    thread::scope(|scope| {
        for width in 1..=8 {
            scope.spawn(move || {
                run_hashes(device, Column::fixed(&noise(80_000 * width), width).unwrap(), 80_000);
            });
        }
    });
}

fn kernels_do_not_share_constants_of_one_name(device: &Device) {
    for value in [11, 22] {
        let body =
            format!("static const u8 k[] = {{1, {value}}}; *batch.cells[0].at(row) = k[row];");
        let mut job = Job::new(2);
        let cells = [job.output(1)];
        job.stage(stage(&body, &cells));
        assert_eq!(device.run(&job).unwrap().outputs, [[1, value]]);
    }
}

fn a_compile_error_carries_the_log(device: &Device) {
    let mut job = Job::new(1);
    job.stage(stage("no_such_function();", &[]));
    let error = device.run(&job).unwrap_err();
    assert!(error.is_device_failure() && error.to_string().contains("no_such_function"), "{error}");
}
