//! The kernel cache, as separate processes see it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use hushgrid_runtime::Column;

use crate::kernels::{check_hashes, hash_job};
use crate::support::{Device, is_rerun, on_each_device, rerun_with};

on_each_device!(a_good_entry_is_reused_and_a_damaged_one_replaced, an_unwritable_cache_is_no_error);

fn run_a_job(device: &Device) {
    let column = Column::repeated(b"cached");
    check_hashes(&device.run(&hash_job(column, 100)).unwrap(), column, 100);
}

fn a_good_entry_is_reused_and_a_damaged_one_replaced(device: &Device) {
    if is_rerun() {
        return run_a_job(device);
    }
    let folder = tempfile::tempdir().unwrap();
    rerun_with("HUSHGRID_CACHE", folder.path());
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path()).collect();
    let [path] = files.as_slice() else { panic!("expected one entry, found {files:?}") };

    let inode = fs::metadata(path).unwrap().ino();
    rerun_with("HUSHGRID_CACHE", folder.path());
    assert_eq!(fs::metadata(path).unwrap().ino(), inode, "a good entry was replaced");

    let good = fs::read(path).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for damaged in [&flipped, &good[..good.len() / 2], &[]] {
        fs::write(path, damaged).unwrap();
        rerun_with("HUSHGRID_CACHE", folder.path());
        assert!(fs::read(path).unwrap() != damaged, "a damaged entry was kept");
    }
}

fn an_unwritable_cache_is_no_error(device: &Device) {
    if is_rerun() {
        return run_a_job(device);
    }
    // Not even root can make a folder inside a file.
    let file = tempfile::NamedTempFile::new().unwrap();
    rerun_with("HUSHGRID_CACHE", file.path().join("cache"));
}
