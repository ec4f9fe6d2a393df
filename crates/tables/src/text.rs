//! Bytes in any supported encoding to a sliding window of UTF-8 text.

use crate::limits;
use crate::options::Encoding;
use crate::source::Stream;
use encoding_rs::{Decoder, DecoderResult, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use hushgrid_files::Fault;
use std::io::Read;

const BLOCK_BYTES: usize = 1 << 18;

/// Starts of files that are not text, and what to tell their owner.
const NOT_TEXT: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "this is an Excel workbook or a zip archive; save the table as CSV"),
    (b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the table as CSV"),
    (b"\x1f\x8b", "this is gzip data; decompress it, or pipe it through zcat"),
    (b"\x28\xb5\x2f\xfd", "this is Zstandard data; decompress it, or pipe it through zstdcat"),
    (b"%PDF-", "this is a PDF document, not a table"),
    (b"\xff\xfe\0\0", "this is UTF-32 text; save it as UTF-8"),
    (b"\0\0\xfe\xff", "this is UTF-32 text; save it as UTF-8"),
];

pub(crate) struct TextWindow {
    stream: Stream,
    /// Bytes read and not yet decoded.
    raw: Vec<u8>,
    /// `None` while all has been ASCII, which UTF-8 and Windows-1252 share.
    decoder: Option<Decoder>,
    guessed_1252: bool,
    text: String,
    consumed: usize,
    stream_ended: bool,
    /// Why the text stops short. It is reported once the rows before it are read.
    undecodable: Option<String>,
    bytes_read: u64,
    /// The line on which [`rest`](Self::rest) starts.
    pub line: u64,
}

impl TextWindow {
    pub fn new(mut stream: Stream, forced: Option<Encoding>) -> Result<Self, Fault> {
        let mut raw = Vec::new();
        stream.by_ref().take(1024).read_to_end(&mut raw)?;
        if let Some((_, advice)) = NOT_TEXT.iter().find(|(magic, _)| raw.starts_with(magic)) {
            return Err(Fault::new(advice));
        }
        let encoding = encoding_rs::Encoding::for_bom(&raw)
            .map(|(encoding, _)| encoding)
            .or(forced.map(|forced| forced.0))
            .or_else(|| unmarked_utf16(&raw));
        if ![Some(UTF_16LE), Some(UTF_16BE)].contains(&encoding) && looks_binary(&raw) {
            return Err(Fault::new("this is binary data, not CSV, TSV, JSON Lines or Parquet"));
        }
        Ok(Self {
            stream,
            bytes_read: raw.len() as u64,
            raw,
            decoder: encoding.map(|encoding| encoding.new_decoder_with_bom_removal()),
            guessed_1252: false,
            text: String::new(),
            consumed: 0,
            stream_ended: false,
            undecodable: None,
            line: 1,
        })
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
        self.line += lines;
    }

    pub fn bytes_read(&self) -> u64 {
        self.bytes_read
    }

    /// Reads on until `rest` holds `bytes`, or all that can be decoded.
    pub fn look_ahead(&mut self, bytes: usize) -> Result<(), Fault> {
        self.text.drain(..std::mem::take(&mut self.consumed));
        while self.text.len() < bytes && !self.stream_ended && self.undecodable.is_none() {
            self.raw.reserve(BLOCK_BYTES);
            let count = self.stream.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut self.raw)?;
            self.bytes_read += count as u64;
            self.stream_ended = count < BLOCK_BYTES;
            self.decode();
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

    fn decode(&mut self) {
        if self.decoder.is_none() {
            let ascii = encoding_rs::Encoding::ascii_valid_up_to(&self.raw);
            self.text.push_str(&UTF_8.decode_without_bom_handling(&self.raw[..ascii]).0);
            self.raw.drain(..ascii);
            // The first character past ASCII decides, once all of it has arrived.
            if self.raw.is_empty() || self.raw.len() < 4 && !self.stream_ended {
                return;
            }
            let is_utf8 = self.raw.utf8_chunks().next().is_some_and(|run| !run.valid().is_empty());
            self.guessed_1252 = !is_utf8;
            let encoding = if is_utf8 { UTF_8 } else { WINDOWS_1252 };
            self.decoder = Some(encoding.new_decoder_without_bom_handling());
        }
        let Some(decoder) = &mut self.decoder else { return };
        let mixed_at = self.guessed_1252.then(|| find_telltale_utf8(&self.raw)).flatten();
        self.raw.truncate(mixed_at.unwrap_or(usize::MAX));
        // No input byte yields more than three, beside a character held over from the last block.
        self.text.reserve(3 * self.raw.len() + 16);
        let (result, _) = decoder.decode_to_string_without_replacement(
            &self.raw,
            &mut self.text,
            self.stream_ended,
        );
        self.raw.clear();
        if result != DecoderResult::InputEmpty || mixed_at.is_some() {
            self.undecodable = Some(format!(
                "the file is read as {}, but this line is not in that encoding; \
                 save it all as UTF-8, or name its encoding",
                decoder.encoding().name()
            ));
        }
    }
}

/// One stray control character is still text.
fn looks_binary(start: &[u8]) -> bool {
    let controls = start.iter().filter(|&&byte| byte < b' ' && !byte.is_ascii_whitespace()).count();
    start.contains(&0) && controls > 1 + start.len() / 32
}

/// Finds an accented letter or a curly quote in UTF-8, which Windows-1252 would garble as `Ã©` or
/// `â€™`. Other valid sequences prove nothing: `ß“` is one.
fn find_telltale_utf8(bytes: &[u8]) -> Option<usize> {
    memchr::memchr2_iter(0xc3, 0xe2, bytes)
        .find(|&at| matches!(bytes[at..], [0xc3, 0x80..=0xbf, ..] | [0xe2, 0x80, 0x80..=0xbf, ..]))
}

/// Without a mark, UTF-16 shows in the zero bytes of its separators, digits and line ends.
fn unmarked_utf16(start: &[u8]) -> Option<&'static encoding_rs::Encoding> {
    let zeros = |side: usize| start.chunks_exact(2).filter(|unit| unit[side] == 0).count();
    let dominates =
        |side: usize| zeros(side) > start.len() / 16 && zeros(side) > 4 * zeros(1 - side);
    [(1, UTF_16LE), (0, UTF_16BE)]
        .into_iter()
        .find(|&(side, _)| dominates(side))
        .map(|(_, found)| found)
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
