//! JSON Lines: one object a line, whose keys are the columns.

use crate::chunk::{CellKind, Chunk, Span};
use crate::header::fold;
use crate::limits;
use crate::options::ReadOptions;
use crate::source::Table;
use crate::text::{TextWindow, first_line};
use hushgrid_files::Fault;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::collections::HashMap;
use std::fmt;

/// How far ahead keys are gathered before the first row is given out.
const SAMPLE_BYTES: usize = 1 << 20;

pub(crate) struct JsonLines {
    window: TextWindow,
    columns: Columns,
}

struct Columns {
    names: Vec<String>,
    by_key: HashMap<String, usize>,
    /// Folded names that the caller wants, and the column of each once it is met.
    wanted: HashMap<String, Option<usize>>,
    /// Which columns the current row has given a value.
    given: Vec<bool>,
    key: String,
}

/// Whether text starts as JSON objects do, alone or in an array. Comments are passed over here,
/// so that the complaint about them is JSON's and not CSV's.
pub(crate) fn looks_like_json(text: &str) -> bool {
    let mut text = text.trim_start();
    while ["#", "//", "```"].iter().any(|mark| text.starts_with(mark)) {
        text = text.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
    }
    let object = text.strip_prefix('[').unwrap_or(text).trim_start();
    object.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with(['"', '}']))
}

impl JsonLines {
    /// `known` holds the columns met in an earlier pass, which keep their places.
    pub fn new(
        mut window: TextWindow,
        options: &ReadOptions,
        known: &[String],
    ) -> Result<Self, Fault> {
        let mut columns = Columns {
            names: Vec::new(),
            by_key: HashMap::new(),
            wanted: options.named_columns().map(|name| (fold(name), None)).collect(),
            given: Vec::new(),
            key: String::new(),
        };
        for name in known {
            columns.key.clone_from(name);
            columns.column_of_key(0)?;
        }
        if seek_row(&mut window)?.is_none() {
            // With no rows there are no keys, and no column can be called missing.
            for name in &options.required {
                columns.key.clone_from(name);
                columns.column_of_key(0)?;
            }
        }
        window.look_ahead(SAMPLE_BYTES)?;
        let (mut offset, mut number) = (0, window.line);
        while offset < SAMPLE_BYTES
            && let Some((line, len)) = first_line(&window.rest()[offset..], window.is_complete())
        {
            if !line.trim().is_empty() {
                columns.parse(line, &mut Chunk::default()).map_err(|fault| fault.at(number))?;
            }
            (offset, number) = (offset + len, number + 1);
        }
        Ok(Self { window, columns })
    }

    /// Appends the next row to `chunk`, or gives `false` at the end.
    fn read_row(&mut self, chunk: &mut Chunk) -> Result<bool, Fault> {
        let Some(len) = seek_row(&mut self.window)? else { return Ok(false) };
        let number = self.window.line;
        self.columns.parse(&self.window.rest()[..len], chunk).map_err(|fault| fault.at(number))?;
        chunk.end_row(number);
        self.window.consume(len, 1);
        Ok(true)
    }
}

/// Brings the next line that is not blank to the window's start, and gives its length.
fn seek_row(window: &mut TextWindow) -> Result<Option<usize>, Fault> {
    loop {
        match first_line(window.rest(), window.is_complete()) {
            Some((line, len)) if line.trim().is_empty() => window.consume(len, 1),
            Some((_, len)) => return Ok(Some(len)),
            None if window.is_complete() => return Ok(None),
            None => window.extend()?,
        }
    }
}

impl Table for JsonLines {
    fn names(&self) -> &[String] {
        &self.columns.names
    }

    fn bytes_read(&self) -> u64 {
        self.window.bytes_read()
    }

    fn warnings(&self) -> Vec<String> {
        self.window.warnings()
    }

    fn fill(&mut self, chunk: &mut Chunk, options: &ReadOptions) -> Result<bool, Fault> {
        chunk.fill(options, |chunk| self.read_row(chunk))
    }
}

impl Columns {
    fn parse(&mut self, line: &str, chunk: &mut Chunk) -> Result<(), Fault> {
        let line = line.trim_start_matches('\u{feff}').trim_end();
        if line.len() > limits::ROW_BYTES {
            return Err(limits::row_too_long());
        }
        if line.trim_start().starts_with('[') {
            return Err(Fault::new(
                "expected one JSON object a line; `jq -c '.[]'` turns an array into that",
            ));
        }
        if !line.trim_start().starts_with('{') {
            return Err(Fault::new("expected one JSON object a line, and no other text"));
        }
        self.given.fill(false);
        let mut json = serde_json::Deserializer::from_str(line);
        let mut fault = None;
        let row = RowVisitor { columns: self, chunk, fault: &mut fault };
        json.deserialize_map(row).and_then(|()| json.end()).map_err(|error| {
            let place = format!("not one whole JSON object (column {})", error.column());
            fault.unwrap_or_else(|| without_position(&error).within(place))
        })
    }

    /// The column for `self.key`, added if it is new. Rows mostly keep one order, hence `guess`.
    fn column_of_key(&mut self, guess: usize) -> Result<usize, Fault> {
        if self.names.get(guess) == Some(&self.key) {
            return Ok(guess);
        }
        if let Some(&column) = self.by_key.get(&self.key) {
            return Ok(column);
        }
        if self.by_key.len() == limits::COLUMNS {
            return Err(limits::too_many_columns());
        }
        // A wanted column stays one column however each row spells it.
        let fresh = self.names.len();
        let column =
            self.wanted.get_mut(&fold(&self.key)).map_or(fresh, |met| *met.get_or_insert(fresh));
        if column == fresh {
            self.names.push(self.key.clone());
            self.given.push(false);
        }
        self.by_key.insert(self.key.clone(), column);
        Ok(column)
    }

    /// Stores the value of `self.key` in the row whose cells start at `base`; gives its column.
    fn store(
        &mut self,
        json: &str,
        guess: usize,
        base: usize,
        chunk: &mut Chunk,
    ) -> Result<usize, Fault> {
        let column = self.column_of_key(guess)?;
        if std::mem::replace(&mut self.given[column], true) {
            return Err(Fault::new(format!("the key {:?} appears twice", self.key)));
        }
        let start = chunk.text.len();
        match json.as_bytes() {
            b"null" => return Ok(column),
            [b'"', ..] if json.contains('\\') => AppendTo(&mut chunk.text)
                .deserialize(&mut serde_json::Deserializer::from_str(json))
                .map_err(|error| without_position(&error).within(format!("key {:?}", self.key)))?,
            [b'"', ..] => chunk.text.push_str(&json[1..json.len() - 1]),
            [b'[' | b'{', ..] if is_too_deep(json) => {
                let limit = limits::JSON_DEPTH;
                return Err(Fault::new(format!(
                    "a value is nested deeper than the limit of {limit}"
                )));
            }
            _ => chunk.text.push_str(json),
        }
        if chunk.text.len() - start > limits::CELL_BYTES {
            return Err(limits::cell_too_long());
        }
        chunk.cells.resize(chunk.cells.len().max(base + column + 1), Span::NULL);
        let is_number = matches!(json.as_bytes(), [b'-' | b'0'..=b'9', ..]);
        let kind = if is_number { CellKind::Number } else { CellKind::Text };
        chunk.cells[base + column] = Span::of_kind(start..chunk.text.len(), kind);
        Ok(column)
    }
}

/// The parser sees one line at a time, so its own "line 1" would mislead.
fn without_position(error: &serde_json::Error) -> Fault {
    let message = error.to_string();
    Fault::new(message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause))
}

fn is_too_deep(valid_json: &str) -> bool {
    let (mut depth, mut in_string) = (0, false);
    let mut bytes = valid_json.bytes();
    while depth <= limits::JSON_DEPTH
        && let Some(byte) = bytes.next()
    {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => {}
        }
    }
    depth > limits::JSON_DEPTH
}

struct RowVisitor<'a> {
    columns: &'a mut Columns,
    chunk: &'a mut Chunk,
    /// Carries our own complaint past serde's error type.
    fault: &'a mut Option<Fault>,
}

impl<'de> Visitor<'de> for RowVisitor<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<(), A::Error> {
        let (base, mut guess) = (self.chunk.cells.len(), 0);
        loop {
            self.columns.key.clear();
            if object.next_key_seed(AppendTo(&mut self.columns.key))?.is_none() {
                return Ok(());
            }
            let value: &RawValue = object.next_value()?;
            guess =
                1 + self.columns.store(value.get(), guess, base, self.chunk).map_err(|fault| {
                    *self.fault = Some(fault);
                    de::Error::custom("refused")
                })?;
        }
    }
}

/// Decodes a JSON string onto the end of a buffer.
struct AppendTo<'a>(&'a mut String);

impl<'de> DeserializeSeed<'de> for AppendTo<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for AppendTo<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<(), E> {
        self.0.push_str(text);
        Ok(())
    }
}
