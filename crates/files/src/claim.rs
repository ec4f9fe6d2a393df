//! Which files this process reads and writes, and the refusal to lose one.

use crate::error::{Error, Fault};
use crate::output::{folder_of, follow_links, is_descriptor};
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    /// A key or a state that its owner rewrites on purpose, perhaps after reading it.
    Update,
    /// An output that is named, and not yet begun.
    Planned,
    Replace,
    /// An output that is in place.
    Replaced,
    /// A file that is already open for writing, such as standard output.
    Append,
}

impl Use {
    fn is_output(self) -> bool {
        !matches!(self, Self::Read | Self::Update)
    }

    fn may_follow(self, earlier: Self) -> bool {
        matches!(
            (earlier, self),
            (Self::Replaced, Self::Read)
                | (Self::Planned, Self::Update | Self::Replace)
                | (Self::Append, Self::Append)
        )
    }
}

struct Entry {
    /// Absolute. Files are compared when the question comes up, since inode numbers are reused.
    path: PathBuf,
    name: String,
    used: Use,
}

struct Ledger {
    inputs: BTreeMap<u64, Entry>,
    outputs: BTreeMap<u64, Entry>,
    claims_made: u64,
    /// The number of the first claim of the [`Run`] that is going on.
    run_start: Option<u64>,
}

fn ledger() -> MutexGuard<'static, Ledger> {
    static LEDGER: Mutex<Ledger> = Mutex::new(Ledger {
        inputs: BTreeMap::new(),
        outputs: BTreeMap::new(),
        claims_made: 0,
        run_start: None,
    });
    LEDGER.lock()
}

/// While this is held, and after that until the end of any [`Run`], an [`Output`](crate::Output)
/// to the same file is refused, whatever links lead to it.
#[derive(Debug)]
pub struct Claim(u64);

impl Claim {
    /// Claims a file that is read. It fails if an output is about to replace that file.
    pub fn reading(path: &Path) -> Result<Self, Error> {
        Self::new(path, &path.display().to_string(), Use::Read)
    }

    /// Claims the file, if any, that standard input comes from.
    pub fn stdin() -> Result<Self, Error> {
        Self::new(Path::new("/dev/stdin"), "standard input", Use::Read)
    }

    pub(crate) fn new(path: &Path, name: &str, used: Use) -> Result<Self, Error> {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let (entry, ledger) = (Entry { path, name: name.to_owned(), used }, &mut *ledger());
        let inputs = used.is_output().then(|| ledger.inputs.values()).into_iter().flatten();
        if let Some(earlier) = inputs.chain(ledger.outputs.values()).find(|earlier| {
            !used.may_follow(earlier.used) && is_same_file(&earlier.path, &entry.path)
        }) {
            let (output, kept) =
                if used.is_output() { (&entry, earlier) } else { (earlier, &entry) };
            let what = if kept.used.is_output() { "another output" } else { "an input" };
            let cause =
                format!("writing it would replace {what}, {}; name another file", kept.name);
            return Err(Fault::new(cause).in_file(&output.name));
        }
        ledger.claims_made += 1;
        let entries = if used.is_output() { &mut ledger.outputs } else { &mut ledger.inputs };
        entries.insert(ledger.claims_made, entry);
        Ok(Self(ledger.claims_made))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut ledger = ledger();
        if ledger.run_start.is_none_or(|start| self.0 < start) {
            ledger.inputs.remove(&self.0);
            ledger.outputs.remove(&self.0);
        } else if let Some(entry) = ledger.outputs.get_mut(&self.0)
            && entry.used == Use::Replace
        {
            entry.used = Use::Replaced;
        }
    }
}

/// One command, which has the process to itself. No claim lapses until it is dropped, so a key
/// that was read at its start is safe from an output that is opened at its end.
#[derive(Debug)]
pub struct Run(());

impl Run {
    /// Begins a run that will write `output`, so that a clash is found before the work.
    pub fn begin(output: Option<&Path>) -> Result<Self, Error> {
        let first_claim = ledger().claims_made + 1;
        ledger().run_start = Some(first_claim);
        let run = Self(());
        if let Some(path) = output.filter(|&path| path != Path::new("-"))
            && !is_descriptor(&follow_links(path))
        {
            Claim::new(path, &path.display().to_string(), Use::Planned)?;
        }
        Ok(run)
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        let mut ledger = ledger();
        if let Some(start) = ledger.run_start.take() {
            ledger.inputs.split_off(&start);
            ledger.outputs.split_off(&start);
        }
    }
}

/// Whether both lead to one regular file, or would make the same one. Devices and pipes lose nothing.
fn is_same_file(a: &Path, b: &Path) -> bool {
    let node = |path: &Path| path.metadata().ok().map(|found| (found.dev(), found.ino()));
    match (node(a), node(b)) {
        (None, None) => {
            let [a, b] = [a, b].map(follow_links);
            let [here, there] = [&a, &b].map(|path| node(folder_of(path)));
            a.file_name() == b.file_name() && here.is_some() && here == there
        }
        (here, there) => here == there && a.is_file(),
    }
}
