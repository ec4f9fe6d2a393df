//! The file of debts: a head, and then an entry for each, all of 64 bytes with a checksum.
//!
//! Whoever holds its lock first reads what others have added. Once it has grown to twice its last
//! size, a file without the lapsed debts takes its place.

use super::books::{Books, Debt};
use crate::Result;
use crate::stored::{self, CHECKSUM_BYTES, Fields, Format, Parsed, checksum, refused, unusable};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const FORMAT: Format = Format { magic: b"hushgrid-cnt", what: "a file of counts" };
/// It divides a sector, so a power cut leaves each entry whole, or zero, or away.
const ENTRY_BYTES: usize = 64;
/// A smaller file is not worth rewriting.
pub(super) const LEAST_REWRITTEN_BYTES: u64 = 64 << 10;

type Entry = [u8; ENTRY_BYTES];

pub(super) struct Journal {
    path: PathBuf,
    file: Option<Arc<File>>,
    /// The bytes of `file` that the books hold.
    read: u64,
    rewrite_at: u64,
}

/// An entry that may not have reached the disk.
pub(super) struct Written(Arc<File>, PathBuf);

impl Written {
    pub fn sync(self) -> Result<()> {
        self.0.sync_data().map_err(|error| unusable(&self.1, error))
    }
}

/// Holds a file's lock.
struct Locked(Arc<File>);

impl Drop for Locked {
    fn drop(&mut self) {
        // It fails only for a file that is not open.
        let _ = rustix::fs::flock(&self.0, rustix::fs::FlockOperation::Unlock);
    }
}

impl Journal {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_owned(), file: None, read: 0, rewrite_at: 0 }
    }

    /// Brings the books up to date, and records the debt that `decide` makes of them, if any.
    pub fn update(
        &mut self,
        books: &mut Books,
        now: u64,
        decide: impl FnOnce(&mut Books) -> Option<Debt>,
    ) -> Result<Option<Written>> {
        let Locked(file) = &self.lock(books)?;
        self.catch_up(file, books).map_err(|cause| unusable(&self.path, cause))?;
        let debt = decide(books);
        if let Some(debt) = debt {
            // Over the stump of any entry that a crash cut short, which was never granted.
            let written = file.write_all_at(&encode(debt), self.read);
            written.map_err(|error| unusable(&self.path, error))?;
            self.read += ENTRY_BYTES as u64;
            books.add(debt);
        }
        if self.read >= self.rewrite_at.max(LEAST_REWRITTEN_BYTES) {
            books.forgive(now);
            let entries = Vec::from_iter([head()].into_iter().chain(books.debts().map(encode)));
            self.rewrite_at = 2 * entries.as_flattened().len() as u64;
            if self.read >= self.rewrite_at {
                hushgrid_files::replace_secret(&self.path, entries.as_flattened())
                    .map_err(refused)?;
            }
        }
        Ok(debt.map(|_| Written(file.clone(), self.path.clone())))
    }

    /// Locks the file that the path names now. If that is another one, the books start afresh.
    fn lock(&mut self, books: &mut Books) -> Result<Locked> {
        let failed = |error: io::Error| unusable(&self.path, error);
        let node = |found: std::fs::Metadata| (found.dev(), found.ino());
        loop {
            if let Some(file) = &self.file {
                stored::lock_file(file).map_err(failed)?;
                let (locked, held) = (Locked(file.clone()), file.metadata().map_err(failed)?);
                if !held.is_file() {
                    return Err(unusable(&self.path, format!("it is not {}", FORMAT.what)));
                } else if self.path.metadata().ok().map(node) == Some(node(held)) {
                    return Ok(locked);
                }
            }
            if !self.path.exists() {
                hushgrid_files::create_secret(&self.path, &head()).map_err(refused)?;
            }
            let _claim = hushgrid_files::Claim::reading(&self.path).map_err(refused)?;
            let file = File::options().read(true).write(true).open(&self.path).map_err(failed)?;
            // Another server may just have put it there, and not yet have made that last.
            hushgrid_files::sync_folder_of(&self.path).map_err(failed)?;
            (self.file, self.read, *books) = (Some(file.into()), 0, Books::default());
        }
    }

    fn catch_up(&mut self, mut file: &File, books: &mut Books) -> Parsed<()> {
        let length = file.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        if length < self.read {
            return Err(damaged());
        }
        file.seek(SeekFrom::Start(self.read)).map_err(|error| error.to_string())?;
        let mut reader = BufReader::new(file);
        while self.read == 0 || self.read + ENTRY_BYTES as u64 <= length {
            let mut entry = [0; ENTRY_BYTES];
            let room = (length - self.read).min(ENTRY_BYTES as u64) as usize;
            reader.read_exact(&mut entry[..room]).map_err(|error| error.to_string())?;
            if self.read == 0 {
                FORMAT.open(&entry)?;
                (entry == head() && room == ENTRY_BYTES).then_some(()).ok_or_else(damaged)?;
            } else if entry != [0; ENTRY_BYTES] {
                books.add(decode(&entry)?);
            }
            self.read += ENTRY_BYTES as u64;
        }
        Ok(())
    }
}

fn damaged() -> String {
    "it is damaged; deleting it sets every count to zero".to_owned()
}

fn sealed(content: &[u8]) -> Entry {
    let mut entry = [0; ENTRY_BYTES];
    entry[..content.len()].copy_from_slice(content);
    let (content, sum) = entry.split_at_mut(ENTRY_BYTES - CHECKSUM_BYTES);
    sum.copy_from_slice(&checksum(content));
    entry
}

fn head() -> Entry {
    sealed(&FORMAT.start(0))
}

fn encode(debt: Debt) -> Entry {
    sealed(&[&debt.debtor[..], &debt.amount.to_le_bytes(), &debt.lapses.to_le_bytes()].concat())
}

fn decode(entry: &Entry) -> Parsed<Debt> {
    let mut fields = Fields(entry);
    let debt = Debt { debtor: fields.array()?, amount: fields.wide()?, lapses: fields.wide()? };
    (encode(debt) == *entry).then_some(debt).ok_or_else(damaged)
}
