//! Finding which keys the peer has too, on a borrowed channel. Nothing here reads a table.

mod by_dh;
mod by_ot;
pub(crate) mod circuit_psi;
mod counting;
mod okvs;
mod oprf;
mod plan;
mod squeeze;
mod tags;
#[cfg(test)]
mod tests;

pub(crate) use counting::COUNT_BYTES;
use counting::Counting;
pub(crate) use plan::{Plan, Run};

use crate::storage::key_set::{KeySet, Marks};
use crate::storage::memory::Memory;
use crate::terms::Terms;
use crate::{Protocol, Result};
use hushgrid_algebra::Curve;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Applies `--min-shared`, and then finds the answer. It gives the protocol that ran.
pub(crate) fn answer(
    run: &Run<'_>,
    terms: &Terms,
    curve: &Curve,
    keys: KeySet,
    memory: &Arc<Memory>,
    marks: &Marks,
) -> Result<Protocol> {
    let (protocol, counting) =
        (run.plan.protocol(run.options), Counting::plan(terms, run.options)?);
    let mut bytes = counting.as_ref().map_or(0, Counting::traffic);
    let is_counted = counting.as_ref().is_some_and(|counting| counting.is_answer);
    if !is_counted {
        terms.need(working_bytes(run.plan, protocol))?;
        bytes += (terms.keys + terms.peer_keys) * if protocol == Protocol::Ot { 18 } else { 38 };
    }
    run.options.foretell(bytes);
    let count = counting.map(|counting| counting.run(run, &keys)).transpose()?;
    if !is_counted {
        return intersect(run, curve, keys, memory, marks);
    }
    marks.keys.store(count.flatten().unwrap_or(0), Relaxed);
    Ok(Protocol::Ot)
}

/// The working space that each side needs.
fn working_bytes(plan: &Plan, protocol: Protocol) -> u64 {
    match protocol {
        Protocol::Ot => by_ot::Layout::new(plan).lane_bytes,
        _ => by_dh::partition_bytes(plan),
    }
}

/// Marks the shared keys, if this side is to learn them, and gives the protocol that ran.
pub(crate) fn intersect(
    run: &Run<'_>,
    curve: &Curve,
    keys: KeySet,
    memory: &Arc<Memory>,
    marks: &Marks,
) -> Result<Protocol> {
    let (protocol, layout) = (run.plan.protocol(run.options), by_ot::Layout::new(run.plan));
    if keys.len() == 0 || run.plan.peer().keys == 0 {
        Ok(protocol)
    } else if protocol == Protocol::Ot && layout.fits_both(run, &keys)? {
        by_ot::intersect(run, &layout, &keys, marks).map(|()| Protocol::Ot)
    } else {
        by_dh::intersect(run, curve, keys, memory, marks).map(|()| Protocol::Dh)
    }
}
