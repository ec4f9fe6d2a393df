//! EIP-4844's commitments to blobs, and their proofs. Nothing here is secret, and times vary.

mod setup;

use std::borrow::Cow;
use std::sync::OnceLock;

use hushgrid_algebra::polynomial::{Roots, bit_reversed};
use hushgrid_algebra::prepared::{moduli, scalar_field};
use hushgrid_algebra::{
    Column, Curve, Engine, Error, FieldOperation, Points, Result, Rows, Status, count_rows,
};
use num_bigint::BigUint;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::{after, compare, groups, loaded, negated, only, refuse};
use setup::Setup;

const BLOB_BITS: u32 = 12;
/// How many numbers a blob holds.
pub const BLOB_NUMBERS: usize = 1 << BLOB_BITS;
const NUMBER_BYTES: usize = 32;
/// The length of a blob.
pub const BLOB_BYTES: usize = BLOB_NUMBERS * NUMBER_BYTES;
const POINT_BYTES: usize = 48;

/// EIP-4844's `PRIMITIVE_ROOT_OF_UNITY` and `FIAT_SHAMIR_PROTOCOL_DOMAIN`.
const FIELD_GENERATOR: u8 = 7;
const CHALLENGE_DOMAIN: &[u8] = b"FSBLOBVERIFY_V1_";

/// Arithmetic on blobs takes several times their size in memory, so it goes by runs of this many.
const RUN_BLOBS: usize = 256;

/// A trusted setup.
pub struct Kzg {
    file: String,
    setup: Setup,
    curve: Curve,
    roots: Roots,
    checked: OnceLock<Checked>,
}

struct Checked {
    lagrange: Points,
    generator: Vec<u8>,
    minus_tau: Vec<u8>,
    /// The identity of the target group.
    one: Vec<u8>,
}

/// A column whose cells have one length. Zeros stand in for those that had another.
struct Uniform<'a> {
    bytes: Cow<'a, [u8]>,
    width: usize,
    verdicts: Rows,
}

impl<'a> Uniform<'a> {
    fn new(cells: Column<'a>, rows: usize, width: usize, refusal: Status) -> Self {
        let fitting = |row| Some(cells.get(row)).filter(|cell| cell.len() == width);
        let verdicts =
            Rows::of_verdicts((0..rows).map(|n| fitting(n).map_or(refusal, |_| Status::Ok)));
        if verdicts.all_ok() && cells.rows().is_some() {
            return Self { bytes: cells.bytes().into(), width, verdicts };
        }
        let mut bytes = vec![0; rows * width];
        for (row, place) in bytes.chunks_mut(width).enumerate() {
            fitting(row).into_iter().for_each(|cell| place.copy_from_slice(cell));
        }
        Self { bytes: bytes.into(), width, verdicts }
    }

    fn blobs(cells: Column<'a>, rows: usize) -> Self {
        Self::new(cells, rows, BLOB_BYTES, Status::BlobLength)
    }

    /// EIP-4844 takes only compressed points.
    fn points(cells: Column<'a>, rows: usize) -> Self {
        Self::new(cells, rows, POINT_BYTES, Status::PointEncoding)
    }

    fn column(&self) -> Column<'_> {
        Column::fixed(&self.bytes, self.width).expect("the cells have that width")
    }
}

/// Runs `work` on a run of rows at a time, and at least once.
fn in_runs<const N: usize>(
    columns: [Column; N],
    work: impl Fn([Column; N], usize) -> Result<Rows>,
) -> Result<Rows> {
    let rows = count_rows(&columns)?;
    let run = |first: usize| {
        let range = first..rows.min(first + RUN_BLOBS);
        work(columns.map(|column| column.slice(range.clone())), range.len())
    };
    let mut later = (RUN_BLOBS..rows).step_by(RUN_BLOBS);
    later.try_fold(run(0)?, |all, first| Ok(all.followed_by(&run(first)?)))
}

impl Kzg {
    /// Reads the text of a setup's file, whose name is for messages.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let (setup, curve) = (Setup::parse(file, text)?, Curve::named("bls12-381")?);
        let roots = Roots::new(scalar_field(&curve), FIELD_GENERATOR, BLOB_BITS);
        Ok(Self { file: file.into(), setup, curve, roots, checked: OnceLock::new() })
    }

    /// Validates the points, and that those of G1 belong to the τ of G2: the commitment to the
    /// polynomial x must be τ times the generator. A point that is changed or out of place fails.
    fn check(&self, engine: &Engine) -> Result<Checked> {
        let (file, [g1, g2]) = (&*self.file, groups(&self.curve)?);
        let lagrange = match engine.points(&self.curve, self.setup.lagrange.column()) {
            Err(Error::BadRow { row, status }) => {
                let place = bit_reversed(row, BLOB_BITS) + 1;
                return Err(refuse(file, format!("point {place} of G1: {status}")));
            }
            points => points?,
        };
        let generator = engine.normalize(&g2, Column::repeated(&self.setup.g2[0]))?;
        let generator = only(generator, file, "point 1 of G2")?;
        let minus_tau = only(negated(engine, &g2, &self.setup.g2[1])?, file, "point 2 of G2")?;
        let tau = engine.msm(&lagrange, self.roots.column())?;
        let [infinity, base] = [0, 1].map(|k| engine.mul_generator(&g1, Column::repeated(&[k])));
        let (infinity, base) = (infinity?, base?);
        let [h, minus_tau_h] = [&generator, &minus_tau].map(|point| Column::repeated(point));
        let one = only(engine.pairing(&g1, &infinity, h)?, file, "point 1 of G2")?;
        let left = (tau.column(), h);
        let is_one =
            |pairs: &[_]| engine.pairing_product(&g1, pairs).map(|x| x.get(0) == Some(&one));
        if is_one(&[left])? || !is_one(&[left, (base.column(), minus_tau_h)])? {
            return Err(refuse(file, "its points are not the Lagrange form of one trusted setup"));
        }
        Ok(Checked { lagrange, generator, minus_tau, one })
    }

    fn checked(&self, engine: &Engine) -> Result<&Checked> {
        loaded(&self.checked, || self.check(engine))
    }

    /// The commitment to each polynomial, whose values lie end to end.
    fn sums(&self, engine: &Engine, values: &[u8]) -> Result<Rows> {
        engine.msm_of_reduced(&self.checked(engine)?.lagrange, Column::fixed(values, NUMBER_BYTES)?)
    }

    /// The point at which each blob is opened: a hash of the blob and its commitment.
    fn challenges(&self, engine: &Engine, blobs: Column, commitments: Column) -> Vec<[u8; 32]> {
        let challenge = |row| {
            let hash = Sha256::new_with_prefix(CHALLENGE_DOMAIN)
                .chain_update((BLOB_NUMBERS as u128).to_be_bytes())
                .chain_update(blobs.get(row))
                .chain_update(commitments.get(row));
            let digits =
                (BigUint::from_bytes_be(&hash.finalize()) % moduli(&self.curve)[1]).to_bytes_be();
            let mut z = [0; NUMBER_BYTES];
            z[NUMBER_BYTES - digits.len()..].copy_from_slice(&digits);
            z
        };
        engine.install(|| (0..blobs.rows().unwrap_or(1)).into_par_iter().map(challenge).collect())
    }

    /// EIP-4844's `blob_to_kzg_commitment`.
    pub fn commit(&self, engine: &Engine, blobs: Column) -> Result<Rows> {
        let blobs = Uniform::blobs(blobs, count_rows(&[blobs])?);
        Ok(after(&[&blobs.verdicts], self.sums(engine, &blobs.bytes)?))
    }

    /// EIP-4844's `compute_blob_kzg_proof`.
    pub fn prove(&self, engine: &Engine, blobs: Column, commitments: Column) -> Result<Rows> {
        in_runs([blobs, commitments], |[blobs, commitments], rows| {
            let (blobs, commitments) =
                (Uniform::blobs(blobs, rows), Uniform::points(commitments, rows));
            let valid = engine.normalize(&self.curve, commitments.column())?;
            let z = self.challenges(engine, blobs.column(), commitments.column());
            let (quotients, y) = engine.quotients(&self.roots, &blobs.bytes, (&z).into())?;
            let proofs = self.sums(engine, quotients.column().bytes())?;
            Ok(after(&[&blobs.verdicts, &commitments.verdicts, &valid, &y], proofs))
        })
    }

    /// EIP-4844's `verify_blob_kzg_proof`, on blobs, commitments and proofs.
    pub fn verify_blobs(&self, engine: &Engine, columns: [Column; 3]) -> Result<Rows> {
        let (rows, [blobs, commitments, proofs]) = (count_rows(&columns)?, columns);
        let (blobs, points) = (Uniform::blobs(blobs, rows), Uniform::points(commitments, rows));
        let z = self.challenges(engine, blobs.column(), points.column());
        let y = in_runs([blobs.column(), (&z).into()], |[blobs, z], _| {
            engine.evaluate(&self.roots, blobs.bytes(), z)
        })?;
        let verdicts =
            self.verify_points(engine, [commitments, (&z).into(), y.column(), proofs])?;
        Ok(after(&[&blobs.verdicts, &y], verdicts))
    }

    /// EIP-4844's `verify_kzg_proof`, on commitments C, z, y and proofs π. It checks that
    /// e(C + zπ − yG, H) · e(π, −τH) = 1, whose points of G2 are the same in every row.
    pub fn verify_points(&self, engine: &Engine, columns: [Column; 4]) -> Result<Rows> {
        let (Checked { generator, minus_tau, one, .. }, rows) =
            (self.checked(engine)?, count_rows(&columns)?);
        let [commitments, proofs] =
            [columns[0], columns[3]].map(|cells| Uniform::points(cells, rows));
        let [z, y] = [columns[1], columns[2]]
            .map(|n| Uniform::new(n, rows, NUMBER_BYTES, Status::Unreduced));
        let (field, g1) = (scalar_field(&self.curve), self.curve.uncompressed());
        // The field refuses a number that is not reduced, which a product of points would take.
        let zero = Column::repeated(&[0; NUMBER_BYTES]);
        let reduced_z = engine.field(&field, FieldOperation::Add, zero, z.column())?;
        let minus_y = engine.field(&field, FieldOperation::Sub, zero, y.column())?;
        let moved = engine.mul(&g1, &reduced_z, proofs.column())?;
        let shift = engine.add(&g1, &moved, &engine.mul_generator(&g1, &minus_y)?)?;
        // The pairing checks that the sum is in G1, which it is exactly if the commitment is.
        let sum = engine.add(&g1, commitments.column(), &shift)?;
        let pairs = [
            (sum.column(), Column::repeated(generator)),
            (proofs.column(), Column::repeated(minus_tau)),
        ];
        let verdicts = compare(&engine.pairing_product(&g1, &pairs)?, one);
        let lengths = [&commitments.verdicts, &z.verdicts, &y.verdicts, &proofs.verdicts];
        Ok(after(&lengths, after(&[&reduced_z, &minus_y, &moved, &shift, &sum], verdicts)))
    }
}
