//! Walking one column of a row group, a cell at a time.

use super::guard::{self, damaged};
use super::spelling::{Meaning, Spell};
use crate::limits;
use crate::source::Store;
use hushgrid_files::Fault;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::schema::types::ColumnDescPtr;
use std::sync::Arc;

pub(super) trait Column: Send {
    /// Decodes the next `rows` rows.
    fn load(&mut self, rows: usize) -> Result<(), Fault>;

    /// Appends the next cell to `out`, or gives `false` for a null.
    fn spell_next(&mut self, out: &mut String) -> Result<bool, Fault>;
}

pub(super) fn open(
    store: &Arc<Store>,
    chunk: &ColumnChunkMetaData,
) -> Result<Box<dyn Column>, Fault> {
    let leaf = chunk.column_descr_ptr();
    if leaf.max_rep_level() > 1 {
        let name = super::name_of(&leaf);
        return Err(Fault::new(format!(
            "column {name:?} holds lists of lists; drop or flatten it"
        )));
    }
    Ok(match get_column_reader(Arc::clone(&leaf), guard::pages(store, chunk)?) {
        ColumnReader::BoolColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::Int32ColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::Int64ColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::Int96ColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::FloatColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::DoubleColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::ByteArrayColumnReader(reader) => Cursor::boxed(reader, leaf),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => Cursor::boxed(reader, leaf),
    })
}

struct Cursor<T: DataType> {
    reader: ColumnReaderImpl<T>,
    leaf: ColumnDescPtr,
    meaning: Meaning,
    /// Empty when the column has no nulls, as `repetitions` is when it has no lists.
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Vec<T::T>,
    next_level: usize,
    next_value: usize,
}

impl<T: DataType<T: Spell>> Cursor<T> {
    fn boxed(reader: ColumnReaderImpl<T>, leaf: ColumnDescPtr) -> Box<dyn Column> {
        Box::new(Self {
            reader,
            meaning: Meaning::of(&leaf),
            leaf,
            definitions: Vec::new(),
            repetitions: Vec::new(),
            values: Vec::new(),
            next_level: 0,
            next_value: 0,
        })
    }

    fn definition(&self) -> i16 {
        self.definitions.get(self.next_level).copied().unwrap_or(0)
    }

    fn spell_value(&mut self, out: &mut String) -> Result<bool, Fault> {
        let is_null = self.definition() != self.leaf.max_def_level();
        self.next_level += 1;
        if is_null {
            return Ok(false);
        }
        let value =
            self.values.get(self.next_value).ok_or_else(|| damaged("a value is missing"))?;
        self.next_value += 1;
        value.spell(self.meaning, out).map(|()| true)
    }

    /// Spells a list as a JSON array of strings.
    fn spell_list(&mut self, out: &mut String) -> Result<bool, Fault> {
        let has_items = self.leaf.repeated_ancestor_def_level();
        if self.definition() < has_items {
            let is_empty = self.definition() + 1 == has_items;
            self.next_level += 1;
            out.push_str(if is_empty { "[]" } else { "" });
            return Ok(is_empty);
        }
        let (start, mut item) = (out.len(), String::new());
        while out.len() == start || self.repetitions.get(self.next_level) == Some(&1) {
            out.push(if out.len() == start { '[' } else { ',' });
            item.clear();
            let item = self.spell_value(&mut item)?.then_some(&item);
            out.push_str(&serde_json::to_string(&item).map_err(Fault::new)?);
            if out.len() - start > limits::CELL_BYTES {
                return Err(limits::cell_too_long());
            }
        }
        out.push(']');
        Ok(true)
    }
}

impl<T: DataType<T: Spell>> Column for Cursor<T> {
    fn load(&mut self, rows: usize) -> Result<(), Fault> {
        self.definitions.clear();
        self.repetitions.clear();
        self.values.clear();
        (self.next_level, self.next_value) = (0, 0);
        let (found, _, _) = self
            .reader
            .read_records(
                rows,
                Some(&mut self.definitions),
                Some(&mut self.repetitions),
                &mut self.values,
            )
            .map_err(damaged)?;
        if found == rows { Ok(()) } else { Err(damaged("a column ends early")) }
    }

    fn spell_next(&mut self, out: &mut String) -> Result<bool, Fault> {
        if self.leaf.max_rep_level() == 0 { self.spell_value(out) } else { self.spell_list(out) }
    }
}
