//! The DER structures that hold keys: PKCS#8, SEC 1, SubjectPublicKeyInfo and certificates.

use super::{KeyOptions, Refusal, Result};
use der::asn1::{AnyRef, OctetStringRef};
use der::oid::ObjectIdentifier;
use der::{Decode, Reader, SliceReader, Tag, Tagged};
use hushgrid_algebra::Curve;
use pkcs8::pkcs5::pbes2::Kdf;
use pkcs8::{
    AlgorithmIdentifierRef, EncryptedPrivateKeyInfoRef, PrivateKeyInfoRef, SubjectPublicKeyInfoRef,
};
use sec1::EcPrivateKey;
use zeroize::Zeroizing;

const EC_PUBLIC_KEY: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.2.1");
const SM2: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.156.10197.1.301");
const X25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.110");
const ED25519: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.101.112");
const RSA: [ObjectIdentifier; 2] = [
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1"),
    ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.10"),
];

const MOST_PBKDF2_ROUNDS: u32 = 10_000_000;
/// The product of scrypt's N, r and p. It may take 128 bytes of memory for each.
const MOST_SCRYPT_WORK: u128 = 1 << 23;

pub enum Material {
    Secret(Zeroizing<Vec<u8>>),
    Public(Vec<u8>),
}

pub struct Parsed {
    /// SEC 1 lets a key leave its curve unsaid.
    pub curve: Option<ObjectIdentifier>,
    pub material: Material,
}

impl Parsed {
    pub fn on(curve: &Curve, material: Material) -> Self {
        Self { curve: curve.oid().and_then(|oid| oid.parse().ok()), material }
    }
}

pub fn parse_key(der: &[u8], options: KeyOptions) -> Result<Parsed> {
    let der = skip_parameters(der);
    if let Ok(info) = PrivateKeyInfoRef::from_der(der) {
        return private_key(&info);
    }
    if let Ok(info) = EncryptedPrivateKeyInfoRef::from_der(der) {
        return decrypt(&info, options);
    }
    if let Some(info) = SubjectPublicKeyInfoRef::from_der(der).ok().or_else(|| subject_key(der)) {
        let curve = Some(curve_of(&info.algorithm)?);
        let point = info.subject_public_key.as_bytes().ok_or_else(damaged)?;
        return Ok(Parsed { curve, material: Material::Public(point.to_vec()) });
    }
    if let Ok(key) = EcPrivateKey::from_der(der) {
        let curve = key.parameters.and_then(|parameters| parameters.named_curve());
        return Ok(Parsed { curve, material: Material::Secret(key.private_key.to_vec().into()) });
    }
    // The shape of what no parser took still tells the user what to do about it.
    let tags = Vec::from_iter(fields(der).unwrap_or_default().iter().map(Tagged::tag));
    Err(match tags[..] {
        [Tag::Sequence, Tag::OctetString] => unknown_encryption(),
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

/// An X.509 certificate's key. It is the sixth of the signed fields, after an optional version.
fn subject_key(der: &[u8]) -> Option<SubjectPublicKeyInfoRef<'_>> {
    let [signed, _algorithm, _signature] = fields(der).ok()?[..] else { return None };
    let signed = fields_of(signed).ok()?;
    let key = signed.into_iter().skip_while(|field| field.tag().is_context_specific()).nth(5)?;
    key.decode_as().ok()
}

fn decrypt(info: &EncryptedPrivateKeyInfoRef, options: KeyOptions) -> Result<Parsed> {
    let is_bearable = match &info.encryption_algorithm.pbes2().ok_or_else(unknown_encryption)?.kdf {
        Kdf::Pbkdf2(work) => work.iteration_count <= MOST_PBKDF2_ROUNDS,
        Kdf::Scrypt(work) => {
            let lanes = u128::from(work.block_size) * u128::from(work.parallelization);
            u128::from(work.cost_parameter) * lanes <= MOST_SCRYPT_WORK
        }
        _ => return Err(unknown_encryption()),
    };
    if !is_bearable {
        return Err(too_much_work());
    }
    let plain = info.decrypt(options.password()?).map_err(|_| wrong_password())?;
    private_key(&PrivateKeyInfoRef::from_der(plain.as_bytes()).map_err(|_| wrong_password())?)
}

fn private_key(info: &PrivateKeyInfoRef) -> Result<Parsed> {
    let (curve, inner) = (curve_of(&info.algorithm)?, info.private_key.as_bytes());
    let secret = match curve {
        X25519 | ED25519 => {
            let octets = <&OctetStringRef>::from_der(inner).ok().map(|octets| octets.as_bytes());
            octets.filter(|secret| secret.len() == 32)
        }
        _ => EcPrivateKey::from_der(inner).ok().map(|key| key.private_key),
    };
    let material = Material::Secret(secret.ok_or_else(damaged)?.to_vec().into());
    Ok(Parsed { curve: Some(curve), material })
}

pub fn is_rsa(algorithm: &AlgorithmIdentifierRef) -> bool {
    RSA.contains(&algorithm.oid)
}

pub fn curve_of(algorithm: &AlgorithmIdentifierRef) -> Result<ObjectIdentifier> {
    match algorithm.oid {
        EC_PUBLIC_KEY => algorithm.parameters_oid().map_err(|_| explicit_parameters()),
        SM2 | X25519 | ED25519 => Ok(algorithm.oid),
        other => Err(unsupported(match other.to_string().as_str() {
            _ if is_rsa(algorithm) => "RSA",
            "1.2.840.10040.4.1" => "DSA",
            "1.3.101.111" => "X448",
            "1.3.101.113" => "Ed448",
            unknown => unknown,
        })),
    }
}

/// The fields of the one sequence that these bytes hold.
pub fn fields(der: &[u8]) -> der::Result<Vec<AnyRef<'_>>> {
    fields_of(AnyRef::from_der(der)?)
}

fn fields_of(sequence: AnyRef<'_>) -> der::Result<Vec<AnyRef<'_>>> {
    sequence.sequence(|reader| {
        let mut fields = Vec::new();
        while !reader.is_finished() {
            fields.push(reader.decode()?);
        }
        Ok(fields)
    })
}

fn unknown_encryption() -> Refusal {
    Refusal::from(
        "the key is encrypted by a method that is not supported; convert it with \
         `openssl pkcs8 -topk8 -in FILE`",
    )
}

pub fn too_much_work() -> Refusal {
    Refusal::from("the key's password is stretched by too much work; encrypt it again with less")
}

pub fn wrong_password() -> Refusal {
    Refusal::from("the password does not decrypt the key; it is the whole first line, spaces too")
}

pub fn unsupported(kind: &str) -> Refusal {
    Refusal::from(format!("{kind} keys are not supported; give an elliptic-curve key"))
}

fn explicit_parameters() -> Refusal {
    Refusal::from(
        "the key has explicit curve parameters; name its curve with \
         `openssl ec -param_enc named_curve -in FILE`",
    )
}

fn damaged() -> Refusal {
    Refusal::from("this is not a PEM or DER key or certificate, a JWK or an OpenSSH key")
}
