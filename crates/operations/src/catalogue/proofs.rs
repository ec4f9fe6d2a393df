//! KZG commitments, and Groth16's proofs.

use hushgrid_algebra::Result;
use hushgrid_proofs::groth16::Groth16;
use hushgrid_proofs::kzg::Kzg;
use std::sync::Arc;

use crate::declaration::{Declaration, Flag, Rule, Subject, Value};
use crate::settings::Settings;
use crate::{Operation, Role, Spelling};

/// Ethereum's setup takes under 1 MiB.
const MOST_SETUP_BYTES: usize = 16 << 20;
/// A key takes about 200 bytes for each public input.
const MOST_KEY_BYTES: usize = 64 << 20;

const BLOB: Role = Role::new("blob", Spelling::Bytes);
const COMMITMENT: Role = Role::new("commitment", Spelling::Bytes);
const PROOF: Role = Role::new("proof", Spelling::Bytes);
const AT_POINT: [Role; 4] =
    [COMMITMENT, Role::new("z", Spelling::Bytes), Role::new("y", Spelling::Bytes), PROOF];

const SETUP: &[&[Flag]] = &[&[Flag::new(
    "setup",
    Value::File,
    "The trusted setup, as c-kzg's text or the JSON of Ethereum's specifications",
)
.ruled(Rule::Required)]];

fn setup(settings: &mut Settings) -> Result<Kzg> {
    let file = settings.required_file("setup", MOST_SETUP_BYTES)?.decompressed(MOST_SETUP_BYTES)?;
    Kzg::parse(file.name(), &file.text())
}

pub(super) const KZG_COMMIT: Declaration =
    Declaration::new("kzg-commit", commit, "Commit to blobs: reads `blob`, writes `commitment`")
        .on(Subject::File)
        .with(SETUP);

fn commit(settings: &mut Settings) -> Result<Operation> {
    let kzg = setup(settings)?;
    Ok(Operation::of(&[BLOB], &["commitment"], move |engine, c| kzg.commit(engine, c[0])))
}

pub(super) const KZG_PROVE: Declaration = Declaration::new(
    "kzg-prove",
    prove,
    "Prove blobs: reads `blob` and `commitment`, writes `proof`",
)
.on(Subject::File)
.with(SETUP);

fn prove(settings: &mut Settings) -> Result<Operation> {
    let kzg = setup(settings)?;
    Ok(Operation::of(&[BLOB, COMMITMENT], &["proof"], move |engine, c| {
        kzg.prove(engine, c[0], c[1])
    }))
}

pub(super) const KZG_VERIFY: Declaration = Declaration::new(
    "kzg-verify",
    verify_blobs,
    "Check proofs: reads `blob`, `commitment` and `proof`; or `commitment`, `z`, `y` and `proof`",
)
.on(Subject::File)
.with(SETUP);

fn verify_blobs(settings: &mut Settings) -> Result<Operation> {
    let kzg = Arc::new(setup(settings)?);
    let at_points = verify_points(kzg.clone());
    Ok(Operation::of(&[BLOB, COMMITMENT, PROOF], &[], move |engine, c| {
        kzg.verify_blobs(engine, [c[0], c[1], c[2]])
    })
    .or_else(at_points))
}

pub(super) const KZG_VERIFY_POINT: Declaration = Declaration {
    name: "kzg-verify-point",
    help: None,
    make: |settings| Ok(verify_points(setup(settings)?.into())),
    ..KZG_VERIFY
};

fn verify_points(kzg: Arc<Kzg>) -> Operation {
    Operation::of(&AT_POINT, &[], move |engine, c| {
        kzg.verify_points(engine, [c[0], c[1], c[2], c[3]])
    })
}

pub(super) const GROTH16_VERIFY: Declaration = Declaration::new(
    "groth16-verify",
    verify_groth16,
    "Check proofs: reads `proof` and `public`, each in JSON as snarkjs writes it",
)
.on(Subject::File)
.with(&[&[Flag::new("key", Value::File, "snarkjs's verification_key.json").ruled(Rule::Required)]]);

fn verify_groth16(settings: &mut Settings) -> Result<Operation> {
    let file = settings.required_file("key", MOST_KEY_BYTES)?.decompressed(MOST_KEY_BYTES)?;
    let key = Groth16::parse(file.name(), &file.text())?;
    let inputs = ["proof", "public"].map(|name| Role::new(name, Spelling::Text));
    Ok(Operation::of(&inputs, &[], move |engine, c| key.verify(engine, c[0], c[1])))
}
