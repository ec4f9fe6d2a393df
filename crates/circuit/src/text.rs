//! Text as people save it.

use std::borrow::Cow;

/// Decodes UTF-8 or UTF-16, drops a byte-order mark, and ends each line with LF.
/// What cannot be decoded becomes U+FFFD, which no format here accepts outside a comment.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = bytes.as_chunks();
        let units = pairs.iter().map(|&pair| unit(pair)).chain(odd.iter().map(|_| 0xfffd));
        Cow::Owned(String::from_utf16_lossy(&Vec::from_iter(units)))
    };
    let text = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=255, 0, ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=255, ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// The lines that hold more than space and a comment, trimmed, with their numbers.
pub(crate) fn lines<'a>(text: &'a str, comment: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    let content =
        move |line: &'a str| line.split_once(comment).map_or(line, |(kept, _)| kept).trim();
    (1..).zip(text.lines().map(content)).filter(|(_, line)| !line.is_empty())
}

/// A piece of a file, short enough and safe to show.
pub(crate) fn quote(piece: &str) -> String {
    format!("{:?}", piece.chars().take(40).collect::<String>())
}
