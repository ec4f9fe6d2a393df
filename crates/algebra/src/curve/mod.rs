//! Curves, by name or from a description.

mod custom;
pub(crate) mod endomorphism;
pub(crate) mod map;
mod named;
pub(crate) mod pairing;
pub(crate) mod weierstrass;

use std::fmt;
use std::sync::Arc;

use crate::kernel::Domain;
use crate::number::byte_length;
use crate::{Error, Result, Scheme};
use pairing::Encoding;
pub use pairing::Group;
use weierstrass::Weierstrass;

/// Curves over smaller primes need [`Strength::AllowInsecure`].
const MIN_SECURE_BITS: u64 = 224;

/// Whether weak curves are refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strength {
    /// Refuse curves under 224 bits, and curves with a known fast attack.
    Secure,
    /// Take any curve that the arithmetic is right for.
    AllowInsecure,
}

/// How a group's points and scalars are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Sec1,
    Ed25519,
    Ristretto255,
    X25519,
    Pairing(Encoding),
}

/// A group of points. Cloning is cheap.
#[derive(Clone, PartialEq, Eq)]
pub struct Curve {
    name: Arc<str>,
    oid: Option<&'static str>,
    pub(crate) form: Form,
    pub(crate) domain: Arc<Domain>,
}

impl Curve {
    /// A secure curve by OpenSSL's name or a usual alias, in any case.
    ///
    /// # Errors
    /// If there is no such curve, or it is insecure.
    pub fn named(name: &str) -> Result<Self> {
        Self::lookup(name, Strength::Secure)
    }

    /// Like [`Curve::named`], with a choice about weak curves.
    ///
    /// # Errors
    /// If there is no such curve, or it is too weak for `strength`.
    pub fn lookup(name: &str, strength: Strength) -> Result<Self> {
        named::by_name(name)?.require(strength, None)
    }

    /// A named curve by its dotted object identifier.
    ///
    /// # Errors
    /// If there is no such curve, or it is too weak for `strength`.
    pub fn by_oid(oid: &str, strength: Strength) -> Result<Self> {
        named::by_oid(oid)?.require(strength, None)
    }

    /// A curve y² = x³ + ax + b from TOML with the keys `p`, `a`, `b`, `gx`, `gy`, `n`, and
    /// optionally `cofactor` and `name`. Numbers are strings of hex digits, or TOML integers.
    ///
    /// # Errors
    /// If the text describes no valid curve, or one that is too weak for `strength`.
    pub fn from_toml(text: &str, strength: Strength) -> Result<Self> {
        let (name, parameters) = custom::parse(text)?;
        custom::validate(&parameters)?;
        let weakness = custom::weakness(&parameters);
        Self::of_weierstrass(&name, None, parameters).require(strength, weakness)
    }

    /// The first name of every named curve.
    pub fn names() -> impl Iterator<Item = &'static str> {
        named::names()
    }

    /// The curve's first name, or the one that its description gave.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The dotted object identifier, if the curve has one.
    pub fn oid(&self) -> Option<&str> {
        self.oid
    }

    /// The length of a secret key, and of each half of a signature.
    pub fn secret_bytes(&self) -> usize {
        self.weierstrass().map_or(32, |curve| byte_length(&curve.n))
    }

    /// The length of a coordinate.
    pub fn field_bytes(&self) -> usize {
        byte_length(self.domain.prime())
    }

    /// The scheme that signs when none is chosen, if the curve has signatures.
    pub fn default_scheme(&self) -> Option<Scheme> {
        match self.form {
            Form::Sec1 if self.is("SM2") => Some(Scheme::Sm2),
            Form::Sec1 => Some(Scheme::Ecdsa),
            Form::Ed25519 => Some(Scheme::Ed25519),
            Form::Pairing(Encoding::Zcash | Encoding::ZcashPlain) => Some(Scheme::Bls),
            Form::Ristretto255 | Form::X25519 | Form::Pairing(_) => None,
        }
    }

    /// Whether keys that are recovered on it come with Ethereum addresses.
    #[doc(hidden)]
    pub fn has_addresses(&self) -> bool {
        self.is("secp256k1")
    }

    pub(crate) fn of_weierstrass(
        name: &str,
        oid: Option<&'static str>,
        curve: Weierstrass,
    ) -> Self {
        let domain = Arc::new(Domain::Weierstrass(curve));
        Self { name: name.into(), oid, form: Form::Sec1, domain }
    }

    pub(crate) fn weierstrass(&self) -> Option<&Weierstrass> {
        match &*self.domain {
            Domain::Weierstrass(curve) => Some(curve),
            _ => None,
        }
    }

    /// Whether this has the parameters of a named curve, whatever it calls itself.
    pub(crate) fn is(&self, name: &str) -> bool {
        named::by_name(name)
            .is_ok_and(|known| known.form == self.form && known.domain == self.domain)
    }

    /// The length of a point as it is written.
    pub(crate) fn point_bytes(&self) -> usize {
        let coordinate = self.domain.degree() * self.field_bytes();
        match self.form {
            Form::Sec1 | Form::Pairing(Encoding::Sec1) => 1 + 2 * coordinate,
            Form::Pairing(Encoding::Bare | Encoding::ZcashPlain) => 2 * coordinate,
            _ => coordinate,
        }
    }

    fn require(self, strength: Strength, weakness: Option<String>) -> Result<Self> {
        let bits = self.domain.prime().bits();
        let small = (bits < MIN_SECURE_BITS)
            .then(|| format!("it has {bits} bits, fewer than {MIN_SECURE_BITS}"));
        match small.or(weakness) {
            Some(reason) if strength == Strength::Secure => {
                Err(Error::InsecureCurve { name: self.name.to_string(), reason })
            }
            _ => Ok(self),
        }
    }
}

impl fmt::Debug for Curve {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Curve").field(&self.name).finish()
    }
}
