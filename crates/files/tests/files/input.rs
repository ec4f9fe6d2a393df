//! Reading files whole.

use hushgrid_files::{Compression, Compressor, read, read_decompressed, read_start};
use std::fs;
use std::io::Write;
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

fn compressed(bytes: &[u8], compression: Compression) -> Vec<u8> {
    let mut compressor = Compressor::new(Vec::new(), Some(compression)).unwrap();
    compressor.write_all(bytes).unwrap();
    compressor.finish().unwrap()
}

#[test]
fn compressed_files_are_read_whole_and_within_the_bound() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        read_decompressed(file.path(), 1024)
            .map(|bytes| bytes.to_vec())
            .map_err(|error| error.cause)
    };
    assert_eq!(read(b"plain").unwrap(), b"plain");
    for compression in [Compression::Gzip, Compression::Zstandard] {
        let joined = [compressed(b"one", compression), compressed(b"two", compression)].concat();
        assert_eq!(read(&joined).unwrap(), b"onetwo");
        assert!(read(&joined[..joined.len() - 1]).unwrap_err().contains("cut short"));
        let refusal = read(&compressed(&[0; 1025], compression)).unwrap_err();
        assert_eq!(refusal, "decompressed: it is over 1 KiB long");
    }
}
