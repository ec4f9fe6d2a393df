//! Sequences, from FASTA or plain text.

use crate::error::require;
use crate::text::{decode, quote};
use crate::{Error, Result};

/// The codes of one record's symbols. `alphabet` is what an error calls the set that `code` knows.
/// It stops once it has more than `most`, and so does [`read_bytes`].
pub(super) fn read(
    file: &[u8],
    record: Option<&str>,
    most: usize,
    alphabet: &str,
    code: impl Fn(u8) -> Option<u8>,
) -> Result<Vec<u8>> {
    require(!file.starts_with(&[0x1f, 0x8b]), || "it is compressed; unpack it with gunzip".into())?;
    let (text, mut codes) = (decode(file), Vec::new());
    for (line, letters) in choose(&text, record)? {
        for (column, letter) in (1..).zip(letters.chars()).filter(|(_, l)| !l.is_whitespace()) {
            let known = u8::try_from(letter).ok().filter(u8::is_ascii).and_then(&code);
            codes.push(known.ok_or_else(|| {
                let position = codes.len() + 1;
                let place = format!("at position {position} (line {line}, column {column})");
                Error::new(format!("{letter:?} {place} is not in {alphabet}"))
            })?);
            if codes.len() > most {
                return Ok(codes);
            }
        }
    }
    Ok(codes)
}

/// A FASTA record's symbols, or else every byte of the file.
pub(super) fn read_bytes(file: &[u8], record: Option<&str>, most: usize) -> Result<Vec<u8>> {
    if record.is_some() || decode(file).starts_with('>') {
        return read(file, record, most, "ASCII, and a file that starts with '>' is FASTA", Some);
    }
    Ok(file[..file.len().min(most + 1)].to_vec())
}

/// The numbered lines that are neither blank nor comments.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_kept =
        |content: &str| content.trim_start().chars().next().is_some_and(|first| first != ';');
    (1..).zip(text.lines()).filter(move |(_, content)| is_kept(content))
}

/// The record's name, if this line is its header.
fn name_in(content: &str) -> Option<&str> {
    let header = content.trim_start().strip_prefix('>')?;
    Some(header.split_whitespace().next().unwrap_or(""))
}

/// The lines of one record. Nothing is kept for the others, which may be a whole genome's.
fn choose<'a>(
    text: &'a str,
    wanted: Option<&str>,
) -> Result<impl Iterator<Item = (usize, &'a str)>> {
    let (mut names, mut start, mut matches) = (Vec::new(), 0, 0usize);
    for (index, (_, content)) in lines(text).enumerate() {
        let header = name_in(content);
        let Some(name) = header.or((index == 0).then_some("")) else { continue };
        if wanted.is_none_or(|wanted| wanted == name) {
            (start, matches) = (index + usize::from(header.is_some()), matches + 1);
        }
        if names.len() < 3 {
            names.push(quote(name));
        }
    }
    let chosen = lines(text).skip(start).take_while(|(_, content)| name_in(content).is_none());
    let some = names.join(", ");
    match (matches, wanted) {
        (1, _) | (0, None) => Ok(chosen),
        (_, None) => Err(Error::new(format!(
            "it holds {matches} sequences, beginning with {some}; choose one with --record NAME"
        ))),
        (_, Some(name)) => Err(Error::new(format!(
            "{matches} of its sequences are named {}; the first are {some}",
            quote(name)
        ))),
    }
}
