//! Comparing two private sequences.

use hushgrid_channel::{Job, Link, Side};
use hushgrid_circuit::Party;
use hushgrid_circuit::align::{Comparison, Sequence};
use zeroize::Zeroizing;

use crate::session::Session;
use crate::{Options, Result, Summary, violation};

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
