//! What only a real GPU does.

use hushgrid_runtime::{Column, ColumnBuf, Error, Gpu, survey};

use crate::kernels::{HASH, check_hashes, hash_job, kernel, noise};
use crate::support::{gpu, is_rerun, rerun_with};

#[test]
fn a_missing_gpu_is_an_error() {
    let error = Gpu::open(usize::MAX).unwrap_err();
    assert!(matches!(error, Error::NoDriver(_) | Error::NoGpu { .. }), "{error}");
    assert!(error.is_device_failure());
}

#[test]
fn the_survey_lists_the_gpu() {
    let Some(gpu) = gpu() else { return };
    assert!(gpu.info().multiprocessors > 0 && gpu.info().compute_capability >= (5, 0));
    let survey = survey();
    assert_eq!(survey.gpus[gpu.ordinal()].as_ref().unwrap(), gpu.info());
    assert!(survey.to_string().contains(&gpu.info().name));
}

#[test]
fn a_resident_job_gives_the_same_answers_at_each_launch() {
    let Some(gpu) = gpu() else { return };
    for rows in [0, 300_001] {
        let bytes = noise(rows * 9);
        let column = Column::fixed(&bytes, 9).unwrap();
        let mut job = hash_job(column, rows);
        job.mark_secret();
        let resident = gpu.upload(&job).unwrap();
        for _ in 0..2 {
            let elapsed = resident.launch().unwrap();
            assert!(rows == 0 || !elapsed.is_zero());
            check_hashes(&resident.download().unwrap(), column, rows);
        }
    }
}

#[test]
fn a_full_gpu_takes_smaller_chunks_or_refuses() {
    let Some(gpu) = gpu() else { return };
    if !is_rerun() {
        rerun_with("HUSHGRID_GPU_MEMORY", "3M");
        return rerun_with("HUSHGRID_GPU_MEMORY", "100K");
    }
    let rows = 200_000;
    let bytes = noise(rows * 129);
    let column = Column::fixed(&bytes, 129).unwrap();
    let job = hash_job(column, rows);
    check_hashes(&gpu.run(&job).unwrap(), column, rows);
    assert!(matches!(gpu.upload(&job), Err(Error::GpuMemory(_))));

    let cells: ColumnBuf = [&bytes[..5], &bytes[..4 << 20], &bytes[..1]].into_iter().collect();
    let error = gpu.run(&hash_job(cells.column(), 3)).unwrap_err();
    assert!(matches!(error, Error::GpuMemory(_)) && error.to_string().contains("row 2"), "{error}");
    check_hashes(&gpu.run(&job).unwrap(), column, rows);
}

#[test]
fn loading_a_kernel_caches_it() {
    let Some(first) = gpu() else { return };
    if !is_rerun() {
        return rerun_with("HUSHGRID_CACHE", tempfile::tempdir().unwrap().path());
    }
    let kernel = kernel(HASH);
    assert!(!first.is_cached(&kernel));
    first.load(&kernel).unwrap();
    assert!(first.is_cached(&kernel) && gpu().unwrap().is_cached(&kernel));
}
