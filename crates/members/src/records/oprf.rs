//! RFC 9497's verifiable OPRF, in the suite ristretto255-SHA512.
//!
//! Without the proof, a router could answer with any point, and so turn a record into "none".

use super::scalar::{self, Cells, Scalar, cells};
use crate::Result;
use crate::derive::Secret;
use hushgrid_algebra::{Curve, Engine, FieldOperation};
use rayon::prelude::*;
use sha2::{Digest, Sha512};
use zeroize::Zeroizing;

const TO_GROUP: &[u8] = b"HashToGroup-OPRFV1-\x01-ristretto255-SHA512";
const TO_SCALAR: &[u8] = b"HashToScalar-OPRFV1-\x01-ristretto255-SHA512";
const SEED: &[u8] = b"Seed-OPRFV1-\x01-ristretto255-SHA512";

pub(super) type Element = [u8; 32];
pub(super) type Output = [u8; 64];
/// The evaluated element, and then the proof's scalars c and s.
pub(super) type Evaluation = [[u8; 32]; 3];

fn curve() -> Curve {
    Curve::named("ristretto255").expect("the curve is built in")
}

fn mul(engine: &Engine, scalars: &[Scalar], points: &[Element]) -> Result<Cells> {
    cells(&engine.mul(&curve(), scalars, points)?)
}

fn mul_generator(engine: &Engine, scalars: &[Scalar]) -> Result<Cells> {
    cells(&engine.mul_generator(&curve(), scalars)?)
}

/// Goes on with each part after its 16-bit length.
fn with_lengths(hash: Sha512, parts: &[&[u8]]) -> Sha512 {
    let add = |hash: Sha512, part: &&[u8]| {
        hash.chain_update((part.len() as u16).to_be_bytes()).chain_update(part)
    };
    parts.iter().fold(hash, add)
}

/// RFC 9380's expand_message_xmd, for one block of output.
fn expand(parts: &[&[u8]], label: &str) -> [u8; 64] {
    let end = |hash: Sha512| {
        hash.chain_update(TO_SCALAR).chain_update([TO_SCALAR.len() as u8]).finalize()
    };
    let message = with_lengths(Sha512::new_with_prefix([0; 128]), parts).chain_update(label);
    let first = end(message.chain_update([0, 64, 0]));
    end(Sha512::new_with_prefix(first).chain_update([1])).into()
}

fn finalize(input: &[u8], element: &Element) -> Output {
    with_lengths(Sha512::new(), &[input, element]).chain_update("Finalize").finalize().into()
}

/// The weight of ComputeComposites for each pair, as a batch of its own.
fn weights(
    engine: &Engine,
    public: &Element,
    blinded: &[Element],
    evaluated: &[Element],
) -> Result<Cells> {
    let seed = with_lengths(Sha512::new(), &[public, SEED]).finalize();
    // The empty part writes the index, 0.
    let weight = |(c, d): (&Element, &Element)| expand(&[&seed, &[], c, d], "Composite");
    scalar::reduce(engine, &Vec::from_iter(blinded.iter().zip(evaluated).map(weight)))
}

fn challenges(engine: &Engine, public: &Element, [m, z, t2, t3]: [&[Element]; 4]) -> Result<Cells> {
    let challenge =
        |row: usize| expand(&[public, &m[row], &z[row], &t2[row], &t3[row]], "Challenge");
    scalar::reduce(engine, &Vec::from_iter((0..m.len()).map(challenge)))
}

pub(super) struct Key {
    pub secret: Secret,
    pub public: Element,
}

impl Key {
    pub fn generate(engine: &Engine) -> Result<Self> {
        let secret = scalar::random(1)?;
        Ok(Self { public: mul_generator(engine, &secret)?[0], secret: secret[0].into() })
    }

    /// The outputs of inputs that this side knows.
    pub fn evaluate(&self, engine: &Engine, inputs: &[[u8; 32]]) -> Result<Zeroizing<Vec<Output>>> {
        let elements = cells(&engine.hash_and_blind(&curve(), TO_GROUP, &*self.secret, inputs)?)?;
        let outputs =
            inputs.par_iter().zip(&*elements).map(|(input, element)| finalize(input, element));
        Ok(Zeroizing::new(engine.install(|| outputs.collect())))
    }

    /// Answers each blinded element, or gives `None` for one that is invalid. `nonces` are fresh
    /// random scalars, one for each.
    pub fn evaluate_blinded(
        &self,
        engine: &Engine,
        blinded: &[Element],
        nonces: &[Scalar],
    ) -> Result<Vec<Option<Evaluation>>> {
        let products = engine.blind(&curve(), &*self.secret, blinded)?;
        // An invalid row goes on with a stand-in, and its answer is thrown away.
        let valid = |row: usize| Some((blinded[row], Element::try_from(products.get(row)?).ok()?));
        let (blinded, evaluated): (Vec<_>, Vec<_>) =
            (0..blinded.len()).map(|row| valid(row).unwrap_or((self.public, self.public))).unzip();

        let weights = weights(engine, &self.public, &blinded, &evaluated)?;
        let (m, z) = (mul(engine, &weights, &blinded)?, mul(engine, &weights, &evaluated)?);
        let (t2, t3) = (mul_generator(engine, nonces)?, mul(engine, nonces, &m)?);
        let c = challenges(engine, &self.public, [&m, &z, &t2, &t3])?;
        let secret = Cells::new(vec![*self.secret; c.len()]);
        let masked = scalar::combine(engine, FieldOperation::Mul, &c, &secret)?;
        let s = scalar::combine(engine, FieldOperation::Sub, nonces, &masked)?;
        Ok((0..c.len()).map(|row| valid(row).map(|_| [evaluated[row], c[row], s[row]])).collect())
    }
}

/// The asking side's state.
pub(super) struct Question<'a> {
    input: &'a [u8],
    blind: Secret,
    pub blinded: Element,
}

impl<'a> Question<'a> {
    /// `blind` is a fresh random scalar.
    pub fn new(engine: &Engine, input: &'a [u8], blind: Secret) -> Result<Self> {
        let column = hushgrid_algebra::Column::repeated(input);
        let blinded = cells(&engine.hash_and_blind(&curve(), TO_GROUP, &*blind, column)?)?[0];
        Ok(Self { input, blind, blinded })
    }

    /// The output, or `None` unless the evaluation is proved to be under the key `public`.
    pub fn finish(
        &self,
        engine: &Engine,
        public: &Element,
        &[evaluated, c, s]: &Evaluation,
    ) -> Result<Option<Zeroizing<Output>>> {
        let inverse = scalar::invert(engine, &self.blind)?;
        // This also refuses invalid points and the identity.
        let unblinded = engine.blind(&curve(), &inverse[0], &[evaluated, *public][..])?;
        if !(unblinded.all_ok() && scalar::is_canonical(&c) && scalar::is_canonical(&s)) {
            return Ok(None);
        }
        let weight = weights(engine, public, &[self.blinded], &[evaluated])?[0];
        let composites = mul(engine, &[weight; 2], &[self.blinded, evaluated])?;
        let (m, z) = (composites[0], composites[1]);
        let with_s = [mul_generator(engine, &[s])?[0], mul(engine, &[s], &[m])?[0]];
        let t =
            cells(&engine.add(&curve(), &with_s[..], &*mul(engine, &[c; 2], &[*public, z])?)?)?;
        let is_proved = challenges(engine, public, [&[m], &[z], &t[..1], &t[1..]])?[0] == c;
        let output = Zeroizing::new(finalize(self.input, &cells(&unblinded)?[0]));
        Ok(is_proved.then_some(output))
    }
}
