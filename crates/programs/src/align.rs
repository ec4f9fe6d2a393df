//! Comparing two private sequences.

use std::path::Path;

use hushgrid_channel::{Job, Link, Side};
use hushgrid_circuit::Party;
use hushgrid_circuit::align::{Comparison, Matrix, Sequence};
use zeroize::Zeroizing;

use crate::session::Session;
use crate::{Options, Result, Summary, bad_input, parse_file, violation};

/// BLASTN's scores.
const USUAL_MATCH: i32 = 2;
const USUAL_MISMATCH: i32 = 3;

/// The matrix of a name or a file; or that of nucleotides, if either score is given; or BLOSUM62.
pub fn scores(matrix: Option<&Path>, reward: Option<i32>, penalty: Option<i32>) -> Result<Matrix> {
    let path = match (matrix, reward.or(penalty)) {
        (None, None) => return Ok(Matrix::blosum62()),
        (None, Some(_)) => {
            return Matrix::nucleotide(
                reward.unwrap_or(USUAL_MATCH),
                penalty.unwrap_or(USUAL_MISMATCH),
            )
            .map_err(bad_input);
        }
        (Some(_), Some(_)) => {
            return Err(bad_input("give either --matrix, or --match and --mismatch"));
        }
        (Some(path), None) => path,
    };
    let from_file = || parse_file(path, |file| Matrix::parse(file).map_err(bad_input));
    path.to_str().and_then(Matrix::named).map_or_else(from_file, Ok).map_err(|error| {
        let names = Vec::from_iter(Matrix::names()).join(", ");
        let hint =
            if path.exists() { String::new() } else { format!("; those built in are {names}") };
        bad_input(format!("--matrix: {error}{hint}"))
    })
}

/// Compares this side's sequence with the peer's. Both learn the answer and the other's length.
///
/// Where a matrix is not symmetric, the listener's symbols choose its rows.
///
/// # Errors
/// If the sides' settings differ, or the peer or the device fails.
pub fn compare(sequence: &Sequence, link: Link, options: &Options) -> Result<(u64, Summary)> {
    let comparison = sequence.comparison();
    let settings = comparison.settings().into_iter();
    let job = settings.fold(Job::new("align"), |job, (name, value)| job.with(name, value));
    let session = Session::open(link, job, options)?;

    let ours = sequence.codes().len();
    let theirs = session.channel.stream(0).exchange(ours as u32)? as usize;
    let (party, lengths) = match session.channel.side() {
        Side::Listener => (Party::A, [ours, theirs]),
        Side::Connector => (Party::B, [theirs, ours]),
    };
    // This side's length was checked when it was read.
    let program = comparison.program(lengths).map_err(|_| violation("its sequence is too long"))?;
    let inputs = Zeroizing::new(comparison.encode(sequence.codes()));
    let (outputs, summary) = session.run(&program, party, &inputs)?;
    Ok((Comparison::decode(&outputs), summary))
}
