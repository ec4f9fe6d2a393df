//! The pairing curves: their parameters, their two groups and how their points are written.

use std::sync::{Arc, LazyLock, OnceLock};

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Zero};
use strum::{Display, IntoStaticStr, VariantArray};

use super::endomorphism::Endomorphism;
use super::map::Swu;
use super::weierstrass::Weierstrass;
use super::{Curve, Form};
use crate::Result;
use crate::error::invalid;
use crate::kernel::Domain;
use crate::names::parsed_by_name;
use crate::number::{Complex, Modulo, byte_length, hex, to_bytes};

/// One of a pairing curve's two groups of points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Group {
    /// Points over the prime field.
    G1,
    /// Points of the twist, over Fp2.
    G2,
}
parsed_by_name!(Group, "group");

/// How points are written. The numbers are those of PairingMode in kernels/pairing/codec.h.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Sec1,
    Bare,
    Zcash,
    ZcashPlain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum PairingCurve {
    Bls12381,
    AltBn128,
    Nogami,
}

pub(crate) struct Parameters {
    /// Rather than BN. The twist is then y² = x³ + bξ rather than y² = x³ + b/ξ.
    pub is_bls: bool,
    /// The u that the prime and the order are polynomials in.
    pub seed: BigInt,
    pub g1: Weierstrass,
    pub xi: Complex,
    pub g2_generator: [Complex; 2],
    endomorphism: OnceLock<Endomorphism>,
}

static BLS12_381: LazyLock<Parameters> = LazyLock::new(|| {
    let generators = [
        "17f1d3a73197d7942695638c4fa9ac0fc3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb",
        "08b3f481e3aaa0f1a09e30ed741d8ae4fcf5e095d5d00af600db18cb2c04b3edd03cc744a2888ae40caa232946c5e7e1",
        "024aa2b2f08f0a91260805272dc51051c6e47ad4fa403b02b4510b647ae3d1770bac0326a805bbefd48056c8c121bdb8",
        "13e02b6052719f607dacd3a088274f65596bd0d09920b61ab5da61bbdc7f5049334cf11213945d57e5ac7d055d042b7e",
        "0ce5d527727d6e118cc9cdc6da2e351aadfd9baa8cbdd3a76d429a695160d12c923ac9cc3baca289e193548608b82801",
        "0606c4a02ea734cc32acd2b02bc28b99cb3e287e85a763af267492ab572e99ab3f370d275cec1da1aaa9075ff05f79be",
    ];
    Parameters::new(true, -0xd201_0000_0001_0000, 4, 1, generators)
});

static ALT_BN128: LazyLock<Parameters> = LazyLock::new(|| {
    let generators = [
        "1",
        "2",
        "1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed",
        "198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2",
        "12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa",
        "090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b",
    ];
    Parameters::new(false, 4_965_661_367_192_848_881, 3, 9, generators)
});

static NOGAMI: LazyLock<Parameters> = LazyLock::new(|| {
    let generators = [
        "2523648240000001ba344d80000000086121000000000013a700000000000012",
        "1",
        "061a10bb519eb62feb8d8c7e8c61edb6a4648bbb4898bf0d91ee4224c803fb2b",
        "0516aaf9ba737833310aa78c5982aa5b1f4d746bae3784b70d8c34c1e7d54cf3",
        "021897a06baf93439a90e096698c822329bd0ae6bdbe09bd19f0e07891cd2b9a",
        "0ebb2b0e7c8b15268f6d4456f5f38d37b09006ffd739c9578a2d1aec6b3ace9b",
    ];
    Parameters::new(false, -((1 << 62) + (1 << 55) + 1), 2, 1, generators)
});

impl PairingCurve {
    pub fn parameters(self) -> &'static Parameters {
        match self {
            Self::Bls12381 => &BLS12_381,
            Self::AltBn128 => &ALT_BN128,
            Self::Nogami => &NOGAMI,
        }
    }
}

impl Parameters {
    /// ξ is `xi_real` + i. The generators are x and y in G1, then x and y in G2, real parts first.
    fn new(is_bls: bool, seed: i128, b: u8, xi_real: u8, generators: [&str; 6]) -> Self {
        let u = BigInt::from(seed);
        let at_seed = |coefficients: &[i8]| {
            coefficients.iter().fold(BigInt::zero(), |sum, &coefficient| sum * &u + coefficient)
        };
        let (p, n, cofactor) = if is_bls {
            let (n, cofactor) = (at_seed(&[1, 0, -1, 0, 1]), at_seed(&[1, -2, 1]) / 3u8);
            (&cofactor * &n + &u, n, cofactor)
        } else {
            (at_seed(&[36, 36, 24, 6, 1]), at_seed(&[36, 36, 18, 6, 1]), BigInt::one())
        };
        let [p, n, cofactor] = [p, n, cofactor].map(|number| number.into_parts().1);
        let [x, y, x0, x1, y0, y1] = generators.map(hex);
        Self {
            is_bls,
            seed: u,
            g1: Weierstrass { p, a: BigUint::zero(), b: b.into(), generator: (x, y), n, cofactor },
            xi: [xi_real.into(), BigUint::one()],
            g2_generator: [[x0, x1], [y0, y1]],
            endomorphism: OnceLock::new(),
        }
    }

    pub fn field(&self) -> Modulo<'_> {
        Modulo(&self.g1.p)
    }

    pub fn endomorphism(&self) -> &Endomorphism {
        self.endomorphism.get_or_init(|| Endomorphism::of(&self.g1).expect("these curves have one"))
    }

    pub fn map(&self) -> Option<Swu> {
        self.is_bls.then(|| Swu::of_bls_g1(&self.g1))
    }

    /// The length of the Miller loop.
    pub fn loop_length(&self) -> BigInt {
        if self.is_bls { self.seed.clone() } else { &self.seed * 6u8 + 2u8 }
    }

    /// A group's generator or its negative, as bare coordinates, which all three curves read.
    pub fn generator(&self, group: Group, negated: bool) -> Vec<u8> {
        let [[x0, x1], [y0, y1]] = &self.g2_generator;
        let (x, y) = match group {
            Group::G1 => (vec![&self.g1.generator.0], vec![&self.g1.generator.1]),
            Group::G2 => (vec![x1, x0], vec![y1, y0]),
        };
        let y =
            y.into_iter().map(|part| if negated { self.field().neg(part) } else { part.clone() });
        let numbers = x.into_iter().cloned().chain(y);
        numbers.flat_map(|number| to_bytes(&number, byte_length(&self.g1.p))).collect()
    }
}

impl Curve {
    /// Whether this is a group of a pairing curve.
    pub fn has_pairing(&self) -> bool {
        matches!(self.form, Form::Pairing(_))
    }

    /// One of a pairing curve's groups. A curve that is looked up by name is its G1.
    ///
    /// # Errors
    /// If G2 is asked of a curve that has no pairing.
    pub fn group(&self, group: Group) -> Result<Self> {
        if group == Group::G1 && !self.has_pairing() {
            return Ok(self.clone());
        }
        Ok(Self { domain: Arc::new(Domain::Pairing(self.pairing()?.0, group)), ..self.clone() })
    }

    /// The same group, with points written uncompressed. That changes only BLS12-381, whose
    /// compressed points take a square root to read.
    #[must_use]
    pub fn uncompressed(&self) -> Self {
        match self.form {
            Form::Pairing(Encoding::Zcash) => {
                Self { form: Form::Pairing(Encoding::ZcashPlain), ..self.clone() }
            }
            _ => self.clone(),
        }
    }

    pub(crate) fn pairing(&self) -> Result<(PairingCurve, Group)> {
        match *self.domain {
            Domain::Pairing(curve, group) => Ok((curve, group)),
            _ => invalid(format!(
                "{} has no pairing; use bls12-381, alt-bn128 or bn254-nogami",
                self.name()
            )),
        }
    }

    pub(crate) fn other_group(&self) -> Result<Self> {
        self.group(if self.pairing()?.1 == Group::G1 { Group::G2 } else { Group::G1 })
    }
}

#[cfg(test)]
mod tests {
    use num_integer::Integer;

    use super::*;

    const CURVES: [PairingCurve; 3] =
        [PairingCurve::Bls12381, PairingCurve::AltBn128, PairingCurve::Nogami];

    /// An endomorphism's kernel has as many points as its norm, so a relation picks out G2 when the
    /// norm and the twist's order have only r in common.
    #[test]
    fn the_relation_for_g2_holds_nowhere_else() {
        for curve in CURVES.map(PairingCurve::parameters) {
            let [p, r, h] =
                [&curve.g1.p, &curve.g1.n, &curve.g1.cofactor].map(|n| BigInt::from(n.clone()));
            let trace = &p + 1u8 - h * &r;
            // The relation as a + bψ, where ψ² = tψ - p.
            let relation: &[i8] = if curve.is_bls { &[-1, 0] } else { &[1, -1, 1, 0] };
            let (a, b) = relation.iter().fold((BigInt::zero(), BigInt::zero()), |(a, b), &next| {
                (next - &b * &p, a + b * &trace)
            });
            let a = a + curve.loop_length();
            let norm = &a * &a + &a * &b * &trace + &b * &b * &p;
            let trace2 = &trace * &trace - &p * 2u8;
            let f = ((&p * &p * 4u8 - &trace2 * &trace2) / 3u8).sqrt();
            let orders = [&f, &-&f].map(|f| &p * &p + 1u8 - (&trace2 + f * 3u8) / 2u8);
            let order = orders.iter().find(|order| order.is_multiple_of(&r)).unwrap();
            assert_eq!(norm.gcd(order), r);
            assert!(!order.is_multiple_of(&(&r * &r)));
        }
    }

    #[test]
    fn the_relation_for_the_target_group_holds_nowhere_else() {
        for curve in CURVES.map(PairingCurve::parameters) {
            let (p, u) = (BigInt::from(curve.g1.p.clone()), &curve.seed);
            let exponent = &p - if curve.is_bls { u.clone() } else { u * u * 6u8 };
            assert_eq!(exponent.gcd(&(p.pow(4) - p.pow(2) + 1u8)), curve.g1.n.clone().into());
        }
    }
}
