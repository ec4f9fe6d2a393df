//! Reading Parquet by ranges of rows.
//!
//! A row group is too large a piece, as rows must come in order within bounded memory. So the cutter
//! walks the headers of the pages, and each page is decompressed by the first piece that needs it.

use super::Contents;
use super::column::{self, Column};
use super::guard::{self, PageFinder};
use super::plain::Plain;
use super::rows::Rows;
use super::spelling::Meaning;
use crate::chunk::Chunk;
use crate::options::ReadOptions;
use crate::parallel::{Piece, Stretch};
use bytes::Bytes;
use parquet::basic::Encoding;
use parquet::column::page::{Page, PageMetadata, PageReader};
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::ColumnChunkMetaData;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

struct SharedPage {
    /// Where its header is in the file.
    offset: u64,
    rows: Range<u64>,
    content: OnceLock<Option<Page>>,
}

impl SharedPage {
    fn get(&self, contents: &Contents, column: &ColumnChunkMetaData) -> Option<Page> {
        let read = || guard::page_at(&contents.store, column, self.offset);
        let mut page = self.content.get_or_init(read).clone()?;
        // Every value counts a reference to its page. Threads must not share that count.
        let (Page::DataPage { buf, .. }
        | Page::DataPageV2 { buf, .. }
        | Page::DictionaryPage { buf, .. }) = &mut page;
        *buf = Bytes::from_owner(buf.clone());
        Some(page)
    }
}

/// The pages of one column that some rows need.
#[derive(Clone, Default)]
struct Pages {
    dictionary: Option<Arc<SharedPage>>,
    data: VecDeque<Arc<SharedPage>>,
}

/// One column of the row group that is being cut.
struct Walk {
    finder: PageFinder,
    pages: Pages,
    /// The row after the last page that was found.
    reached: u64,
}

impl Walk {
    fn pages_for(&mut self, rows: &Range<u64>) -> Option<Pages> {
        while self.reached < rows.end {
            let (offset, PageMetadata { num_rows, num_levels, is_dict }) = self.finder.next()?;
            let count = num_levels.unwrap_or(0);
            let rows = self.reached..self.reached.checked_add(count as u64)?;
            let is_late = !self.pages.data.is_empty() || self.pages.dictionary.is_some();
            if num_rows.is_some_and(|rows| rows != count) || is_dict && is_late {
                return None;
            }
            let page = Arc::new(SharedPage { offset, rows, content: OnceLock::new() });
            if is_dict {
                self.pages.dictionary = Some(page);
            } else {
                self.reached = page.rows.end;
                self.pages.data.push_back(page);
            }
        }
        self.pages.data.retain(|page| page.rows.end > rows.start);
        Some(self.pages.clone())
    }
}

pub(super) struct Cutter {
    pub contents: Arc<Contents>,
    pub meanings: Vec<Meaning>,
    pub options: ReadOptions,
    /// The size of a row in the last chunk. A dictionary can make it far more than the file says.
    pub row_bytes: usize,
    pub next_row: u64,
    pub walks: Walks,
}

/// A row group's number, and its columns.
#[derive(Default)]
pub(super) struct Walks(Option<(usize, Vec<Walk>)>);

impl Cutter {
    fn cut(&mut self) -> Option<Piece> {
        let (contents, mut meanings) = (Arc::clone(&self.contents), self.meanings.clone());
        let (number, group_rows) = contents.group_of(self.next_row)?;
        let group = contents.metadata.row_group(number);
        let columns = || contents.leaves.iter().map(|&leaf| group.column(leaf));
        let stored = columns().map(|column| column.uncompressed_size().unsigned_abs());
        let stored = stored.fold(0, u64::saturating_add) / (group_rows.end - group_rows.start);
        let count = self.options.rows_in_chunk(self.row_bytes.max(stored as usize)) as u64;
        if self.walks.0.as_ref().is_none_or(|(walked, _)| *walked != number) {
            let walk = |column| {
                let finder = PageFinder::new(&contents.store, column)?;
                Some(Walk { finder, pages: Pages::default(), reached: group_rows.start })
            };
            self.walks.0 = Some((number, columns().map(walk).collect::<Option<_>>()?));
        }
        let rows = Some(self.next_row..group_rows.end.min(self.next_row + count));
        let rows = rows.filter(|rows| !rows.is_empty())?;
        let walks = self.walks.0.as_mut()?.1.iter_mut();
        let pages: Vec<_> = walks.map(|walk| walk.pages_for(&rows)).collect::<Option<_>>()?;
        self.next_row = rows.end;
        let (keeps_binary, most_bytes) = (self.options.keeps_binary, 4 * self.options.most_bytes());
        Some(Box::new(move |chunk: &mut Chunk| {
            let mut open = guard::contain(|| Ok(open(&contents, number, &pages, &rows))).ok()??;
            chunk.start(keeps_binary);
            while !open.left.is_empty() && chunk.bytes() < most_bytes {
                open.read((&contents.names, &mut meanings), chunk).ok()?;
            }
            Some(Stretch { range: rows.start..open.left.start, lines: 0 })
        }))
    }
}

impl Iterator for Cutter {
    type Item = Piece;

    fn next(&mut self) -> Option<Piece> {
        guard::contain(|| Ok(self.cut())).ok()?
    }
}

fn open(contents: &Contents, group: usize, pages: &[Pages], rows: &Range<u64>) -> Option<Rows> {
    let group = contents.metadata.row_group(group);
    let open_column = |(&leaf, pages): (&usize, &Pages)| {
        let get = |page: &Arc<SharedPage>| page.get(contents, group.column(leaf));
        // The first page is the one that an earlier piece may still be decompressing.
        let mut loaded: Vec<_> = pages.data.iter().rev().map(get).collect::<Option<_>>()?;
        let looks_up = |page: &Page| {
            matches!(page.encoding(), Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY)
        };
        if loaded.iter().any(looks_up) {
            loaded.push(get(pages.dictionary.as_ref()?)?);
        }
        let skip = rows.start - pages.data.front()?.rows.start;
        if let Some(mut plain) = Plain::of(&loaded, group.column(leaf).column_descr()) {
            return plain.skip(skip as usize).ok().map(|()| Box::new(plain) as Box<dyn Column>);
        }
        column::open(Box::new(Loaded(loaded)), contents.schema(), leaf, skip).ok()
    };
    let columns = contents.leaves.iter().zip(pages).map(open_column).collect::<Option<_>>()?;
    Some(Rows::new(columns, group, rows.clone()))
}

/// Pages, the last first.
struct Loaded(Vec<Page>);

impl Iterator for Loaded {
    type Item = ParquetResult<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.pop().map(Ok)
    }
}

impl PageReader for Loaded {
    fn get_next_page(&mut self) -> ParquetResult<Option<Page>> {
        Ok(self.0.pop())
    }

    fn peek_next_page(&mut self) -> ParquetResult<Option<PageMetadata>> {
        Ok(self.0.last().map(|page| PageMetadata {
            num_rows: None,
            num_levels: Some(page.num_values() as usize),
            is_dict: page.is_dictionary_page(),
        }))
    }

    fn skip_next_page(&mut self) -> ParquetResult<()> {
        self.0.pop();
        Ok(())
    }
}
