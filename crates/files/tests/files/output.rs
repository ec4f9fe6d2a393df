//! Writing files.

use hushgrid_files::{Output, create_secret, replace_secret};
use std::fs;
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};

fn write(output: Result<Output, hushgrid_files::Error>, text: &str) {
    let mut output = output.unwrap();
    output.write_all(text.as_bytes()).unwrap();
    output.commit().unwrap();
}

#[test]
fn a_file_appears_whole_or_not_at_all() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    let state = || (fs::read_dir(&folder).unwrap().count(), fs::read_to_string(&path).unwrap());
    write(Output::create(Some(&path)), "old");
    let mut abandoned = Output::create(Some(&path)).unwrap();
    abandoned.write_all(&[b'x'; 100_000]).unwrap();
    assert_eq!(state(), (1, "old".into()));
    drop(abandoned);
    assert_eq!(state(), (1, "old".into()));
    write(Output::create(Some(&path)), "new");
    assert_eq!(state(), (1, "new".into()));
}

#[test]
fn an_unusable_path_fails_before_any_work() {
    let folder = tempfile::tempdir().unwrap();
    for path in
        [folder.path().to_owned(), folder.path().join("no/out.csv"), folder.path().join("no/")]
    {
        assert_eq!(Output::create(Some(&path)).unwrap_err().file, path.display().to_string());
    }
}

#[test]
fn links_are_followed_and_modes_kept() {
    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    symlink("target", &link).unwrap();
    write(Output::create_private(Some(&link)), "secret");
    write(Output::create(Some(&link)), "replaced");
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&target).unwrap(), "replaced");
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_fifo_is_written_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let fifo = folder.path().join("fifo");
    assert!(std::process::Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    std::thread::scope(|scope| {
        let received = scope.spawn(|| fs::read_to_string(&fifo).unwrap());
        write(Output::create_private(Some(&fifo)), "rows");
        assert_eq!(received.join().unwrap(), "rows");
    });
    assert!(!fifo.is_file());
}

#[test]
fn a_secret_is_private_and_replaced_only_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key");
    let state = || {
        let mode = fs::metadata(&path).unwrap().permissions().mode() & 0o777;
        (fs::read_dir(&folder).unwrap().count(), fs::read_to_string(&path).unwrap(), mode)
    };
    assert!(create_secret(&path, b"first").unwrap() && !create_secret(&path, b"second").unwrap());
    assert_eq!(state(), (1, "first".into(), 0o600));
    replace_secret(&path, b"third").unwrap();
    assert_eq!(state(), (1, "third".into(), 0o600));
}
