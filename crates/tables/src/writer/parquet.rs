//! Rows of text to Parquet.

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use std::io::{self, Write};
use std::sync::Arc;

/// A row group is written once its cells take this much memory.
const GROUP_BYTES: usize = 16 << 20;
const BATCH_CELLS: usize = 1024;

pub(super) struct ParquetRows<W: Write + Send> {
    /// It waits here for the header.
    sink: Option<W>,
    file: Option<SerializedFileWriter<W>>,
    /// For each column, the text of the rows that are held, and where each cell ends.
    columns: Vec<(Vec<u8>, Vec<usize>)>,
    bytes_held: usize,
}

/// Keeps the kind of a failed write, such as a closed pipe.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}

impl<W: Write + Send> ParquetRows<W> {
    pub fn new(sink: W) -> Self {
        Self { sink: Some(sink), file: None, columns: Vec::new(), bytes_held: 0 }
    }

    pub fn has_header(&self) -> bool {
        self.sink.is_none()
    }

    pub fn start(&mut self, names: &[String]) -> io::Result<()> {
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
        let open = |sink| SerializedFileWriter::new(sink, schema.into(), properties.into());
        self.file = self.sink.take().map(open).transpose().map_err(to_io)?;
        self.columns = vec![Default::default(); names.len()];
        Ok(())
    }

    pub fn push(&mut self, cells: &[String]) -> io::Result<()> {
        super::check_width(cells, self.columns.len())?;
        for ((text, ends), cell) in self.columns.iter_mut().zip(cells) {
            text.extend_from_slice(cell.as_bytes());
            ends.push(text.len());
            self.bytes_held += cell.len() + size_of::<usize>();
        }
        if self.bytes_held < GROUP_BYTES { Ok(()) } else { self.write_group().map_err(to_io) }
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.write_group().map_err(to_io)?;
        let file = self.file.ok_or_else(|| io::Error::other("the table has no header"))?;
        file.into_inner().map_err(to_io)
    }

    fn write_group(&mut self) -> Result<()> {
        let Some(file) = self.file.as_mut().filter(|_| self.bytes_held > 0) else { return Ok(()) };
        let (mut group, mut held) = (file.next_row_group()?, self.columns.iter_mut());
        while let (Some(mut column), Some(cells)) = (group.next_column()?, held.next()) {
            let (text, ends) = std::mem::take(cells);
            let (text, mut start) = (Bytes::from(text), 0);
            for ends in ends.chunks(BATCH_CELLS) {
                let cell =
                    |&end| ByteArray::from(text.slice(std::mem::replace(&mut start, end)..end));
                let (cells, present) = (Vec::from_iter(ends.iter().map(cell)), [1; BATCH_CELLS]);
                column.typed::<ByteArrayType>().write_batch(
                    &cells,
                    Some(&present[..cells.len()]),
                    None,
                )?;
            }
            column.close()?;
        }
        self.bytes_held = 0;
        group.close().map(drop)
    }
}
