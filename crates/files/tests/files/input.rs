//! Reading files whole.

use hushgrid_files::{read, read_start};
use std::fs;
use std::path::Path;

#[test]
fn a_file_is_read_up_to_its_bound() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, [7; 2049]).unwrap();
    assert_eq!(*read(file.path(), 2049).unwrap(), [7; 2049]);
    assert_eq!(*read_start(file.path(), 3).unwrap(), [7; 3]);
    assert_eq!(read(file.path(), 2048).unwrap_err().cause, "it is over 2 KiB long");
}

#[test]
fn a_source_without_an_end_is_refused() {
    let error = read(Path::new("/dev/zero"), 1 << 20).unwrap_err();
    assert_eq!(error.to_string(), "/dev/zero: it is over 1 MiB long");
}
