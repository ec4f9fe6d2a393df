//! What operations need to know about each group: encodings, scalars and tables.

use super::fold::divide;
use crate::curve::Form;
use crate::curve::pairing::Encoding;
use crate::error::invalid;
use crate::kernel::{Arithmetic, Domain, flags};
use crate::plan::{Cell, Comb, CombUse, Plan};
use crate::{Column, Curve, Engine, Hash, Result, Rows, Scheme, Status};

/// The longest scalar or digest.
pub(crate) const MAX_NUMBER_BYTES: usize = 256;

/// What each number of BLS12-381 starts with in Ethereum's precompiles.
pub(super) const EIP_2537_PADDING: [u8; 16] = [0; 16];

/// A table for a point that all rows share pays for itself from about this many rows.
const ROWS_FOR_OWN_COMB: usize = 512;

impl Curve {
    /// The kernel mode that reads this group's points, and writes them in their usual form.
    pub(crate) fn mode(&self) -> u32 {
        match self.form {
            Form::Sec1 => flags::UNCOMPRESSED,
            Form::Ed25519 => flags::EDWARDS_Y,
            Form::Ristretto255 => flags::RISTRETTO,
            Form::X25519 => flags::MONTGOMERY_U,
            Form::Pairing(encoding) => flags::mode(encoding as u8),
        }
    }

    pub(crate) fn generator_comb(&self, usage: CombUse) -> Comb {
        let point = match &*self.domain {
            Domain::Weierstrass(curve) => curve.encode(&Some(curve.generator.clone())),
            Domain::Pairing(curve, group) => curve.parameters().generator(*group, false),
            // y = 4/5, which all three groups start from.
            _ => [&[0x58][..], &[0x66; 31]].concat(),
        };
        Comb { domain: self.domain.clone(), point, mode: flags::EDWARDS_Y, usage }
    }

    /// X25519's points have no sign, so they cannot be added or validated.
    pub(crate) fn require_whole_points(&self, operation: &str) -> Result<()> {
        if self.form == Form::X25519 {
            return invalid(format!("x25519 has no {operation}; use ristretto255 or ed25519"));
        }
        Ok(())
    }

    /// The length of the point of a pairing curve that `bytes` start with, if their start tells it.
    pub(super) fn leading_point(&self, bytes: &[u8]) -> Option<usize> {
        let (degree, is_bls) = (self.domain.degree(), self.default_scheme() == Some(Scheme::Bls));
        let coordinate = degree * self.field_bytes();
        match (is_bls, bytes.first()?) {
            (true, 0x80..) => Some(coordinate),
            (true, _) if bytes.starts_with(&EIP_2537_PADDING) => Some(2 * degree * 64),
            (true, _) => Some(2 * coordinate),
            (false, 2 | 3) if degree == 1 => Some(1 + coordinate),
            (false, 4) => Some(1 + 2 * coordinate),
            (false, _) => None,
        }
    }

    /// Whether a cell divides into whole points of a pairing curve, valid or not.
    #[doc(hidden)]
    pub fn holds_whole_points(&self, cell: &[u8]) -> bool {
        divide(cell, |rest| self.leading_point(rest)).is_some()
    }

    pub(crate) fn has_short_infinity(&self) -> bool {
        matches!(self.form, Form::Sec1 | Form::Pairing(Encoding::Sec1))
    }

    /// Kernels write infinity as zeros, and SEC 1 as a single zero.
    pub(crate) fn shorten_infinity(&self, points: Rows) -> Rows {
        if self.has_short_infinity() { points.with_short_infinity() } else { points }
    }
}

impl<'a> Plan<'a> {
    /// An input of secret keys. Call it before adding the stages that use them.
    pub(crate) fn secrets(&mut self, curve: &Curve, secrets: Column<'a>) -> Cell {
        self.secret = true;
        match curve.form {
            Form::Sec1 | Form::Pairing(_) => {
                self.numbers(secrets, curve.secret_bytes(), Status::SecretRange)
            }
            _ => self.sized(secrets, 32..=32, Status::SecretRange),
        }
    }

    /// An input of scalars, which are treated as secret.
    pub(crate) fn scalars(&mut self, curve: &Curve, scalars: Column<'a>) -> Cell {
        self.secret = true;
        match curve.form {
            Form::Sec1 | Form::Pairing(_) => {
                self.sized(scalars, 1..=MAX_NUMBER_BYTES, Status::ScalarRange)
            }
            Form::X25519 => self.secrets(curve, scalars),
            _ if scalars.width() == Some(32) => self.input(scalars),
            _ => self.converted(scalars, 32, Status::ScalarRange, |cell, padded| {
                let (digits, excess) = cell.split_at(cell.len().min(32));
                padded[..digits.len()].copy_from_slice(digits);
                !cell.is_empty() && excess.iter().all(|&byte| byte == 0)
            }),
        }
    }

    pub(crate) fn multiply_generator(
        &mut self,
        curve: &Curve,
        product: Cell,
        scalar: Cell,
        flags: u32,
    ) {
        self.compute(Arithmetic::MultiplyFixed, &curve.domain, &[product, scalar], flags).combs =
            vec![curve.generator_comb(CombUse::SecretScalars)];
    }

    /// Writes each secret's public key in its usual form.
    pub(crate) fn public_keys(&mut self, curve: &Curve, public: Cell, secret: Cell) {
        let scalar = match curve.form {
            Form::Ed25519 => self.digest(Hash::Sha512, &[secret]).part(0, 32),
            _ => secret,
        };
        self.multiply_generator(curve, public, scalar, curve.mode() | flags::SCALAR_IS_KEY);
    }
}

impl Engine {
    /// A table for the point that all rows share, if there is one, it is a valid key, and there are
    /// rows enough. Otherwise the general path runs, and gives each row the same verdict.
    pub(crate) fn shared_comb(
        &self,
        curve: &Curve,
        point: Column,
        rows: usize,
        usage: CombUse,
    ) -> Result<Option<Comb>> {
        if point.rows().is_some() || rows < ROWS_FOR_OWN_COMB {
            return Ok(None);
        }
        let mut plan = Plan::new(1);
        let cells = [plan.output(curve.point_bytes()), plan.input(point)];
        plan.compute(Arithmetic::Recode, &curve.domain, &cells, curve.mode() | flags::FINITE);
        let checked = self.cpu.run(&plan, 1)?.swap_remove(0);
        let comb = |point: &[u8]| Comb {
            domain: curve.domain.clone(),
            point: point.into(),
            mode: curve.mode(),
            usage,
        };
        Ok(checked.get(0).map(comb))
    }
}
