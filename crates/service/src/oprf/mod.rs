//! RFC 9497's verifiable OPRF, in the suite ristretto255-SHA512, with one proof for a batch.
//!
//! Without the proof, a server could answer with any point, and so turn a match into "none".

mod proof;
mod scalar;
#[cfg(test)]
mod tests;

use crate::Result;
use crate::derive::Secret;
use hushgrid_algebra::{ColumnBuf, Curve, Engine, FieldOperation};
use proof::{challenges, weighted_sums, weights, with_lengths};
use rayon::prelude::*;
use scalar::{Cells, Scalar, cells};
use sha2::{Digest, Sha512};
use zeroize::Zeroizing;

const TO_GROUP: &[u8] = b"HashToGroup-OPRFV1-\x01-ristretto255-SHA512";
/// The RFC numbers a batch's elements with two bytes.
pub const MOST_IN_BATCH: usize = 1 << 16;
/// The cells that follow the evaluated elements of an [`Answer`].
const PROOF_CELLS: usize = 2;

/// An encoded point.
pub type Element = [u8; 32];
/// What the function gives for one input.
pub type Output = [u8; 64];
/// A batch's evaluated elements, and then the proof's scalars c and s.
pub type Answer = Vec<[u8; 32]>;

fn curve() -> Curve {
    Curve::named("ristretto255").expect("the curve is built in")
}

fn mul(engine: &Engine, scalars: &[Scalar], points: &[Element]) -> Result<Cells> {
    cells(&engine.mul(&curve(), scalars, points)?)
}

fn mul_generator(engine: &Engine, scalars: &[Scalar]) -> Result<Cells> {
    cells(&engine.mul_generator(&curve(), scalars)?)
}

fn finalize(input: &[u8], element: &[u8]) -> Output {
    with_lengths(Sha512::new(), &[input, element]).chain_update("Finalize").finalize().into()
}

/// The server's side.
pub struct Key {
    /// A scalar.
    pub secret: Secret,
    /// That scalar times the generator.
    pub public: Element,
}

impl Key {
    /// A fresh one.
    pub fn generate(engine: &Engine) -> Result<Self> {
        Self::from_seed(engine, hushgrid_channel::random::secret()?)
    }

    /// The one that these uniform bytes stand for.
    pub fn from_seed(engine: &Engine, mut secret: Secret) -> Result<Self> {
        scalar::shorten(&mut secret);
        Ok(Self { public: mul_generator(engine, std::slice::from_ref(&secret))?[0], secret })
    }

    /// What `keep` takes from the output of each input that this side knows.
    pub fn evaluate<const N: usize, T: Send>(
        &self,
        engine: &Engine,
        inputs: &[[u8; N]],
        keep: impl Fn(Output) -> T + Sync,
    ) -> Result<Vec<T>> {
        let elements = engine.hash_and_blind(&curve(), TO_GROUP, &*self.secret, inputs)?;
        scalar::require_all(&elements)?;
        let elements = elements.column();
        let output = |(row, input): (usize, &[u8; N])| keep(finalize(input, elements.get(row)));
        Ok(engine.install(|| inputs.par_iter().enumerate().map(output).collect()))
    }

    /// Answers several callers' batches together. A batch gets `None` if it has an invalid element.
    pub fn answer(&self, engine: &Engine, batches: &[Vec<Element>]) -> Result<Vec<Option<Answer>>> {
        self.answer_with(engine, batches, &scalar::random(batches.len())?)
    }

    /// A nonce that is used twice gives the secret away.
    fn answer_with(
        &self,
        engine: &Engine,
        batches: &[Vec<Element>],
        nonces: &[Scalar],
    ) -> Result<Vec<Option<Answer>>> {
        let (products, mut start) = (engine.blind(&curve(), &*self.secret, &batches.concat())?, 0);
        let mut answers = Vec::from_iter(batches.iter().map(|batch| -> Option<Answer> {
            start += batch.len();
            (start - batch.len()..start).map(|row| products.get(row)?.try_into().ok()).collect()
        }));
        let valid = batches.iter().zip(&answers);
        let (blinded, evaluated): (Vec<_>, Vec<_>) =
            valid.filter_map(|(batch, answer)| Some((&batch[..], answer.as_deref()?))).unzip();
        if blinded.is_empty() {
            return Ok(answers);
        }

        let nonces = &nonces[..blinded.len()];
        let weights = weights(engine, &self.public, &blinded, &evaluated)?;
        let m = weighted_sums(engine, &weights, &blinded)?;
        let z = cells(&engine.blind(&curve(), &*self.secret, &m)?)?;
        let (t2, t3) = (mul_generator(engine, nonces)?, mul(engine, nonces, &m)?);
        let c = challenges(engine, &self.public, [&m, &z, &t2, &t3])?;
        let secret = Cells::new(vec![*self.secret; c.len()]);
        let masked = scalar::combine(engine, FieldOperation::Mul, &c, &secret)?;
        let s = scalar::combine(engine, FieldOperation::Sub, nonces, &masked)?;
        for (row, answer) in answers.iter_mut().flatten().enumerate() {
            answer.extend([c[row], s[row]]);
        }
        Ok(answers)
    }

    /// Whether its two halves belong together. Asking also has a GPU compile its kernels now.
    pub fn answers_itself(&self, engine: &Engine) -> Result<bool> {
        let questions = Questions::new(engine, vec![b"self", b"test"])?;
        match &self.answer(engine, std::slice::from_ref(&questions.blinded))?[0] {
            Some(answer) => Ok(questions.finish(engine, &self.public, answer)?.is_some()),
            None => Ok(false),
        }
    }
}

/// The asking side's state for one batch, of 1 to [`MOST_IN_BATCH`] inputs.
pub struct Questions<Input> {
    inputs: Vec<Input>,
    blinds: Cells,
    /// What is sent. Each has a blind of its own, so they are uniform whatever the inputs.
    pub blinded: Vec<Element>,
}

impl<Input: AsRef<[u8]>> Questions<Input> {
    /// Blinds the inputs afresh.
    pub fn new(engine: &Engine, inputs: Vec<Input>) -> Result<Self> {
        Self::with_blinds(engine, scalar::random(inputs.len())?, inputs)
    }

    fn with_blinds(engine: &Engine, blinds: Cells, inputs: Vec<Input>) -> Result<Self> {
        let column = ColumnBuf::from_iter(&inputs);
        let blinded =
            engine.hash_and_blind_each(&curve(), TO_GROUP, (&*blinds).into(), column.column())?;
        Ok(Self { blinded: cells(&blinded)?.to_vec(), inputs, blinds })
    }

    /// Room for the answer.
    pub fn blank_answer(&self) -> Answer {
        vec![[0; 32]; self.blinded.len() + PROOF_CELLS]
    }

    /// The outputs, or `None` unless all of the answer is proved to be under the key `public`.
    pub fn finish(
        &self,
        engine: &Engine,
        public: &Element,
        answer: &[[u8; 32]],
    ) -> Result<Option<Zeroizing<Vec<Output>>>> {
        let Some((evaluated, &[c, s])) = answer.split_at_checked(self.blinded.len()) else {
            return Ok(None);
        };
        let unblinded = engine.mul(&curve(), &*scalar::invert(engine, &self.blinds)?, evaluated)?;
        let is_well_formed = unblinded.all_ok()
            // This refuses the identity, which would prove anything.
            && engine.blind(&curve(), &self.blinds[0], &[*public][..])?.all_ok()
            // c needs no such check, as it must equal a reduced hash.
            && scalar::is_canonical(&s);
        if !is_well_formed || !self.is_proved(engine, public, evaluated, [c, s])? {
            return Ok(None);
        }
        let output =
            |(row, input): (usize, &Input)| finalize(input.as_ref(), unblinded.column().get(row));
        Ok(Some(Vec::from_iter(self.inputs.iter().enumerate().map(output)).into()))
    }

    fn is_proved(
        &self,
        engine: &Engine,
        public: &Element,
        evaluated: &[Element],
        [c, s]: [Scalar; 2],
    ) -> Result<bool> {
        let weights = weights(engine, public, &[&self.blinded], &[evaluated])?;
        let sums = weighted_sums(engine, &weights.repeat(2), &[&self.blinded, evaluated])?;
        let (m, z) = (sums[0], sums[1]);
        let with_s = [mul_generator(engine, &[s])?[0], mul(engine, &[s], &[m])?[0]];
        let with_c = mul(engine, &[c; 2], &[*public, z])?;
        let t = cells(&engine.add(&curve(), &with_s[..], &*with_c)?)?;
        Ok(challenges(engine, public, [&[m], &[z], &t[..1], &t[1..]])?[0] == c)
    }
}
