//! Text as people save it.

use std::borrow::Cow;

/// A file's text, with each line ended by LF. No format here has more than ASCII outside its names
/// and comments, so a guessed encoding cannot change an answer.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, _) = hushgrid_files::text::decode(bytes);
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
