//! Searching a private collection for the records that are nearest to a private sequence.

use std::ops::Range;

use hushgrid_algebra::Device;
use hushgrid_channel::{Job, Link};
use hushgrid_circuit::Party;
use hushgrid_circuit::align::{Alphabet, Collection, Hit, MAX_RECORDS, Search, Sequence};
use zeroize::Zeroizing;

use crate::compute::compute;
use crate::options::Series;
use crate::session::Session;
use crate::{Error, Options, Progress, Result, Security, Summary, bad_input, violation};

type Bits = Zeroizing<Vec<bool>>;

/// Gives the `top` records of the peer's collection that are nearest to `sequence` by edit distance:
/// the nearest first, and ties in their order. The peer calls [`serve_search`], and learns only the
/// sequence's length. This side also learns the length of every record.
///
/// # Errors
/// If the sequence was not read for plain edit distance, the sides' settings differ, or the peer or
/// the device fails.
pub fn search(
    sequence: &Sequence,
    top: usize,
    link: Link,
    options: &Options,
) -> Result<(Vec<Hit>, Summary)> {
    let alphabet = sequence.comparison().plain_alphabet();
    let alphabet = alphabet
        .ok_or_else(|| bad_input("a search takes a sequence for edit distance with no bound"))?;
    let (session, count) = open((alphabet, top), (Party::A, sequence.len()), link, options)?;
    if count > MAX_RECORDS {
        return Err(violation("its collection is too large"));
    }
    let lengths = session
        .channel
        .stream(0)
        .receive::<u32>(count)?
        .iter()
        .map(|&length| length as usize)
        .collect();
    let search = Search::new(alphabet, sequence.len(), lengths, top)
        .map_err(|_| violation("its collection is empty or too large"))?;
    let (outputs, summary) = in_batches(session, &search, Party::A, |_, room| {
        let mut bits = Bits::new(Vec::with_capacity(room));
        bits.extend_from_slice(&Bits::new(sequence.comparison().encode(sequence.codes())));
        bits
    })?;
    Ok((search.decode(&outputs), summary))
}

/// Lets the peer [`search`] a collection once. This side learns only the length of its sequence.
///
/// # Errors
/// If the sides' settings differ, or the peer or the device fails.
pub fn serve_search(
    collection: &Collection,
    top: usize,
    link: Link,
    options: &Options,
) -> Result<Summary> {
    let (alphabet, lengths) = (collection.alphabet(), Vec::from_iter(collection.lengths()));
    let (session, query) = open((alphabet, top), (Party::B, lengths.len()), link, options)?;
    session.channel.stream(0).send(&Vec::from_iter(lengths.iter().map(|&length| length as u32)))?;
    let search = Search::new(alphabet, query, lengths, top)
        .map_err(|_| violation("its sequence is too long"))?;
    Ok(in_batches(session, &search, Party::B, |batch, room| {
        search.encode(collection, batch, room)
    })?
    .1)
}

/// Meets the peer, and gives its size: that of its sequence, or its number of records.
fn open(
    (alphabet, top): (Alphabet, usize),
    (party, size): (Party, usize),
    link: Link,
    options: &Options,
) -> Result<(Session, usize)> {
    Search::check_top(top).map_err(bad_input)?;
    let job =
        Job::new("align").with("method", "search").with("alphabet", alphabet).with("--top", top);
    let session = Session::open(link, job, options)?;
    match session.channel.stream(0).exchange([party as u32, size as u32])? {
        [theirs, _] if theirs == party as u32 => {
            Err(Error::Mismatch(format!("both are party {party}")))
        }
        [_, size] => Ok((session, size as usize)),
    }
}

/// Only the last batch's outputs are revealed. `encode` gives a party's own bits, with room for so many.
fn in_batches(
    mut session: Session,
    search: &Search,
    party: Party,
    encode: impl Fn(Range<usize>, usize) -> Bits,
) -> Result<(Vec<bool>, Summary)> {
    let (mut batches, observer) =
        (search.batches(session.options.batch_wires), session.options.observer.take());
    if batches.len() > 1 && session.options.security == Security::DualExecution {
        let most = batches[0].len();
        return Err(bad_input(format!(
            "under --security dual-execution a search must fit one batch, which is {most} of these records"
        )));
    }
    session.options.series = Some(Series { batches: batches.len(), ..Series::default() }.into());
    let (last, mut shares, mut earlier) =
        (batches.pop().expect("there is a record"), Bits::default(), Vec::new());
    let prepare = |session: &mut Session, batch: Range<usize>, shares: &[bool]| {
        if let Some(observer) = observer.clone() {
            let [start, end] = [batch.start, batch.end].map(|place| search.share_before(place));
            session.options.on_progress(move |Progress { done, total, bytes }| {
                let [total, bytes] = [total, bytes].map(|own| (own as f64 / (end - start)) as u64);
                observer(Progress { done: done + (start * total as f64) as u64, total, bytes });
            });
        }
        let program = search.program(batch.clone()).map_err(bad_input)?;
        let mut bits = encode(batch, program.input_bits(party));
        bits.extend_from_slice(shares);
        Result::Ok((program, bits))
    };
    for batch in batches {
        let (program, bits) = prepare(&mut session, batch, &shares)?;
        let inputs = program.inputs_of(party, &bits);
        let summary;
        (shares, summary) =
            compute(&session.channel, party, &session.options, program.circuit(), &inputs)?;
        earlier.push(summary);
    }
    let (program, bits) = prepare(&mut session, last, &shares)?;
    let (outputs, summary) = session.run(&program, party, &bits)?;
    Ok((outputs, earlier.iter().fold(summary, with_earlier)))
}

/// The traffic and the set-up of the last batch already cover the whole run.
fn with_earlier(mut all: Summary, part: &Summary) -> Summary {
    all.and_gates += part.and_gates;
    all.rounds += part.rounds;
    all.swapped_regions += part.swapped_regions;
    all.device = if all.device == Device::Cpu { part.device } else { all.device };
    all.protocol = if all.protocol == part.protocol { all.protocol } else { "mixed" };
    let (times, own) = (&mut all.times, part.times);
    (times.ot, times.gates, times.waiting) =
        (times.ot + own.ot, times.gates + own.gates, times.waiting + own.waiting);
    times.set_up = times.set_up.saturating_sub(own.ot + own.gates + own.waiting);
    all
}
