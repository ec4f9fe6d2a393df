//! Parquet, read one row group at a time and spelled out as text.

mod arrow;
mod column;
mod guard;
mod joined;
mod schema_depth;
mod spelling;

pub(crate) use joined::joined_files;

use crate::chunk::{Chunk, Span};
use crate::header::fold;
use crate::limits;
use crate::options::ReadOptions;
use crate::source::Table;
use crate::store::Store;
use column::Column;
use hushgrid_files::Fault;
use parquet::file::metadata::ParquetMetaData;
use parquet::schema::types::ColumnDescriptor;
use spelling::Meaning;
use std::sync::Arc;

/// Rows are decoded in batches of about this size, so that wide rows do not fill memory.
const BATCH_BYTES: u64 = 4 << 20;
const MOST_BATCH_ROWS: u64 = 1024;

pub(crate) struct Parquet {
    store: Arc<Store>,
    metadata: ParquetMetaData,
    names: Vec<String>,
    /// For each name, its leaf in the schema.
    leaves: Vec<usize>,
    meanings: Vec<Meaning>,
    warnings: Vec<String>,
    columns: Vec<Box<dyn Column>>,
    next_group: usize,
    batch_rows: u64,
    left_in_group: u64,
    left_in_batch: u64,
    rows_read: u64,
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
        Ok(Self {
            store: Arc::clone(store),
            metadata,
            names,
            leaves,
            meanings,
            warnings,
            columns: Vec::new(),
            next_group: 0,
            batch_rows: 0,
            left_in_group: 0,
            left_in_batch: 0,
            rows_read: 0,
            total_rows,
        })
    }

    fn load_batch(&mut self) -> Result<(), Fault> {
        while self.left_in_group == 0 {
            let group = self.metadata.row_group(self.next_group);
            self.next_group += 1;
            self.left_in_group = group.num_rows().unsigned_abs();
            let row_bytes = group.total_byte_size().unsigned_abs() / self.left_in_group.max(1);
            self.batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, MOST_BATCH_ROWS);
            let schema = self.metadata.file_metadata().schema_descr();
            let open = |&leaf: &usize| {
                column::open(&self.store, group.column(leaf), schema.get_column_root(leaf))
            };
            self.columns = self.leaves.iter().map(open).collect::<Result<_, _>>()?;
        }
        self.left_in_batch = self.left_in_group.min(self.batch_rows);
        self.left_in_group -= self.left_in_batch;
        let mut columns = self.columns.iter_mut().zip(&mut self.meanings);
        columns.try_for_each(|(column, meaning)| column.load(self.left_in_batch as usize, meaning))
    }

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        if self.rows_read == self.total_rows {
            return Ok(false);
        }
        if self.left_in_batch == 0 {
            guard::contain(|| self.load_batch())?;
        }
        self.left_in_batch -= 1;
        self.rows_read += 1;
        let row_start = chunk.text.len();
        for (column, name) in self.columns.iter_mut().zip(&self.names) {
            let place =
                |fault: Fault| fault.within(format!("row {}, column {name:?}", self.rows_read));
            let start = chunk.text.len();
            let kind = column.spell_next(&mut chunk.text).map_err(place)?;
            if chunk.text.len() - start > limits::CELL_BYTES {
                return Err(place(limits::cell_too_long()));
            }
            if chunk.text.len() - row_start > limits::ROW_BYTES {
                return Err(place(limits::row_too_long()));
            }
            chunk
                .cells
                .push(kind.map_or(Span::NULL, |kind| Span::of_kind(start..chunk.text.len(), kind)));
        }
        chunk.end_row(self.rows_read);
        Ok(true)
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
        &self.names
    }

    /// Columns are read side by side, so the share of rows stands in for a position.
    fn bytes_read(&self) -> u64 {
        (u128::from(self.store.len) * u128::from(self.rows_read))
            .checked_div(u128::from(self.total_rows))
            .map_or(self.store.len, |bytes| bytes as u64)
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        chunk.fill(options, |chunk| self.read_row(chunk))
    }
}
