//! Every operation. Each is a declaration, with a function that reads its settings and gives its
//! columns and the engine's method.

mod ethereum;
mod fields;
mod pairings;
mod points;
mod proofs;
mod signatures;
mod small_fields;
mod sums;

use hushgrid_algebra::{Error, Result};
use hushgrid_small_fields::EtaCurve;

use crate::Operation;
use crate::declaration::Declaration;
use crate::settings::{Settings, hyphenated};

/// In the order of the command's help.
pub const DECLARATIONS: &[Declaration] = &[
    signatures::KEYGEN,
    signatures::PUBLIC,
    signatures::SIGN,
    signatures::VERIFY,
    signatures::RECOVER,
    points::ECDH,
    points::MUL,
    points::MUL_GENERATOR,
    points::ADD,
    sums::MSM,
    sums::MSM_EACH,
    points::HASH_TO_CURVE,
    pairings::PAIRING,
    pairings::PAIRING_CHECK,
    pairings::TARGET_POW,
    pairings::AGGREGATE_KEYS,
    pairings::AGGREGATE_SIGNATURES,
    pairings::AGGREGATE_VERIFY,
    proofs::KZG_COMMIT,
    proofs::KZG_PROVE,
    proofs::KZG_VERIFY,
    proofs::KZG_VERIFY_POINT,
    proofs::GROTH16_VERIFY,
    fields::FIELD,
];

/// Commands that gather the operations whose names start with theirs, each with its help.
pub const FAMILIES: &[(&str, &str)] = &[
    ("aggregate", "Add up BLS keys or signatures, or check an aggregate signature"),
    ("kzg", "Commit to blobs, prove them and check proofs, as in EIP-4844"),
    ("groth16", "Check Groth16 proofs from snarkjs"),
];

const RESULT: &[&str] = &["result"];

/// The declaration of this name.
///
/// # Errors
/// If there is none.
pub fn declared(name: &str) -> Result<&'static Declaration> {
    let wanted = hyphenated(name);
    DECLARATIONS.iter().find(|declared| declared.name == wanted).ok_or_else(|| {
        let known = Vec::from_iter(DECLARATIONS.iter().map(|declared| declared.name)).join(", ");
        Error::UnknownName(format!("unknown operation {name:?}; choose from {known}"))
    })
}

pub(crate) fn make(declared: &Declaration, settings: &mut Settings) -> Result<Operation> {
    if settings.peek("curve").is_some_and(EtaCurve::is_named) {
        return small_fields::on_eta_curve(declared.name, settings);
    }
    (declared.make)(settings)
}
