//! Verifying Groth16 proofs, from snarkjs's files.

mod snarkjs;

use std::sync::OnceLock;

use hushgrid_algebra::{
    Column, ColumnBuf, Curve, Engine, Error, Points, Result, Rows, Status, count_rows,
};
use rayon::prelude::*;
use serde_json::Value;

use crate::{after, compare, groups, loaded, negated, only, refuse};
use snarkjs::SCALAR_BYTES;

const IN_G2: [&str; 3] = ["vk_beta_2", "vk_gamma_2", "vk_delta_2"];

/// A verification key.
pub struct Groth16 {
    file: String,
    curve: Curve,
    alpha: Vec<u8>,
    in_g2: Vec<Vec<u8>>,
    /// A point for the constant one, and one for each public input.
    inputs: ColumnBuf,
    checked: OnceLock<Checked>,
}

struct Checked {
    inputs: Points,
    minus_gamma: Vec<u8>,
    minus_delta: Vec<u8>,
    /// e(α, β). The file's own copy is not trusted.
    target: Vec<u8>,
}

impl Groth16 {
    /// Reads the text of a `verification_key.json`, whose name is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text)
            .map_err(|error| refuse(file, format!("this is not snarkjs's JSON: {error}")))?;
        let field = |name: &str| {
            json.get(name).ok_or_else(|| refuse(file, format!("a verification key has {name:?}")))
        };
        if field("protocol")? != "groth16" {
            return Err(refuse(file, format!("the protocol is {}, not groth16", json["protocol"])));
        }
        let curve = snarkjs::curve_name(field("curve")?).ok_or_else(|| {
            refuse(file, format!("the curve is {}, not bn128 or bls12381", json["curve"]))
        });
        let curve = Curve::named(curve?)?.uncompressed();
        let point = |name: &str, degree, value| {
            snarkjs::point(&curve, degree, value)
                .map_err(|bad| refuse(file, format!("{name}: {bad}")))
        };
        let alpha = point("vk_alpha_1", 1, field("vk_alpha_1")?)?;
        let in_g2 = IN_G2.iter().map(|name| point(name, 2, field(name)?)).collect::<Result<_>>()?;
        let inputs = field("IC")?.as_array().into_iter().flatten().enumerate();
        let inputs = inputs.map(|(index, value)| point(&format!("IC[{index}]"), 1, value));
        let inputs: ColumnBuf = inputs.collect::<Result<_>>()?;
        let count = json.get("nPublic").filter(|count| !count.is_null());
        if inputs.is_empty() {
            return Err(refuse(file, "IC is not a list of points"));
        } else if let Some(count) = count
            && snarkjs::number(count) != Some((inputs.len() - 1).into())
        {
            let cause = format!("nPublic is {count}, but IC has points for {}", inputs.len() - 1);
            return Err(refuse(file, cause));
        }
        Ok(Self { file: file.into(), curve, alpha, in_g2, inputs, checked: OnceLock::new() })
    }

    fn check(&self, engine: &Engine) -> Result<Checked> {
        let (file, [g1, g2]) = (&*self.file, groups(&self.curve)?);
        let inputs = match engine.points(&g1, self.inputs.column()) {
            Err(Error::BadRow { row, status }) => Err(refuse(file, format!("IC[{row}]: {status}"))),
            points => points,
        }?;
        let minus = |group, name, point: &[u8]| {
            let opposite = only(negated(engine, group, point)?, file, name)?;
            // With one of these at infinity, anyone could prove anything.
            if opposite == point {
                Err(refuse(file, format!("{name}: {}", Status::Infinity)))
            } else {
                Ok(opposite)
            }
        };
        minus(&g1, "vk_alpha_1", &self.alpha)?;
        let [beta, minus_gamma, minus_delta] =
            [0, 1, 2].map(|n| minus(&g2, IN_G2[n], &self.in_g2[n]));
        beta?;
        let (minus_gamma, minus_delta) = (minus_gamma?, minus_delta?);
        if minus_gamma == minus_delta {
            let cause = "vk_delta_2 equals vk_gamma_2, so anyone can forge proofs; \
                the setup needs a contribution (snarkjs zkey contribute)";
            return Err(refuse(file, cause));
        }
        let target =
            engine.pairing(&g1, Column::repeated(&self.alpha), Column::repeated(&self.in_g2[0]))?;
        let target = only(target, file, IN_G2[0])?;
        Ok(Checked { inputs, minus_gamma, minus_delta, target })
    }

    /// The verdict on each proof, for its public inputs x. Both are JSON. It checks that
    /// e(A, B) · e(Σ x·IC, −γ) · e(C, −δ) = e(α, β).
    pub fn verify(&self, engine: &Engine, proofs: Column, inputs: Column) -> Result<Rows> {
        let key = loaded(&self.checked, || self.check(engine))?;
        let (rows, terms) = (count_rows(&[proofs, inputs])?, self.inputs.len());
        let parse = |row| {
            let points = snarkjs::proof(&self.curve, proofs.get(row))?;
            Ok((points, snarkjs::scalars(&self.curve, terms - 1, inputs.get(row))?))
        };
        let parsed: Vec<_> = engine.install(|| (0..rows).into_par_iter().map(parse).collect());
        let mut verdicts =
            Rows::of_verdicts(parsed.iter().map(|row| *row.as_ref().err().unwrap_or(&Status::Ok)));
        let good = || parsed.iter().flatten();
        let [a, b, c] = [0, 1, 2].map(|part| ColumnBuf::from_iter(good().map(|row| &row.0[part])));
        let scalars = Vec::from_iter(good().map(|row| &row.1[..])).concat();
        let sums = engine.msm(&key.inputs, Column::fixed(&scalars, SCALAR_BYTES)?)?;
        let pairs = [
            (a.column(), b.column()),
            (sums.column(), Column::repeated(&key.minus_gamma)),
            (c.column(), Column::repeated(&key.minus_delta)),
        ];
        let found =
            after(&[&sums], compare(&engine.pairing_product(&self.curve, &pairs)?, &key.target));
        for (index, row) in (0..rows).filter(|&row| parsed[row].is_ok()).enumerate() {
            verdicts.set_status(row, found.status(index));
        }
        Ok(verdicts)
    }
}
