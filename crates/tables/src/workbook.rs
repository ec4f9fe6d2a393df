//! Excel's `.xlsx`, by calamine. A sheet is read whole, within a bound.

use crate::chunk::{CellKind, Chunk, Span};
use crate::header::{fold, numbered};
use crate::limits::{self, WORKBOOK_BYTES, WORKBOOK_RATIO};
use crate::options::ReadOptions;
use crate::panics;
use crate::source::Table;
use crate::store::{Store, StoreReader};
use crate::time::write_duration;
use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use chrono::NaiveDate;
use hushgrid_files::Fault;
use std::fmt::{Display, Write};
use std::io::{self, BufReader, Read};
use std::sync::Arc;

/// A workbook may expand to this much whatever its size.
const BYTES_ON_TRUST: u64 = 64 << 20;
/// Excel keeps 15 digits of a number, and makes the rest zeros.
const FIRST_ROUNDED: f64 = 1e15;
/// The table of shared strings declares its length this near its start.
const DECLARATION_BYTES: u64 = 64 << 10;

type Workbook = Xlsx<BufReader<StoreReader>>;

/// The rows of a sheet that are not blank.
pub(crate) struct Sheet {
    rows: Chunk,
    name: String,
    /// The sheets that the user might have meant instead.
    others: Vec<String>,
    pub file_bytes: u64,
}

fn damaged(cause: impl Display) -> Fault {
    Fault::new(format!("this zip archive is no .xlsx workbook, or it is damaged: {cause}"))
}

fn too_large(most: u64) -> Fault {
    let most = most >> 20;
    Fault::new(format!("the workbook expands past its limit of {most} MiB; save the sheet as CSV"))
}

impl Sheet {
    pub fn read(store: &Arc<Store>, options: &ReadOptions) -> Result<Self, Fault> {
        let most = store.len.saturating_mul(WORKBOOK_RATIO).clamp(BYTES_ON_TRUST, WORKBOOK_BYTES);
        let read = || {
            check_expansion(store, most)?;
            let mut workbook = Xlsx::new(BufReader::new(store.read_from(0))).map_err(damaged)?;
            let mut names = candidates(&workbook, options.sheet.as_deref())?.into_iter();
            while let Some(name) = names.next() {
                let rows = read_rows(&mut workbook, &name, most, usize::MAX)?;
                if !rows.is_empty() {
                    let has_rows = |name: &String| {
                        !read_rows(&mut workbook, name, most, 1).is_ok_and(|rows| rows.is_empty())
                    };
                    let others = names.filter(has_rows).collect();
                    return Ok(Self { rows, name, others, file_bytes: store.len });
                }
            }
            Err(Fault::new("it is empty: there is no header row"))
        };
        panics::contain(read).unwrap_or_else(|| Err(damaged("it cannot be decoded")))
    }
}

/// Decompresses every entry to count its bytes, since the sizes that an archive declares may be false.
fn check_expansion(store: &Arc<Store>, most: u64) -> Result<(), Fault> {
    let mut archive = zip::ZipArchive::new(BufReader::new(store.read_from(0))).map_err(damaged)?;
    if archive.decompressed_size().is_some_and(|declared| declared > most.into()) {
        return Err(too_large(most));
    }
    let (mut total, mut start) = (0, Vec::new());
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?.take(most + 1 - total);
        start.clear();
        total +=
            (&mut entry).take(DECLARATION_BYTES).read_to_end(&mut start).map_err(damaged)? as u64;
        total += io::copy(&mut entry, &mut io::sink()).map_err(damaged)?;
        // calamine sets room aside for as many strings as are declared.
        let room = declared_strings(&start).saturating_mul(size_of::<String>() as u64);
        if total > most || room > most {
            return Err(too_large(most));
        }
    }
    Ok(())
}

fn declared_strings(xml: &[u8]) -> u64 {
    let count = |at: usize| {
        let value = xml[at..].split(|byte| b"\"'".contains(byte)).nth(1)?;
        str::from_utf8(value).ok()?.parse().ok()
    };
    memchr::memmem::find_iter(xml, b"uniqueCount").filter_map(count).max().unwrap_or(0)
}

/// The sheet that is asked for, by name or by number from 1, or else all that are visible.
fn candidates(workbook: &Workbook, wanted: Option<&str>) -> Result<Vec<String>, Fault> {
    let sheets =
        workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let Some(wanted) = wanted else {
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(visible.map(|sheet| sheet.name.clone()).collect());
    };
    let names = Vec::from_iter(sheets.map(|sheet| &sheet.name));
    let named =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let found = named.or_else(numbered).map(|&name| vec![name.clone()]);
    found.ok_or_else(|| Fault::new(format!("there is no sheet {wanted:?}; found {names:?}")))
}

fn read_rows(workbook: &mut Workbook, name: &str, most: u64, cells: usize) -> Result<Chunk, Fault> {
    let mut sheet = workbook.worksheet_cells_reader(name).map_err(damaged)?;
    // The open row's line, and where its cells and its text start.
    let (mut rows, mut open) = (Chunk::default(), None::<(u64, usize, usize)>);
    while rows.cells.len() < cells
        && let Some(cell) = sheet.next_cell().map_err(damaged)?
    {
        let (row, column) = cell.get_position();
        let (line, column, start) = (u64::from(row) + 1, column as usize, rows.text.len());
        let kind = spell(cell.get_value(), &mut rows.text);
        if rows.text[start..].trim().is_empty() {
            rows.text.truncate(start);
            continue;
        }
        if let Some((ended, ..)) = open.take_if(|&mut (open, ..)| open != line) {
            rows.end_row(ended);
        }
        let (_, first_cell, first_byte) = *open.get_or_insert((line, rows.cells.len(), start));
        let fault = if column >= limits::COLUMNS {
            limits::too_many_columns()
        } else if first_cell + column < rows.cells.len() {
            damaged("its cells are out of order")
        } else if rows.text.len() - start > limits::CELL_BYTES {
            limits::cell_too_long()
        } else if rows.text.len() - first_byte > limits::ROW_BYTES {
            limits::row_too_long()
        } else if rows.bytes() as u64 > most {
            too_large(most)
        } else {
            rows.cells.resize(first_cell + column, Span::EMPTY);
            rows.cells.push(Span::of_kind(start..rows.text.len(), kind));
            continue;
        };
        return Err(fault.at(line));
    }
    if let Some((line, ..)) = open {
        rows.end_row(line);
    }
    Ok(rows)
}

fn spell(value: &DataRef<'_>, out: &mut String) -> CellKind {
    // Writing to a string cannot fail.
    let _ = match value {
        DataRef::Int(number) => write!(out, "{number}"),
        DataRef::Float(number) => write!(out, "{number}"),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            out.write_str(text)
        }
        DataRef::SharedString(text) => out.write_str(text),
        DataRef::Bool(truth) => write!(out, "{truth}"),
        DataRef::DateTime(moment) => spell_moment(moment, out),
        DataRef::Error(error) => write!(out, "{error}"),
        DataRef::Empty => Ok(()),
    };
    match value {
        DataRef::Float(number) if number.abs() >= FIRST_ROUNDED => CellKind::RoundedNumber,
        DataRef::Float(_) | DataRef::Int(_) => CellKind::Number,
        _ => CellKind::Text,
    }
}

fn spell_moment(moment: &ExcelDateTime, out: &mut String) -> std::fmt::Result {
    /// The day after 9999-12-31.
    const END_OF_CALENDAR: f64 = 2_958_466.0;
    let days = moment.as_f64();
    if !(0.0..END_OF_CALENDAR).contains(&days) {
        return write!(out, "{days}");
    }
    if moment.is_duration() {
        return write_duration(0, 0, (days * 86_400e3).round() as i128 * 1_000_000, out);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
    let time = chrono::NaiveTime::from_hms_milli_opt(
        hour.into(),
        minute.into(),
        second.into(),
        milli.into(),
    );
    match (date, time) {
        (_, Some(time)) if days < 1.0 => write!(out, "{time}"),
        (Some(date), Some(chrono::NaiveTime::MIN)) => write!(out, "{date}"),
        (Some(date), Some(time)) => write!(out, "{date}T{time}"),
        _ => write!(out, "{days}"),
    }
}

/// One pass over a sheet.
pub(crate) struct SheetRows {
    sheet: Arc<Sheet>,
    names: Vec<String>,
    header_line: u64,
    next: usize,
}

impl SheetRows {
    pub fn new(sheet: &Arc<Sheet>, options: &ReadOptions) -> Self {
        let rows = &sheet.rows;
        let width = rows.rows().map(|row| row.width()).max().unwrap_or(0);
        let at = if options.no_header { 0 } else { find_header(rows, options) };
        let (names, next) = match options.no_header {
            true => (numbered(width), 0),
            false => ((0..width).map(|c| rows.row(at).text(c).trim().to_owned()).collect(), at + 1),
        };
        Self { sheet: Arc::clone(sheet), names, header_line: rows.row(at).line(), next }
    }
}

/// The first row that holds the most of the wanted names. A title can be such a name, alone.
fn find_header(rows: &Chunk, options: &ReadOptions) -> usize {
    let wanted = Vec::from_iter(options.named_columns().map(fold));
    let merit = |&index: &usize| {
        let row = rows.row(index);
        let cells = (0..row.width()).map(|column| row.text(column)).filter(|cell| !cell.is_empty());
        let cells = Vec::from_iter(cells.map(fold));
        let names = wanted.iter().filter(|name| cells.contains(name)).count();
        (names, (names > 0 || !options.required.is_empty()) && cells.len() > 1)
    };
    (0..rows.len().min(limits::HEADER_SEARCH_ROWS)).rev().max_by_key(merit).unwrap_or(0)
}

impl Table for SheetRows {
    fn names(&self) -> &[String] {
        &self.names
    }

    fn at_header(&self, fault: Fault) -> Fault {
        self.warnings().into_iter().fold(fault.at(self.header_line), Fault::within)
    }

    fn bytes_read(&self) -> u64 {
        self.sheet.file_bytes * self.next as u64 / self.sheet.rows.len() as u64
    }

    fn warnings(&self) -> Vec<String> {
        let Sheet { name, others, .. } = &*self.sheet;
        let warning =
            || format!("only the sheet {name:?} is read (--sheet chooses among {others:?} too)");
        Vec::from_iter((!others.is_empty()).then(warning))
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        chunk.fill(options, |chunk| {
            if self.next == self.sheet.rows.len() {
                return Ok(false);
            }
            let row = self.sheet.rows.row(self.next);
            for column in 0..row.width() {
                let start = chunk.text.len();
                chunk.text.push_str(row.text(column));
                chunk.cells.push(Span::of_kind(start..chunk.text.len(), row.kind(column)));
            }
            chunk.end_row(row.line());
            self.next += 1;
            Ok(true)
        })
    }
}
