//! JSON Web Keys and sets of them, by RFC 7517.

use hushgrid_algebra::{Curve, Error};
use jose_jwk::{Ec, Okp};
use serde_json::Value;

use super::asn1::{Material, Parsed, unsupported};
use super::{Key, KeyOptions, Refusal, Result, only_one, padded};
use crate::SmallFile;

/// A key, and what its file says about its use.
pub struct Entry {
    pub id: Option<String>,
    pub algorithm: Option<String>,
    pub may_verify: bool,
    pub is_rsa: bool,
    /// A set may hold keys that are of no use here, beside those that are.
    pub key: Result<Key, Error>,
}

/// The keys of a file, and whether it is a JWK set.
pub fn entries(file: &SmallFile, options: KeyOptions) -> Result<(Vec<Entry>, bool), Error> {
    let text = file.text();
    if !is_jwk(&text) {
        let key = Key::of_file(file, options);
        let entry = Entry { id: None, algorithm: None, may_verify: true, is_rsa: false, key };
        return Ok((vec![entry], false));
    }
    let (members, is_set) = members(&text).map_err(|cause| file.refuse(cause))?;
    let entries = members.into_iter().map(|member| {
        let text = |name| member[name].as_str().map(str::to_owned);
        let is_for_signatures =
            |all: &Vec<Value>| all.iter().any(|op| op == "verify" || op == "sign");
        let operations = &member["key_ops"];
        Entry {
            id: text("kid"),
            algorithm: text("alg"),
            may_verify: (member["use"].is_null() || member["use"] == "sig")
                && (member["alg"].is_null() || member["alg"].is_string())
                && (operations.is_null() || operations.as_array().is_some_and(is_for_signatures)),
            is_rsa: member["kty"] == "RSA",
            key: parse_member(member)
                .and_then(|parsed| Key::of(file, parsed, options))
                .map_err(|cause| file.refuse(cause)),
        }
    });
    Ok((entries.collect(), is_set))
}

/// Other JSON may hold a PEM block as a string.
pub(super) fn is_jwk(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && (text.contains("\"kty\"") || !text.contains("-----BEGIN "))
}

/// A JWK, or a set of one.
pub(super) fn parse_key(text: &str) -> Result<Parsed> {
    parse_member(only_one(members(text)?.0)?)
}

fn members(text: &str) -> Result<(Vec<Value>, bool)> {
    let mut json: Value =
        serde_json::from_str(text).map_err(|error| format!("this is not valid JSON: {error}"))?;
    Ok(match json.get_mut("keys").map(Value::take) {
        Some(Value::Array(members)) => (members, true),
        _ => (vec![json], false),
    })
}

fn parse_member(mut member: Value) -> Result<Parsed> {
    match member["kty"].as_str() {
        Some("EC" | "OKP") => {}
        Some("oct") => return Err(unsupported("symmetric (HMAC)")),
        Some(other) => return Err(unsupported(&other.escape_debug().to_string())),
        None => return Err(Refusal::from("this JSON is not a JWK: it has no \"kty\"")),
    }
    // Some writers pad what RFC 7515 leaves bare.
    for name in ["x", "y", "d"] {
        if let Some(Value::String(digits)) = member.get_mut(name) {
            digits.truncate(digits.trim_end_matches('=').len());
        }
    }
    let name = member["crv"].as_str().unwrap_or_default().to_owned();
    let key = serde_json::from_value(member).map_err(|error| format!("bad JWK: {error}"))?;
    let curve = Curve::named(&name).map_err(|_| unsupported(&name))?;
    let wrong_length = || format!("bad JWK: a number has the wrong length for {name}");
    let material = match key {
        jose_jwk::Key::Ec(Ec { d: Some(secret), .. }) => Material::Secret(secret.to_vec().into()),
        jose_jwk::Key::Ec(Ec { x, y, .. }) => {
            let whole = |number| padded(number, curve.field_bytes()).ok_or_else(wrong_length);
            Material::Public([&[4][..], &whole(&x)?, &whole(&y)?].concat())
        }
        jose_jwk::Key::Okp(Okp { d: Some(secret), .. }) if secret.len() == 32 => {
            Material::Secret(secret.to_vec().into())
        }
        jose_jwk::Key::Okp(Okp { d: None, x, .. }) if x.len() == 32 => Material::Public(x.to_vec()),
        _ => return Err(wrong_length().into()),
    };
    Ok(Parsed::on(&curve, material))
}
