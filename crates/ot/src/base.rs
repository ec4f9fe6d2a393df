//! Base OT on ristretto255: "Endemic Oblivious Transfer" (Masny and Rindal, 2019), with one key of
//! the sender's for a whole batch (McQuoid, Rosulek and Roy, 2021). It holds against a peer that
//! cheats, and neither side's message waits for the other's.
//!
//! 1. The sender publishes A = aG.
//! 2. For choice c the receiver draws a point r(1 − c), and sets r(c) = bG − H(r(1 − c)). It keeps
//!    the hash of bA. Either point could have been drawn first, so c stays hidden.
//! 3. The sender's key i is the hash of a(r(i) + H(r(1 − i))). H lets the receiver know the
//!    logarithm of only one of those sums.

use crate::symmetric::{hash, mask};
use crate::{Blocks, Result};
use hushgrid_algebra::{Column, Curve, Device, Engine, Rows};
use hushgrid_channel::Stream;
use hushgrid_channel::{Error, violation};
use zeroize::Zeroizing;

type Point = [u8; 32];

const DOMAIN: &[u8] = b"HUSHGRID-V1-BASE-OT";
const MOST_THREADS: usize = 4;
const IDENTITY: Point = [0; 32];
/// The group's order less one, little-endian.
const MINUS_ONE: [u8; 32] = [
    0xec, 0xd3, 0xf5, 0x5c, 0x1a, 0x63, 0x12, 0x58, 0xd6, 0x9c, 0xf7, 0xa2, 0xde, 0xf9, 0xde, 0x14,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x10,
];

/// The sender's side: gives `count` pairs of keys.
pub(crate) fn pairs(stream: Stream<'_>, count: usize) -> Result<Zeroizing<Vec<[u128; 2]>>> {
    let (engine, curve) = group()?;
    let own = engine.keygen(&curve, 1)?;
    let (a, big_a) = (points(&own.secret)?, points(&own.public)?);
    stream.send(&big_a)?;
    let r = stream.receive::<[Point; 2]>(count)?;
    let others = (0..2 * count).map(|at| to_hash(at / 2, at % 2, &r[at / 2][1 - at % 2]));
    let hashed = points(&engine.hash_to_curve(&curve, DOMAIN, &Vec::from_iter(others))?)?;
    let sums = points(&engine.add(&curve, r.as_flattened(), &*hashed)?)?;
    let shared = points(&engine.blind(&curve, &a[0], &*sums)?)?;
    let pair = |i| [0, 1].map(|side| key(i, &big_a[0], &r[i], &shared[2 * i + side]));
    Ok(Zeroizing::new((0..count).map(pair).collect()))
}

/// The receiver's side: gives the chosen key of each pair.
pub(crate) fn keys(stream: Stream<'_>, choices: &[bool]) -> Result<Blocks> {
    let ((engine, curve), count) = (group()?, choices.len());
    let own = engine.keygen(&curve, count)?;
    let drawn = points(&engine.keygen(&curve, count)?.public)?;
    let others = (0..count).map(|i| to_hash(i, choices[i].into(), &drawn[i]));
    let others = Zeroizing::new(Vec::from_iter(others));
    let negated = points(&engine.hash_and_blind(&curve, DOMAIN, &MINUS_ONE, &*others)?)?;
    let solved = points(&engine.add(&curve, own.public.column(), &*negated)?)?;
    let in_order = |i: usize| {
        let swap = |byte: usize| (solved[i][byte] ^ drawn[i][byte]) & mask(choices[i]) as u8;
        [solved[i], drawn[i]].map(|point| std::array::from_fn(|byte| point[byte] ^ swap(byte)))
    };
    let r: Vec<[Point; 2]> = (0..count).map(in_order).collect();
    stream.send(&r)?;
    let big_a = stream.receive_one::<Point>()?;
    if big_a == IDENTITY {
        return Err(invalid_point());
    }
    let shared = points(&engine.mul(&curve, own.secret.column(), Column::repeated(&big_a))?)?;
    Ok(Zeroizing::new((0..count).map(|i| key(i, &big_a, &r[i], &shared[i])).collect()))
}

/// What H is given, for one side of one OT.
fn to_hash(index: usize, side: usize, other: &Point) -> [u8; 40] {
    let mut input = [0; 40];
    input[..8].copy_from_slice(&((2 * index + side) as u64).to_le_bytes());
    input[8..].copy_from_slice(other);
    input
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

fn key(index: usize, big_a: &Point, r: &[Point; 2], shared: &Point) -> u128 {
    hash(&[DOMAIN, &(index as u64).to_le_bytes(), big_a, r.as_flattened(), shared])
}

#[test]
fn the_receiver_gets_the_chosen_one_of_two_unrelated_keys() {
    let chosen = Vec::from_iter((0..40u8).map(|index| index.count_ones() % 3 == 1));
    let (pairs, keys) =
        hushgrid_channel::memory::play(|a| pairs(a.stream(0), 40), |b| keys(b.stream(0), &chosen))
            .unwrap();
    assert!((0..40).all(|i| pairs[i][usize::from(chosen[i])] == keys[i]));
    let differences = pairs.iter().map(|[zero, one]| zero ^ one);
    assert_eq!(differences.collect::<std::collections::HashSet<_>>().len(), 40);
}
