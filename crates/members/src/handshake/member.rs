//! A member's file: a header that counts what is spent, the credentials, and who is revoked.
//!
//! Only the header changes the file's meaning. It lies within one sector and has a checksum, so
//! after a crash it is the old one, the new one, or refused.

use super::pseudonym::{Credential, NAME_BYTES, Name, Pseudonym, TracingKey, is_traced};
use super::revocation::{self, MOST_REVOKED, NO_KEYS};
use crate::derive::{Verifier, digest};
use crate::stored::{self, CHECKSUM_BYTES, DAMAGED, Fields, Format, PREAMBLE_BYTES, Parsed};
use crate::stored::{checksum, unusable};
use crate::{Error, Result};
use hushgrid_tables::Output;
use std::collections::HashSet;
use std::fmt;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use zeroize::Zeroizing;

pub(super) const MOST_PSEUDONYMS: u32 = 10_000_000;
const FORMAT: Format = Format { magic: b"hushgrid-mem", what: "a member's credentials" };
pub(super) const HEADER_BYTES: usize = PREAMBLE_BYTES + 32 + NAME_BYTES + 12 + 2 * CHECKSUM_BYTES;
const ENTRY_BYTES: usize = 32 + 16 + 48 + 96 + CHECKSUM_BYTES;
const MINTED_AT_ONCE: usize = 1 << 15;

/// One member's file of single-use credentials. Any number of threads and processes may share it.
///
/// The file records what is spent, so it must be writable, and a copy must never be used.
#[derive(Clone, Debug)]
pub struct Member {
    path: PathBuf,
}

/// What a member's file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Supply {
    /// The name by which the authority knows the member.
    pub name: String,
    /// Pseudonyms that were issued.
    pub issued: u32,
    /// Pseudonyms that are not spent.
    pub left: u32,
    /// Members that this one knows to be revoked.
    pub revoked: usize,
}

impl Supply {
    /// Whether it is time to ask for more: a tenth or less is left, or five or fewer.
    pub fn is_low(&self) -> bool {
        self.left <= (self.issued / 10).max(5)
    }
}

/// It says what is left, and how to get more if that is little.
impl fmt::Display for Supply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, issued, left, .. } = self;
        write!(f, "{left} of {issued} pseudonyms left")?;
        if self.is_low() {
            write!(f, "; ask the authority for more (`hushgrid group issue --member {name}`)")?;
        }
        Ok(())
    }
}

/// A credential that is recorded as spent, and so may be shown once.
pub struct Ticket {
    pub(crate) credential: Credential,
    pub(crate) header: Arc<Header>,
}

pub(crate) struct Header {
    authority: Verifier,
    pub name: Name,
    issued: u32,
    spent: u32,
    revoked: Vec<TracingKey>,
}

impl Member {
    /// Opens a file that [`Authority::issue`](super::Authority::issue) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let _claim = hushgrid_files::Claim::reading(path.as_ref()).map_err(stored::refused)?;
        let member = Self { path: path.as_ref().to_owned() };
        member.supply().map(|_| member)
    }

    /// What the file holds now.
    pub fn supply(&self) -> Result<Supply> {
        self.locked(|_, header| Ok(header.supply()))
    }

    /// Adds a revocation list of this member's authority to the file, and gives the number of
    /// members who are newly revoked. An older list takes nothing back.
    pub fn apply(&self, list: impl AsRef<Path>) -> Result<usize> {
        let authority = self.locked(|_, header| Ok(header.authority))?;
        let listed = revocation::read(list.as_ref(), &authority)?;
        self.locked(|file, mut header| {
            let known: HashSet<_> = header.revoked.iter().copied().collect();
            header.revoked.extend(listed.iter().filter(|&key| !known.contains(key)));
            if header.revoked.len() > MOST_REVOKED {
                return Err(io::Error::other(format!("it can hold {MOST_REVOKED} revocations")));
            }
            // The old keys keep their places, so the old header holds until the new one is there.
            file.write_all_at(header.revoked.as_flattened(), offset(header.issued))?;
            file.sync_data()?;
            header.save(file)?;
            Ok(header.revoked.len() - known.len())
        })
    }

    /// Fails unless a pseudonym is left, so that nobody waits for a peer in vain.
    pub(crate) fn check_supply(&self) -> Result<Supply> {
        Some(self.supply()?).filter(|supply| supply.left > 0).ok_or_else(|| self.exhausted())
    }

    pub(crate) fn spend_one(&self) -> Result<Ticket> {
        self.spend(1)?.swap_remove(0)
    }

    /// Records the next `count` credentials as spent, on the disk, and only then gives them.
    #[doc(hidden)]
    pub fn spend(&self, count: usize) -> Result<Vec<Result<Ticket>>> {
        let (first, entries, header) = self.locked(|file, mut header| {
            let first = header.spent;
            let taken = count.min((header.issued - first) as usize);
            let mut entries = Zeroizing::new(vec![0; taken * ENTRY_BYTES]);
            file.read_exact_at(&mut entries, offset(first))?;
            header.spent += taken as u32;
            header.save(file)?;
            // A file that is stolen later must not tell which handshakes were this member's.
            file.write_all_at(&vec![0; entries.len()], offset(first))?;
            file.sync_data()?;
            Ok((first, entries, Arc::new(header)))
        })?;
        let mut entries = entries.chunks(ENTRY_BYTES).zip(first..);
        let ticket = |_| {
            let (entry, index) = entries.next().ok_or_else(|| self.exhausted())?;
            let credential = parse_entry(entry, index).map_err(|_| {
                unusable(
                    &self.path,
                    format!("pseudonym {} is damaged, and is now spent", index + 1),
                )
            })?;
            Ok(Ticket { credential, header: header.clone() })
        };
        Ok((0..count).map(ticket).collect())
    }

    fn exhausted(&self) -> Error {
        unusable(&self.path, "no pseudonym is left; ask the authority to issue more")
    }

    /// The file is opened afresh, so that a server sees new revocations and new credentials.
    fn locked<T>(&self, work: impl FnOnce(&File, Header) -> io::Result<T>) -> Result<T> {
        let run = || {
            let file = File::options().read(true).write(true).open(&self.path)?;
            if !file.metadata()?.is_file() {
                return Err(io::Error::other("it must be a plain file, to record what is spent"));
            }
            stored::lock_file(&file)?;
            work(&file, Header::load(&file)?)
        };
        run().map_err(|error| unusable(&self.path, error))
    }
}

impl Header {
    pub(super) fn new(
        authority: Verifier,
        name: Name,
        issued: u32,
        revoked: Vec<TracingKey>,
    ) -> Self {
        Self { authority, name, issued, spent: 0, revoked }
    }

    pub fn supply(&self) -> Supply {
        let (issued, revoked) = (self.issued, self.revoked.len());
        Supply { name: self.name.to_string(), issued, left: issued - self.spent, revoked }
    }

    pub fn has_revoked(&self, pseudonym: &Pseudonym) -> bool {
        is_traced(pseudonym, &self.revoked)
    }

    fn load(file: &File) -> io::Result<Self> {
        let mut bytes = Vec::with_capacity(HEADER_BYTES);
        file.take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
        let (mut header, expected) = Self::parse(&bytes).map_err(io::Error::other)?;
        let (start, keys) = (offset(header.issued), header.revoked.as_flattened_mut());
        if file.metadata()?.len() >= start + keys.len() as u64 {
            file.read_exact_at(keys, start)?;
            // A peer waits for this, and must not learn the length of the list from the time.
            black_box(checksum(&NO_KEYS.as_flattened()[keys.len()..]));
            if checksum(keys) == expected {
                return Ok(header);
            }
        }
        Err(io::Error::other(DAMAGED))
    }

    /// The header with room for the revoked members' keys, and their checksum.
    fn parse(bytes: &[u8]) -> Parsed<(Self, [u8; CHECKSUM_BYTES])> {
        let mut fields = FORMAT.open_checked(bytes)?;
        let (authority, name) = (fields.array()?, Name(fields.array()?));
        let (issued, spent, revoked) = (fields.number()?, fields.number()?, fields.number()?);
        if issued > MOST_PSEUDONYMS || spent > issued || revoked as usize > MOST_REVOKED {
            return Err(DAMAGED.into());
        }
        let revoked = vec![TracingKey::default(); revoked as usize];
        Ok((Self { authority, name, issued, spent, revoked }, fields.array()?))
    }

    fn encode(&self) -> Zeroizing<Vec<u8>> {
        let mut bytes = FORMAT.start(HEADER_BYTES);
        bytes.extend(self.authority.iter().chain(&self.name.0));
        let counts = [self.issued, self.spent, self.revoked.len() as u32];
        bytes.extend(counts.into_iter().flat_map(u32::to_le_bytes));
        bytes.extend(checksum(self.revoked.as_flattened()));
        stored::append_checksum(&mut bytes);
        bytes
    }

    fn save(&self, file: &File) -> io::Result<()> {
        file.write_all_at(&self.encode(), 0)?;
        file.sync_data()
    }
}

fn offset(index: u32) -> u64 {
    HEADER_BYTES as u64 + u64::from(index) * ENTRY_BYTES as u64
}

/// It covers the index, so that a block that the disk repeats cannot repeat a pseudonym.
fn entry_checksum(credential: &Credential, index: u32) -> [u8; CHECKSUM_BYTES] {
    let Credential { pseudonym, opening, g1, g2 } = credential;
    digest("hushgrid credential", &[&index.to_le_bytes(), pseudonym, opening, g1, g2])
}

fn parse_entry(entry: &[u8], index: u32) -> Parsed<Credential> {
    let mut fields = Fields(entry);
    let (pseudonym, opening) = (fields.array()?, fields.array()?);
    let credential = Credential { pseudonym, opening, g1: fields.array()?, g2: fields.array()? };
    let is_whole = fields.array()? == entry_checksum(&credential, index);
    is_whole.then_some(credential).ok_or_else(|| DAMAGED.into())
}

pub(super) fn create(path: &Path) -> Result<Output> {
    stored::check_replaceable(path, &FORMAT)?;
    Ok(Output::create_private(Some(path))?)
}

/// Writes a new file. `mint` gives a number of fresh credentials.
pub(super) fn write(
    mut output: Output,
    header: &Header,
    mint: impl Fn(usize) -> Result<Vec<Credential>>,
) -> Result<()> {
    let mut write = |bytes: &[u8]| output.write_all(bytes).map_err(Error::Output);
    write(&header.encode())?;
    for first in (0..header.issued).step_by(MINTED_AT_ONCE) {
        let credentials = mint(MINTED_AT_ONCE.min((header.issued - first) as usize))?;
        for (credential, index) in credentials.iter().zip(first..) {
            let Credential { pseudonym, opening, g1, g2 } = credential;
            let parts = [&pseudonym[..], opening, g1, g2, &entry_checksum(credential, index)];
            parts.into_iter().try_for_each(&mut write)?;
        }
    }
    write(header.revoked.as_flattened())?;
    Ok(output.commit()?)
}
