//! Circuit files: Bristol Fashion, old Bristol and Fairplay's SHDL.

mod bristol;
mod shdl;
mod truth_table;

pub use bristol::write_bristol;

use crate::text::{decode, lines, quote};
use crate::{Error, Program, Result};

/// Reads a circuit, telling the format from the content. `names` is an SHDL circuit's `.fmt` file.
pub fn read(file: &[u8], names: Option<&[u8]>) -> Result<Program> {
    if file.starts_with(&[0x1f, 0x8b]) {
        return Err(Error::new("it is compressed; unpack it with gunzip"));
    }
    let text = decode(file);
    if is_shdl(file) {
        shdl::read(&text, names.map(decode).as_deref())
    } else {
        bristol::read(&text)
    }
}

/// Whether a file starts like SHDL, so that a `.fmt` file may belong to it.
pub fn is_shdl(file: &[u8]) -> bool {
    let start = decode(&file[..file.len().min(1 << 16)]);
    let second_word =
        lines(&start, "//").next().and_then(|(_, line)| line.split_whitespace().nth(1));
    matches!(second_word, Some("input" | "gate" | "output"))
}

fn number(line: usize, word: &str) -> Result<usize> {
    let number = word.parse::<u32>().map(|number| number as usize);
    number.map_err(|_| Error::at(line, format!("{} is not a number below 2^32", quote(word))))
}

fn numbers(line: usize, words: &str) -> Result<Vec<usize>> {
    words.split_whitespace().map(|word| number(line, word)).collect()
}
