//! gzip and Zstandard. Both are streams, so memory does not grow with what a file expands to.

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use std::io::{self, Read, Write};
use std::path::Path;

/// Bytes from anywhere.
pub type Stream = Box<dyn Read + Send>;

/// A way to compress a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// `.gz`, with any number of members, as `bgzip` and `cat` make them.
    Gzip,
    /// `.zst`, with a window of up to 128 MiB.
    Zstandard,
}

impl Compression {
    /// What a file's name asks for.
    pub fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstandard),
            _ => None,
        }
    }

    pub(crate) fn of_content(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // The second is a skippable frame, with which `pzstd` starts.
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Self::Zstandard)
            }
            _ => None,
        }
    }
}

/// A stream's first bytes, up to `count`, and the whole stream again.
pub fn peek(mut stream: Stream, count: u64) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(io::Cursor::new(start).chain(stream))))
}

/// The stream's content, and how it was compressed, if its first bytes say that it was.
pub fn decompress(stream: Stream) -> io::Result<(Stream, Option<Compression>)> {
    let (start, stream) = peek(stream, 4)?;
    let compression = Compression::of_content(&start);
    let content: Stream = match compression {
        Some(Compression::Gzip) => Box::new(Named("gzip", MultiGzDecoder::new(stream))),
        Some(Compression::Zstandard) => Box::new(Named("Zstandard", zstd::Decoder::new(stream)?)),
        None => stream,
    };
    Ok((content, compression))
}

/// A decoder whose errors say which it is.
struct Named<R>(&'static str, R);

impl<R: Read> Read for Named<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.raw_os_error() {
            Some(_) => error,
            None => {
                io::Error::other(format!("the {} data is damaged or cut short: {error}", self.0))
            }
        })
    }
}

/// Writes to `W`, compressed or as it is.
pub struct Compressor<W: Write>(Encoder<W>);

enum Encoder<W: Write> {
    Plain(W),
    Gzip(Box<GzEncoder<W>>),
    Zstandard(zstd::Encoder<'static, W>),
}

impl<W: Write> Compressor<W> {
    /// Starts at the format's usual level, with a checksum.
    pub fn new(sink: W, compression: Option<Compression>) -> io::Result<Self> {
        Ok(Self(match compression {
            None => Encoder::Plain(sink),
            Some(Compression::Gzip) => {
                Encoder::Gzip(Box::new(GzEncoder::new(sink, flate2::Compression::default())))
            }
            Some(Compression::Zstandard) => {
                let mut encoder = zstd::Encoder::new(sink, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Encoder::Zstandard(encoder)
            }
        }))
    }

    /// Ends the compressed data, and gives the sink back.
    pub fn finish(self) -> io::Result<W> {
        match self.0 {
            Encoder::Plain(sink) => Ok(sink),
            Encoder::Gzip(encoder) => encoder.finish(),
            Encoder::Zstandard(encoder) => encoder.finish(),
        }
    }
}

impl<W: Write> Write for Compressor<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Encoder::Plain(sink) => sink.write(bytes),
            Encoder::Gzip(encoder) => encoder.write(bytes),
            Encoder::Zstandard(encoder) => encoder.write(bytes),
        }
    }

    /// Compressed data is of use only once it is finished.
    fn flush(&mut self) -> io::Result<()> {
        match &mut self.0 {
            Encoder::Plain(sink) => sink.flush(),
            _ => Ok(()),
        }
    }
}
