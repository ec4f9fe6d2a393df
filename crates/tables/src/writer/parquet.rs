//! Rows of text to Parquet.

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::{ColumnCloseResult, get_column_writer, get_typed_column_writer};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedPageWriter, TrackedWrite};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type};
use std::io::{self, Write};
use std::sync::Arc;

const BATCH_CELLS: usize = 1024;

pub(super) struct Schema(SchemaDescriptor, Arc<WriterProperties>);

/// The rows of a group to be.
#[derive(Default)]
pub(super) struct Cells {
    /// For each column its text, and where each cell ends.
    columns: Vec<(Vec<u8>, Vec<usize>)>,
    pub bytes: usize,
}

/// A row group's columns, compressed.
pub(super) struct Group(Vec<(Bytes, ColumnCloseResult)>);

pub(super) struct ParquetFile<W: Write + Send>(SerializedFileWriter<W>);

/// Keeps the kind of a failed write, such as a closed pipe.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}

impl Schema {
    pub fn new(names: &[String]) -> io::Result<Self> {
        let column = |name: &String| {
            let column = Type::primitive_type_builder(name, Physical::BYTE_ARRAY)
                .with_logical_type(Some(LogicalType::String))
                .with_repetition(Repetition::OPTIONAL);
            column.build().map(Arc::new)
        };
        let fields = names.iter().map(column).collect::<Result<_>>().map_err(to_io)?;
        let schema =
            Type::group_type_builder("schema").with_fields(fields).build().map_err(to_io)?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(Self(SchemaDescriptor::new(schema.into()), properties.into()))
    }

    pub fn encode(&self, cells: Cells) -> io::Result<Group> {
        let encode = |(leaf, (text, ends)): (&ColumnDescPtr, (Vec<u8>, Vec<usize>))| {
            let (mut sink, text, mut start) = (TrackedWrite::new(Vec::new()), Bytes::from(text), 0);
            let pages = Box::new(SerializedPageWriter::new(&mut sink));
            let column = get_column_writer(Arc::clone(leaf), Arc::clone(&self.1), pages);
            let mut column = get_typed_column_writer::<ByteArrayType>(column);
            for ends in ends.chunks(BATCH_CELLS) {
                let cell =
                    |&end| ByteArray::from(text.slice(std::mem::replace(&mut start, end)..end));
                let (cells, present) = (Vec::from_iter(ends.iter().map(cell)), [1; BATCH_CELLS]);
                column.write_batch(&cells, Some(&present[..cells.len()]), None)?;
            }
            let closed = column.close()?;
            Ok((Bytes::from(sink.into_inner()?), closed))
        };
        let columns = self.0.columns().iter().zip(cells.columns).map(encode);
        columns.collect::<Result<_>>().map(Group).map_err(to_io)
    }
}

impl Cells {
    pub fn push(&mut self, cells: &[String]) {
        self.columns.resize(cells.len(), Default::default());
        for ((text, ends), cell) in self.columns.iter_mut().zip(cells) {
            text.extend_from_slice(cell.as_bytes());
            ends.push(text.len());
            self.bytes += cell.len() + size_of::<usize>();
        }
    }
}

impl<W: Write + Send> ParquetFile<W> {
    pub fn new(sink: W, Schema(schema, properties): &Schema) -> io::Result<Self> {
        SerializedFileWriter::new(sink, schema.root_schema_ptr(), Arc::clone(properties))
            .map(Self)
            .map_err(to_io)
    }

    pub fn append(&mut self, Group(columns): Group) -> io::Result<()> {
        let mut group = self.0.next_row_group().map_err(to_io)?;
        let add = |(bytes, closed)| group.append_column(&bytes, closed);
        columns.into_iter().try_for_each(add).and_then(|()| group.close().map(drop)).map_err(to_io)
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(to_io)
    }
}
