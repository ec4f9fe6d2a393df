//! Walking one column of a row group, a cell at a time.

use super::guard::damaged;
use super::spelling::{Meaning, Spell};
use crate::chunk::CellKind;
use crate::limits;
use hushgrid_files::Fault;
use parquet::basic::Repetition;
use parquet::column::page::PageReader;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::DataType;
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type};
use std::sync::Arc;

pub(super) trait Column: Send {
    /// Decodes the next `rows` rows. Their values settle a `meaning` that was left open.
    fn load(&mut self, rows: usize, meaning: &mut Meaning) -> Result<(), Fault>;

    /// Appends the next cell to `out`, or gives `None` for a null.
    fn spell_next(&mut self, out: &mut String) -> Result<Option<CellKind>, Fault>;

    /// Takes the next cell only if it is plain bytes.
    fn next_binary(&mut self) -> Option<&[u8]>;

    fn skip(&mut self, rows: usize) -> Result<(), Fault>;
}

/// The schema's column `number`, after the first `skip` rows of these pages.
pub(super) fn open(
    pages: Box<dyn PageReader>,
    schema: &SchemaDescriptor,
    number: usize,
    skip: u64,
) -> Result<Box<dyn Column>, Fault> {
    let (leaf, root) = (schema.column(number), schema.get_column_root(number));
    let lists = list_levels(root, &leaf.path().parts()[1..]);
    if lists.len() != leaf.max_rep_level() as usize {
        return Err(damaged("two fields of a group have one name"));
    }
    let mut column = match get_column_reader(Arc::clone(&leaf), pages) {
        ColumnReader::BoolColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::Int32ColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::Int64ColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::Int96ColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::FloatColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::DoubleColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::ByteArrayColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
        ColumnReader::FixedLenByteArrayColumnReader(reader) => Cursor::boxed(reader, leaf, lists),
    };
    column.skip(skip as usize).map(|()| column)
}

/// For each list on the path from `root`, the definition level from which it has an item.
fn list_levels(root: &Type, path: &[String]) -> Vec<i16> {
    let mut names = path.iter();
    let fields = std::iter::successors(Some(root), |field| {
        let name = names.next()?;
        field.get_fields().iter().map(|child| &**child).find(|child| child.name() == name)
    });
    let repetitions = fields.map(|field| field.get_basic_info().repetition());
    let levels = (1..).zip(repetitions.filter(|&repetition| repetition != Repetition::REQUIRED));
    levels.filter(|&(_, kind)| kind == Repetition::REPEATED).map(|(level, _)| level).collect()
}

struct Cursor<T: DataType> {
    reader: ColumnReaderImpl<T>,
    leaf: ColumnDescPtr,
    meaning: Meaning,
    lists: Vec<i16>,
    /// Empty when the column has no nulls, as `repetitions` is when it has no lists.
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Vec<T::T>,
    next_level: usize,
    next_value: usize,
}

impl<T: DataType<T: Spell>> Cursor<T> {
    fn boxed(reader: ColumnReaderImpl<T>, leaf: ColumnDescPtr, lists: Vec<i16>) -> Box<dyn Column> {
        Box::new(Self {
            reader,
            meaning: Meaning::Plain,
            lists,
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

    fn spell_value(&mut self, out: &mut String) -> Result<Option<CellKind>, Fault> {
        let is_null = self.definition() != self.leaf.max_def_level();
        self.next_level += 1;
        if is_null {
            return Ok(None);
        }
        let value =
            self.values.get(self.next_value).ok_or_else(|| damaged("a value is missing"))?;
        self.next_value += 1;
        value.spell(self.meaning, out).map(Some)
    }

    /// Spells a list as a JSON array of strings, or of further arrays.
    fn spell_list(&mut self, out: &mut String) -> Result<Option<CellKind>, Fault> {
        if self.definition() + 1 < self.lists[0] {
            self.next_level += 1;
            return Ok(None);
        }
        let (start, mut item, mut open) = (out.len(), String::new(), 0);
        loop {
            while self.lists.get(open).is_some_and(|&level| self.definition() >= level) {
                out.push('[');
                open += 1;
            }
            if let Some(&level) = self.lists.get(open) {
                out.push_str(if self.definition() + 1 == level { "[]" } else { "null" });
                self.next_level += 1;
            } else {
                item.clear();
                let item = self.spell_value(&mut item)?.map(|_| &item);
                out.push_str(&serde_json::to_string(&item).map_err(Fault::new)?);
            }
            if out.len() - start > limits::CELL_BYTES {
                return Err(limits::cell_too_long());
            }
            // The next entry's repetition level is the number of lists that it continues.
            let continued =
                self.repetitions.get(self.next_level).map_or(0, |&level| level as usize);
            let closed =
                open.checked_sub(continued).ok_or_else(|| damaged("a list has no start"))?;
            out.extend(std::iter::repeat_n(']', closed));
            open = continued;
            if open == 0 {
                return Ok(Some(CellKind::Text));
            }
            out.push(',');
        }
    }
}

impl<T: DataType<T: Spell>> Column for Cursor<T> {
    fn load(&mut self, rows: usize, meaning: &mut Meaning) -> Result<(), Fault> {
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
        *meaning = meaning.settled_by(&self.values);
        self.meaning = *meaning;
        if found == rows { Ok(()) } else { Err(damaged("a column ends early")) }
    }

    fn spell_next(&mut self, out: &mut String) -> Result<Option<CellKind>, Fault> {
        if self.lists.is_empty() { self.spell_value(out) } else { self.spell_list(out) }
    }

    fn next_binary(&mut self) -> Option<&[u8]> {
        let is_plain = self.lists.is_empty()
            && matches!(self.meaning, Meaning::Plain)
            && self.definition() == self.leaf.max_def_level();
        let bytes = self.values.get(self.next_value).filter(|_| is_plain)?.bytes()?;
        (self.next_level, self.next_value) = (self.next_level + 1, self.next_value + 1);
        Some(bytes)
    }

    fn skip(&mut self, rows: usize) -> Result<(), Fault> {
        let skipped = self.reader.skip_records(rows).map_err(damaged)?;
        if skipped == rows { Ok(()) } else { Err(damaged("a column ends early")) }
    }
}
