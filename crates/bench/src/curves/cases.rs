//! Each benchmark's inputs, and the check of its results by another route.

use num_bigint::BigUint;

use super::pairing::{pairing, target_pow};
use crate::stopwatch::Stopwatch;
use crate::{Result, bad_input};
use hushgrid_algebra::card::{Signing, Work};
use hushgrid_algebra::prepared::{self, Arithmetic, Prepared, random_secrets, scalar_field};
use hushgrid_algebra::{
    Column, ColumnBuf, Curve, Engine, Field, FieldOperation, Group, Message, Rows, Scheme,
    SignatureOptions, Status,
};
use hushgrid_channel::random;

type Case = fn(&mut Stopwatch, &Curve) -> Result<()>;

pub(super) const ALL: [(&str, Case); 20] = [
    ("verify", |watch, curve| verify(watch, curve, Keys::Distinct)),
    ("verify-compressed", |watch, curve| verify(watch, curve, Keys::Compressed)),
    ("verify-one-key", |watch, curve| verify(watch, curve, Keys::One)),
    ("verify-tampered", |watch, curve| verify_in_groups(watch, &signing(curve), true)),
    ("verify-singly", |watch, curve| verify_singly(watch, curve, Keys::Distinct)),
    ("verify-schnorr", |watch, curve| verify_in_groups(watch, &schnorr(curve), false)),
    ("verify-schnorr-tampered", |watch, curve| verify_in_groups(watch, &schnorr(curve), true)),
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
    ("field-mul", field_mul),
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
    watch.rows(prepared::cost(kernel, curve))
}

fn random_cells(rows: usize) -> Result<Vec<[u8; 32]>> {
    let mut cells = vec![[0; 32]; rows];
    random::fill(cells.as_flattened_mut())?;
    Ok(cells)
}

/// Random scalars, and the generator's multiples by them.
pub(super) fn random_points(engine: &Engine, curve: &Curve, rows: usize) -> Result<(Rows, Rows)> {
    let scalars = random_secrets(engine, curve, rows)?;
    let points = engine.mul_generator(curve, &scalars)?;
    Ok((scalars, points))
}

pub(super) fn require_same(watch: &Stopwatch, found: &Rows, expected: &Rows) -> Result<()> {
    watch.require(found.all_ok() && found == expected)
}

/// Digests, but for Ed25519, which takes only messages.
fn signing(curve: &Curve) -> Signing {
    Signing(curve.clone(), SignatureOptions::new(), curve.default_scheme() != Some(Scheme::Ed25519))
}

fn message_for<'a>(curve: &Curve, cells: &'a [[u8; 32]]) -> Message<'a> {
    signing(curve).message(cells.into())
}

fn to_bytes(number: &BigUint, width: usize) -> Vec<u8> {
    let digits = number.to_bytes_be();
    [vec![0; width - digits.len()], digits].concat()
}

/// X25519 has no y to check a product with.
fn require_whole_points(curve: &Curve) -> Result<()> {
    match curve.name() {
        "x25519" => Err(bad_input("x25519 has no mul benchmark, only ecdh")),
        _ => Ok(()),
    }
}

fn schnorr(curve: &Curve) -> Signing {
    Signing(curve.clone(), SignatureOptions::new().scheme(Scheme::Schnorr), true)
}

fn verify(watch: &mut Stopwatch, curve: &Curve, keys: Keys) -> Result<()> {
    if keys != Keys::One && matches!(curve.default_scheme(), Some(Scheme::Ed25519 | Scheme::Bls)) {
        if keys == Keys::Compressed {
            watch.note = Some("the same as verify, whose keys on this curve are compressed".into());
        }
        return verify_in_groups(watch, &signing(curve), false);
    }
    verify_singly(watch, curve, keys)
}

/// The engine decides how to check these as it goes, so whole calls are timed. Valid and tampered
/// rows are both checked, and one kind is timed.
fn verify_in_groups(watch: &mut Stopwatch, how: &Signing, times_tampered: bool) -> Result<()> {
    let (engine, Signing(curve, options, _)) = (watch.engine, how);
    let kernel = if curve.has_pairing() { Arithmetic::Verify } else { Arithmetic::Sign };
    let rows = rows_for(watch, kernel, curve);
    let (pairs, valid) = (engine.keygen(curve, rows)?, random_cells(rows)?);
    let signatures = engine.sign(curve, options, &pairs.secret, how.message((&valid).into()))?;
    let x_only = |row| &pairs.public.column().get(row)[1..33];
    let x_only = prepared::is_sec1(curve).then(|| ColumnBuf::from_iter((0..rows).map(x_only)));
    let keys = x_only.as_ref().map_or(pairs.public.column(), ColumnBuf::column);
    let mut tampered = valid.clone();
    tampered.iter_mut().skip(1).step_by(TAMPERED).for_each(|digest| digest[0] ^= 1);
    for (messages, is_tampered) in [(&valid, false), (&tampered, true)] {
        let verify =
            || engine.verify(curve, options, keys, &signatures, how.message(messages.into()));
        let (verdicts, is_bad) = (verify()?, |row| is_tampered && row % TAMPERED == 1);
        let expected = |row| if is_bad(row) { Status::Mismatch } else { Status::Ok };
        watch.require((0..rows).all(|row| verdicts.status(row) == expected(row)))?;
        if is_tampered != times_tampered {
            continue;
        }
        if engine.has_gpu() {
            let kept = [keys, signatures.column(), messages.into()].map(|cells| engine.put(cells));
            let kept = kept.into_iter().collect::<hushgrid_algebra::Result<Vec<_>>>()?;
            let work = Work::Verify(how.clone());
            watch.time_calls("resident", rows, &verdicts, || {
                prepared::verdicts(engine, &work, &kept)
            })?;
        }
        watch.time_calls("host", rows, &verdicts, verify)?;
    }
    Ok(())
}

fn verify_singly(watch: &mut Stopwatch, curve: &Curve, keys: Keys) -> Result<()> {
    let (engine, options) = (watch.engine, SignatureOptions::new());
    let kernel = if curve.has_pairing() { Arithmetic::RaiseInTarget } else { Arithmetic::Verify };
    let rows = rows_for(watch, kernel, curve);
    let pairs = engine.keygen(curve, if keys == Keys::One { 1 } else { rows })?;
    let [secret, mut public] = [&pairs.secret, &pairs.public].map(|rows| {
        if keys == Keys::One { Column::repeated(rows.column().get(0)) } else { rows.column() }
    });
    let compressed: ColumnBuf;
    if keys == Keys::Compressed && prepared::is_sec1(curve) {
        let compress =
            |key: &[u8]| [&[2 | key[key.len() - 1] & 1], &key[1..=curve.field_bytes()]].concat();
        compressed = (0..rows).map(|row| compress(public.get(row))).collect();
        public = compressed.column();
    }
    let mut digests = random_cells(rows)?;
    let signatures = engine.sign(curve, &options, secret, message_for(curve, &digests))?;
    digests.iter_mut().skip(1).step_by(TAMPERED).for_each(|digest| digest[0] ^= 1);
    let columns = [public, signatures.column(), (&digests).into()];
    let operation = Prepared::new(engine, &Work::Verify(signing(curve)), &columns)?;
    if keys == Keys::One {
        watch.leave_out_tables(&operation)?;
    }
    let verdicts = watch.time(&operation)?;
    let expected = |row| if row % TAMPERED == 1 { Status::Mismatch } else { Status::Ok };
    watch.require((0..rows).all(|row| verdicts.status(row) == expected(row)))
}

fn sign(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let (engine, options) = (watch.engine, SignatureOptions::new());
    let kernel = if curve.has_pairing() { Arithmetic::RaiseInTarget } else { Arithmetic::Sign };
    let rows = rows_for(watch, kernel, curve);
    let (keys, digests) = (engine.keygen(curve, rows)?, random_cells(rows)?);
    let message = message_for(curve, &digests);
    let columns = [keys.secret.column(), (&digests).into()];
    let signatures = watch.time(&Prepared::new(engine, &Work::Sign(signing(curve)), &columns)?)?;
    watch.require(engine.verify(curve, &options, &keys.public, &signatures, message)?.all_ok())
}

fn ecdh(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let engine = watch.engine;
    let rows = rows_for(watch, Arithmetic::Multiply, curve);
    let (ours, theirs) = (engine.keygen(curve, rows)?, engine.keygen(curve, rows)?);
    let shared = watch.time(&Prepared::new(
        engine,
        &Work::Ecdh(curve.clone()),
        &[ours.secret.column(), theirs.public.column()],
    )?)?;
    require_same(watch, &shared, &engine.ecdh(curve, &theirs.secret, &ours.public)?)
}

pub(super) fn product_of_scalars(
    engine: &Engine,
    curve: &Curve,
    [a, b]: [Column; 2],
) -> Result<Rows> {
    Ok(engine.field(&scalar_field(curve), FieldOperation::Mul, a, b)?)
}

/// The generator's multiples by a sum or product of scalars, where that uses neither the kernel
/// under test nor its tables.
fn by_scalars(
    engine: &Engine,
    curve: &Curve,
    operation: FieldOperation,
    [a, b]: [Column; 2],
) -> Result<Rows> {
    let order = prepared::moduli(curve)[1];
    let scalars = scalar_field(curve);
    if prepared::is_sec1(curve) || curve.has_pairing() {
        return Ok(engine.mul_generator(curve, &engine.field(&scalars, operation, a, b)?)?);
    }
    let rows = a.rows().max(b.rows()).unwrap_or(1);
    let [a, b] = [a, b].map(|column| -> ColumnBuf {
        (0..rows)
            .map(|row| to_bytes(&(BigUint::from_bytes_le(column.get(row)) % order), 32))
            .collect()
    });
    let results = engine.field(&scalars, operation, &a, &b)?;
    let reversed = |row| Vec::from_iter(results.column().get(row).iter().rev().copied());
    Ok(engine.mul_generator(curve, &ColumnBuf::from_iter((0..rows).map(reversed)))?)
}

fn mul(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    require_whole_points(curve)?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::Multiply, curve));
    let ((logs, points), scalars) =
        (random_points(engine, curve, rows)?, random_secrets(engine, curve, rows)?);
    let products = watch.time(&Prepared::new(
        engine,
        &Work::Mul(curve.clone()),
        &[scalars.column(), points.column()],
    )?)?;
    require_same(
        watch,
        &products,
        &by_scalars(engine, curve, FieldOperation::Mul, [scalars.column(), logs.column()])?,
    )
}

fn mul_one_point(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    require_whole_points(curve)?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::MultiplyFixed, curve));
    let ((log, point), scalars) =
        (random_points(engine, curve, 1)?, random_secrets(engine, curve, rows)?);
    let [log, point] = [&log, &point].map(|rows| Column::repeated(rows.column().get(0)));
    let operation = Prepared::new(engine, &Work::Mul(curve.clone()), &[scalars.column(), point])?;
    watch.leave_out_tables(&operation)?;
    let products = watch.time(&operation)?;
    require_same(
        watch,
        &products,
        &by_scalars(engine, curve, FieldOperation::Mul, [scalars.column(), log])?,
    )
}

fn mul_one_scalar(watch: &mut Stopwatch, curve: &Curve, is_public: bool) -> Result<()> {
    require_whole_points(curve)?;
    let (engine, rows) = (watch.engine, rows_for(watch, Arithmetic::Multiply, curve));
    let ((logs, points), scalar) =
        (random_points(engine, curve, rows)?, random_secrets(engine, curve, 1)?);
    let scalar = Column::repeated(scalar.column().get(0));
    let products = watch.time(&if is_public {
        Prepared::mul_vartime(engine, curve, scalar.get(0), points.column())?
    } else {
        Prepared::new(engine, &Work::Mul(curve.clone()), &[scalar, points.column()])?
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
    let secret = random_secrets(engine, curve, 1)?;
    let secret = secret.column().get(0);
    let blinded =
        watch.time(&Prepared::hash_and_blind(engine, curve, [tag, secret], (&messages).into())?)?;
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
    let sums = watch.time(&Prepared::new(
        engine,
        &Work::Add(curve.clone()),
        &[p.column(), q.column()],
    )?)?;
    require_same(
        watch,
        &sums,
        &by_scalars(engine, curve, FieldOperation::Add, [a.column(), b.column()])?,
    )
}

fn field_mul(watch: &mut Stopwatch, curve: &Curve) -> Result<()> {
    let prime = prepared::moduli(curve)[0].clone();
    let field = Field::new(&prime.to_bytes_be())?;
    let (rows, width) = (rows_for(watch, Arithmetic::FieldChain, curve), field.bytes());
    let mut bytes = vec![0; 2 * rows * width];
    random::fill(&mut bytes)?;
    let first_byte = prime.to_bytes_be()[0];
    bytes.iter_mut().step_by(width).for_each(|byte| *byte %= first_byte);
    let both = Column::fixed(&bytes, width).map_err(bad_input)?;
    let (a, b) = (both.slice(0..rows), both.slice(rows..2 * rows));
    watch.operations_per_row = 256 * usize::from(CHAIN_LENGTH);
    let results = watch.time(&Prepared::chain(watch.engine, &field, CHAIN_LENGTH, [a, b])?)?;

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
