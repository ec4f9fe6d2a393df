//! Telling what an input holds, and starting a pass over it.

use crate::chunk::Chunk;
use crate::delimited::Delimited;
use crate::json_lines::{JsonLines, looks_like_json};
use crate::limits::EXPANDED_BYTES;
use crate::options::{Format, ReadOptions};
use crate::parallel::{Pieces, Stretch};
use crate::parquet::{self, Parquet};
use crate::parts::{Part, Parts};
use crate::store::{Store, Tally};
use crate::text::TextWindow;
use crate::workbook::{Sheet, SheetRows};
use hushgrid_files::{Error, Fault, Stream, decompress, peek};
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

/// One pass over a table in some format.
pub(crate) trait Table: Send {
    fn names(&self) -> &[String];

    /// Says where the header is, in a fault about it.
    fn at_header(&self, fault: Fault) -> Fault {
        fault
    }

    fn bytes_read(&self) -> u64;

    fn warnings(&self) -> Vec<String>;

    /// Puts the next rows, if any, into an empty chunk. Gives `false` at the end.
    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault>;

    /// Some of the coming rows as pieces, if they can be read out of turn.
    fn pieces(&self, _options: &ReadOptions) -> Option<Pieces> {
        None
    }

    /// Moves past a piece and completes its chunk, if those are the rows that come next.
    fn accept(&mut self, _chunk: &mut Chunk, _stretch: &Stretch) -> bool {
        false
    }
}

/// A table that can be read any number of times.
pub(crate) enum Source {
    /// It may be compressed, and is then decompressed on each pass.
    Text(Arc<Store>),
    Parquet(Arc<Store>),
    Sheet(Arc<Sheet>),
    Parts(Arc<[Part]>),
}

enum Content {
    Text,
    Parquet,
    Workbook,
}

impl Source {
    pub fn of(store: Arc<Store>, options: &ReadOptions) -> Result<Self, Fault> {
        match identify(Box::new(store.read_from(0)), options)? {
            (Content::Text, ..) => Ok(Self::Text(store)),
            (content, stream, true) => Self::binary(content, expanded(stream)?, options),
            (content, _, false) => Self::binary(content, store, options),
        }
    }

    pub fn of_folder(folder: &Path) -> Result<Self, Error> {
        Ok(Self::Parts(Part::all_in(folder)?.into()))
    }

    /// The first pass, and the source of further ones if the pipe was copied.
    pub fn of_pipe(
        stream: Stream,
        options: &ReadOptions,
    ) -> Result<(Option<Self>, Box<dyn Table>), Fault> {
        let source = if options.rewindable {
            Self::of(Store::copy_of(stream)?, options)?
        } else {
            let (stream, tally) = Tally::of(stream);
            match identify(stream, options)? {
                (Content::Text, text, _) => {
                    let window = TextWindow::new(text, tally, None, options.encoding)?;
                    return Ok((None, text_table(window, options, &[])?));
                }
                (content, stream, true) => Self::binary(content, expanded(stream)?, options)?,
                (content, stream, false) => {
                    Self::binary(content, Store::copy_of(stream)?, options)?
                }
            }
        };
        let table = source.table(options, &[])?;
        Ok((Some(source), table))
    }

    fn binary(content: Content, store: Arc<Store>, options: &ReadOptions) -> Result<Self, Fault> {
        if matches!(content, Content::Workbook) {
            return Ok(Self::Sheet(Arc::new(Sheet::read(&store, options)?)));
        }
        Ok(match &parquet::joined_files(&store)?[..] {
            [_] => Self::Parquet(store),
            files => Self::Parts((1..).zip(files).map(|(n, file)| Part::joined(n, file)).collect()),
        })
    }

    /// `known` holds the columns met in an earlier pass, which keep their places.
    pub fn table(&self, options: &ReadOptions, known: &[String]) -> Result<Box<dyn Table>, Fault> {
        Ok(match self {
            Self::Text(store) => {
                let (stream, tally) = Tally::of(Box::new(store.read_from(0)));
                let (text, compression) = decompress(stream)?;
                let plain = compression.is_none().then(|| Arc::clone(store));
                text_table(TextWindow::new(text, tally, plain, options.encoding)?, options, known)?
            }
            Self::Parquet(store) => Box::new(Parquet::new(store, options)?),
            Self::Sheet(sheet) => Box::new(SheetRows::new(sheet, options)),
            Self::Parts(parts) => Box::new(Parts::new(parts, options, known)?),
        })
    }

    pub fn bytes(&self) -> u64 {
        match self {
            Self::Text(store) | Self::Parquet(store) => store.len,
            Self::Sheet(sheet) => sheet.file_bytes,
            Self::Parts(parts) => parts.iter().map(|part| part.bytes).sum(),
        }
    }

    pub fn check_unchanged(&self) -> Result<(), Fault> {
        match self {
            Self::Text(store) | Self::Parquet(store) => store.check_unchanged(),
            // It was read whole, once.
            Self::Sheet(_) => Ok(()),
            Self::Parts(parts) => parts.iter().try_for_each(Part::check_unchanged),
        }
    }
}

/// What a stream holds, its content, and whether that had to be decompressed.
fn identify(stream: Stream, options: &ReadOptions) -> Result<(Content, Stream, bool), Fault> {
    let (stream, compression) = decompress(stream)?;
    let (start, stream) = peek(stream, 5)?;
    let content = match (options.format, &start[..]) {
        (Some(Format::Parquet), _) => Content::Parquet,
        (Some(Format::Xlsx), _) | (None, [b'P', b'K', 3, 4, ..]) => Content::Workbook,
        // The byte after the magic tells Parquet from a CSV file whose first column is `PAR1`.
        (None, &[b'P', b'A', b'R', b'1', next]) if next < b' ' && !next.is_ascii_whitespace() => {
            Content::Parquet
        }
        _ => Content::Text,
    };
    Ok((content, stream, compression.is_some()))
}

/// A copy of what a compressed file holds, for a format that cannot be read as a stream.
fn expanded(content: Stream) -> Result<Arc<Store>, Fault> {
    let store = Store::copy_of(Box::new(content.take(EXPANDED_BYTES + 1)))?;
    if store.len > EXPANDED_BYTES {
        let limit = EXPANDED_BYTES >> 30;
        return Err(Fault::new(format!("it expands past the limit of {limit} GiB; decompress it")));
    }
    Ok(store)
}

fn text_table(
    window: TextWindow,
    options: &ReadOptions,
    known: &[String],
) -> Result<Box<dyn Table>, Fault> {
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
