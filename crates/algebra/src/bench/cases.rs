//! Each benchmark's inputs, and the check of its results by another route.

use num_bigint::BigUint;

use super::pairing::{pairing, target_pow};
use super::timing::Stopwatch;
use crate::kernel::{Arithmetic, KernelId};
use crate::number::{fill_random, to_bytes};
use crate::ops::{field, points};
use crate::{
    Column, ColumnBuf, Curve, Engine, Field, FieldOperation, Group, Message, Result, Rows, Scheme,
    SignatureOptions, Status, Strength,
};

type Case = fn(&mut Stopwatch, &Curve) -> Result<()>;

pub(super) const ON_CURVES: [(&str, Case); 15] = [
    ("verify", |watch, curve| verify(watch, curve, Keys::Distinct)),
    ("verify-compressed", |watch, curve| verify(watch, curve, Keys::Compressed)),
    ("verify-one-key", |watch, curve| verify(watch, curve, Keys::One)),
    ("sign", sign),
    ("ecdh", ecdh),
    ("mul", mul),
    ("mul-one-point", mul_one_point),
    ("mul-one-scalar", |watch, curve| mul_one_scalar(watch, curve, false)),
    ("mul-vartime", |watch, curve| mul_one_scalar(watch, curve, true)),
    ("hash-and-blind", hash_and_blind),
    ("add", add),
    ("mul-g2", |watch, curve| mul(watch, &curve.group(Group::G2)?)),
    ("pairing", |watch, curve| pairing(watch, curve, false)),
    ("pairing-one-g2", |watch, curve| pairing(watch, curve, true)),
    ("target-pow", target_pow),
];

/// A row of `field-mul` is this many times 256 products.
const CHAIN_LENGTH: u8 = 16;

/// One signature in this many is tampered with.
const TAMPERED: usize = 97;

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Distinct,
    Compressed,
    One,
}

pub(super) fn rows_for(watch: &Stopwatch, kernel: Arithmetic, curve: &Curve) -> usize {
    watch.rows(&KernelId::Arithmetic(kernel, curve.domain.clone()))
}

fn random_cells(rows: usize) -> Result<Vec<[u8; 32]>> {
    let mut cells = vec![[0; 32]; rows];
    fill_random(cells.as_flattened_mut())?;
    Ok(cells)
}

/// Random scalars, and the generator's multiples by them.
pub(super) fn random_points(engine: &Engine, curve: &Curve, rows: usize) -> Result<(Rows, Rows)> {
    let scalars = engine.random_secrets(curve, rows)?;
    let points = engine.mul_generator(curve, &scalars)?;
    Ok((scalars, points))
}

pub(super) fn require_same(watch: &Stopwatch, found: &Rows, expected: &Rows) -> Result<()> {
    watch.require(found.all_ok() && found == expected)
}

/// Digests, but for Ed25519, which takes only messages.
fn message_for<'a>(curve: &Curve, cells: &'a [[u8; 32]]) -> Message<'a> {
    if curve.default_scheme() == Some(Scheme::Ed25519) {
        Message::bytes(cells)
    } else {
        Message::digest(cells)
    }
}

fn verify(watch: &mut Stopwatch, curve: &Curve, keys: Keys) -> Result<()> {
    let (engine, options) = (watch.engine, SignatureOptions::new());
    let kernel = if curve.has_pairing() { Arithmetic::RaiseInTarget } else { Arithmetic::Verify };
    let rows = rows_for(watch, kernel, curve);
    let pairs = engine.keygen(curve, if keys == Keys::One { 1 } else { rows })?;
    let [secret, mut public] = [&pairs.secret, &pairs.public].map(|rows| {
        if keys == Keys::One { Column::repeated(rows.column().get(0)) } else { rows.column() }
    });
    let compressed: ColumnBuf;
    if keys == Keys::Compressed && curve.weierstrass().is_some() {
        let compress =
            |key: &[u8]| [&[2 | key[key.len() - 1] & 1], &key[1..=curve.field_bytes()]].concat();
        compressed = (0..rows).map(|row| compress(public.get(row))).collect();
        public = compressed.column();
    }
    let mut digests = random_cells(rows)?;
    let signatures = engine.sign(curve, &options, secret, message_for(curve, &digests))?;
    digests.iter_mut().skip(1).step_by(TAMPERED).for_each(|digest| digest[0] ^= 1);
    let columns = [public, signatures.column()];
    let verdicts = watch.time(&engine.plan_verify(
        &options.settings(curve)?,
        columns,
        message_for(curve, &digests),
    )?)?;
    let expected = |row| if row % TAMPERED == 1 { Status::Mismatch } else { Status::Ok };
    watch.require((0..rows).all(|row| verdicts.status(row) == expected(row)))
}

fn sign(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, options) = (watch.engine, SignatureOptions::new());
    let kernel = if curve.has_pairing() { Arithmetic::RaiseInTarget } else { Arithmetic::Sign };
    let rows = rows_for(watch, kernel, curve);
    let (keys, digests) = (engine.keygen(curve, rows)?, random_cells(rows)?);
    let message = message_for(curve, &digests);
    let signatures = watch.time(&engine.plan_sign(
        &options.settings(curve)?,
        keys.secret.column(),
        message,
    )?)?;
    watch.require(engine.verify(curve, &options, &keys.public, &signatures, message)?.all_ok())
}

fn ecdh(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let engine = watch.engine;
    let rows = rows_for(watch, Arithmetic::Multiply, curve);
    let (ours, theirs) = (engine.keygen(curve, rows)?, engine.keygen(curve, rows)?);
    let shared =
        watch.time(&engine.plan_ecdh(curve, ours.secret.column(), theirs.public.column())?)?;
    require_same(watch, &shared, &engine.ecdh(curve, &theirs.secret, &ours.public)?)
}

fn scalar_field(curve: &Curve) -> Field {
    Field { domain: crate::kernel::Domain::Field(curve.domain.order().clone()).into() }
}

pub(super) fn product_of_scalars(
    engine: &Engine,
    curve: &Curve,
    [a, b]: [Column; 2],
) -> Result<Rows> {
    engine.field(&scalar_field(curve), FieldOperation::Mul, a, b)
}

/// The generator's multiples by a sum or product of scalars, where that uses neither the kernel
/// under test nor its tables.
fn by_scalars(
    engine: &Engine,
    curve: &Curve,
    operation: FieldOperation,
    [a, b]: [Column; 2],
) -> Result<Rows> {
    let order = curve.domain.order();
    let scalars = scalar_field(curve);
    if curve.weierstrass().is_some() || curve.has_pairing() {
        return engine.mul_generator(curve, &engine.field(&scalars, operation, a, b)?);
    }
    let rows = a.rows().max(b.rows()).unwrap_or(1);
    let [a, b] = [a, b].map(|column| -> ColumnBuf {
        (0..rows)
            .map(|row| to_bytes(&(BigUint::from_bytes_le(column.get(row)) % order), 32))
            .collect()
    });
    let results = engine.field(&scalars, operation, &a, &b)?;
    engine
        .mul_generator(curve, &results.recoded(|cell, reversed| reversed.extend(cell.iter().rev())))
}

fn mul(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    curve.require_whole_points("mul benchmark, only ecdh")?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::Multiply, curve));
    let ((logs, points), scalars) =
        (random_points(engine, curve, rows)?, engine.random_secrets(curve, rows)?);
    let products = watch.time(&engine.plan_mul(curve, scalars.column(), points.column())?)?;
    require_same(
        watch,
        &products,
        &by_scalars(engine, curve, FieldOperation::Mul, [scalars.column(), logs.column()])?,
    )
}

fn mul_one_point(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    curve.require_whole_points("mul benchmark, only ecdh")?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::MultiplyFixed, curve));
    let ((log, point), scalars) =
        (random_points(engine, curve, 1)?, engine.random_secrets(curve, rows)?);
    let [log, point] = [&log, &point].map(|rows| Column::repeated(rows.column().get(0)));
    let products = watch.time(&engine.plan_mul(curve, scalars.column(), point)?)?;
    require_same(
        watch,
        &products,
        &by_scalars(engine, curve, FieldOperation::Mul, [scalars.column(), log])?,
    )
}

fn mul_one_scalar(watch: &mut Stopwatch, curve: &Curve, is_public: bool) -> Result<()> {
    curve.require_whole_points("mul benchmark, only ecdh")?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::Multiply, curve));
    let ((logs, points), scalar) =
        (random_points(engine, curve, rows)?, engine.random_secrets(curve, 1)?);
    let scalar = Column::repeated(scalar.column().get(0));
    let products = watch.time(&if is_public {
        points::plan_mul_vartime(curve, scalar.get(0), points.column())?
    } else {
        engine.plan_mul(curve, scalar, points.column())?
    })?;
    require_same(
        watch,
        &products,
        &by_scalars(engine, curve, FieldOperation::Mul, [scalar, logs.column()])?,
    )
}

fn hash_and_blind(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, tag) = (watch.engine, b"hushgrid benchmark");
    let messages = random_cells(rows_for(watch, Arithmetic::MapAndMultiply, curve))?;
    let secret = engine.random_secrets(curve, 1)?;
    let secret = secret.column().get(0);
    let blinded =
        watch.time(&engine.plan_hash_and_blind(curve, tag, secret, (&messages).into())?)?;
    require_same(
        watch,
        &blinded,
        &engine.blind(curve, secret, &engine.hash_to_curve(curve, tag, &messages)?)?,
    )
}

fn add(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::Add, curve));
    let ((a, p), (b, q)) =
        (random_points(engine, curve, rows)?, random_points(engine, curve, rows)?);
    let sums = watch.time(&points::plan_add(curve, p.column(), q.column())?)?;
    require_same(
        watch,
        &sums,
        &by_scalars(engine, curve, FieldOperation::Add, [a.column(), b.column()])?,
    )
}

pub(super) fn field_mul(watch: &mut Stopwatch, name: &str) -> Result<()> {
    let prime = Curve::lookup(name, Strength::AllowInsecure)?.domain.prime().clone();
    let field = Field::new(&prime.to_bytes_be())?;
    let (rows, width) = (
        watch.rows(&KernelId::Arithmetic(Arithmetic::FieldChain, field.domain.clone())),
        field.bytes(),
    );
    let mut bytes = vec![0; 2 * rows * width];
    fill_random(&mut bytes)?;
    let first_byte = prime.to_bytes_be()[0];
    bytes.iter_mut().step_by(width).for_each(|byte| *byte %= first_byte);
    let both = Column::fixed(&bytes, width)?;
    let (a, b) = (both.slice(0..rows), both.slice(rows..2 * rows));
    watch.operations_per_row = 256 * usize::from(CHAIN_LENGTH);
    let operands = [a, b].map(|column| (column, Status::Unreduced));
    let results =
        watch.time(&field::plan(&field, Arithmetic::FieldChain, CHAIN_LENGTH, &operands)?)?;

    let (mut f, mut g) = (BigUint::from(0u8), BigUint::from(1u8));
    for _ in 0..watch.operations_per_row {
        (f, g) = (g.clone(), (f + g) % (&prime - 1u8));
    }
    let power = |column: Column, row, exponent| {
        BigUint::from_bytes_be(column.get(row)).modpow(exponent, &prime)
    };
    let is_right = |row| {
        results.get(row)
            == Some(&to_bytes(&(power(a, row, &f) * power(b, row, &g) % &prime), width))
    };
    watch.require(results.all_ok() && (0..rows).step_by(rows.div_ceil(256)).all(is_right))
}
