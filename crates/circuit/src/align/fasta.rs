//! Sequences, from FASTA or plain text.

use crate::error::require;
use crate::text::{decode, quote};
use crate::{Error, Result};

/// Numbered lines.
type Lines<'a> = Vec<(usize, &'a str)>;

/// The codes of one record's symbols. `alphabet` is what an error calls the set that `code` knows.
pub(super) fn read(
    file: &[u8],
    record: Option<&str>,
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
        }
    }
    Ok(codes)
}

/// A FASTA record's symbols, or else every byte of the file.
pub(super) fn read_bytes(file: &[u8], record: Option<&str>) -> Result<Vec<u8>> {
    if record.is_some() || decode(file).starts_with('>') {
        return read(file, record, "ASCII, and a file that starts with '>' is FASTA", Some);
    }
    Ok(file.to_vec())
}

fn choose<'a>(text: &'a str, wanted: Option<&str>) -> Result<Lines<'a>> {
    let (mut names, mut chosen) = (Vec::new(), Lines::new());
    let (mut inside, mut matches) = (false, 0);
    for (line, content) in (1..).zip(text.lines()) {
        let start = content.trim_start();
        if start.is_empty() || start.starts_with(';') {
            continue;
        }
        let header = start.strip_prefix('>');
        if header.is_some() || names.is_empty() {
            let name = header.and_then(|header| header.split_whitespace().next()).unwrap_or("");
            inside = wanted.is_none_or(|wanted| wanted == name);
            matches += usize::from(inside);
            names.push(name);
        }
        if inside && header.is_none() {
            chosen.push((line, content));
        }
    }
    let some = Vec::from_iter(names.iter().take(3).map(|name| quote(name))).join(", ");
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
