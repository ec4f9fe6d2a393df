//! A scratch folder to run commands in, and what a run left behind.

use hushgrid_testkit::{finish, skip};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};
use tempfile::TempDir;

pub const HUSHGRID: &str = env!("CARGO_BIN_EXE_hushgrid");

/// The generator of secp256k1, and its double and triple.
pub const G: &str = "0479be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798\
    483ada7726a3c4655da4fbfc0e1108a8fd17b448a68554199c47d08ffb10d4b8";
pub const G2: &str = "04c6047f9441ed7d6d3045406e95c07cd85c778e4b8cef3ca7abac09b95c709ee5\
    1ae168fea63dc339a3c58419466ceaeef7f632653266d0e1236431a950cfe52a";
pub const G3: &str = "04f9308a019258c31049344f85f89d5229b531c845836f99b08601f113bce036f9\
    388f7b0f632de8140fe337e62a37f3566500a99934c2231b6cb9fd7584b8e672";
/// The prime 2^127 - 1.
pub const MODULUS: &str = "7fffffffffffffffffffffffffffffff";

/// A scratch folder, in which `examples` is the repository's.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
        symlink(examples, folder.path("examples")).unwrap();
        folder
    }

    /// `None`, after saying so, if there is no `openssl` to compare with.
    pub fn with_openssl() -> Option<Self> {
        if Command::new("openssl").arg("version").output().is_ok() {
            return Some(Self::new());
        }
        skip("openssl", "HUSHGRID_REQUIRE_TOOLS");
        None
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    /// A program with its arguments, which are split at spaces.
    pub fn command(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.pipe(arguments, "")
    }

    pub fn pipe(&self, arguments: &str, input: impl AsRef<[u8]>) -> Run {
        Run::of(&mut self.command(HUSHGRID, arguments), input.as_ref())
    }

    /// What `openssl` printed. It must succeed.
    #[track_caller]
    pub fn openssl(&self, arguments: &str) -> Vec<u8> {
        let ended =
            finish(self.command("openssl", arguments).stdin(Stdio::null()).spawn().unwrap());
        assert!(ended.status.success(), "{arguments}: {}", String::from_utf8_lossy(&ended.stderr));
        ended.stdout
    }

    /// Has OpenSSL write a private key to `NAME.pem`, and its public half to `NAME.pub`.
    pub fn openssl_key(&self, name: &str, curve: &str) {
        let algorithm = match curve {
            "ed25519" | "x25519" | "SM2" => curve.to_owned(),
            _ => format!("EC -pkeyopt group:{curve}"),
        };
        self.openssl(&format!("genpkey -out {name}.pem -algorithm {algorithm}"));
        self.openssl(&format!("pkey -in {name}.pem -pubout -out {name}.pub"));
    }
}

/// Runs a command on a table given on standard input.
pub fn pipe(arguments: &str, input: impl AsRef<[u8]>) -> Run {
    Folder::new().pipe(&format!("{arguments} -"), input)
}

pub fn run(arguments: &str) -> Run {
    Folder::new().run(arguments)
}

/// The cells of a column, in a table without quotes.
#[track_caller]
pub fn column<'a>(table: &'a str, name: &str) -> Vec<&'a str> {
    let mut lines = table.lines().map(|line| line.split(','));
    let index = lines.next().and_then(|mut header| header.position(|cell| cell == name));
    let index = index.unwrap_or_else(|| panic!("no column {name} in {table:?}"));
    lines.map(|mut cells| cells.nth(index).unwrap()).collect()
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let ended = thread::scope(|scope| {
            // A command that refuses its arguments never reads its input.
            scope.spawn(move || stdin.write_all(input).ok());
            finish(child)
        });
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: ended.status.code(), stdout: text(ended.stdout), stderr: text(ended.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}\n{:.2000}", self.stderr, self.stdout);
        self
    }

    /// Asserts that the command called its input bad, for this reason, and printed no results.
    #[track_caller]
    pub fn is_refused(&self, reason: &str) {
        assert!(self.code == Some(2) && self.stdout.is_empty(), "wanted {reason:?}: {self:?}");
        assert!(self.stderr.contains(reason), "wanted {reason:?}: {}", self.stderr);
    }

    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<&str> {
        column(&self.stdout, name)
    }

    /// The result of a run that succeeded on one row.
    #[track_caller]
    pub fn cell(self, name: &str) -> String {
        let run = self.exits(0);
        let [cell] = run.column(name)[..] else { panic!("not one row: {run:?}") };
        cell.to_owned()
    }
}
