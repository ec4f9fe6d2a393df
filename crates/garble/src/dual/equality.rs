//! Whether two secrets are equal, and nothing else: CPace (Abdalla, Haase and Hesse, 2021).
//!
//! Each side commits to its secret x by sending r·H(x). It then sends a tag of r times the peer's
//! point, and the tags fit only if both started from the same H(x). Opening a plain commitment would
//! not do: a garbler could hide the evaluator's input in an output label, and find it by trying hashes.

use hushgrid_algebra::{Column, Curve, Device, Engine};
use hushgrid_channel::Stream;
use hushgrid_circuit::Party;
use hushgrid_ot::symmetric::hash;

use crate::{Result, violation};

const DOMAIN: &[u8] = b"HUSHGRID-V1-EQUALITY";

pub(super) fn holds(stream: Stream, party: Party, secret: &[u8; 32]) -> Result<bool> {
    let (engine, curve) =
        (Engine::with_threads(Device::Cpu, Some(1))?, Curve::named("ristretto255")?);
    let scalar = engine.keygen(&curve, 1)?.secret;
    let scalar = scalar.column().get(0);
    let ours = engine.hash_and_blind(&curve, DOMAIN, scalar, Column::repeated(secret))?;
    let ours: [u8; 32] = bytemuck::pod_read_unaligned(ours.column().get(0));
    let theirs = stream.exchange(ours)?;
    let shared = engine.blind(&curve, scalar, &[theirs][..])?;
    let shared = shared.get(0).ok_or_else(|| violation("it sent an invalid point"))?;
    let points = if party == Party::A { [ours, theirs] } else { [theirs, ours] };
    let tag = |side: u8| hash(&[DOMAIN, &[side], points.as_flattened(), shared]);
    Ok(stream.exchange(tag(party as u8))? == tag(1 - party as u8))
}
