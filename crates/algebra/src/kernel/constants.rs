//! The block of constants that kernels read. kernels/field/constants.h names its slots.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Zero};

use super::{Domain, chain};
use crate::curve::endomorphism::Endomorphism;
use crate::curve::map::Swu;
use crate::curve::weierstrass::Weierstrass;
use crate::number::{Modulo, hex, power_of_two, split_below};

/// The slots of two fields and a curve. The square root's chain follows them.
const SLOTS: usize = 2 * 11 + 35;

/// The slots that are kept for that chain on a pairing curve, whose own slots come next.
const CHAIN_SLOTS: usize = 32;

/// How products are reduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Montgomery,
    Secp256k1,
    P256,
    Sm2,
    Curve25519,
    P192,
    P224,
    P384,
    P521,
}

impl Form {
    /// The special form that a prime has, if any.
    pub fn of(prime: &BigUint) -> Self {
        let two = power_of_two;
        let special = [
            (Self::Secp256k1, two(256) - two(32) - 977u32),
            (Self::P256, two(256) - two(224) + two(192) + two(96) - 1u8),
            (Self::Sm2, two(256) - two(224) - two(96) + two(64) - 1u8),
            (Self::Curve25519, two(255) - 19u8),
            (Self::P192, two(192) - two(64) - 1u8),
            (Self::P224, two(224) - two(96) + 1u8),
            (Self::P384, two(384) - two(128) - two(96) + two(32) - 1u8),
            (Self::P521, two(521) - 1u8),
        ];
        special.iter().find(|(_, known)| known == prime).map_or(Self::Montgomery, |found| found.0)
    }
}

/// How a target holds numbers.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub limb_bits: u64,
    pub limbs: usize,
    /// Of the base field. Scalars always take Montgomery's form.
    pub form: Form,
    pub use_adx: bool,
}

impl Layout {
    pub fn radix(&self) -> BigUint {
        power_of_two(self.limb_bits * self.limbs as u64)
    }

    /// What an element's limbs are, as a multiple of its value.
    fn scale(&self, form: Form) -> BigUint {
        match form {
            Form::Montgomery | Form::P256 | Form::Sm2 => self.radix(),
            _ => BigUint::one(),
        }
    }

    fn field_slots(&self, prime: &BigUint, form: Form) -> Vec<BigUint> {
        let scale = self.scale(form);
        let limb = power_of_two(self.limb_bits);
        vec![
            prime.clone(),
            &scale % prime,
            scale.pow(2) % prime,
            self.radix() * &scale % prime,
            scale.pow(3) % prime,
            Modulo(prime).two_adic_root() * &scale % prime,
            &limb - prime.modinv(&limb).expect("the prime is odd"),
            (form as u8).into(),
            prime.bits().into(),
            split_below(prime).0.into(),
            self.use_adx.into(),
        ]
    }

    fn weierstrass_slots(
        &self,
        curve: &Weierstrass,
        split: Option<&Endomorphism>,
        map: Option<&Swu>,
    ) -> Vec<BigUint> {
        let Weierstrass { p, a, b, generator: (x, y), n, cofactor } = curve;
        let element = |value: &BigUint| value * self.scale(self.form) % p;
        let shape: u8 = if a.is_zero() {
            0
        } else if a + 3u8 == *p {
            1
        } else {
            2
        };
        let mut slots = Vec::from([a, b, x, y].map(element));
        slots.extend([shape.into(), (!cofactor.is_one()).into()]);
        if let Some(split) = split {
            let radix = BigInt::from(self.radix());
            slots.extend([split.half_bits.into(), element(&split.beta)]);
            slots.extend(split.weights.iter().map(|weight| weight * self.radix() / n));
            slots.extend(split.basis.iter().flatten().map(|c| c.mod_floor(&radix).into_parts().1));
        }
        slots.resize(14, BigUint::zero());
        if let Some(map) = map {
            slots.extend([&map.a, &map.b, &map.z, &map.root_of_minus_z].map(element));
            slots.extend([map.kernel.len().into(), element(&map.scale)]);
            slots.extend(map.kernel.iter().flatten().map(element));
        }
        slots
    }

    fn curve25519_slots(&self, prime: &BigUint) -> Vec<BigUint> {
        let field = Modulo(prime);
        let d = field.div(&field.neg(&121_665u32.into()), &121_666u32.into());
        // RFC 8032 and RFC 9496 choose among the roots.
        let root_of_ad_minus_one =
            hex("376931bf2b8348ac0f3cfcc931f5d1fdaf9d8e0c1b7854bd7e97f6a0497b2e1b");
        let values = [
            d.clone(),
            d * 2u8,
            hex("216936d3cd6e53fec0a4e231fdd6dc5c692cc7609525a7b2c9562d608f25d51a"),
            field.div(&4u8.into(), &5u8.into()),
            BigUint::from(2u8).modpow(&(prime >> 2), prime),
            hex("786c8905cfaffca216c27b91fe01d8409d2f16175a4172be99c8fdaa805d40ea"),
            root_of_ad_minus_one,
            121_665u32.into(),
        ];
        values.iter().map(|value| value * self.scale(self.form) % prime).collect()
    }

    fn limbs_of(&self, slots: &[BigUint]) -> Vec<u64> {
        let mut block = Vec::new();
        for (index, slot) in slots.iter().enumerate() {
            match self.limb_bits {
                32 => block.extend(slot.iter_u32_digits().map(u64::from)),
                _ => block.extend(slot.iter_u64_digits()),
            }
            block.resize((index + 1) * self.limbs, 0);
        }
        block
    }

    /// The block, one limb to an item.
    pub fn block(&self, domain: &Domain) -> Vec<u64> {
        self.block_with(domain, true)
    }

    /// Unless it `splits` scalars, a Weierstrass curve's endomorphism is left out.
    pub fn block_with(&self, domain: &Domain, splits: bool) -> Vec<u64> {
        let mut slots = self.field_slots(domain.prime(), self.form);
        slots.extend(self.field_slots(domain.order(), Form::Montgomery));
        slots.extend(match domain {
            Domain::Field(_) => vec![],
            Domain::Weierstrass(curve) => self.weierstrass_slots(
                curve,
                Endomorphism::of(curve).filter(|_| splits).as_ref(),
                Swu::of(curve).as_ref(),
            ),
            Domain::Curve25519 => self.curve25519_slots(domain.prime()),
            Domain::Pairing(curve, _) => {
                let curve = curve.parameters();
                self.weierstrass_slots(&curve.g1, Some(curve.endomorphism()), curve.map().as_ref())
            }
        });
        slots.resize(SLOTS, BigUint::zero());
        let mut block = self.limbs_of(&slots);
        let root_exponent = split_below(domain.prime()).1 >> 1;
        block.extend(chain::encode(&root_exponent).into_iter().map(u64::from));
        if let Domain::Pairing(curve, _) = domain {
            let chain_end = (SLOTS + CHAIN_SLOTS) * self.limbs;
            assert!(block.len() <= chain_end, "the chain fits its slots");
            block.resize(chain_end, 0);
            block.extend(self.limbs_of(&self.pairing_slots(curve.parameters())));
            block.extend(self.digit_limbs(curve.parameters()));
        }
        block
    }
}
