//! snarkjs's JSON, whose numbers are decimal strings and whose points have a third coordinate.

use hushgrid_algebra::prepared::moduli;
use hushgrid_algebra::{Curve, Status};
use num_bigint::BigUint;
use serde_json::Value;

/// More than any number here needs. Reading digits takes time as the square of their count.
const MOST_DIGITS: usize = 256;
pub const SCALAR_BYTES: usize = 32;
/// Marks infinity among BLS12-381's uncompressed points.
const ZCASH_INFINITY: u8 = 0x40;

/// The curve of this name, in any of the spellings that snarkjs takes.
pub fn curve_name(name: &Value) -> Option<&'static str> {
    let mut name = name.as_str()?.to_ascii_lowercase();
    name.retain(|c| c.is_ascii_alphanumeric());
    match &*name {
        "bn128" | "bn254" | "altbn128" => Some("alt-bn128"),
        "bls12381" => Some("bls12-381"),
        _ => None,
    }
}

pub fn number(value: &Value) -> Option<BigUint> {
    let Some(text) = value.as_str() else { return value.as_u64().map(BigUint::from) };
    let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
    let is_plain = digits.len() <= MOST_DIGITS && digits.chars().all(|c| c.is_digit(radix));
    BigUint::parse_bytes(is_plain.then_some(digits)?.as_bytes(), radix)
}

fn push_number(number: &BigUint, width: usize, cell: &mut Vec<u8>) {
    let digits = number.to_bytes_be();
    cell.resize(cell.len() + width - digits.len(), 0);
    cell.extend(digits);
}

/// A point of G1 (`degree` 1) or G2 (2), as the engine reads it uncompressed.
pub fn point(curve: &Curve, degree: usize, value: &Value) -> Result<Vec<u8>, Status> {
    // The engine has the imaginary part first.
    let coordinate = |value: &Value| match (degree, value.as_array().map(Vec::as_slice)) {
        (1, None) => Some(vec![number(value)?]),
        (2, Some([real, imaginary])) => Some(vec![number(imaginary)?, number(real)?]),
        _ => None,
    };
    let coordinates = value.as_array().and_then(|all| all.iter().map(coordinate).collect());
    let coordinates: Vec<_> = coordinates.ok_or(Status::PointEncoding)?;
    let [x, y, z] = &coordinates[..] else { return Err(Status::PointEncoding) };
    let is_zero = |parts: &[BigUint]| parts.iter().all(|part| *part == BigUint::ZERO);
    let is_one =
        |parts: &[BigUint]| is_zero(&parts[..degree - 1]) && parts[degree - 1] == 1u8.into();
    let mut cell = Vec::with_capacity(2 * degree * curve.field_bytes());
    if is_zero(z) && is_zero(x) && is_one(y) {
        cell.resize(2 * degree * curve.field_bytes(), 0);
        cell[0] = if curve.name() == "bls12-381" { ZCASH_INFINITY } else { 0 };
    } else if !is_one(z) {
        return Err(Status::PointEncoding);
    } else if x.iter().chain(y).any(|part| part >= moduli(curve)[0]) || (is_zero(x) && is_zero(y)) {
        // The engine would take the first for flags, and the second for infinity.
        return Err(Status::NotOnCurve);
    } else {
        x.iter().chain(y).for_each(|part| push_number(part, curve.field_bytes(), &mut cell));
    }
    Ok(cell)
}

/// A proof's points A, B and C.
pub fn proof(curve: &Curve, cell: &[u8]) -> Result<[Vec<u8>; 3], Status> {
    let json: Value = serde_json::from_slice(cell).or(Err(Status::ProofEncoding))?;
    if json.get("protocol").is_some_and(|name| name != "groth16")
        || json.get("curve").is_some_and(|name| curve_name(name) != Some(curve.name()))
    {
        return Err(Status::ProofEncoding);
    }
    let part = |name, degree| point(curve, degree, json.get(name).ok_or(Status::ProofEncoding)?);
    Ok([part("pi_a", 1)?, part("pi_b", 2)?, part("pi_c", 1)?])
}

/// One, and then so many public inputs, end to end.
pub fn scalars(curve: &Curve, count: usize, cell: &[u8]) -> Result<Vec<u8>, Status> {
    let inputs: Vec<Value> = serde_json::from_slice(cell).or(Err(Status::InputEncoding))?;
    if inputs.len() != count {
        return Err(Status::InputCount);
    }
    let mut scalars = Vec::with_capacity((1 + count) * SCALAR_BYTES);
    push_number(&1u8.into(), SCALAR_BYTES, &mut scalars);
    for input in &inputs {
        let input = number(input).ok_or(Status::InputEncoding)?;
        if input >= *moduli(curve)[1] {
            return Err(Status::InputRange);
        }
        push_number(&input, SCALAR_BYTES, &mut scalars);
    }
    Ok(scalars)
}
