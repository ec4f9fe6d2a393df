//! Keeps a damaged file from making the Parquet library panic or allocate by a false size.

use super::schema_depth;
use crate::limits::{PARQUET_DEPTH, PARQUET_PAGE_BYTES};
use crate::panics;
use crate::store::{Store, StoreReader};
use bytes::Bytes;
use hushgrid_files::Fault;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result as ParquetResult};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::{ChunkReader, Length};
use parquet::file::serialized_reader::SerializedPageReader;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Decoders set aside up to 32 bytes for each value that a page claims to hold.
const MOST_VALUES_SET_ASIDE: u64 = PARQUET_PAGE_BYTES as u64 / 32;

/// A page this small is harmless, so a writer that understates a column's size is forgiven.
const PAGE_BYTES_ON_TRUST: u64 = 16 << 20;

/// More than a usual page header has.
const HEADER_BYTES: usize = 1024;

/// The footer's length, and the magic.
const TAIL_BYTES: u64 = 8;

pub(super) fn damaged(cause: impl Display) -> Fault {
    let cause = cause.to_string().replace("Parquet error: ", "").replace("External: ", "");
    Fault::new(format!("the Parquet file is damaged or cut short: {cause}"))
}

/// Turns a panic in the library's decoders, which trust their input in places, into an error.
pub(super) fn contain<T>(decode: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    panics::contain(decode).unwrap_or_else(|| Err(damaged("it cannot be decoded")))
}

pub(super) fn read_footer(store: &Arc<Store>) -> Result<ParquetMetaData, Fault> {
    let file = CheckedFile::new(store, None);
    // A file without a sound tail gets the library's own, more exact, message.
    if let Some(footer) = footer_bytes(&file) {
        match schema_depth::exceeds(&footer, PARQUET_DEPTH) {
            None => return Err(damaged("its footer cannot be decoded")),
            Some(true) => {
                return Err(Fault::new(format!("its columns nest over {PARQUET_DEPTH} deep")));
            }
            Some(false) => {}
        }
    }
    ParquetMetaDataReader::new().parse_and_finish(&file).map_err(damaged)
}

pub(super) fn footer_start(store: &Arc<Store>) -> Option<u64> {
    let (tail_start, mut tail) = (store.len.checked_sub(TAIL_BYTES)?, [0; TAIL_BYTES as usize]);
    store.read_from(tail_start).read_exact(&mut tail).ok()?;
    let length = u32::from_le_bytes(tail.strip_suffix(b"PAR1")?.try_into().ok()?);
    tail_start.checked_sub(length.into())
}

fn footer_bytes(file: &CheckedFile) -> Option<Bytes> {
    let start = footer_start(&file.store)?;
    file.get_bytes(start, (file.len() - TAIL_BYTES - start) as usize).ok()
}

pub(super) fn pages(
    store: &Arc<Store>,
    chunk: &ColumnChunkMetaData,
) -> Result<Box<dyn PageReader>, Fault> {
    Ok(Box::new(open(store, chunk)?.0))
}

/// The one page whose header is at `offset`.
pub(super) fn page_at(
    store: &Arc<Store>,
    chunk: &ColumnChunkMetaData,
    offset: u64,
) -> Option<Page> {
    let (start, length) = chunk.byte_range();
    let rest = chunk.clone().into_builder().set_dictionary_page_offset(None);
    let rest = rest
        .set_data_page_offset(offset as i64)
        .set_total_compressed_size((start + length - offset) as i64);
    open(store, &rest.build().ok()?).ok()?.0.get_next_page().ok()?
}

/// Gives each page's offset and header, and reads nothing else of it.
pub(super) struct PageFinder(CheckedPages, Arc<CheckedFile>);

impl PageFinder {
    pub fn new(store: &Arc<Store>, chunk: &ColumnChunkMetaData) -> Option<Self> {
        open(store, chunk).ok().map(|(pages, file)| Self(pages, file))
    }

    pub fn next(&mut self) -> Option<(u64, PageMetadata)> {
        let header = self.0.peek_next_page().ok()??;
        let offset = self.1.last_stream.load(Relaxed);
        self.0.skip_next_page().ok().map(|()| (offset, header))
    }
}

fn open(
    store: &Arc<Store>,
    chunk: &ColumnChunkMetaData,
) -> Result<(CheckedPages, Arc<CheckedFile>), Fault> {
    if matches!(chunk.compression(), Compression::BROTLI(_) | Compression::LZO) {
        return Err(Fault::new(
            "Brotli and LZO are not supported; save it with Snappy, Zstandard, gzip or LZ4",
        ));
    }
    let most_page_bytes = Some(chunk.uncompressed_size().unsigned_abs().max(PAGE_BYTES_ON_TRUST));
    let file = Arc::new(CheckedFile::new(store, most_page_bytes));
    // The row count matters only with a page index, which is not used.
    let pages = SerializedPageReader::new(Arc::clone(&file), chunk, 0, None).map_err(damaged)?;
    let leaf = chunk.column_descr();
    let level_runs =
        [leaf.max_rep_level(), leaf.max_def_level()].iter().filter(|&&most| most > 0).count();
    Ok((CheckedPages { pages, level_runs }, file))
}

fn implausible(what: &str) -> ParquetError {
    ParquetError::General(format!(
        "{what} is false, or past the limit of {} MiB a page",
        PARQUET_PAGE_BYTES >> 20
    ))
}

pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let len = 1 + bytes.iter().take(10).position(|byte| byte & 0x80 == 0)?;
    let digits = bytes.split_off(..len)?;
    Some(digits.iter().rev().fold(0, |value, byte| (value << 7) | u64::from(byte & 0x7f)))
}

struct CheckedFile {
    store: Arc<Store>,
    /// The column's whole size. It is set while pages are read, when every read starts at a page header.
    most_page_bytes: Option<u64>,
    /// Where the last stream started. The library does not tell where a page is.
    last_stream: AtomicU64,
}

impl CheckedFile {
    fn new(store: &Arc<Store>, most_page_bytes: Option<u64>) -> Self {
        Self { store: Arc::clone(store), most_page_bytes, last_stream: AtomicU64::new(0) }
    }
}

/// A page header opens with two Thrift integers: its type and its decompressed size.
fn claimed_page_bytes(mut header: &[u8]) -> Option<u64> {
    const NEXT_INTEGER_FIELD: &[u8] = &[0x15];
    let mut field = || {
        header = header.strip_prefix(NEXT_INTEGER_FIELD)?;
        varint(&mut header).map(|zigzag| zigzag / 2)
    };
    field().and_then(|_page_type| field())
}

impl Length for CheckedFile {
    fn len(&self) -> u64 {
        self.store.len
    }
}

impl ChunkReader for CheckedFile {
    type T = CheckedStream;

    fn get_read(&self, start: u64) -> ParquetResult<Self::T> {
        self.last_stream.store(start, Relaxed);
        let bytes = BufReader::with_capacity(HEADER_BYTES, self.store.read_from(start));
        Ok(CheckedStream { bytes, most_page_bytes: self.most_page_bytes })
    }

    fn get_bytes(&self, start: u64, length: usize) -> ParquetResult<Bytes> {
        if length > PARQUET_PAGE_BYTES || length as u64 > self.store.len.saturating_sub(start) {
            return Err(implausible("a length"));
        }
        let mut bytes = vec![0; length];
        self.store.read_from(start).read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

/// Checks a page header at the first read: the library also opens streams that it never reads.
struct CheckedStream {
    bytes: BufReader<StoreReader>,
    most_page_bytes: Option<u64>,
}

impl Read for CheckedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(most) = self.most_page_bytes.take() {
            claimed_page_bytes(self.bytes.fill_buf()?)
                .filter(|&bytes| bytes <= most.min(PARQUET_PAGE_BYTES as u64))
                .ok_or_else(|| io::Error::other(implausible("a page's size")))?;
        }
        self.bytes.read(buffer)
    }
}

struct CheckedPages {
    pages: SerializedPageReader<CheckedFile>,
    /// How many length-prefixed runs of levels come before the values in a version 1 page.
    level_runs: usize,
}

impl CheckedPages {
    /// Checks each count that a decoder would allocate by before reading the values.
    fn check_counts(&self, page: &Page) -> Option<()> {
        let (mut values, count) = (&page.buffer()[..], u64::from(page.num_values()));
        let is_prefixed = page.encoding() == Encoding::DELTA_BYTE_ARRAY;
        match page {
            Page::DictionaryPage { .. } => {
                return (count <= MOST_VALUES_SET_ASIDE.min(values.len() as u64 + 1)).then_some(());
            }
            _ if !is_prefixed && page.encoding() != Encoding::DELTA_LENGTH_BYTE_ARRAY => {
                return Some(());
            }
            Page::DataPage { .. } => {
                for _ in 0..self.level_runs {
                    let (len, rest) = values.split_first_chunk()?;
                    values = rest.get(u32::from_le_bytes(*len) as usize..)?;
                }
            }
            Page::DataPageV2 { def_levels_byte_len, rep_levels_byte_len, .. } => {
                values = values
                    .get(def_levels_byte_len.checked_add(*rep_levels_byte_len)? as usize..)?;
            }
        }
        for _ in 0..=usize::from(is_prefixed) {
            skip_delta_run(&mut values, count.min(MOST_VALUES_SET_ASIDE))?;
        }
        Some(())
    }
}

/// Steps over a delta-packed run of lengths, unless it claims more than `most` of them.
fn skip_delta_run(bytes: &mut &[u8], most: u64) -> Option<()> {
    let (block_len, miniblocks, count) = (varint(bytes)?, varint(bytes)?, varint(bytes)?);
    let _first_value = varint(bytes)?;
    let miniblock_len =
        block_len.checked_div(miniblocks).filter(|&len| len > 0 && count <= most)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least_delta = varint(bytes)?;
        for &bit_width in bytes.split_off(..usize::try_from(miniblocks).ok()?)? {
            if left > 0 {
                let packed = miniblock_len.checked_mul(bit_width.into())? / 8;
                bytes.split_off(..usize::try_from(packed).ok()?)?;
                left = left.saturating_sub(miniblock_len);
            }
        }
    }
    Some(())
}

impl Iterator for CheckedPages {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}

impl PageReader for CheckedPages {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        let Some(page) = self.pages.get_next_page()? else { return Ok(None) };
        self.check_counts(&page).ok_or_else(|| implausible("a page's number of values"))?;
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        self.pages.peek_next_page()
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.pages.skip_next_page()
    }
}
