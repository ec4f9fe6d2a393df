//! Finding sequences in a file of FASTA, FASTQ or plain text.

use std::iter::{Peekable, from_fn};
use std::ops::Range;

use crate::text::quote;
use crate::{Error, Result};

/// The two letters after `>` and before `;` that mark a header of the PIR format.
const PIR_KINDS: [&str; 9] = ["P1", "F1", "D1", "DL", "DC", "RL", "RC", "N3", "XX"];

struct Record<'a> {
    header: &'a str,
    /// The numbers of the lines that hold its symbols.
    lines: Range<usize>,
}

/// The numbered lines that are not blank.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, content)| !content.trim().is_empty())
}

fn starts(content: &str, mark: char) -> bool {
    content.trim_start().starts_with(mark)
}

fn records(text: &str) -> impl Iterator<Item = Result<Record<'_>>> {
    let mut lines = lines(text).skip_while(|line| starts(line.1, ';')).peekable();
    let is_fastq = lines.peek().is_some_and(|line| starts(line.1, '@'));
    from_fn(move || {
        let first = lines.next()?;
        Some(if is_fastq { fastq(first, &mut lines) } else { fasta(first, &mut lines) })
    })
}

/// Only a file's first record can lack a header.
fn fasta<'a>(
    (line, first): (usize, &'a str),
    rest: &mut Peekable<impl Iterator<Item = (usize, &'a str)>>,
) -> Result<Record<'a>> {
    let header = first.trim().strip_prefix('>').map(str::trim_start);
    if let Some((kind, _)) = header.and_then(|header| header.split_once(';'))
        && PIR_KINDS.contains(&kind)
    {
        let cause = format!(
            "this is PIR, whose description line and final * are not symbols; to make it FASTA, \
             remove those and the `{kind};`"
        );
        return Err(Error::at(line, cause));
    }
    let last = from_fn(|| rest.next_if(|next| !starts(next.1, '>'))).last();
    let lines = line + usize::from(header.is_some())..last.map_or(line, |last| last.0) + 1;
    Ok(Record { header: header.unwrap_or_default(), lines })
}

/// A line of qualities may start with any mark, so only their number tells where they end.
fn fastq<'a>(
    (line, first): (usize, &'a str),
    rest: &mut impl Iterator<Item = (usize, &'a str)>,
) -> Result<Record<'a>> {
    let damaged = |cause: &str| Error::at(line, format!("this FASTQ record {cause}"));
    let header = first.trim().strip_prefix('@').ok_or_else(|| damaged("does not start with @"))?;
    let length = |content: &str| content.split_whitespace().map(str::len).sum::<usize>();
    let (mut symbols, mut qualities) = (0, 0);
    let end = loop {
        match rest.next().ok_or_else(|| damaged("has no + line"))? {
            (end, content) if starts(content, '+') => break end,
            (_, content) => symbols += length(content),
        }
    };
    while qualities < symbols
        && let Some((_, content)) = rest.next()
    {
        qualities += length(content);
    }
    if qualities != symbols {
        return Err(damaged(&format!("has {symbols} symbols, but not as many qualities")));
    }
    Ok(Record { header: header.trim_start(), lines: line + 1..end })
}

/// Gives `visit` the numbered lines of each record, and whether it has a header.
pub(super) fn for_each<'a>(
    text: &'a str,
    mut visit: impl FnMut(&mut dyn Iterator<Item = (usize, &'a str)>, bool) -> Result<()>,
) -> Result<()> {
    let mut rest = lines(text).filter(|line| !starts(line.1, ';')).peekable();
    records(text).try_for_each(|record| {
        let (wanted, mut has_header) = (record?.lines, false);
        while rest.next_if(|line| line.0 < wanted.start).is_some() {
            has_header = true;
        }
        visit(&mut from_fn(|| rest.next_if(|line| line.0 < wanted.end)), has_header)
    })
}

/// The numbered lines of one record. Nothing is kept for the others, which may be a whole genome's.
///
/// `wanted` is a whole header; or else a header's first word; or else a number from 1, which
/// may follow `#`.
pub(super) fn choose<'a>(
    text: &'a str,
    wanted: Option<&str>,
) -> Result<impl Iterator<Item = (usize, &'a str)>> {
    let name = wanted.map(|wanted| wanted.trim());
    let unmarked = name.and_then(|name| name.strip_prefix(['>', '@'])).map(str::trim_start);
    let number = name.and_then(|name| name.trim_start_matches('#').parse::<usize>().ok());
    // For each way of choosing, how many records fit, and the lines of the last.
    let mut found = [(0, 0..0), (0, 0..0), (0, 0..0)];
    let (mut headers, mut count) = (Vec::new(), 0);
    for record in records(text) {
        let Record { header, lines } = record?;
        count += 1;
        let is = |text| name.is_none() || name == Some(text) || unmarked == Some(text);
        let first_word = header.split_whitespace().next().unwrap_or_default();
        for (fits, found) in
            [is(header), is(first_word), number == Some(count)].iter().zip(&mut found)
        {
            if *fits {
                *found = (found.0 + 1, lines.clone());
            }
        }
        if headers.len() < 3 {
            headers.push(quote(header));
        }
    }
    let (matches, chosen) = found.into_iter().find(|found| found.0 > 0).unwrap_or_default();
    let some = headers.join(", ");
    match (matches, name) {
        (1, _) | (0, None) => {
            let lines = lines(text).skip_while(move |line| line.0 < chosen.start);
            Ok(lines
                .take_while(move |line| line.0 < chosen.end)
                .filter(|line| !starts(line.1, ';')))
        }
        (_, None) => Err(Error::new(format!(
            "it holds {matches} sequences, beginning with {some}; choose one with --record, by its \
             name, its whole header or its number"
        ))),
        (_, Some(name)) => Err(Error::new(format!(
            "{matches} of its sequences are named {}; give a whole header, or a number from #1 to \
             #{count}; the first are {some}",
            quote(name)
        ))),
    }
}
