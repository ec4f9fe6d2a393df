//! Preprocessed text: parsing it, and finding the file and line of a place in it.

use lang_c::ast::TranslationUnit;
use lang_c::driver::{Config, parse_preprocessed};
use lang_c::loc::get_location_for_offset;

use crate::error::{Fault, Outcome, Position, fault, unsupported};
use crate::{Error, library, limits};

/// Characters shown on either side of a place.
const EXCERPT: usize = 70;

pub struct Source {
    /// The library, and then the user's source.
    text: String,
    pub start: Position,
}

impl Source {
    pub fn new(preprocessed: &str) -> Self {
        let library = library::text();
        Self { start: library.len(), text: library + preprocessed }
    }

    /// Where the line that holds a place begins, after any white space.
    pub fn line_of(&self, at: Position) -> Position {
        let start = self.text.as_bytes()[..at]
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |end| end + 1);
        start + self.text[start..].len() - self.text[start..].trim_start().len()
    }

    pub fn parse(&self) -> Outcome<TranslationUnit> {
        self.check_shape()?;
        match parse_preprocessed(&Config::with_gcc(), self.text.clone()) {
            Ok(parsed) => Ok(parsed.unit),
            Err(error) => {
                let wanted = [";", ")", "]", "}"].into_iter().find(|x| error.expected.contains(x));
                let hint = wanted.map_or(String::new(), |mark| format!("; is a `{mark}` missing?"));
                fault(error.offset, format!("syntax error{hint}"))
            }
        }
    }

    /// The parser recurses without a limit, and skips directives, so look before it does.
    fn check_shape(&self) -> Outcome<()> {
        // For each open bracket: the tokens so far in this expression, and the `else`s so far.
        let mut levels = vec![(0, 0)];
        let mut start = 0;
        for line in self.text.split_inclusive('\n') {
            if line.starts_with("#pragma pack") {
                return unsupported(start, "#pragma pack is");
            }
            let code = if line.starts_with('#') { "" } else { line };
            let mut bytes = code.bytes().enumerate().peekable();
            while let Some((column, byte)) = bytes.next() {
                let top = levels.len() - 1;
                match byte {
                    b' ' | b'\t' | b'\r' | b'\n' => continue,
                    b'(' | b'[' | b'{' => levels.push((0, 0)),
                    b')' | b']' | b'}' if top > 0 => {
                        levels.pop();
                        levels[top - 1].0 = if byte == b'}' { 0 } else { levels[top - 1].0 + 1 };
                    }
                    b',' | b';' => levels[top].0 = 0,
                    b'"' | b'\'' => {
                        while let Some((_, inner)) = bytes.next().filter(|&(_, x)| x != byte) {
                            bytes.next_if(|_| inner == b'\\');
                        }
                    }
                    _ => {
                        levels[top].0 += 1;
                        levels[top].1 +=
                            usize::from(line.as_bytes()[column..].starts_with(b"else"));
                        let is_word = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
                        while bytes.next_if(|&(_, next)| is_word(byte) && is_word(next)).is_some() {
                        }
                    }
                }
                if levels.len() > limits::NESTING + 1 {
                    let cause = format!("brackets nest more than {} deep", limits::NESTING);
                    return fault(start + column, cause);
                }
                if levels.iter().map(|(tokens, elses)| tokens + elses).sum::<usize>()
                    > limits::CHAIN
                {
                    let cause = format!(
                        "an expression or a chain of `else` has over {} parts",
                        limits::CHAIN
                    );
                    return fault(start + column, cause);
                }
            }
            start += line.len();
        }
        Ok(())
    }

    /// `file:line`, and the line's text before and from a place, with macros expanded.
    fn locate(&self, at: Position) -> (String, String, String) {
        let mut at = at.min(self.text.trim_end().len());
        while !self.text.is_char_boundary(at) {
            at -= 1;
        }
        let (location, _) = get_location_for_offset(&self.text, at);
        let before = self.text[..at].rsplit('\n').next().unwrap_or_default().trim_start();
        let skipped = before.chars().count().saturating_sub(EXCERPT);
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let after = self.text[at..].chars().take_while(|&c| c != '\n').take(EXCERPT);
        (
            format!("{}:{}", location.file, location.line),
            before.chars().skip(skipped).map(printable).collect(),
            after.map(printable).collect(),
        )
    }

    pub fn headline(&self, at: Position) -> String {
        let (place, _, text) = self.locate(at);
        format!("{place}: {}", text.trim_end())
    }

    pub fn error(&self, fault: &Fault) -> Error {
        let (place, before, after) = self.locate(fault.at);
        let margin = " ".repeat(before.chars().count());
        Error(format!("{place}: {}\n    {before}{after}\n    {margin}^", fault.cause))
    }
}
