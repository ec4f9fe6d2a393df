//! The parameters of RFC 9380's suites.

use num_bigint::BigUint;
use num_traits::Zero;

use super::weierstrass::Weierstrass;
use crate::number::{Modulo, hex};
use crate::{Curve, Hash};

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
        None => (curve.form == super::Form::Ristretto255).then_some((Hash::Sha512, 64)),
    }
}

/// The simplified SWU map onto y² = x³ + ax + b.
pub(crate) struct Swu {
    pub a: BigUint,
    pub b: BigUint,
    pub z: BigUint,
    pub root_of_minus_z: BigUint,
    /// Vélu's x, v and u for the isogeny from that curve to the wanted one, if they differ.
    pub isogeny: Option<[BigUint; 3]>,
}

impl Swu {
    pub fn of(curve: &Weierstrass) -> Option<Self> {
        let (name, _, _, minus_z) = suite_of(curve)?;
        let field = Modulo(&curve.p);
        let (z, root_of_minus_z) =
            (field.neg(&minus_z.into()), field.root_3_mod_4(&minus_z.into()));
        if name != "secp256k1" {
            let (a, b) = (curve.a.clone(), curve.b.clone());
            return Some(Self { a, b, z, root_of_minus_z, isogeny: None });
        }
        let a = hex("3f8731abdd661adca08a5558f0f5d272e953d363cb6f0e5d405447c01a444533");
        let b = BigUint::from(1771u32);
        // The image has a = 0 when x² = -3a/10. The kernel's x is the root that has order three.
        let root = field.root_3_mod_4(&field.div(&field.neg(&(&a * 3u8)), &10u8.into()));
        let x = [field.neg(&root), root].into_iter().find(|x| {
            field.sub(&(x.pow(4) * 3u8 + &a * x * x * 6u8 + &b * x * 12u8), &(&a * &a)).is_zero()
        })?;
        let v = (&x * &x * 3u8 + &a) * 2u8 % &curve.p;
        let u = ((&x * &x + &a) * &x + &b) * 4u8 % &curve.p;
        Some(Self { a, b, z, root_of_minus_z, isogeny: Some([x, v, u]) })
    }
}
