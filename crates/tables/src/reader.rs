//! The reader that callers see, over every format.

use crate::chunk::Chunk;
use crate::header;
use crate::options::ReadOptions;
use crate::parallel::{Pieces, Stretch};
use crate::source::{Source, Table};
use crate::store::Store;
use hushgrid_files::{Claim, Error, Fault};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsFd;
use std::path::Path;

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
/// `while let Some(chunk) = reader.next()`. While it lasts, no output can replace its files.
pub struct Reader {
    name: String,
    options: ReadOptions,
    /// `None` for a pipe that is read once.
    source: Option<Source>,
    table: Box<dyn Table>,
    rows: u64,
    ended: bool,
    _claim: Option<Claim>,
}

impl Reader {
    /// Opens a file, a folder of parts, or standard input for `-`, and reads its header.
    ///
    /// Fails if a required column is missing, or if any named column is there twice.
    pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Self, Error> {
        let path = path.as_ref();
        let (name, claim, file) = if path == Path::new("-") {
            // As a file, `< FILE` needs no copy.
            let file = io::stdin().as_fd().try_clone_to_owned().map(File::from);
            ("standard input".to_owned(), Claim::stdin()?, file)
        } else {
            (path.display().to_string(), Claim::reading(path)?, File::open(path))
        };
        let mut file = file.map_err(|error| Fault::from(error).in_file(&name))?;
        let reader = match file.metadata() {
            Ok(found) if found.is_dir() => Self::new(&name, options, Ok(Source::of_folder(path)?)),
            Ok(found) if found.is_file() && found.len() > 0 && is_at_start(&mut file) => {
                let source = Store::of_file(file).map_err(Fault::from);
                Self::new(&name, options, source.and_then(|store| Source::of(store, options)))
            }
            _ => Self::from_stream(&name, file, options),
        };
        Ok(Self { _claim: Some(claim), ..reader? })
    }

    /// Like [`open`](Self::open), for any stream of bytes. Errors call it `name`.
    ///
    /// If it is not text, or [`ReadOptions::rewindable`] is set, it is first read to its end and
    /// copied: to memory up to 16 MiB, and past that to an unnamed, encrypted temporary file.
    pub fn from_stream(
        name: &str,
        stream: impl Read + Send + 'static,
        options: &ReadOptions,
    ) -> Result<Self, Error> {
        let opened = Source::of_pipe(Box::new(stream), options);
        let (source, table) = opened.map_err(|fault| fault.in_file(name))?;
        Self::with_table(name, options, source, table)
    }

    fn new(
        name: &str,
        options: &ReadOptions,
        source: Result<Source, Fault>,
    ) -> Result<Self, Error> {
        let opened = source.and_then(|source| Ok((source.table(options, &[])?, source)));
        let (table, source) = opened.map_err(|fault| fault.in_file(name))?;
        Self::with_table(name, options, Some(source), table)
    }

    fn with_table(
        name: &str,
        options: &ReadOptions,
        source: Option<Source>,
        table: Box<dyn Table>,
    ) -> Result<Self, Error> {
        header::check(&*table, options).map_err(|fault| fault.in_file(name))?;
        let (name, options) = (name.to_owned(), options.clone());
        Ok(Self { name, options, source, table, rows: 0, ended: false, _claim: None })
    }

    /// What messages should call this input: its path, or `standard input`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The column names, as the file spells them.
    ///
    /// A column first met in a later part, or in JSON Lines after the opening 1 MiB, is added at
    /// the end when it is read. Indexes never change, and the list is complete after one pass.
    pub fn header(&self) -> &[String] {
        self.table.names()
    }

    /// The index of a column, whatever its case. The error for a missing one lists those found.
    pub fn column(&self, name: &str) -> Result<usize, Error> {
        header::column(&*self.table, name).map_err(|fault| fault.in_file(&self.name))
    }

    /// The index of a column that may be absent. Two columns of that name are an error.
    pub fn find_column(&self, name: &str) -> Result<Option<usize>, Error> {
        header::find_column(&*self.table, name).map_err(|fault| fault.in_file(&self.name))
    }

    /// How far this pass has come.
    pub fn progress(&self) -> Progress {
        let total_bytes = self.source.as_ref().map(Source::bytes);
        Progress { rows: self.rows, bytes_read: self.table.bytes_read(), total_bytes }
    }

    /// What this pass had to guess, such as the encoding, in sentences that the user must see.
    /// Ask at its end.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.table.warnings().into_iter();
        warnings.map(|warning| format!("{}: {warning}", self.name)).collect()
    }

    /// Starts another pass, which gives the same rows under the same column indexes.
    ///
    /// A pipe needs [`ReadOptions::rewindable`]. A file that was written to since it was opened
    /// is an error, here and at the end of every pass.
    pub fn rewind(&mut self) -> Result<(), Error> {
        let restart = || {
            let source = self.source.as_ref();
            let source = source.ok_or_else(|| Fault::new("a pipe cannot be read twice"))?;
            source.check_unchanged()?;
            source.table(&self.options, self.header())
        };
        self.table = restart().map_err(|fault| fault.in_file(&self.name))?;
        (self.rows, self.ended) = (0, false);
        Ok(())
    }

    /// From here on, leaves binary cells as bytes: see [`ReadOptions::keeps_binary`].
    pub fn keep_binary(&mut self) {
        self.options.keeps_binary = true;
    }

    /// The size of a chunk that was asked for.
    pub fn chunk_bytes(&self) -> usize {
        self.options.most_bytes()
    }

    pub(crate) fn pieces(&self) -> Option<Pieces> {
        self.table.pieces(&self.options).filter(|_| !self.ended)
    }

    pub(crate) fn accept(&mut self, chunk: &mut Chunk, stretch: &Stretch) -> bool {
        let is_next = self.table.accept(chunk, stretch);
        if is_next {
            chunk.first_row = self.rows;
            self.rows += chunk.len() as u64;
        }
        is_next
    }

    /// The next chunk, in the memory of an old one.
    pub(crate) fn next_in(&mut self, spare: Chunk) -> Option<Result<Chunk, Error>> {
        let chunk = self.read_chunk(spare);
        self.ended |= chunk.is_err();
        chunk.map_err(|fault| fault.in_file(&self.name)).transpose()
    }

    fn read_chunk(&mut self, mut chunk: Chunk) -> Result<Option<Chunk>, Fault> {
        chunk.start(self.options.keeps_binary);
        chunk.first_row = self.rows;
        while !self.ended && chunk.is_empty() {
            if !self.table.fill(&mut chunk, &self.options)? {
                self.ended = true;
                self.source.iter().try_for_each(Source::check_unchanged)?;
            }
        }
        self.rows += chunk.len() as u64;
        Ok((!chunk.is_empty()).then_some(chunk))
    }
}

impl Iterator for Reader {
    type Item = Result<Chunk, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_in(Chunk::default())
    }
}

fn is_at_start(file: &mut File) -> bool {
    file.stream_position().is_ok_and(|position| position == 0)
}
