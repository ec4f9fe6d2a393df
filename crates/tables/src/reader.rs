//! The reader that callers see, over every format.

use crate::chunk::Chunk;
use crate::delimited::Delimited;
use crate::header;
use crate::json_lines::{JsonLines, looks_like_json};
use crate::options::{Format, ReadOptions};
use crate::parquet::Parquet;
use crate::source::{Store, Stream};
use crate::text::TextWindow;
use hushgrid_files::{Error, Fault};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::sync::Arc;

const MOST_CHUNK_BYTES: usize = 1 << 30;

/// One pass over a table in some format.
pub(crate) trait Table: Send {
    fn names(&self) -> &[String];

    fn header_line(&self) -> Option<u64> {
        None
    }

    fn bytes_read(&self) -> u64;

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault>;
}

/// How far a pass has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    /// Rows given out.
    pub rows: u64,
    /// Bytes taken from the source, a little ahead of the rows given out.
    pub bytes_read: u64,
    /// The source's size, unless it is a pipe that is being streamed.
    pub total_bytes: Option<u64>,
}

/// A table being read: an iterator of [`Chunk`]s, which ends after its first error.
///
/// To ask for [`progress`](Self::progress) on the way, loop with
/// `while let Some(chunk) = reader.next()`.
pub struct Reader {
    name: String,
    options: ReadOptions,
    /// `None` for a pipe that is read once.
    store: Option<Arc<Store>>,
    table: Box<dyn Table>,
    rows: u64,
    ended: bool,
}

impl Reader {
    /// Opens a file, or standard input for `-`, and reads its header.
    ///
    /// Fails if a required column is missing, or if any named column is there twice.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        if path == Path::new("-") {
            return match redirected_stdin() {
                Some(file) => Self::from_file("standard input", file, options),
                None => Self::from_stream("standard input", io::stdin(), options),
            };
        }
        let name = path.display().to_string();
        let file = File::open(path).map_err(|error| Fault::from(error).in_file(&name))?;
        Self::from_file(&name, file, options)
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    ///
    /// If it is Parquet, or [`ReadOptions::rewindable`] is set, it is first read to its end and
    /// copied: to memory up to 16 MiB, and past that to an unnamed, encrypted temporary file.
    pub fn from_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let start = || {
            let (is_parquet, stream) = peek_parquet(Box::new(stream), options)?;
            if is_parquet || options.rewindable {
                let store = Store::copy_of(stream)?;
                Ok((stored_table(&store, options, &[])?, Some(store)))
            } else {
                Ok((text_table(stream, options, &[])?, None))
            }
        };
        let (table, store) = start().map_err(|fault: Fault| fault.in_file(name))?;
        Self::new(name, options, table, store)
    }

    fn from_file(name: &str, mut file: File, options: &ReadOptions) -> Result<Self, Error> {
        let is_regular = file.metadata().is_ok_and(|found| found.is_file() && found.len() > 0);
        if !is_regular || file.stream_position().ok() != Some(0) {
            return Self::from_stream(name, file, options);
        }
        let store = Store::of_file(file).map_err(|error| Fault::from(error).in_file(name))?;
        let table = stored_table(&store, options, &[]).map_err(|fault| fault.in_file(name))?;
        Self::new(name, options, table, Some(store))
    }

    fn new(
        name: &str,
        options: &ReadOptions,
        table: Box<dyn Table>,
        store: Option<Arc<Store>>,
    ) -> Result<Self, Error> {
        let reader = Self {
            name: name.to_owned(),
            options: options.clone(),
            store,
            table,
            rows: 0,
            ended: false,
        };
        for column in &options.required {
            reader.column(column)?;
        }
        for column in &options.optional {
            reader.find_column(column)?;
        }
        Ok(reader)
    }

    /// What messages should call this input: its path, or `standard input`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The column names, as the file spells them.
    ///
    /// In JSON Lines, a key first met after the opening 1 MiB is added at the end when it is
    /// read. Indexes never change, and the list is complete after one pass.
    pub fn header(&self) -> &[String] {
        self.table.names()
    }

    /// The index of a column, whatever its case. The error for a missing one lists those found.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        self.find_column(name)?
            .ok_or_else(|| self.header_error(header::missing(self.header(), name)))
    }

    /// The index of a column that may be absent. Two columns of that name are an error.
    pub fn find_column(&self, name: &str) -> Result<Option<usize>, Error> {
        header::find(self.header(), name).map_err(|fault| self.header_error(fault))
    }

    /// How far this pass has come.
    pub fn progress(&self) -> Progress {
        let total_bytes = self.store.as_ref().map(|store| store.len);
        Progress { rows: self.rows, bytes_read: self.table.bytes_read(), total_bytes }
    }

    /// Starts another pass, which gives the same rows under the same column indexes.
    ///
    /// A pipe needs [`ReadOptions::rewindable`]. A file that was written to since it was opened
    /// is an error, here and at the end of every pass.
    pub fn rewind(&mut self) -> Result<(), Error> {
        let restart = || {
            let store =
                self.store.as_ref().ok_or_else(|| Fault::new("a pipe cannot be read twice"))?;
            self.check_unchanged()?;
            stored_table(store, &self.options, self.header())
        };
        self.table = restart().map_err(|fault| fault.in_file(&self.name))?;
        (self.rows, self.ended) = (0, false);
        Ok(())
    }

    fn header_error(&self, fault: Fault) -> Error {
        self.table.header_line().into_iter().fold(fault, Fault::at).in_file(&self.name)
    }

    fn check_unchanged(&self) -> Result<(), Fault> {
        match &self.store {
            Some(store) if store.has_changed()? => {
                Err(Fault::new("the file changed while it was being read"))
            }
            _ => Ok(()),
        }
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>, Fault> {
        let most_bytes = self.options.chunk_bytes.min(MOST_CHUNK_BYTES);
        let mut chunk = Chunk::default();
        chunk.first_row = self.rows;
        while !self.ended {
            if !self.table.read_row(&mut chunk)? {
                self.ended = true;
                self.check_unchanged()?;
            } else if chunk.len() >= self.options.chunk_rows || chunk.bytes() >= most_bytes {
                break;
            }
        }
        self.rows += chunk.len() as u64;
        Ok((!chunk.is_empty()).then_some(chunk))
    }
}

impl Iterator for Reader {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.read_chunk();
        self.ended |= chunk.is_err();
        chunk.map_err(|fault| fault.in_file(&self.name)).transpose()
    }
}

/// Standard input as a file, so that `< FILE` needs no copy.
fn redirected_stdin() -> Option<File> {
    #[cfg(unix)]
    return std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned().ok().map(File::from);
    #[cfg(not(unix))]
    None
}

fn peek_parquet(mut stream: Stream, options: &ReadOptions) -> Result<(bool, Stream), Fault> {
    let mut start = Vec::new();
    stream.by_ref().take(5).read_to_end(&mut start)?;
    // The byte after the magic tells Parquet from a CSV file whose first column is `PAR1`.
    let has_magic = matches!(start[..], [b'P', b'A', b'R', b'1', next] if next < b' ' && !next.is_ascii_whitespace());
    let is_parquet = options.format.map_or(has_magic, |format| format == Format::Parquet);
    Ok((is_parquet, Box::new(io::Cursor::new(start).chain(stream))))
}

fn stored_table(
    store: &Arc<Store>,
    options: &ReadOptions,
    known: &[String],
) -> Result<Box<dyn Table>, Fault> {
    match peek_parquet(Box::new(store.read_from(0)), options)? {
        (true, _) => Ok(Box::new(Parquet::new(store, options)?)),
        (false, stream) => text_table(stream, options, known),
    }
}

fn text_table(
    stream: Stream,
    options: &ReadOptions,
    known: &[String],
) -> Result<Box<dyn Table>, Fault> {
    let mut window = TextWindow::new(stream, options.encoding)?;
    window.look_ahead(1024)?;
    let is_json = match options.format {
        Some(format) => format == Format::JsonLines,
        None => looks_like_json(window.rest()),
    };
    Ok(if is_json {
        Box::new(JsonLines::new(window, options, known)?)
    } else {
        Box::new(Delimited::new(window, options)?)
    })
}
