//! Finding which keys the peer has too, on a borrowed channel. Nothing here reads a table.

mod by_dh;
mod by_ot;
pub(crate) mod circuit_psi;
mod counting;
mod okvs;
mod oprf;
mod plan;
mod tags;
#[cfg(test)]
mod tests;

pub(crate) use counting::COUNT_BYTES;
use counting::Counting;
pub(crate) use plan::{Plan, Run};

use crate::storage::key_set::{KeySet, Marks, Matches};
use crate::storage::memory::Memory;
use crate::terms::Terms;
use crate::{Error, Protocol, Result};
use hushgrid_algebra::Curve;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Applies `--min-shared`, and then finds the answer. It gives the protocol that ran, and the
/// matches; a count goes into `marks`.
pub(crate) fn answer(
    run: &Run<'_>,
    terms: &Terms,
    curve: &Curve,
    keys: KeySet,
    memory: &Arc<Memory>,
    marks: &Marks,
) -> Result<(Protocol, Option<Matches>)> {
    if run.plan.must_be_malicious && terms.min_shared > 0 {
        return Err(Error::Mismatch(
            "one has --security malicious, and the other's --min-shared needs a peer that follows \
             the protocol"
                .into(),
        ));
    }
    let (protocol, counting) =
        (run.plan.protocol(run.options), Counting::plan(terms, run.options)?);
    let mut bytes = counting.as_ref().map_or(0, Counting::traffic);
    let is_counted = counting.as_ref().is_some_and(|counting| counting.is_answer);
    if !is_counted {
        terms.need(working_bytes(run.plan, protocol))?;
        bytes += (terms.keys + terms.peer_keys) * if protocol == Protocol::Ot { 20 } else { 38 };
    }
    run.options.foretell(bytes);
    let count = counting.map(|counting| counting.run(run, &keys)).transpose()?;
    if !is_counted {
        return Ok((protocol, intersect(run, curve, keys, memory, marks)?));
    }
    marks.keys.store(count.flatten().unwrap_or(0), Relaxed);
    Ok((Protocol::Ot, None))
}

/// The keys that one of so many buckets has room for. By Bernstein's inequality it gets more with a
/// chance under e^-`log`.
fn fullest_bucket(keys: u64, buckets: u64, log: u64) -> u64 {
    let mean = keys.div_ceil(buckets);
    keys.min(mean + log.div_ceil(3) + (log * log / 9 + 2 * mean * log).isqrt() + 2)
}

/// The working space that each side needs.
fn working_bytes(plan: &Plan, protocol: Protocol) -> u64 {
    match protocol {
        Protocol::Ot => by_ot::Layout::new(plan).worker_bytes(),
        _ => by_dh::partition_bytes(plan),
    }
}

fn intersect(
    run: &Run<'_>,
    curve: &Curve,
    keys: KeySet,
    memory: &Arc<Memory>,
    marks: &Marks,
) -> Result<Option<Matches>> {
    if keys.len() == 0 || run.plan.peer().keys == 0 {
        Ok(None)
    } else if run.plan.protocol(run.options) == Protocol::Ot {
        by_ot::intersect(run, keys).map(Some)
    } else {
        by_dh::intersect(run, curve, keys, memory, marks)
    }
}
