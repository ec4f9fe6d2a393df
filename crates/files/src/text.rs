//! Bytes to text, by encoding_rs and chardetng.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{DecoderResult, UTF_8};
use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

/// The detector is slow, and sure of itself long before this.
const EVIDENCE_BYTES: usize = 256 << 10;
/// chardetng leans to the encoding of a web address's country. This one's is Windows-1252, which
/// a few accented names could not otherwise be told from its Central European neighbours.
const WESTERN_DOMAIN: &[u8] = b"fr";

/// A text encoding. Parses from the web's labels: `utf-8`, `utf-16le`, `windows-1252`, `gbk`, ...
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl FromStr for Encoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self).ok_or_else(
            || format!("unknown encoding {name:?}; try utf-8, utf-16le, utf-16be or windows-1252"),
        )
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.name())
    }
}

/// The encoding of text that starts with `bytes`, and whether it is a guess. A byte-order mark
/// comes first, then the name given, then UTF-8 if the bytes are that, and last chardetng.
fn encoding_of(bytes: &[u8], named: Option<Encoding>, is_whole: bool) -> (Encoding, bool) {
    let marked = encoding_rs::Encoding::for_bom(bytes).map(|(encoding, _)| Encoding(encoding));
    if let Some(known) = marked.or(named) {
        return (known, false);
    }
    if str::from_utf8(bytes).err().is_none_or(|error| error.error_len().is_none() && !is_whole) {
        return (Encoding(UTF_8), false);
    }
    let end = bytes.len().min(encoding_rs::Encoding::ascii_valid_up_to(bytes) + EVIDENCE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], is_whole && end == bytes.len());
    (Encoding(detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Deny)), true)
}

/// A whole file as text, without its byte-order mark, and its encoding if that had to be guessed.
/// What cannot be decoded becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<Encoding>) {
    let (encoding, is_guess) = encoding_of(bytes, None, true);
    (encoding.0.decode_with_bom_removal(bytes).0, is_guess.then_some(encoding))
}

/// Decodes a file block by block. The first block that is not ASCII settles the encoding.
pub struct Decoder {
    named: Option<Encoding>,
    settled: Option<encoding_rs::Decoder>,
    guess: Option<Encoding>,
    has_started: bool,
}

impl Decoder {
    /// Starts a file, whose encoding the user may have named.
    pub fn new(named: Option<Encoding>) -> Self {
        Self { named, settled: None, guess: None, has_started: false }
    }

    /// Whether this block would settle the encoding, and so had better be a long one.
    pub fn hinges_on(&self, block: &[u8]) -> bool {
        self.settled.is_none() && (self.named.is_some() || !block.is_ascii())
    }

    /// Whether the encoding is known, as it is after the first byte that is not ASCII.
    pub fn is_settled(&self) -> bool {
        self.settled.is_some()
    }

    /// Whether it is known to be UTF-8.
    pub fn is_utf_8(&self) -> bool {
        self.settled.as_ref().is_some_and(|decoder| decoder.encoding() == UTF_8)
    }

    /// Prepares for a block that starts at some later character.
    pub fn forget_partial_character(&mut self) {
        let afresh = |old: encoding_rs::Decoder| old.encoding().new_decoder_without_bom_handling();
        self.settled = self.settled.take().map(afresh);
    }

    /// The encoding, if it had to be guessed. The user must be told.
    pub fn guess(&self) -> Option<Encoding> {
        self.guess
    }

    /// Appends a block to `text`. At a byte that does not belong, it stops and gives the encoding.
    pub fn push(&mut self, block: &[u8], is_last: bool, text: &mut String) -> Result<(), Encoding> {
        if self.hinges_on(block) {
            let (encoding, is_guess) = encoding_of(block, self.named, is_last);
            self.guess = is_guess.then_some(encoding);
            self.settled = Some(match self.has_started {
                true => encoding.0.new_decoder_without_bom_handling(),
                false => encoding.0.new_decoder_with_bom_removal(),
            });
        }
        self.has_started = true;
        let Some(decoder) = &mut self.settled else {
            text.push_str(&UTF_8.decode_without_bom_handling(block).0);
            return Ok(());
        };
        // No input byte yields more than three, beside a character held over from the last block.
        text.reserve(3 * block.len() + 16);
        match decoder.decode_to_string_without_replacement(block, text, is_last).0 {
            DecoderResult::InputEmpty => Ok(()),
            _ => Err(Encoding(decoder.encoding())),
        }
    }
}
