//! Every operation: its name, its settings, its columns and the engine's method.

use hushgrid_algebra::card::{Signing, Work};
use hushgrid_algebra::{Error, Field, Result, Rows};
use hushgrid_small_fields::EtaCurve;

use crate::settings::{Settings, hyphenated};
use crate::{Operation, invalid, small_fields};

type Make = fn(&mut Settings) -> Result<Operation>;

const OPERATIONS: &[(&str, Make)] = &[
    ("keygen", keygen),
    ("public", public),
    ("sign", sign),
    ("verify", verify),
    ("recover", recover),
    ("ecdh", ecdh),
    ("mul", mul),
    ("mul-generator", mul_generator),
    ("add", add),
    ("hash-to-curve", hash_to_curve),
    ("field", field),
    ("pairing", pairing),
    ("pairing-check", pairing_check),
    ("target-pow", target_pow),
    ("aggregate-keys", aggregate_keys),
    ("aggregate-signatures", aggregate_signatures),
    ("aggregate-verify", aggregate_verify),
];

pub(crate) const RESULT: &[&str] = &["result"];
const PAIRS: [&str; 16] = [
    "g1", "g2", "g1_2", "g2_2", "g1_3", "g2_3", "g1_4", "g2_4", "g1_5", "g2_5", "g1_6", "g2_6",
    "g1_7", "g2_7", "g1_8", "g2_8",
];

pub(crate) fn find(name: &str, settings: &mut Settings) -> Result<Operation> {
    let wanted = hyphenated(name);
    let Some((_, make)) = OPERATIONS.iter().find(|(known, _)| *known == wanted) else {
        let known = Vec::from_iter(OPERATIONS.iter().map(|(known, _)| *known)).join(", ");
        return Err(Error::UnknownName(format!("unknown operation {name:?}; choose from {known}")));
    };
    if settings.peek("curve").is_some_and(EtaCurve::is_named) {
        return small_fields::on_eta_curve(&wanted, settings);
    }
    make(settings)
}

fn keygen(settings: &mut Settings) -> Result<Operation> {
    let (curve, count) = (settings.curve()?, settings.value("count")?);
    Ok(Operation::of_several(&[], &["secret", "public"], move |engine, _| {
        engine.keygen(&curve, count).map(|keys| vec![keys.secret, keys.public])
    })
    .on_whole_batch())
}

fn public(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::PublicKey(curve.clone());
    Ok(Operation::of(&["secret"], &["public"], move |engine, c| engine.public_key(&curve, c[0]))
        .or_on_card(work))
}

fn sign(settings: &mut Settings) -> Result<Operation> {
    let Signing(curve, options, digests) = settings.signing()?;
    let how = Signing(curve, options.deterministic(settings.flag("deterministic")?), digests);
    let inputs = if digests { &["secret", "digest"] } else { &["secret", "message"] };
    let work = Work::Sign(how.clone());
    Ok(Operation::of(inputs, &["signature"], move |engine, c| {
        engine.sign(&how.0, &how.1, c[0], how.message(c[1]))
    })
    .or_on_card(work))
}

fn verify(settings: &mut Settings) -> Result<Operation> {
    let how = settings.signing()?;
    let inputs = if how.2 {
        &["public", "signature", "digest"]
    } else {
        &["public", "signature", "message"]
    };
    let work = Work::Verify(how.clone());
    Ok(Operation::of(inputs, &[], move |engine, c| {
        engine.verify(&how.0, &how.1, c[0], c[1], how.message(c[2]))
    })
    .or_on_card(work))
}

fn recover(settings: &mut Settings) -> Result<Operation> {
    let how = settings.signing()?;
    let inputs = if how.2 { &["signature", "digest"] } else { &["signature", "message"] };
    let outputs: &[_] = if how.0.has_addresses() { &["public", "address"] } else { &["public"] };
    let work = Work::Recover(how.clone());
    Ok(Operation::of_several(inputs, outputs, move |engine, c| {
        let signers = engine.recover(&how.0, &how.1, c[0], how.message(c[1]))?;
        Ok([signers.public].into_iter().chain(signers.address).collect())
    })
    .or_on_card(work))
}

fn ecdh(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::Ecdh(curve.clone());
    Ok(Operation::of(&["secret", "public"], &["shared"], move |engine, c| {
        engine.ecdh(&curve, c[0], c[1])
    })
    .or_on_card(work))
}

fn mul(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    if settings.has("vartime-scalar") {
        let scalar = settings.hex("vartime-scalar")?;
        return Ok(Operation::of(&["point"], RESULT, move |engine, c| {
            engine.mul_vartime(&curve, &scalar, c[0])
        }));
    }
    let work = Work::Mul(curve.clone());
    Ok(Operation::of(&["scalar", "point"], RESULT, move |engine, c| engine.mul(&curve, c[0], c[1]))
        .or_on_card(work))
}

fn mul_generator(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::MulGenerator(curve.clone());
    Ok(Operation::of(&["scalar"], RESULT, move |engine, c| engine.mul_generator(&curve, c[0]))
        .or_on_card(work))
}

fn add(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::Add(curve.clone());
    Ok(Operation::of(&["p", "q"], RESULT, move |engine, c| engine.add(&curve, c[0], c[1]))
        .or_on_card(work))
}

fn hash_to_curve(settings: &mut Settings) -> Result<Operation> {
    let (curve, tag) = (settings.curve()?, settings.bytes("dst")?.unwrap_or_default());
    let work = Work::HashToCurve(curve.clone(), tag.clone());
    Ok(Operation::of(&["message"], RESULT, move |engine, c| {
        engine.hash_to_curve(&curve, &tag, c[0])
    })
    .or_on_card(work))
}

fn field(settings: &mut Settings) -> Result<Operation> {
    let name: String = settings.value("operation")?;
    if settings.has("binary") {
        return small_fields::binary(&name, settings);
    } else if settings.has("ternary") {
        return small_fields::ternary(&name, settings);
    }
    let field = Field::new(&settings.number("modulus")?)?;
    if let Ok(operation) = name.parse() {
        let work = Work::Field(field.clone(), operation);
        Ok(Operation::of(&["a", "b"], RESULT, move |engine, c| {
            engine.field(&field, operation, c[0], c[1])
        })
        .or_on_card(work))
    } else if let Ok(operation) = name.parse() {
        let work = Work::FieldUnary(field.clone(), operation);
        Ok(Operation::of(&["a"], RESULT, move |engine, c| {
            engine.field_unary(&field, operation, c[0])
        })
        .or_on_card(work))
    } else {
        invalid(format!("a prime field has add, sub, mul, pow, sqr, inv and sqrt, not {name:?}"))
    }
}

fn pairing(settings: &mut Settings) -> Result<Operation> {
    let (curve, pairs) = (settings.curve()?, settings.optional("pairs")?.unwrap_or(1));
    if !(1..=PAIRS.len() / 2).contains(&pairs) {
        return invalid(format!("a row has 1 to {} pairs, not {pairs}", PAIRS.len() / 2));
    }
    Ok(Operation::of(&PAIRS[..2 * pairs], RESULT, move |engine, c| {
        engine.pairing_product(&curve, &Vec::from_iter(c.chunks(2).map(|pair| (pair[0], pair[1]))))
    }))
}

fn pairing_check(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&["input"], &[], move |engine, c| engine.pairing_check(&curve, c[0])))
}

fn target_pow(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&["value", "scalar"], RESULT, move |engine, c| {
        engine.target_pow(&curve, c[0], c[1])
    }))
}

fn aggregate_keys(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&["public"], RESULT, move |engine, c| engine.aggregate_keys(&curve, c[0])))
}

fn aggregate_signatures(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    Ok(Operation::of(&["signature"], RESULT, move |engine, c| {
        engine.aggregate_signatures(&curve, c[0])
    }))
}

fn aggregate_verify(settings: &mut Settings) -> Result<Operation> {
    let (how, signature) = (settings.signing()?, settings.hex("signature")?);
    let inputs = if how.2 { &["public", "digest"] } else { &["public", "message"] };
    Ok(Operation::of(inputs, &[], move |engine, c| {
        let verdict = engine.verify_aggregate(&how.0, &how.1, c[0], &signature, how.message(c[1]));
        verdict.map(Rows::of_verdict)
    })
    .on_whole_batch())
}
