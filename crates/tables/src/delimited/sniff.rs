//! Finding the separator and the header row together.

use super::record::{self, NO_SEPARATOR};
use crate::header::fold;
use crate::limits;
use crate::options::{Format, ReadOptions, Separator};
use crate::text::{TextWindow, first_line};
use hushgrid_files::Fault;
use std::cmp::Reverse;

const SAMPLE_BYTES: usize = 1 << 20;

/// One row of the sample under one separator: a possible header.
struct Candidate {
    separator: u8,
    offset: usize,
    line: u64,
    width: usize,
    filled_cells: usize,
    wanted_names: usize,
    /// Whether most rows below it have its width.
    fits: bool,
}

/// Consumes everything above the header, and gives the separator.
pub(super) fn seek_header(window: &mut TextWindow, options: &ReadOptions) -> Result<u8, Fault> {
    let declared = skip_preamble(window)?;
    let forced =
        options.separator.or((options.format == Some(Format::Tsv)).then_some(Separator(b'\t')));
    let known = forced.or(declared).map(|separator| separator.0);
    let separators = known.map_or(b",;\t|".to_vec(), |separator| vec![separator]);
    let wanted: Vec<String> =
        options.named_columns().filter(|_| !options.no_header).map(fold).collect();

    window.look_ahead(SAMPLE_BYTES)?;
    let mut candidates = Vec::new();
    for &separator in &separators {
        candidates.extend(sample(window, separator, &wanted)?);
    }
    let names_required = !options.required.is_empty() && !options.no_header;
    let Some(header) = choose(&candidates, names_required)? else {
        // No row could be split. Reading the header will say why.
        return Ok(separators[0]);
    };
    window.consume(header.offset, header.line - window.line);
    Ok(known.unwrap_or(if header.width == 1 { NO_SEPARATOR } else { header.separator }))
}

/// Consumes leading blank lines and Excel's `sep=` line, and leaves a whole line in the window.
fn skip_preamble(window: &mut TextWindow) -> Result<Option<Separator>, Fault> {
    let mut declared = None;
    loop {
        let Some((line, len)) = first_line(window.rest(), window.is_complete()) else {
            if window.is_complete() {
                return Ok(declared);
            }
            window.extend()?;
            continue;
        };
        if let Some(separator) = declared_separator(line) {
            declared = Some(separator);
        } else if !line.trim().is_empty() {
            return Ok(declared);
        }
        window.consume(len, 1);
    }
}

fn declared_separator(line: &str) -> Option<Separator> {
    let (keyword, rest) = line.trim_start_matches('"').split_at_checked(4)?;
    let (separator, padding) = rest.split_at_checked(1)?;
    let is_declaration = keyword.eq_ignore_ascii_case("sep=")
        && padding.trim_matches(['"', ' ', ',', ';', '\t', '|']).is_empty();
    separator.parse().ok().filter(|_| is_declaration)
}

fn sample(window: &TextWindow, separator: u8, wanted: &[String]) -> Result<Vec<Candidate>, Fault> {
    // Longer cells cannot be a wanted name, and are not worth folding.
    let longest_name = 4 * wanted.iter().map(String::len).max().unwrap_or(0) + 256;
    let (mut rows, mut fields, mut cell) = (Vec::new(), Vec::new(), String::new());
    let (mut offset, mut line) = (0, window.line);
    while rows.len() < limits::HEADER_SEARCH_ROWS && offset < SAMPLE_BYTES {
        let (text, complete) = (&window.rest()[offset..], window.is_complete());
        let extent = match record::split(text.as_bytes(), complete, separator, line, &mut fields) {
            Ok(Some(extent)) => extent,
            Err(fault) if offset == 0 && fields.len() == limits::COLUMNS => return Err(fault),
            // A title is free text, so its quotes need not follow the rules.
            Ok(None) | Err(_) => {
                let Some((_, len)) = first_line(text, complete) else { break };
                (offset, line) = (offset + len, line + 1);
                continue;
            }
        };
        if !record::is_blank(text, &fields) {
            let mut seen = vec![false; wanted.len()];
            for field in fields.iter().filter(|field| field.range.len() <= longest_name) {
                cell.clear();
                field.append_to(text, &mut cell);
                let name = fold(&cell);
                seen.iter_mut().zip(wanted).for_each(|(seen, wanted)| *seen |= *wanted == name);
            }
            rows.push(Candidate {
                separator,
                offset,
                line,
                width: fields.len(),
                filled_cells: fields.iter().filter(|field| !field.is_blank(text)).count(),
                wanted_names: seen.iter().filter(|&&seen| seen).count(),
                fits: false,
            });
        }
        (offset, line) = (offset + extent.bytes, line + extent.lines);
    }
    for index in 0..rows.len() {
        let below = &rows[index + 1..];
        let alike = below.iter().filter(|row| row.width == rows[index].width).count();
        rows[index].fits = 2 * alike > below.len();
    }
    Ok(rows)
}

fn choose(candidates: &[Candidate], names_required: bool) -> Result<Option<&Candidate>, Fault> {
    let most_names = candidates.iter().map(|row| row.wanted_names).max().unwrap_or(0);
    let best: Vec<&Candidate> =
        candidates.iter().filter(|row| row.wanted_names == most_names).collect();
    let top = |rows: &[&Candidate]| rows.iter().map(|row| row.offset).min();
    let table_heads: Vec<&Candidate> =
        best.iter().copied().filter(|row| row.filled_cells > 1 && row.fits).collect();
    let top_is_one_cell =
        best.iter().all(|row| Some(row.offset) != top(&best) || row.filled_cells <= 1);
    let offset = match most_names {
        // With no names to go by, skipping rows could lose data.
        0 if !names_required => Some(0),
        // A title can be the very name that is wanted: `Email`, above `name,email`.
        _ if top_is_one_cell => top(&table_heads).or(top(&best)),
        _ => top(&best),
    };
    let mut readings: Vec<&Candidate> =
        best.into_iter().filter(|row| Some(row.offset) == offset).collect();
    // A missing column is the more useful complaint, and comes next.
    let lacks_names = names_required && most_names == 0;
    let merit = |row: &Candidate| (row.width > 1, row.fits);
    readings.sort_by_key(|row| Reverse((merit(row), row.width)));
    match readings[..] {
        [first, second, ..] if first.width > 1 && merit(first) == merit(second) && !lacks_names => {
            Err(Fault::new(format!(
                "both {:?} and {:?} could be the separator; name it, or add a first line such as sep=;",
                first.separator as char, second.separator as char
            ))
            .at(first.line))
        }
        _ => Ok(readings.first().copied()),
    }
}
