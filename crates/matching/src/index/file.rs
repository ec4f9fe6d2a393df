//! An index's file: a head, the blocks, a table with each block's count and hash, and a signature
//! over the head and the table.

use super::block::{self, Block};
use super::secret::Publisher;
use super::tag::{LOW_BITS, Shape, most_query_keys};
use crate::storage::key_set::MOST_ROWS;
use crate::threads::map_in_order;
use crate::{Error, Result};
use hushgrid_algebra::Engine;
use hushgrid_files::Claim;
use hushgrid_service::derive::{SIGNATURE_BYTES, Signer, digest, is_signed};
use hushgrid_service::stored::{
    DAMAGED, Fields, Format, PREAMBLE_BYTES, Parsed, refused, unusable,
};
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub(super) const FORMAT: Format = Format { magic: b"hushgrid-idx", what: "an index" };
/// The head, less the names of the kinds.
const FIXED_BYTES: usize = PREAMBLE_BYTES + 2 * 32 + 8 + 3 * 4;
pub(super) const MOST_KINDS_BYTES: usize = 4096;
const ROW_BYTES: usize = 4 + 32;
const SIGNED_AS: &str = "hushgrid index";
/// The blocks that are in memory at once while a file is checked: half of the least `--memory`.
const CHECKING_BYTES: usize = 32 << 20;

pub(super) struct Head {
    pub publisher: Publisher,
    pub shape: Shape,
    /// The edition of the rules that cleaned the keys.
    pub cleaning: u32,
    pub kinds: String,
}

impl Head {
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = FORMAT.start(0).to_vec();
        bytes.extend(self.publisher.oprf_key.iter().chain(&self.publisher.verifier));
        bytes.extend(self.shape.keys.to_le_bytes());
        let numbers = [self.shape.low_bits, self.cleaning, self.kinds.len() as u32];
        bytes.extend(numbers.into_iter().flat_map(u32::to_le_bytes).chain(self.kinds.bytes()));
        bytes
    }

    pub fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut fields = FORMAT.open(bytes)?;
        let publisher = Publisher { oprf_key: fields.array()?, verifier: fields.array()? };
        let shape = Shape { keys: fields.wide()?, low_bits: fields.number()? };
        let (cleaning, length) = (fields.number()?, fields.number()?);
        let kinds = fields.bytes(length as usize)?;
        // The kinds are quoted in messages.
        let is_text = kinds.iter().all(|byte| (b' '..=b'~').contains(byte));
        require(is_text && shape.keys <= MOST_ROWS && LOW_BITS.contains(&shape.low_bits))?;
        Ok(Self { publisher, shape, cleaning, kinds: String::from_utf8_lossy(kinds).into() })
    }
}

fn require(holds: bool) -> Parsed<()> {
    holds.then_some(()).ok_or_else(|| DAMAGED.into())
}

/// A block's row in the table.
pub(super) struct Row {
    tags: u32,
    hash: [u8; 32],
}

impl Row {
    pub fn of(tags: u32, block: &[u8]) -> Self {
        // cargo-fuzz sets this, and could otherwise reach no parser behind a hash.
        let content = if cfg!(fuzzing) { &[] } else { block };
        Self { tags, hash: digest("hushgrid index block", &[content]) }
    }
}

/// Writes a file from front to back.
pub(super) struct Writer<W> {
    out: W,
    head: Vec<u8>,
    table: Vec<u8>,
    bytes: u64,
}

impl<W: Write> Writer<W> {
    pub fn start(mut out: W, head: &Head) -> Result<Self> {
        let head = head.encode();
        out.write_all(&head).map_err(Error::Output)?;
        Ok(Self { out, bytes: head.len() as u64, head, table: Vec::new() })
    }

    pub fn add(&mut self, row: Row, block: &[u8]) -> Result<()> {
        self.table.extend(row.tags.to_le_bytes().into_iter().chain(row.hash));
        self.bytes += block.len() as u64;
        self.out.write_all(block).map_err(Error::Output)
    }

    /// Gives the file's length.
    pub fn finish(mut self, signer: &Signer) -> Result<u64> {
        let signature = signer.sign(SIGNED_AS, &[&self.head, &self.table]);
        let end = [&self.table, signature.as_ref()].concat();
        self.out.write_all(&end).map_err(Error::Output)?;
        Ok(self.bytes + end.len() as u64)
    }
}

/// An index that has been checked from end to end. It can serve many queries.
///
/// Whose it is shows only when it is queried: its server must vouch for the key that signed it.
pub struct Index {
    pub(super) path: PathBuf,
    pub(super) head: Head,
    file: File,
    /// Each block's row, and where it starts.
    blocks: Vec<(Row, u64)>,
    _claim: Claim,
}

impl Index {
    /// Checks the signature and every block.
    pub fn open(engine: &Engine, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path == Path::new("-") || path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(unusable(path, "an index must be a file, and no pipe or folder"));
        }
        let _claim = Claim::reading(path).map_err(refused)?;
        let file = hushgrid_files::open(path).map_err(refused)?;
        let (head, blocks) = layout(&file).map_err(|cause| unusable(path, cause))?;
        let index = Self { path: path.to_owned(), head, file, blocks, _claim };
        let threads = engine.install(rayon::current_num_threads);
        let workers = threads.min(CHECKING_BYTES / index.block_bytes().max(1));
        map_in_order(workers, 0..index.blocks.len(), |block| index.with_block(block, |_| ()), Ok)?;
        Ok(index)
    }

    /// The number of distinct keys in the list.
    pub fn keys(&self) -> u64 {
        self.head.shape.keys
    }

    /// The most keys that a query of this index alone may have.
    pub fn query_keys(&self) -> u64 {
        most_query_keys([self.head.shape].into_iter())
    }

    /// About how long a block is.
    pub(super) fn block_bytes(&self) -> usize {
        block::length(self.head.shape, self.head.shape.slots() as u32)
    }

    /// A block is checked whenever it is read, since the file may have changed.
    pub(super) fn with_block(&self, number: usize, visit: impl FnOnce(Block)) -> Result<()> {
        let (shape, (row, start)) = (self.head.shape, &self.blocks[number]);
        let bytes = read_at(&self.file, *start, block::length(shape, row.tags));
        let bytes = bytes.map_err(|cause| unusable(&self.path, cause))?;
        let is_as_signed = Row::of(row.tags, &bytes).hash == row.hash;
        let block = Block::parse(shape, row.tags, &bytes).filter(|_| is_as_signed);
        block.map(visit).ok_or_else(|| unusable(&self.path, DAMAGED))
    }
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").field("path", &self.path).finish_non_exhaustive()
    }
}

fn read_at(file: &File, start: u64, length: usize) -> Parsed<Vec<u8>> {
    let mut bytes = vec![0; length];
    match file.read_exact_at(&mut bytes, start) {
        Ok(()) => Ok(bytes),
        Err(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => Err(DAMAGED.into()),
        Err(error) => Err(error.to_string()),
    }
}

fn layout(file: &File) -> Parsed<(Head, Vec<(Row, u64)>)> {
    let length = file.metadata().map_err(|error| error.to_string())?.len();
    let start = read_at(file, 0, length.min((FIXED_BYTES + MOST_KINDS_BYTES) as u64) as usize)?;
    let head = Head::parse(&start)?;
    let (shape, head_bytes) = (head.shape, &start[..FIXED_BYTES + head.kinds.len()]);
    let end_bytes = shape.blocks() * ROW_BYTES + SIGNATURE_BYTES;
    let table_start = length.checked_sub(end_bytes as u64).ok_or(DAMAGED)?;
    let end = read_at(file, table_start, end_bytes)?;
    let (table, signature) = end.split_at(end_bytes - SIGNATURE_BYTES);
    let is_sound = is_signed(&head.publisher.verifier, SIGNED_AS, &[head_bytes, table], signature);
    require(is_sound || cfg!(fuzzing))?;

    // Anyone can sign, so the numbers are still not trusted.
    let (mut rows, mut blocks, mut next) = (Fields(table), Vec::new(), head_bytes.len() as u64);
    for _ in 0..shape.blocks() {
        let row = Row { tags: rows.number()?, hash: rows.array()? };
        require(u64::from(row.tags) <= 2 * shape.slots())?;
        let start = next;
        next += block::length(shape, row.tags) as u64;
        blocks.push((row, start));
    }
    let tags: u64 = blocks.iter().map(|(row, _)| u64::from(row.tags)).sum();
    require(tags == shape.keys && next == table_start)?;
    Ok((head, blocks))
}
