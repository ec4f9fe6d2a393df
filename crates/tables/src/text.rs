//! Bytes in any supported encoding to a sliding window of UTF-8 text.

use crate::limits;
use crate::parallel::Stretch;
use crate::store::{Store, Tally};
use hushgrid_files::text::{Decoder, Encoding};
use hushgrid_files::{Fault, Stream, peek};
use std::io::Read;
use std::sync::Arc;

const BLOCK_BYTES: usize = 1 << 18;
/// This much of a file shows whether it is text.
const START_BYTES: usize = 1024;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Starts of files that are not text, and what to tell their owner.
const NOT_TEXT: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "this is an Excel workbook or a zip archive, not text"),
    (b"\xd0\xcf\x11\xe0", "this is an old or encrypted Excel workbook; save it as .xlsx or CSV"),
    (b"\xfd7zXZ\0", "this is xz data; decompress it, or pipe it through xzcat"),
    (b"%PDF-", "this is a PDF document, not a table"),
    (b"\xff\xfe\0\0", "this is UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "this is UTF-32 text; save it as UTF-8"),
];

/// A file whose bytes are its text, so that it can be read from anywhere.
pub(crate) struct Verbatim {
    pub store: Arc<Store>,
    /// Of the first byte that is not yet consumed.
    pub position: u64,
    /// The encoding is open until some byte is not.
    pub must_be_ascii: bool,
}

pub(crate) struct TextWindow {
    stream: Stream,
    tally: Tally,
    /// The stream's file, unless it is compressed or a pipe.
    plain: Option<Arc<Store>>,
    /// Where [`rest`](Self::rest) starts in that file, if it is UTF-8.
    position: u64,
    /// The bytes before those that `tally` counts.
    skipped: u64,
    block: Vec<u8>,
    decoder: Decoder,
    text: String,
    consumed: usize,
    stream_ended: bool,
    /// Why the text stops short. It is reported once the rows before it are read.
    undecodable: Option<String>,
    /// The line on which [`rest`](Self::rest) starts.
    pub line: u64,
}

impl TextWindow {
    pub fn new(
        stream: Stream,
        tally: Tally,
        plain: Option<Arc<Store>>,
        named: Option<Encoding>,
    ) -> Result<Self, Fault> {
        let (start, stream) = peek(stream, 8)?;
        if let Some((_, advice)) = NOT_TEXT.iter().find(|(magic, _)| start.starts_with(magic)) {
            return Err(Fault::new(advice));
        }
        let mut window = Self {
            stream,
            tally,
            plain,
            position: if start.starts_with(BYTE_ORDER_MARK) {
                BYTE_ORDER_MARK.len() as u64
            } else {
                0
            },
            skipped: 0,
            block: Vec::new(),
            decoder: Decoder::new(named),
            text: String::new(),
            consumed: 0,
            stream_ended: false,
            undecodable: None,
            line: 1,
        };
        window.look_ahead(START_BYTES)?;
        if looks_binary(&window.text.as_bytes()[..window.text.len().min(START_BYTES)]) {
            return Err(Fault::new(
                "this is binary data, not a table; if it is UTF-16 without a byte-order mark, \
                 give --encoding utf-16le or utf-16be",
            ));
        }
        Ok(window)
    }

    /// The text that is decoded and not yet consumed.
    pub fn rest(&self) -> &str {
        &self.text[self.consumed..]
    }

    /// Whether [`rest`](Self::rest) reaches the end of the input.
    pub fn is_complete(&self) -> bool {
        self.stream_ended && self.undecodable.is_none()
    }

    pub fn consume(&mut self, bytes: usize, lines: u64) {
        self.consumed += bytes;
        self.position += bytes as u64;
        self.line += lines;
    }

    pub fn verbatim(&self) -> Option<Verbatim> {
        let (store, must_be_ascii) = (self.plain.clone()?, !self.decoder.is_settled());
        let is_verbatim = (must_be_ascii || self.decoder.is_utf_8()) && self.undecodable.is_none();
        is_verbatim.then_some(Verbatim { store, position: self.position, must_be_ascii })
    }

    /// Goes on after a stretch of a [verbatim](Self::verbatim) file, if that starts with `rest`.
    pub fn pass_over(&mut self, stretch: &Stretch) -> bool {
        let Some(store) = self.plain.as_ref().filter(|_| stretch.range.start == self.position)
        else {
            return false;
        };
        (self.position, self.skipped) = (stretch.range.end, stretch.range.end);
        (self.stream, self.tally) = Tally::of(Box::new(store.read_from(self.position)));
        self.text.clear();
        self.decoder.forget_partial_character();
        (self.consumed, self.stream_ended, self.line) = (0, false, self.line + stretch.lines);
        true
    }

    pub fn bytes_read(&self) -> u64 {
        self.skipped + self.tally.bytes()
    }

    pub fn warnings(&self) -> Vec<String> {
        Vec::from_iter(self.decoder.guess().map(|encoding| {
            format!("it is not UTF-8, and is read as {encoding}; if that is wrong, give --encoding")
        }))
    }

    /// Reads on until `rest` holds `bytes`, or all that can be decoded.
    pub fn look_ahead(&mut self, bytes: usize) -> Result<(), Fault> {
        self.text.drain(..std::mem::take(&mut self.consumed));
        while self.text.len() < bytes && !self.stream_ended && self.undecodable.is_none() {
            self.block.clear();
            self.read_block()?;
            // The first character past ASCII may be the block's last.
            if !self.stream_ended && self.decoder.hinges_on(&self.block) {
                self.read_block()?;
            }
            if let Err(encoding) = self.decoder.push(&self.block, self.stream_ended, &mut self.text)
            {
                self.undecodable = Some(format!(
                    "the file is read as {encoding}, but this line is not in that encoding; \
                     save it all as UTF-8, or give --encoding"
                ));
            }
        }
        Ok(())
    }

    /// Makes `rest` longer, or complete, for a caller that found no whole row in it. It doubles,
    /// so that parsing a long row again and again stays linear.
    pub fn extend(&mut self) -> Result<(), Fault> {
        if let Some(cause) = &self.undecodable {
            return Err(Fault::new(cause).at(self.line + count_line_ends(self.rest().as_bytes())));
        }
        let held = self.rest().len();
        if held > limits::ROW_BYTES {
            return Err(limits::row_too_long().at(self.line));
        }
        self.look_ahead((2 * held).min(limits::ROW_BYTES) + 1)
    }

    fn read_block(&mut self) -> Result<(), Fault> {
        self.block.reserve(BLOCK_BYTES);
        let count = self.stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.block)?;
        self.stream_ended = count < BLOCK_BYTES;
        Ok(())
    }
}

/// One stray control character is still text.
fn looks_binary(start: &[u8]) -> bool {
    let controls = start.iter().filter(|&&byte| byte < b' ' && !byte.is_ascii_whitespace()).count();
    start.contains(&0) && controls > 1 + start.len() / 32
}

/// Counts LF, CR and CRLF as one each.
pub(crate) fn count_line_ends(text: &[u8]) -> u64 {
    let is_half_of_crlf = |at: usize| text[at..].starts_with(b"\r\n");
    memchr::memchr2_iter(b'\n', b'\r', text).filter(|&at| !is_half_of_crlf(at)).count() as u64
}

/// Where the next line starts, given the line end at `at`; `None` if more text could change that.
#[inline]
pub(crate) fn past_line_end(text: &[u8], at: usize, complete: bool) -> Option<usize> {
    match text[at..] {
        [b'\r', b'\n', ..] => Some(at + 2),
        [] | [b'\r'] => complete.then_some(text.len()),
        _ => Some(at + 1),
    }
}

/// The first line without its end, and its length with it; `None` if there is no whole line.
pub(crate) fn first_line(text: &str, complete: bool) -> Option<(&str, usize)> {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len());
    let len = past_line_end(text.as_bytes(), end, complete)?;
    (len > 0).then(|| (&text[..end], len))
}
