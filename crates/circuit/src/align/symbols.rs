//! From a record's letters to the codes of a comparison.

use std::collections::BTreeSet;

use super::{Alphabet, MAX_RECORDS, Matrix, Method, records};
use crate::error::require;
use crate::text::decode;
use crate::{Error, Result};

/// What aligners write where a sequence has no symbol.
const GAPS: &[u8] = b"-.~";

/// One record's codes, and warnings about how they were read. It stops once it has more than `most`.
pub(super) fn read(
    method: &Method,
    file: &[u8],
    record: Option<&str>,
    most: usize,
) -> Result<(Vec<u8>, Vec<String>)> {
    let text = decode(file);
    if matches!(method, Method::Edit(Alphabet::Bytes)) && record.is_none() && !text.starts_with('>')
    {
        return Ok((file[..file.len().min(most + 1)].to_vec(), vec![]));
    }
    check_unpacked(file)?;
    let (mut codes, mut tally) = (Vec::new(), Tally::default());
    tally.append(method, records::choose(&text, record)?, most, &mut codes)?;
    let warnings = tally.warnings(method, codes.len());
    Ok((codes, warnings))
}

/// Appends every record's codes. Gives where each starts and where the last ends, and warnings.
pub(super) fn read_all(
    method: &Method,
    file: &[u8],
    most: usize,
    codes: &mut Vec<u8>,
) -> Result<(Vec<usize>, Vec<String>)> {
    check_unpacked(file)?;
    let (mut bounds, mut tally, mut empty) = (vec![0], Tally::default(), 0);
    records::for_each(&decode(file), |lines, has_header| {
        let (number, start, mut count) = (bounds.len(), codes.len(), 0);
        require(number <= MAX_RECORDS, || format!("it has over {MAX_RECORDS} records"))?;
        let read = tally.append(method, lines.inspect(|_| count += 1), most, codes);
        read.map_err(|error| Error::new(format!("record {number}: {error}")))?;
        require(has_header || count == 1, || {
            "its first lines have no header, so they could be one record or several; start each record with a line such as >name".into()
        })?;
        empty += usize::from(codes.len() == start);
        bounds.push(codes.len());
        require(codes.len() - start <= most, || {
            format!("record {number} is too long: it may have {most} symbols")
        })
    })?;
    require(bounds.len() > 1, || "it holds no records".into())?;
    let mut warnings = tally.warnings(method, codes.len());
    warnings.extend(
        (empty > 0 && !codes.is_empty())
            .then(|| format!("has records with no symbols: {empty} in all")),
    );
    Ok((bounds, warnings))
}

fn check_unpacked(file: &[u8]) -> Result<()> {
    require(!file.starts_with(&[0x1f, 0x8b]), || "it is compressed; unpack it with gunzip".into())
}

fn known(method: &Method) -> String {
    match method {
        Method::Edit(Alphabet::Bytes) => "ASCII, and a file that starts with '>' is FASTA".into(),
        Method::Edit(alphabet) => format!("the {alphabet} alphabet"),
        Method::Local { .. } => "the matrix".into(),
    }
}

#[derive(Default)]
struct Tally {
    gaps: usize,
    /// Letters that could be nucleotides.
    bases: usize,
    read_as_x: BTreeSet<char>,
}

impl Tally {
    /// Adds one record's codes, and stops once it has more than `most`.
    fn append<'a>(
        &mut self,
        method: &Method,
        lines: impl Iterator<Item = (usize, &'a str)>,
        most: usize,
        codes: &mut Vec<u8>,
    ) -> Result<()> {
        let start = codes.len();
        for (line, letters) in lines {
            for (column, letter) in (1..).zip(letters.chars()).filter(|(_, l)| !l.is_whitespace()) {
                let byte = u8::try_from(letter).ok().filter(u8::is_ascii);
                match byte.and_then(|byte| self.code(method, byte)) {
                    Some(code) => codes.push(code),
                    None if byte.is_some_and(|byte| GAPS.contains(&byte)) => self.gaps += 1,
                    None => {
                        let position = codes.len() - start + 1;
                        let place =
                            format!("at position {position} (line {line}, column {column})");
                        return Err(Error::new(format!(
                            "{letter:?} {place} is not in {}",
                            known(method)
                        )));
                    }
                }
                if codes.len() - start > most {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn code(&mut self, method: &Method, letter: u8) -> Option<u8> {
        let matrix = match method {
            Method::Edit(alphabet) => return alphabet.code(letter),
            Method::Local { matrix, .. } => matrix,
        };
        let letter = letter.to_ascii_uppercase();
        self.bases += usize::from(b"ACGTUN".contains(&letter));
        matrix.code(letter).or_else(|| match letter {
            b'U' if !is_for_proteins(matrix) => matrix.code(b'T'),
            b'U' | b'O' | b'J' if is_for_proteins(matrix) => {
                self.read_as_x.insert(letter.into());
                matrix.code(b'X')
            }
            _ => None,
        })
    }

    fn warnings(self, method: &Method, symbols: usize) -> Vec<String> {
        let mut warnings = Vec::new();
        if symbols == 0 {
            warnings.push("holds no symbols".into());
        } else if matches!(method, Method::Local { matrix, .. } if is_for_proteins(matrix))
            && 10 * self.bases >= 9 * symbols
        {
            let cure = "give --match and --mismatch, or a nucleotide matrix with --matrix FILE";
            warnings.push(format!("looks like DNA or RNA, but is scored as protein; {cure}"));
        }
        if !self.read_as_x.is_empty() {
            let letters = Vec::from_iter(self.read_as_x.into_iter().map(String::from)).join(", ");
            warnings
                .push(format!("has {letters}, which the matrix lacks, and which is scored as X"));
        }
        if self.gaps > 0 {
            warnings.push(format!("has alignment gaps, which are left out: {} in all", self.gaps));
        }
        warnings
    }
}

/// No nucleotide has a code among these letters.
fn is_for_proteins(matrix: &Matrix) -> bool {
    b"EFILPQ".iter().all(|&letter| matrix.code(letter).is_some())
}
