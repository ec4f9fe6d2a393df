//! Pairings, and aggregates of BLS signatures.

use hushgrid_algebra::{Result, Rows};

use super::RESULT;
use super::signatures::{SIGNING, on_messages};
use crate::declaration::{Declaration, Flag, Rule, Shape, Subject, Value};
use crate::settings::Settings;
use crate::{Operation, Role, Spelling, invalid};

const fn pair(g1: &'static str, g2: &'static str) -> [Role; 2] {
    [Role::new(g1, Spelling::Bytes), Role::key(g2, Spelling::Bytes)]
}

/// The points of each pairing in a product.
pub(super) const PAIRS: [[Role; 2]; 8] = [
    pair("g1", "g2"),
    pair("g1_2", "g2_2"),
    pair("g1_3", "g2_3"),
    pair("g1_4", "g2_4"),
    pair("g1_5", "g2_5"),
    pair("g1_6", "g2_6"),
    pair("g1_7", "g2_7"),
    pair("g1_8", "g2_8"),
];

pub(super) const PAIRING: Declaration = Declaration::new(
    "pairing",
    pairing,
    "Compute pairings: reads `g1` and `g2`, writes `result`",
)
.on(Subject::AnyCurve)
.with(&[&[
    Flag::new("g1", Value::Cell("g1"), "One point of G1 for all rows"),
    Flag::new(
        "g2",
        Value::Cell("g2"),
        "One point of G2 for all rows, which is faster than a column of them",
    ),
    Flag::new(
        "pairs",
        Value::Number("N", 1, PAIRS.len() as u32),
        "Multiply the pairings of N pairs in each row: `g1` and `g2`, `g1_2` and `g2_2`, and so on",
    )
    .ruled(Rule::Default("1")),
]]);

fn pairing(settings: &mut Settings) -> Result<Operation> {
    let (curve, pairs) = (settings.curve()?, settings.optional("pairs")?.unwrap_or(1));
    if !(1..=PAIRS.len()).contains(&pairs) {
        return invalid(format!("a row has 1 to {} pairs, not {pairs}", PAIRS.len()));
    }
    Ok(Operation::of(PAIRS[..pairs].as_flattened(), RESULT, move |engine, c| {
        engine.pairing_product(&curve, &Vec::from_iter(c.chunks(2).map(|pair| (pair[0], pair[1]))))
    }))
}

pub(super) const PAIRING_CHECK: Declaration = Declaration::new(
    "pairing-check",
    pairing_check,
    "Check that products of pairings are one: reads `input`, as in EIP-197 or EIP-2537, or of \
     compressed points",
);

fn pairing_check(settings: &mut Settings) -> Result<Operation> {
    let (curve, input) = (settings.curve()?, Role::new("input", Spelling::AnyBytes));
    Ok(Operation::of(&[input], &[], move |engine, c| engine.pairing_check(&curve, c[0])))
}

pub(super) const TARGET_POW: Declaration = Declaration::new(
    "target-pow",
    target_pow,
    "Raise values of a pairing to powers: reads `value` and `scalar`, writes `result`",
);

fn target_pow(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let inputs = [Role::new("value", Spelling::Bytes), Role::scalar(&curve)];
    Ok(Operation::of(&inputs, RESULT, move |engine, c| engine.target_pow(&curve, c[0], c[1])))
}

const EACH: Flag = Flag::new(
    "each",
    Value::Mode,
    "Write one sum for each row, whose cell holds several points concatenated",
);

pub(super) const AGGREGATE_KEYS: Declaration =
    Declaration::new("aggregate-keys", aggregate_keys, "Print the sum of the column `public`")
        .shaped(Shape::Sum)
        .with(&[&[EACH]]);

fn aggregate_keys(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&[Role::PUBLIC], RESULT, move |engine, c| engine.aggregate_keys(&curve, c[0])))
}

pub(super) const AGGREGATE_SIGNATURES: Declaration = Declaration::new(
    "aggregate-signatures",
    aggregate_signatures,
    "Print the sum of the column `signature`",
)
.shaped(Shape::Sum)
.with(&[&[EACH]]);

fn aggregate_signatures(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&[Role::SIGNATURE], RESULT, move |engine, c| {
        engine.aggregate_signatures(&curve, c[0])
    }))
}

pub(super) const AGGREGATE_VERIFY: Declaration = Declaration::new(
    "aggregate-verify",
    aggregate_verify,
    "Check one aggregate signature against the `public` and the message of every row",
)
.shaped(Shape::Verdict)
.with(&[&[AGGREGATE.ruled(Rule::Required)], SIGNING]);

const AGGREGATE: Flag =
    Flag::new("signature", Value::Hex(Spelling::Bytes), "The aggregate signature");

fn aggregate_verify(settings: &mut Settings) -> Result<Operation> {
    let (how, signature) = (settings.signing()?, settings.hex("signature")?);
    Ok(on_messages(how, &[Role::PUBLIC], &[], move |engine, how, c, message| {
        let verdict = engine.verify_aggregate(&how.0, &how.1, c[0], &signature, message);
        verdict.map(Rows::of_verdict)
    }))
}
