//! The stages of BLS signatures. Keys are in the curve's group, and signatures in the other.

use std::collections::HashSet;

use strum::{Display, IntoStaticStr, VariantArray};

use super::options::Settings;
use super::pairing::{Groups, MillerLoop};
use super::signatures::gather;
use crate::error::invalid;
use crate::kernel::{Arithmetic, flags};
use crate::names::parsed_by_name;
use crate::plan::{Cell, Plan};
use crate::{
    Column, Curve, Engine, Group, Message, Result, Rows, Scheme, SignatureOptions, Status,
};

/// How BLS signatures guard an aggregate against a rogue key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum BlsSuite {
    /// Ethereum's: each key comes with a proof of possession.
    #[strum(serialize = "pop")]
    ProofOfPossession,
    /// An aggregate's messages must all differ.
    Basic,
    /// The signer's key is put before each message.
    #[strum(serialize = "aug")]
    Augmented,
    /// The proofs of possession themselves, which sign the compressed key. Give them
    /// [`Message::OwnKey`]; any other message fails its row unless it is that key.
    Proof,
}
parsed_by_name!(BlsSuite, "BLS suite");

impl Settings<'_> {
    fn tag(&self) -> Result<Vec<u8>> {
        let group = self.curve.other_group()?.pairing()?.1;
        let (kind, suite) = match self.suite {
            BlsSuite::ProofOfPossession => ("SIG", "POP"),
            BlsSuite::Basic => ("SIG", "NUL"),
            BlsSuite::Augmented => ("SIG", "AUG"),
            BlsSuite::Proof => ("POP", "POP"),
        };
        let usual = || format!("BLS_{kind}_BLS12381{group:?}_XMD:SHA-256_SSWU_RO_{suite}_").into();
        Ok(self.domain_tag.map_or_else(usual, Vec::from))
    }

    /// For the suites that sign it, room for each key in its compressed form, and that form's mode.
    fn prefix(&self, plan: &mut Plan) -> Option<(Cell, u32)> {
        let mode = flags::mode(crate::curve::pairing::Encoding::Zcash as u8);
        let width = self.curve.domain.degree() * self.curve.field_bytes();
        matches!(self.suite, BlsSuite::Augmented | BlsSuite::Proof)
            .then(|| (plan.scratch(width), mode))
    }

    /// What is signed after the prefix. A proof of possession is of the key alone, whatever came.
    pub(super) fn signed<'a>(&self, plan: &mut Plan<'a>, message: Message<'a>) -> Cell {
        let message = if self.suite == BlsSuite::Proof { Message::OwnKey } else { message };
        plan.signed_bytes(self.hash, message)
    }

    /// Whether a proof of possession came with messages, which must then be the keys.
    pub(super) fn repeats_keys(&self, message: Message) -> bool {
        self.suite == BlsSuite::Proof && !matches!(message, Message::OwnKey)
    }

    pub(super) fn negated_generator(&self) -> Result<Vec<u8>> {
        let (curve, group) = self.curve.pairing()?;
        Ok(curve.parameters().generator(group, true))
    }
}

impl Engine {
    pub(super) fn bls_sign<'a>(
        &self,
        plan: &mut Plan<'a>,
        settings: &Settings,
        secret: Cell,
        message: Message<'a>,
    ) -> Result<()> {
        let (keys, signatures) = (settings.curve, settings.curve.other_group()?);
        let prefix = settings.prefix(plan).map(|(key, mode)| {
            plan.multiply_generator(keys, key, secret, mode | flags::SCALAR_IS_KEY);
            key
        });
        let message = (prefix, settings.signed(plan, message));
        let uniform = self.expand(plan, &signatures, &settings.tag()?, message)?;
        let cells = [plan.output(signatures.point_bytes()), secret, uniform];
        let flags = signatures.mode() | flags::SCALAR_IS_KEY | flags::FINITE;
        plan.compute(Arithmetic::MapAndMultiply, &signatures.domain, &cells, flags);
        if settings.deterministic {
            let key = plan.scratch(keys.point_bytes());
            plan.public_keys(keys, key, secret);
            self.check_signature(plan, settings, [key, cells[0]], message.1)?;
        }
        Ok(())
    }

    /// The uniform bytes that a verifier maps to the message's point.
    pub(super) fn expand_signed(
        &self,
        plan: &mut Plan,
        settings: &Settings,
        [key, message]: [Cell; 2],
    ) -> Result<Cell> {
        let (keys, signatures) = (settings.curve, settings.curve.other_group()?);
        let prefix = settings.prefix(plan).map(|(prefix, mode)| {
            plan.compute(Arithmetic::Recode, &keys.domain, &[prefix, key], mode | flags::ANY_ORDER);
            prefix
        });
        self.expand(plan, &signatures, &settings.tag()?, (prefix, message))
    }

    /// Fills the loop's first pair with the key and the message's point.
    fn pair_key_with_message(
        &self,
        plan: &mut Plan,
        settings: &Settings,
        miller: &MillerLoop,
        [key, message]: [Cell; 2],
    ) -> Result<()> {
        let (keys, signatures) = (settings.curve, settings.curve.other_group()?);
        miller.decode(plan, keys, 0, key, flags::FINITE);
        let uniform = self.expand_signed(plan, settings, [key, message])?;
        let cells = [miller.point(&signatures, 0), uniform];
        plan.compute(
            Arithmetic::MapToPoint,
            &signatures.domain,
            &cells,
            flags::AS_LIMBS | flags::FINITE,
        );
        Ok(())
    }

    /// e(key, H(message)) e(-generator, signature) = 1.
    fn check_signature(
        &self,
        plan: &mut Plan,
        settings: &Settings,
        [key, signature]: [Cell; 2],
        message: Cell,
    ) -> Result<()> {
        let (groups, generator) = (Groups::of(settings.curve)?, settings.negated_generator()?);
        let lines = match settings.curve.pairing()?.1 {
            Group::G1 => None,
            Group::G2 => self.shared_lines(&groups, Column::repeated(&generator), plan.rows)?,
        };
        let lines = Vec::from_iter(&lines);
        let miller = MillerLoop::new(plan, &groups, 2 - lines.len(), &lines);
        self.pair_key_with_message(plan, settings, &miller, [key, message])?;
        miller.decode(plan, &settings.curve.other_group()?, 1, signature, 0);
        if lines.is_empty() {
            let generator = plan.constant(generator);
            miller.decode(plan, settings.curve, 1, generator, flags::ANY_ORDER);
        }
        miller.check(plan, Status::Mismatch);
        Ok(())
    }

    /// Fails each row whose message is not its key, in any encoding.
    pub(super) fn require_keys(
        &self,
        curve: &Curve,
        [keys, messages]: [Column; 2],
        results: &mut Rows,
    ) -> Result<()> {
        let differs =
            |&row: &usize| results.status(row).is_ok() && keys.get(row) != messages.get(row);
        let rows = Vec::from_iter((0..results.len()).filter(differs));
        let normal = |column| self.normalize(curve, &gather(column, &rows));
        let (keys, messages) = (normal(keys)?, normal(messages)?);
        for (index, &row) in rows.iter().enumerate() {
            if keys.get(index) != messages.get(index) {
                results.set_status(row, Status::NotTheKey);
            }
        }
        Ok(())
    }

    pub(super) fn bls_verify<'a>(
        &self,
        plan: &mut Plan<'a>,
        settings: &Settings,
        columns: [Column<'a>; 2],
        message: Message<'a>,
    ) -> Result<()> {
        let cells = columns.map(|column| plan.input(column));
        let message = settings.signed(plan, message);
        self.check_signature(plan, settings, cells, message)
    }

    /// Checks one aggregate BLS signature against the key and message of every row. Where all signed
    /// one message, [`Engine::aggregate_keys`] and [`Engine::verify`] are much faster.
    ///
    /// # Errors
    /// If the scheme is not BLS, there are no rows, the columns differ in length, or the device fails.
    pub fn verify_aggregate<'a>(
        &self,
        curve: &Curve,
        options: &SignatureOptions,
        public: impl Into<Column<'a>>,
        signature: &[u8],
        message: Message<'a>,
    ) -> Result<Status> {
        let (settings, public) = (options.settings(curve)?, public.into());
        let rows = Plan::over(&[public, message.column()])?.rows;
        if settings.scheme != Scheme::Bls {
            return invalid(format!(
                "{} signatures do not aggregate; use bls12-381",
                settings.scheme
            ));
        } else if rows == 0 {
            return invalid("an aggregate signature needs at least one key and message");
        }
        settings.check_message(message)?;
        if settings.repeats_keys(message) {
            let mut verdicts = Rows::new(vec![0; rows], vec![], 0, false);
            self.require_keys(curve, [public, message.column()], &mut verdicts)?;
            if !verdicts.all_ok() {
                return Ok(Status::NotTheKey);
            }
        }
        let mut seen = HashSet::new();
        if settings.suite == BlsSuite::Basic
            && !(0..rows).all(|row| seen.insert(message.column().get(row)))
        {
            return Ok(Status::RepeatedMessage);
        }
        let (groups, generator) = (Groups::of(curve)?, settings.negated_generator()?);
        let miller_values = |rows, fill: &dyn Fn(&mut Plan<'a>, &MillerLoop) -> Result<()>| {
            let mut plan = Plan::new(rows);
            let miller = MillerLoop::new(&mut plan, &groups, 1, &[]);
            fill(&mut plan, &miller)?;
            let value = plan.output(groups.target_bytes());
            miller.run(&mut plan, value);
            self.run(&plan)
        };
        let last = miller_values(1, &|plan, miller| {
            let [signature, generator] = [signature, &generator].map(|cell| plan.constant(cell));
            miller.decode(plan, &curve.other_group()?, 0, signature, 0);
            miller.decode(plan, curve, 0, generator, 0);
            Ok(())
        })?;
        // The signature's pair follows the rows.
        let verdict =
            self.check_products(&groups, (1, &vec![0; rows + 1]), Status::Mismatch, |items| {
                let signers = items.start..items.end.min(rows);
                let values = miller_values(signers.len(), &|plan, miller| {
                    let key = plan.input(public.slice(signers.clone()));
                    let message = message.with(message.column().slice(signers.clone()));
                    let cells = [key, settings.signed(plan, message)];
                    self.pair_key_with_message(plan, &settings, miller, cells)
                })?;
                Ok(if items.end > rows { values.followed_by(&last) } else { values })
            })?;
        Ok(verdict.status(0))
    }
}
