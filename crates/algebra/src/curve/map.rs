//! The parameters of RFC 9380's suites.

use num_bigint::BigUint;
use num_traits::{One, Zero};

use super::weierstrass::Weierstrass;
use crate::number::{Modulo, hex};
use crate::{Curve, Hash, Scheme};

/// Each Weierstrass curve's hash, bytes for a field element, and -Z. SM2's follow the RFC's rules.
const SUITES: [(&str, Hash, usize, u8); 5] = [
    ("prime256v1", Hash::Sha256, 48, 10),
    ("secp384r1", Hash::Sha384, 72, 12),
    ("secp521r1", Hash::Sha512, 98, 4),
    ("secp256k1", Hash::Sha256, 48, 11),
    ("SM2", Hash::Sm3, 48, 9),
];

fn suite_of(curve: &Weierstrass) -> Option<(&'static str, Hash, usize, u8)> {
    let has_name = |name| Curve::named(name).is_ok_and(|named| named.weierstrass() == Some(curve));
    SUITES.into_iter().find(|suite| has_name(suite.0))
}

/// The hash of a curve's suite, and how many uniform bytes make a point.
pub(crate) fn expansion(curve: &Curve) -> Option<(Hash, usize)> {
    match curve.weierstrass() {
        Some(curve) => suite_of(curve).map(|(_, hash, bytes, _)| (hash, 2 * bytes)),
        None if curve.default_scheme() == Some(Scheme::Bls) => {
            Some((Hash::Sha256, 128 * curve.domain.degree()))
        }
        None => (curve.form == super::Form::Ristretto255).then_some((Hash::Sha512, 64)),
    }
}

/// The simplified SWU map onto y² = x³ + ax + b.
pub(crate) struct Swu {
    pub a: BigUint,
    pub b: BigUint,
    pub z: BigUint,
    pub root_of_minus_z: BigUint,
    /// Vélu's x, v and u for each point, up to sign, of the kernel of an isogeny from that curve.
    pub kernel: Vec<[BigUint; 3]>,
    /// The image's x is the square of this times the wanted curve's, and its y the cube.
    pub scale: BigUint,
}

impl Swu {
    pub fn of(curve: &Weierstrass) -> Option<Self> {
        let (name, _, _, minus_z) = suite_of(curve)?;
        let field = Modulo(&curve.p);
        let z = field.neg(&minus_z.into());
        if name != "secp256k1" {
            return Some(Self::onto(curve, z, &[]));
        }
        let a = hex("3f8731abdd661adca08a5558f0f5d272e953d363cb6f0e5d405447c01a444533");
        let b = BigUint::from(1771u32);
        // The image has a = 0 when x² = -3a/10. The kernel's x is the root that has order three.
        let root = field.root_3_mod_4(&field.div(&field.neg(&(&a * 3u8)), &10u8.into()));
        let x = [field.neg(&root), root].into_iter().find(|x| {
            field.sub(&(x.pow(4) * 3u8 + &a * x * x * 6u8 + &b * x * 12u8), &(&a * &a)).is_zero()
        })?;
        Some(Self::onto(&Weierstrass { a, b, ..curve.clone() }, z, &[x]))
    }

    /// The map of G1 on BLS12-381, which goes through an isogeny of degree 11.
    pub fn of_bls_g1(curve: &Weierstrass) -> Self {
        let [a, b, x] = [
            "144698a3b8e9433d693a02c96d4982b0ea985383ee66a8d8e8981aefd881ac98936f8da0e0f97f5cf428082d584c1d",
            "12e2908d11688030018b12e8753eee3b2016c1f0f24f4070a0b9c14fcef35ef55a23215a316ceaa5d1cc48e98e172be0",
            "10ef325dd1e98bdf0d97a4c6b7f968ed7f31f2fbff088acb39d5319cfc261ea18773405f325612742f0c5d90634bcf4",
        ]
        .map(hex);
        let source = Weierstrass { a, b, ..curve.clone() };
        let point = Some((x.clone(), Modulo(&curve.p).root_3_mod_4(&source.y_squared(&x))));
        let multiples =
            std::iter::successors(Some(point.clone()), |sum| Some(source.add(sum, &point)));
        let kernel: Vec<_> = multiples.take(5).flatten().map(|(x, _)| x).collect();
        Self::onto(&source, 11u8.into(), &kernel)
    }

    fn onto(source: &Weierstrass, z: BigUint, kernel: &[BigUint]) -> Self {
        let Weierstrass { p, a, b, .. } = source;
        let terms =
            |x: &BigUint| [x.clone(), (x * x * 3u8 + a) * 2u8 % p, source.y_squared(x) * 4u8 % p];
        Self {
            a: a.clone(),
            b: b.clone(),
            root_of_minus_z: Modulo(p).root_3_mod_4(&Modulo(p).neg(&z)),
            z,
            kernel: kernel.iter().map(terms).collect(),
            scale: BigUint::one() + 2 * kernel.len(),
        }
    }
}
