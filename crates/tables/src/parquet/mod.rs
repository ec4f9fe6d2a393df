//! Parquet, read one row group at a time and spelled out as text.

mod arrow;
mod column;
mod guard;
mod joined;
mod pieces;
mod plain;
mod rows;
mod schema_depth;
mod spelling;

pub(crate) use joined::joined_files;

use crate::chunk::{Chunk, Span};
use crate::header::fold;
use crate::limits;
use crate::options::ReadOptions;
use crate::parallel::{Pieces, Stretch};
use crate::source::Table;
use crate::store::Store;
use hushgrid_files::Fault;
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};
use parquet::schema::types::{ColumnDescriptor, SchemaDescriptor};
use pieces::{Cutter, Walks};
use rows::Rows;
use spelling::Meaning;
use std::ops::Range;
use std::sync::Arc;

/// What never changes during a pass.
struct Contents {
    store: Arc<Store>,
    metadata: ParquetMetaData,
    names: Vec<String>,
    /// For each name, its leaf in the schema.
    leaves: Vec<usize>,
    /// For each row group, the rows up to its end.
    group_ends: Vec<u64>,
}

impl Contents {
    fn schema(&self) -> &SchemaDescriptor {
        self.metadata.file_metadata().schema_descr()
    }

    /// The number and the rows of the group that has this row.
    fn group_of(&self, row: u64) -> Option<(usize, Range<u64>)> {
        let number = self.group_ends.partition_point(|&end| end <= row);
        let start = number.checked_sub(1).map_or(0, |before| self.group_ends[before]);
        Some((number, start..*self.group_ends.get(number)?))
    }

    /// From this row to the end of its group.
    fn rows_from(&self, row: u64) -> Result<Option<Rows>, Fault> {
        let Some((number, rows)) = self.group_of(row) else { return Ok(None) };
        let group = self.metadata.row_group(number);
        let open = |&leaf: &usize| {
            let pages = guard::pages(&self.store, group.column(leaf))?;
            column::open(pages, self.schema(), leaf, row - rows.start)
        };
        let columns = self.leaves.iter().map(open).collect::<Result<_, _>>()?;
        Ok(Some(Rows::new(columns, group, row..rows.end)))
    }
}

pub(crate) struct Parquet {
    contents: Arc<Contents>,
    meanings: Vec<Meaning>,
    warnings: Vec<String>,
    rows: Rows,
    /// The size of a row in the last chunk.
    row_bytes: usize,
    total_rows: u64,
}

impl Parquet {
    pub fn new(store: &Arc<Store>, options: &ReadOptions) -> Result<Self, Fault> {
        let metadata = guard::contain(|| guard::read_footer(store))?;
        let schema = metadata.file_metadata().schema_descr();
        if schema.num_columns() > limits::COLUMNS {
            return Err(limits::too_many_columns());
        }
        let group_rows =
            metadata.row_groups().iter().map(|group| u64::try_from(group.num_rows()).ok());
        let total_rows = group_rows
            .reduce(|sum, rows| sum?.checked_add(rows?))
            .unwrap_or(Some(0))
            .filter(|&sum| Ok(sum) == u64::try_from(metadata.file_metadata().num_rows()))
            .filter(|&sum| sum == 0 || schema.num_columns() > 0)
            .ok_or_else(|| guard::damaged("its row counts disagree"))?;

        let mut columns: Vec<(usize, String)> =
            schema.columns().iter().map(|leaf| name_of(leaf)).enumerate().collect();
        let wanted: Vec<String> = options.named_columns().map(fold).collect();
        let present: Vec<String> = columns.iter().map(|(_, name)| fold(name)).collect();
        // When a column is missing all are kept, so that the error can list them.
        let has_required = options.required.iter().all(|name| present.contains(&fold(name)));
        if options.only_named_columns
            && has_required
            && wanted.iter().any(|name| present.contains(name))
        {
            columns.retain(|&(leaf, _)| wanted.contains(&present[leaf]));
        }
        let hints = guard::contain(|| Ok(arrow::hints(metadata.file_metadata())))?;
        let (mut meanings, mut warnings) = (Vec::new(), Vec::new());
        for (leaf, name) in &columns {
            let meaning = Meaning::of(&schema.column(*leaf), options.finds_unmarked_text);
            meanings.push(meaning.refined(&hints[*leaf]).unwrap_or_else(|zone| {
                warnings
                    .push(format!("column {name:?} is read in UTC: its zone {zone:?} is unknown"));
                meaning
            }));
        }
        let (leaves, names) = columns.into_iter().unzip();
        let add_up = |end: &mut u64, group: &RowGroupMetaData| {
            *end += group.num_rows().unsigned_abs();
            Some(*end)
        };
        let group_ends = metadata.row_groups().iter().scan(0, add_up).collect();
        let contents =
            Arc::new(Contents { store: Arc::clone(store), metadata, names, leaves, group_ends });
        Ok(Self { contents, meanings, warnings, rows: Rows::default(), row_bytes: 0, total_rows })
    }

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        if self.rows.left.is_empty() {
            match guard::contain(|| self.contents.rows_from(self.rows.left.start))? {
                Some(rows) => self.rows = rows,
                None => return Ok(false),
            }
        }
        self.rows.read((&self.contents.names, &mut self.meanings), chunk).map(|()| true)
    }
}

/// A struct's fields go by `outer.inner`; a list goes without the levels that Parquet adds.
fn name_of(leaf: &ColumnDescriptor) -> String {
    let mut name = leaf.path().string();
    if leaf.max_rep_level() > 0 {
        for wrapper in [".list.element", ".list.item", ".key_value"] {
            name = name.replace(wrapper, "");
        }
    }
    name
}

impl Table for Parquet {
    fn names(&self) -> &[String] {
        &self.contents.names
    }

    /// Columns are read side by side, so the share of rows stands in for a position.
    fn bytes_read(&self) -> u64 {
        let bytes = self.contents.store.len;
        (u128::from(bytes) * u128::from(self.rows.left.start))
            .checked_div(u128::from(self.total_rows))
            .map_or(bytes, |bytes| bytes as u64)
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        let has_more = chunk.fill(options, |chunk| self.read_row(chunk))?;
        self.row_bytes = chunk.bytes() / chunk.len().max(1);
        Ok(has_more)
    }

    /// The header of a page of lists need not say how many rows it has.
    fn pieces(&self, options: &ReadOptions) -> Option<Pieces> {
        let Contents { leaves, .. } = &*self.contents;
        let has_lists =
            leaves.iter().any(|&leaf| self.contents.schema().column(leaf).max_rep_level() > 0);
        if has_lists || self.meanings.iter().any(|meaning| matches!(meaning, Meaning::Unmarked)) {
            return None;
        }
        Some(Box::new(Cutter {
            contents: Arc::clone(&self.contents),
            meanings: self.meanings.clone(),
            options: options.clone(),
            row_bytes: self.row_bytes.max(size_of::<Span>() * leaves.len()),
            next_row: self.rows.left.start,
            walks: Walks::default(),
        }))
    }

    fn accept(&mut self, _: &mut Chunk, Stretch { range, .. }: &Stretch) -> bool {
        let is_next = range.start == self.rows.left.start;
        if is_next {
            self.rows = Rows::default();
            self.rows.left = range.end..range.end;
        }
        is_next
    }
}
