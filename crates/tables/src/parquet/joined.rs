//! Parquet files joined by `cat`. The last one's footer is at the end, so read as one file they
//! give one part's rows and no error.

use super::guard;
use crate::store::Store;
use hushgrid_files::Fault;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};
use std::io::Read;
use std::sync::Arc;

/// The end of one file and the start of the next.
const SEAM: &[u8] = b"PAR1PAR1";
const MAGIC_BYTES: u64 = 4;
const BLOCK_BYTES: u64 = 1 << 16;

/// The files that these bytes are made of, in order. Mostly there is one.
pub(crate) fn joined_files(store: &Arc<Store>) -> Result<Vec<Arc<Store>>, Fault> {
    let (mut files, mut end) = (Vec::new(), store.len);
    while end > 0 {
        let start = last_start(&store.slice(0..end))?;
        files.push(store.slice(start..end));
        end = start;
    }
    if files.is_empty() {
        return Err(guard::damaged("it is empty"));
    }
    files.reverse();
    Ok(files)
}

/// The last file starts within the bytes that its footer does not account for.
fn last_start(store: &Arc<Store>) -> Result<u64, Fault> {
    let metadata = guard::contain(|| guard::read_footer(store))?;
    let accounted = guard::contain(|| Ok(end_of_data(&metadata)))?;
    let spare = guard::footer_start(store).unwrap_or(0).saturating_sub(accounted);
    let (mut end, mut block) = (spare + MAGIC_BYTES, Vec::new());
    while end > SEAM.len() as u64 {
        let start = end.saturating_sub(BLOCK_BYTES);
        block.clear();
        store.read_from(start).take(end - start).read_to_end(&mut block)?;
        for at in memchr::memmem::rfind_iter(&block, SEAM) {
            let seam = start + at as u64 + MAGIC_BYTES;
            // Text in a column could look like a seam, but no footer would come before it.
            if guard::contain(|| guard::read_footer(&store.slice(0..seam))).is_ok() {
                return Ok(seam);
            }
        }
        end = start + SEAM.len() as u64 - 1;
    }
    Ok(0)
}

/// How far from its file's start the footer's last reference reaches.
fn end_of_data(metadata: &ParquetMetaData) -> u64 {
    let end = |column: &ColumnChunkMetaData| {
        let (start, length) = column.byte_range();
        let others = [
            (column.column_index_offset(), column.column_index_length()),
            (column.offset_index_offset(), column.offset_index_length()),
            (column.bloom_filter_offset(), column.bloom_filter_length()),
        ];
        let ends = others.map(|(start, length)| {
            start.unwrap_or(0).saturating_add(length.unwrap_or(0).into()).max(0).unsigned_abs()
        });
        ends.into_iter().fold(start.saturating_add(length), u64::max)
    };
    let columns = metadata.row_groups().iter().flat_map(|group| group.columns());
    columns.map(end).fold(MAGIC_BYTES, u64::max)
}
