//! blst, arkworks and MIRACL, each giving multiples of the generators and their pairings in
//! hushgrid's encodings.

use ark_ec::pairing::Pairing;
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInteger, Field, PrimeField};
use miracl_core::bn254 as miracl;
use num_bigint::{BigInt, BigUint};

use super::{bytes, padded};

pub struct Peer {
    pub order: BigUint,
    pub prime: BigUint,
    /// aP, bQ and e(aP, bQ), for scalars that are not zero.
    pub pair: fn(&BigUint, &BigUint) -> [Vec<u8>; 3],
}

pub fn peer(name: &str) -> Peer {
    let (order, prime, pair): (_, _, fn(&_, &_) -> _) = match name {
        "bls12-381" => (
            "73eda753299d7d483339d80809a1d80553bda402fffe5bfeffffffff00000001",
            "1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab",
            by_blst,
        ),
        "alt-bn128" => (
            "30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001",
            "30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47",
            by_arkworks,
        ),
        _ => (
            "2523648240000001ba344d8000000007ff9f800000000010a10000000000000d",
            "2523648240000001ba344d80000000086121000000000013a700000000000013",
            by_miracl,
        ),
    };
    let [order, prime] = [order, prime].map(|digits| BigUint::from_bytes_be(&bytes(digits)));
    Peer { order, prime, pair }
}

/// Puts twelve numbers in the tower's order, given where the real and the imaginary part of the
/// coefficient of w^k lie.
fn in_tower_order(value: &[u8], place: impl Fn(usize) -> [usize; 2]) -> Vec<u8> {
    let numbers: Vec<_> = value.chunks(value.len() / 12).collect();
    [0, 2, 4, 1, 3, 5].into_iter().flat_map(place).flat_map(|at| numbers[at].to_vec()).collect()
}

fn by_blst(a: &BigUint, b: &BigUint) -> [Vec<u8>; 3] {
    let p = blst::min_pk::SecretKey::from_bytes(&padded(a, 32)).unwrap().sk_to_pk();
    let q = blst::min_sig::SecretKey::from_bytes(&padded(b, 32)).unwrap().sk_to_pk();
    let value = blst::blst_fp12::miller_loop((&q).into(), (&p).into()).final_exp();
    let value = in_tower_order(&value.to_bendian(), |k| [2 * k, 2 * k + 1]);
    [p.compress().into(), q.compress().into(), value]
}

pub fn arkworks_bytes(numbers: impl IntoIterator<Item = ark_bn254::Fq>) -> Vec<u8> {
    numbers.into_iter().flat_map(|number| number.into_bigint().to_bytes_be()).collect()
}

fn by_arkworks(a: &BigUint, b: &BigUint) -> [Vec<u8>; 3] {
    let [a, b] = [a, b].map(|k| ark_bn254::Fr::from_be_bytes_mod_order(&k.to_bytes_be()));
    let p = (ark_bn254::G1Affine::generator() * a).into_affine();
    let q = (ark_bn254::G2Affine::generator() * b).into_affine();
    [
        arkworks_bytes([p.x, p.y]),
        arkworks_bytes([q.x.c1, q.x.c0, q.y.c1, q.y.c0]),
        arkworks_bytes(ark_bn254::Bn254::pairing(p, q).0.to_base_prime_field_elements()),
    ]
}

/// MIRACL raises to the exact final exponent, and hushgrid, like mcl, to 2u(6u² + 3u + 1) times it.
fn by_miracl(a: &BigUint, b: &BigUint) -> [Vec<u8>; 3] {
    let big = |value: &BigUint| miracl::big::BIG::frombytes(&padded(value, 32));
    let p = miracl::ecp::ECP::generator().mul(&big(a));
    let q = miracl::ecp2::ECP2::generator().mul(&big(b));
    let u = -BigInt::from((1u64 << 62) + (1 << 55) + 1);
    let multiple: BigInt = 2 * &u * (6 * &u * &u + 3 * &u + 1);
    let mut value = miracl::pair::fexp(&miracl::pair::ate(&q, &p)).pow(&big(multiple.magnitude()));
    value.conj();
    let mut cells = [vec![0; 65], vec![0; 129], vec![0; 384]];
    p.tobytes(&mut cells[0], false);
    q.tobytes(&mut cells[1], false);
    value.tobytes(&mut cells[2]);
    cells[2] = in_tower_order(&cells[2], |k| [11, 10].map(|last| last - 4 * (k % 3) - 2 * (k / 3)));
    cells
}
