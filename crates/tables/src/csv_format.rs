//! Rows to CSV bytes.

use crate::hex;

/// Formats rows as UTF-8 CSV with commas and `\n`. It holds no state, so threads can each fill
/// their own buffer, to be written to an [`Output`](crate::Output) in order.
///
/// ```
/// let mut bytes = Vec::new();
/// hushgrid_tables::CsvFormat::default().start_row(&mut bytes).number(1).hex(&[0xAB]).text("=A1").end();
/// assert_eq!(bytes, b"1,ab,'=A1\n");
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct CsvFormat {
    /// Leaves formulas as they are. Otherwise a cell that a spreadsheet would run gets a leading `'`.
    pub raw: bool,
}

impl CsvFormat {
    /// Appends a row of text cells to `out`.
    pub fn row(self, out: &mut Vec<u8>, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        cells.into_iter().fold(self.start_row(out), |row, cell| row.text(cell.as_ref())).end();
    }

    /// Starts a row of mixed cells at the end of `out`.
    #[inline]
    pub fn start_row(self, out: &mut Vec<u8>) -> CsvRow<'_> {
        CsvRow { start: out.len(), out, raw: self.raw, has_cells: false }
    }
}

/// A row being formatted; see [`CsvFormat::start_row`].
#[derive(Debug)]
#[must_use = "a row is incomplete until `end` is called"]
pub struct CsvRow<'a> {
    out: &'a mut Vec<u8>,
    start: usize,
    raw: bool,
    has_cells: bool,
}

impl CsvRow<'_> {
    /// Adds text, quoted and escaped as needed.
    #[inline]
    pub fn text(mut self, cell: &str) -> Self {
        self.separate();
        // Every separator is quoted: a spreadsheet that splits on `;` would run `a;=b`.
        let quoted = cell.bytes().fold(false, |any, byte| {
            any | matches!(byte, b',' | b';' | b'\t' | b'|' | b'"' | b'\n' | b'\r')
        });
        if quoted {
            self.out.push(b'"');
        }
        if !self.raw && is_formula(cell) {
            self.out.push(b'\'');
        }
        if quoted {
            for piece in cell.split_inclusive('"') {
                self.out.extend_from_slice(piece.as_bytes());
                if piece.ends_with('"') {
                    self.out.push(b'"');
                }
            }
            self.out.push(b'"');
        } else {
            self.out.extend_from_slice(cell.as_bytes());
        }
        self
    }

    /// Adds bytes as lower-case hex.
    #[inline]
    pub fn hex(mut self, bytes: &[u8]) -> Self {
        self.separate();
        hex::encode(bytes, self.out);
        self
    }

    /// Adds a number in decimal.
    #[inline]
    pub fn number(mut self, number: u64) -> Self {
        self.separate();
        self.out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        self
    }

    /// Ends the row.
    #[inline]
    pub fn end(self) {
        // A lone empty cell would otherwise be a blank line, which readers skip.
        if self.out.len() == self.start {
            self.out.extend_from_slice(b"\"\"");
        }
        self.out.push(b'\n');
    }

    fn separate(&mut self) {
        if std::mem::replace(&mut self.has_cells, true) {
            self.out.push(b',');
        }
    }
}

fn is_formula(cell: &str) -> bool {
    let is_number = |rest: &[u8]| {
        matches!(rest.first(), Some(b'0'..=b'9' | b'.')) && cell.trim().parse::<f64>().is_ok()
    };
    match cell.trim_start().as_bytes() {
        [b'=' | b'@', ..] => true,
        [b'+' | b'-', rest @ ..] => !rest.is_empty() && !is_number(rest),
        _ => false,
    }
}
