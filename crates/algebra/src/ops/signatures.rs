//! Signing, verifying and recovering, in any scheme.

use super::options::Settings;
use super::{der, dsa, ed25519, ethereum, schnorr};
use crate::plan::{CombUse, Plan};
use crate::{
    Column, ColumnBuf, Curve, Engine, Error, Message, Result, Rows, Scheme, SignatureFormat,
    SignatureOptions, Status,
};

/// The keys that signatures were made with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recovered {
    /// The public keys.
    pub public: Rows,
    /// On secp256k1, their Ethereum addresses.
    pub address: Option<Rows>,
}

pub(super) fn gather(column: Column, rows: &[usize]) -> ColumnBuf {
    rows.iter().map(|&row| column.get(row)).collect()
}

pub(crate) fn plan_recover<'a>(
    settings: &Settings,
    signature: Column<'a>,
    message: Message<'a>,
) -> Result<Plan<'a>> {
    settings.check_message(message)?;
    let mut plan = Plan::over(&[signature, message.column()])?;
    dsa::recover(&mut plan, settings, signature, message)?;
    Ok(plan)
}

/// A deterministic signature is verified as it is made, and only a fault makes that fail.
pub(crate) fn check_own_signatures(signatures: &Rows) -> Result<()> {
    if let Some(row) = (0..signatures.len()).find(|&row| signatures.status(row) == Status::Mismatch)
    {
        return Err(Error::WrongResult(format!(
            "the signature of row {} does not verify",
            row + 1
        )));
    }
    Ok(())
}

impl Engine {
    pub(crate) fn plan_sign<'a>(
        &self,
        settings: &Settings,
        secret: Column<'a>,
        message: Message<'a>,
    ) -> Result<Plan<'a>> {
        settings.check_message(message)?;
        let mut plan = Plan::over(&[secret, message.column()])?;
        let secret = plan.secrets(settings.curve, secret);
        match settings.scheme {
            Scheme::Ecdsa | Scheme::Sm2 => dsa::sign(&mut plan, settings, secret, message),
            Scheme::Schnorr => schnorr::sign(&mut plan, settings, secret, message),
            Scheme::Ed25519 => ed25519::sign(&mut plan, settings, secret, message),
            Scheme::Bls => self.bls_sign(&mut plan, settings, secret, message),
        }?;
        Ok(plan)
    }

    /// Signs each row, in time that depends on neither key nor nonce.
    ///
    /// # Errors
    /// If the options do not suit the curve, the columns differ in length, or the device fails.
    pub fn sign<'a>(
        &self,
        curve: &Curve,
        options: &SignatureOptions,
        secret: impl Into<Column<'a>>,
        message: Message<'a>,
    ) -> Result<Rows> {
        let (settings, secret) = (options.settings(curve)?, secret.into());
        let mut signatures = self.with_seeds(curve, secret, |secret| {
            self.run(&self.plan_sign(&settings, secret, message)?)
        })?;
        check_own_signatures(&signatures)?;
        if settings.repeats_keys(message) {
            let keys = self.public_key(curve, secret)?;
            let keys = if keys.len() == 1 {
                Column::repeated(keys.column().get(0))
            } else {
                keys.column()
            };
            self.require_keys(curve, [keys, message.column()], &mut signatures)?;
        }
        Ok(if settings.format == SignatureFormat::Der {
            signatures.recoded(der::write)
        } else {
            signatures
        })
    }

    pub(crate) fn plan_verify<'a>(
        &self,
        settings: &Settings,
        columns @ [public, signature]: [Column<'a>; 2],
        message: Message<'a>,
    ) -> Result<Plan<'a>> {
        settings.check_message(message)?;
        let mut plan = Plan::over(&[public, signature, message.column()])?;
        let even_point = (settings.scheme == Scheme::Schnorr && public.rows().is_none())
            .then(|| schnorr::even_point(public.get(0)));
        let key = even_point.as_deref().map_or(public, Column::repeated);
        let rows = plan.rows;
        let comb = || self.shared_comb(settings.curve, key, rows, CombUse::PublicKey);
        match settings.scheme {
            Scheme::Ecdsa | Scheme::Sm2 => {
                dsa::verify(&mut plan, settings, columns, message, comb()?)
            }
            Scheme::Schnorr => schnorr::verify(&mut plan, settings, columns, message, comb()?),
            Scheme::Ed25519 => ed25519::verify(&mut plan, settings, columns, message, comb()?)?,
            Scheme::Bls => self.bls_verify(&mut plan, settings, columns, message)?,
        }
        Ok(plan)
    }

    /// Gives each row [`Status::Ok`] if its signature is valid, and otherwise the reason.
    /// A repeated key gets a table of its own, which is several times faster.
    ///
    /// # Errors
    /// If the options do not suit the curve, the columns differ in length, or the device fails.
    pub fn verify<'a>(
        &self,
        curve: &Curve,
        options: &SignatureOptions,
        public: impl Into<Column<'a>>,
        signature: impl Into<Column<'a>>,
        message: Message<'a>,
    ) -> Result<Rows> {
        let settings = options.settings(curve)?;
        let columns = [public.into(), signature.into()];
        let mut verdicts = self.verify_as_written(&settings, columns, message)?;
        if settings.repeats_keys(message) {
            self.require_keys(curve, [columns[0], message.column()], &mut verdicts)?;
        }
        if settings.reads_ethereum_forms() {
            self.retry_in_ethereum_forms(&settings, columns, message, &mut verdicts)?;
        }
        if matches!(settings.scheme, Scheme::Ecdsa | Scheme::Sm2) && !verdicts.all_ok() {
            self.retry_as_der(&settings, columns, message, &mut verdicts)?;
        }
        Ok(verdicts)
    }

    fn verify_as_written(
        &self,
        settings: &Settings,
        columns: [Column; 2],
        message: Message,
    ) -> Result<Rows> {
        let mut verdicts = self.verify_rows(settings, columns, message)?;
        if settings.has_recovery_id() {
            self.check_recovery_ids(settings, columns, message, &mut verdicts)?;
        }
        Ok(verdicts)
    }

    /// EIP-2098's form is as long as r‖s, so such a cell keeps its first verdict unless it is valid.
    fn retry_in_ethereum_forms(
        &self,
        settings: &Settings,
        [public, signature]: [Column; 2],
        message: Message,
        verdicts: &mut Rows,
    ) -> Result<()> {
        let respelled = verdicts.failed_rows().filter_map(|row| {
            let cell = signature.get(row);
            ethereum::with_plain_v(cell).filter(|plain| plain != cell).map(|plain| (row, plain))
        });
        let (rows, signatures): (Vec<_>, Vec<_>) = respelled.unzip();
        if !rows.is_empty() {
            let [keys, messages] = [public, message.column()].map(|column| gather(column, &rows));
            let columns = [keys.column(), (&signatures).into()];
            let second =
                self.verify_as_written(settings, columns, message.with(messages.column()))?;
            for (index, &row) in rows.iter().enumerate() {
                if second.status(index).is_ok()
                    || signature.get(row).len() != ethereum::COMPACT_BYTES
                {
                    verdicts.set_status(row, second.status(index));
                }
            }
        }
        Ok(())
    }

    /// A valid r‖s with a v that recovers another key is not that key's signature.
    fn check_recovery_ids(
        &self,
        settings: &Settings,
        [public, signature]: [Column; 2],
        message: Message,
        verdicts: &mut Rows,
    ) -> Result<()> {
        let has_id = |&row: &usize| {
            verdicts.status(row).is_ok() && dsa::has_id(settings, signature.get(row))
        };
        let rows: Vec<_> = (0..verdicts.len()).filter(has_id).collect();
        let [signatures, messages] =
            [signature, message.column()].map(|column| gather(column, &rows));
        let recovered = self.run(&plan_recover(
            settings,
            signatures.column(),
            message.with(messages.column()),
        )?)?;
        let keys = self.normalize(settings.curve, &gather(public, &rows))?;
        for (index, &row) in rows.iter().enumerate() {
            if recovered.status(index) == Status::RecoveryId {
                verdicts.set_status(row, Status::RecoveryId);
            } else if recovered.get(index) != keys.get(index) {
                verdicts.set_status(row, Status::Mismatch);
            }
        }
        Ok(())
    }

    /// DER with a short r or s can be exactly as long as r‖s, so such a cell has two readings.
    fn retry_as_der(
        &self,
        settings: &Settings,
        [public, signature]: [Column; 2],
        message: Message,
        verdicts: &mut Rows,
    ) -> Result<()> {
        let mut raw = vec![0; 2 * settings.curve.secret_bytes()];
        let (mut rows, mut signatures) = (vec![], ColumnBuf::new());
        for row in verdicts.failed_rows() {
            let cell = signature.get(row);
            raw.fill(0);
            if (cell.len() == raw.len() || dsa::has_id(settings, cell))
                && der::parse(cell, &mut raw).is_some()
            {
                rows.push(row);
                signatures.push(&raw);
            }
        }
        if !rows.is_empty() {
            let [keys, messages] = [public, message.column()].map(|column| gather(column, &rows));
            let columns = [keys.column(), signatures.column()];
            let second =
                self.run(&self.plan_verify(settings, columns, message.with(messages.column()))?)?;
            for (index, &row) in rows.iter().enumerate() {
                verdicts.set_status(row, second.status(index));
            }
        }
        Ok(())
    }

    /// The key that made each r‖s‖v. Any well-formed signature gives some key, so compare it with
    /// the one that you expect.
    ///
    /// # Errors
    /// If the scheme has no recovery, the columns differ in length, or the device fails.
    pub fn recover<'a>(
        &self,
        curve: &Curve,
        options: &SignatureOptions,
        signature: impl Into<Column<'a>>,
        message: Message<'a>,
    ) -> Result<Recovered> {
        let settings = options.settings_for_recovery(curve)?;
        let mut outputs = self.run_all(&plan_recover(&settings, signature.into(), message)?)?;
        let address = outputs.get(1).map(|hashes| hashes.without_prefix(12));
        Ok(Recovered { public: outputs.swap_remove(0), address })
    }
}
