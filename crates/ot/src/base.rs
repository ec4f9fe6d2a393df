//! Base OT on ristretto255: "The Simplest Protocol for Oblivious Transfer" (Chou and Orlandi, 2015).
//!
//! 1. The sender publishes A = aG.
//! 2. For choice c the receiver sends B = bG + cA, and keeps H(bA).
//! 3. The sender's keys are H(aB) and H(a(B − A)).
//!
//! An OT costs 32 bytes and four products of a scalar and a point.

use crate::symmetric::{hash, mask};
use crate::{Blocks, RandomReceiver, RandomSender, Result};
use hushgrid_algebra::{Column, Curve, Device, Engine, Rows};
use hushgrid_channel::Stream;
use hushgrid_channel::{Error, violation};
use zeroize::Zeroizing;

type Point = [u8; 32];

const MOST_THREADS: usize = 4;
const IDENTITY: Point = [0; 32];
/// The group's order less one, little-endian.
const MINUS_ONE: [u8; 32] = [
    0xec, 0xd3, 0xf5, 0x5c, 0x1a, 0x63, 0x12, 0x58, 0xd6, 0x9c, 0xf7, 0xa2, 0xde, 0xf9, 0xde, 0x14,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x10,
];

/// Either side. Each call draws fresh keys.
pub(crate) struct ChouOrlandi;

impl RandomSender for ChouOrlandi {
    fn pairs(&mut self, stream: Stream<'_>, count: usize) -> Result<Zeroizing<Vec<[u128; 2]>>> {
        let (engine, curve) = group()?;
        let own = engine.keygen(&curve, 1)?;
        let (a, big_a) = (points(&own.secret)?, points(&own.public)?);
        stream.send(&big_a)?;
        let minus_a = points(&engine.mul_vartime(&curve, &MINUS_ONE, &*big_a)?)?;
        let big_b = stream.receive::<Point>(count)?;
        let shifted = points(&engine.add(&curve, &big_b, Column::repeated(&minus_a[0]))?)?;
        let zero = points(&engine.blind(&curve, &a[0], &big_b)?)?;
        let one = points(&engine.blind(&curve, &a[0], &*shifted)?)?;
        let pair = |i| [&zero[i], &one[i]].map(|shared| key(i, &big_a[0], &big_b[i], shared));
        Ok(Zeroizing::new((0..count).map(pair).collect()))
    }
}

impl RandomReceiver for ChouOrlandi {
    fn keys(&mut self, stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
        let (engine, curve) = group()?;
        let own = engine.keygen(&curve, choices.len())?;
        let big_a = stream.receive_one::<Point>()?;
        if big_a == IDENTITY {
            return Err(invalid_point());
        }
        let plain = points(&own.public)?;
        let shifted = points(&engine.add(&curve, &*plain, Column::repeated(&big_a))?)?;
        let choose = |i: usize| {
            let chosen = mask(choices[i]) as u8;
            std::array::from_fn(|byte| plain[i][byte] & !chosen | shifted[i][byte] & chosen)
        };
        let big_b: Vec<Point> = (0..choices.len()).map(choose).collect();
        stream.send(&big_b)?;
        let shared = points(&engine.mul(&curve, own.secret.column(), Column::repeated(&big_a))?)?;
        Ok(Zeroizing::new(
            (0..choices.len()).map(|i| key(i, &big_a, &big_b[i], &shared[i])).collect(),
        ))
    }
}

/// A few hundred points are done on a few cores before a GPU could start.
fn group() -> Result<(Engine, Curve)> {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    Ok((Engine::with_threads(Device::Cpu, Some(threads))?, Curve::named("ristretto255")?))
}

fn points(rows: &Rows) -> Result<Zeroizing<Vec<Point>>> {
    let mut points = Zeroizing::new(Vec::with_capacity(rows.len()));
    for row in 0..rows.len() {
        let point = rows.get(row).and_then(|point| point.try_into().ok());
        points.push(point.ok_or_else(invalid_point)?);
    }
    Ok(points)
}

fn invalid_point() -> Error {
    violation("it sent an invalid point")
}

fn key(index: usize, big_a: &Point, big_b: &Point, shared: &Point) -> u128 {
    hash(&[b"hushgrid base ot", &(index as u64).to_le_bytes(), big_a, big_b, shared])
}
