//! The DER structures that hold keys: PKCS#8, SEC 1 and SubjectPublicKeyInfo.

use super::{Refusal, Result};
use der::asn1::{AnyRef, OctetStringRef};
use der::oid::ObjectIdentifier;
use der::{Decode, Reader, SliceReader, Tag, Tagged};
use pkcs8::{AlgorithmIdentifierRef, PrivateKeyInfo, SubjectPublicKeyInfoRef};
use sec1::EcPrivateKey;
use zeroize::Zeroizing;

const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
const SM2: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.156.10197.1.301");
const X25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.110");
const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");

pub enum Material {
    Secret(Zeroizing<Vec<u8>>),
    Public(Vec<u8>),
}

pub struct Parsed {
    /// SEC 1 lets a key leave its curve unsaid.
    pub curve: Option<ObjectIdentifier>,
    pub material: Material,
}

pub fn parse_key(der: &[u8]) -> Result<Parsed> {
    let der = skip_parameters(der);
    if let Ok(info) = PrivateKeyInfo::from_der(der) {
        let curve = curve_of(&info.algorithm)?;
        return private_key(curve, info.private_key);
    }
    if let Ok(info) = SubjectPublicKeyInfoRef::from_der(der) {
        let curve = Some(curve_of(&info.algorithm)?);
        let point = info.subject_public_key.as_bytes().ok_or_else(damaged)?;
        return Ok(Parsed { curve, material: Material::Public(point.to_vec()) });
    }
    if let Ok(key) = EcPrivateKey::from_der(der) {
        let curve = key.parameters.and_then(|parameters| parameters.named_curve());
        return Ok(Parsed { curve, material: Material::Secret(key.private_key.to_vec().into()) });
    }
    // The shape of what no parser took still tells the user what to do about it.
    Err(match field_tags(der).unwrap_or_default()[..] {
        [Tag::Sequence, Tag::OctetString] => encrypted(),
        [Tag::Integer, Tag::OctetString, Tag::ContextSpecific { .. }, ..] => explicit_parameters(),
        [Tag::Integer, Tag::Integer, ..] => unsupported("RSA or DSA"),
        _ => damaged(),
    })
}

/// The curve of an `EC PARAMETERS` block.
pub fn parse_parameters(der: &[u8]) -> Result<ObjectIdentifier> {
    ObjectIdentifier::from_der(der).map_err(|_| explicit_parameters())
}

/// `openssl ecparam -genkey -outform DER` writes the curve's OID before the key.
fn skip_parameters(der: &[u8]) -> &[u8] {
    let after_oid = || {
        let mut reader = SliceReader::new(der)?;
        reader.decode::<ObjectIdentifier>()?;
        reader.read_slice(reader.remaining_len())
    };
    after_oid().unwrap_or(der)
}

fn private_key(curve: ObjectIdentifier, inner: &[u8]) -> Result<Parsed> {
    let secret = match curve {
        X25519 | ED25519 => {
            let octets = OctetStringRef::from_der(inner).ok().map(|octets| octets.as_bytes());
            octets.filter(|secret| secret.len() == 32)
        }
        _ => EcPrivateKey::from_der(inner).ok().map(|key| key.private_key),
    };
    let material = Material::Secret(secret.ok_or_else(damaged)?.to_vec().into());
    Ok(Parsed { curve: Some(curve), material })
}

fn curve_of(algorithm: &AlgorithmIdentifierRef) -> Result<ObjectIdentifier> {
    match algorithm.oid {
        EC_PUBLIC_KEY => algorithm.parameters_oid().map_err(|_| explicit_parameters()),
        SM2 | X25519 | ED25519 => Ok(algorithm.oid),
        other => Err(unsupported(match other.to_string().as_str() {
            "1.2.840.113549.1.1.1" | "1.2.840.113549.1.1.10" => "RSA",
            "1.2.840.10040.4.1" => "DSA",
            "1.3.101.111" => "X448",
            "1.3.101.113" => "Ed448",
            unknown => unknown,
        })),
    }
}

fn field_tags(der: &[u8]) -> der::Result<Vec<Tag>> {
    AnyRef::from_der(der)?.sequence(|fields| {
        let mut tags = Vec::new();
        while !fields.is_finished() {
            tags.push(fields.decode::<AnyRef>()?.tag());
        }
        Ok(tags)
    })
}

pub fn encrypted() -> Refusal {
    Refusal::from("the key is encrypted; decrypt it with `openssl pkey -in FILE`")
}

pub fn unsupported(kind: &str) -> Refusal {
    Refusal::from(format!(
        "{kind} keys are not supported; give an elliptic-curve key in PEM or DER"
    ))
}

fn explicit_parameters() -> Refusal {
    Refusal::from(
        "the key has explicit curve parameters; name its curve with \
         `openssl ec -param_enc named_curve -in FILE`",
    )
}

fn damaged() -> Refusal {
    Refusal::from("this is not a PEM or DER key (SEC 1, PKCS#8 or SubjectPublicKeyInfo)")
}
