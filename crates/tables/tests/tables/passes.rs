//! Chunks, progress and second passes.

use crate::{cells, open};
use hushgrid_tables::{Progress, ReadOptions, Reader};

#[test]
fn chunks_are_bounded_and_numbered() {
    let text = format!("a\n{}", format!("{}\n", "x".repeat(100)).repeat(5));
    let shape = |options| -> Vec<_> {
        let reader = open(&text, &options).unwrap();
        let chunks = std::thread::spawn(|| reader.map(Result::unwrap).collect::<Vec<_>>());
        chunks.join().unwrap().iter().map(|chunk| (chunk.first_row(), chunk.len())).collect()
    };
    assert_eq!(shape(ReadOptions { chunk_rows: 3, ..Default::default() }), [(0, 3), (3, 2)]);
    assert_eq!(
        shape(ReadOptions { chunk_bytes: 200, ..Default::default() }),
        [(0, 2), (2, 2), (4, 1)]
    );
}

#[test]
fn a_pipe_too_large_for_memory_is_read_twice() {
    let rows: Vec<_> = (0..1100).map(|row| vec![format!("{row:016000}")]).collect();
    let text = format!("a\n{}", rows.concat().join("\n"));
    let mut reader = open(&text, &ReadOptions { rewindable: true, ..Default::default() }).unwrap();
    for _ in 0..2 {
        assert!(cells(&mut reader, &["a"]).unwrap() == rows);
        let size = text.len() as u64;
        assert_eq!(
            reader.progress(),
            Progress { rows: 1100, bytes_read: size, total_bytes: Some(size) }
        );
        reader.rewind().unwrap();
    }
}

#[test]
fn a_streamed_pipe_cannot_be_rewound() {
    let error = open("a\n1\n", &ReadOptions::default()).unwrap().rewind().unwrap_err();
    assert_eq!(error.to_string(), "in: a pipe cannot be read twice");
}

#[test]
fn a_file_that_changes_between_passes_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a\n1\n").unwrap();
    let mut reader = Reader::open(&file, &ReadOptions::default()).unwrap();
    reader.rewind().unwrap();
    assert_eq!(cells(&mut reader, &["a"]).unwrap(), [["1"]]);
    std::fs::write(&file, "a\n0\n1\n").unwrap();
    assert!(reader.rewind().unwrap_err().cause.contains("changed"));
}
