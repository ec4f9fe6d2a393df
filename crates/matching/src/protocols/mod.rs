//! Finding which keys the peer has too, on a borrowed channel. Nothing here reads a table.

mod by_dh;
mod by_ot;
mod okvs;
mod oprf;
mod plan;
mod squeeze;
mod tags;
#[cfg(test)]
mod tests;

pub(crate) use plan::{Plan, Run};

use crate::storage::key_set::{KeySet, Marks};
use crate::storage::memory::Memory;
use crate::{Protocol, Result};
use hushgrid_algebra::Curve;
use std::sync::Arc;

/// The working space that each side needs.
pub(crate) fn working_bytes(plan: &Plan, protocol: Protocol) -> u64 {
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
