//! Columns of ristretto255's scalars, which are little-endian, on the engine's big-endian fields.

use crate::{Error, Result};
use hushgrid_algebra::{Engine, Field, FieldOperation, Rows, UnaryOperation};
use hushgrid_channel::random;
use std::sync::LazyLock;
use zeroize::Zeroizing;

pub(super) type Scalar = [u8; 32];
/// Scalars or encoded points, which may be secret.
pub(super) type Cells = Zeroizing<Vec<[u8; 32]>>;

/// 2^252 + 27742317777372353535851937790883648493, big-endian.
const ORDER: [[u8; 16]; 2] =
    [(1u128 << 124).to_be_bytes(), 27742317777372353535851937790883648493u128.to_be_bytes()];

static FIELD: LazyLock<Field> =
    LazyLock::new(|| Field::new(ORDER.as_flattened()).expect("the order is prime"));

pub(super) fn require_all(rows: &Rows) -> Result<()> {
    let failure = (0..rows.len()).map(|row| rows.status(row)).find(|status| !status.is_ok());
    failure.map_or(Ok(()), |status| Err(Error::System(format!("the OPRF failed: {status}"))))
}

/// The results of a batch whose inputs were all valid.
pub(super) fn cells(rows: &Rows) -> Result<Cells> {
    require_all(rows)?;
    let (mut cells, column) = (Zeroizing::new(vec![[0; 32]; rows.len()]), rows.column());
    cells.iter_mut().enumerate().for_each(|(row, cell)| cell.copy_from_slice(column.get(row)));
    Ok(cells)
}

fn reversed(scalars: &[Scalar]) -> Cells {
    let mut scalars = Zeroizing::new(scalars.to_vec());
    scalars.iter_mut().for_each(|scalar| scalar.reverse());
    scalars
}

/// It takes variable time.
pub(super) fn is_canonical(public: &Scalar) -> bool {
    public.iter().rev().lt(ORDER.as_flattened())
}

pub(super) fn combine(
    engine: &Engine,
    operation: FieldOperation,
    a: &[Scalar],
    b: &[Scalar],
) -> Result<Cells> {
    Ok(reversed(&cells(&engine.field(&FIELD, operation, &*reversed(a), &*reversed(b))?)?))
}

pub(super) fn invert(engine: &Engine, scalars: &[Scalar]) -> Result<Cells> {
    Ok(reversed(&cells(&engine.field_unary(&FIELD, UnaryOperation::Inv, &*reversed(scalars))?)?))
}

/// Horner's rule in base 2^248, whose digits are all below the order.
pub(super) fn reduce(engine: &Engine, numbers: &[[u8; 64]]) -> Result<Cells> {
    let digits = |place: usize| {
        Cells::new(Vec::from_iter(numbers.iter().map(|number| {
            let (mut digit, bytes) = ([0; 32], &number[31 * place..(31 * place + 31).min(64)]);
            digit[..bytes.len()].copy_from_slice(bytes);
            digit
        })))
    };
    let base = vec![std::array::from_fn(|byte| u8::from(byte == 31)); numbers.len()];
    [1, 0].into_iter().try_fold(digits(2), |sum, place| {
        let shifted = combine(engine, FieldOperation::Mul, &sum, &base)?;
        combine(engine, FieldOperation::Add, &shifted, &digits(place))
    })
}

/// Keeps 252 bits. If they were uniform, the number is within 2^-127 of uniform below the order.
pub(super) fn shorten(bytes: &mut Scalar) {
    bytes[31] &= 0x0f;
}

pub(super) fn random(count: usize) -> Result<Cells> {
    let mut scalars = Zeroizing::new(vec![[0u8; 32]; count]);
    random::fill(&mut scalars)?;
    scalars.iter_mut().for_each(shorten);
    Ok(scalars)
}
