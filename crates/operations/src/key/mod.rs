//! A key file: one key, in PEM or DER, as OpenSSL writes it.

mod asn1;
mod pem;

use crate::SmallFile;
use asn1::{Material, Parsed};
use der::oid::ObjectIdentifier;
use hushgrid_algebra::{ColumnBuf, Curve, Engine, Error, Strength};
use std::path::Path;
use zeroize::Zeroizing;

/// What is wrong with a key file, without the file's name.
type Refusal = Box<dyn std::error::Error>;
type Result<T, E = Refusal> = std::result::Result<T, E>;

/// A private or public key, from a file.
pub struct Key {
    file_name: String,
    curve: Curve,
    material: Material,
}

impl Key {
    /// Reads a key, which must be on the `wanted` curve if there is one.
    pub fn read(path: &Path, wanted: Option<&Curve>, strength: Strength) -> Result<Self, Error> {
        let file_name = path.display().to_string();
        let read = || {
            let parsed = parse(&SmallFile::read(path)?)?;
            Ok((settle_curve(parsed.curve, wanted, strength)?, parsed.material))
        };
        let (curve, material) = read().map_err(|cause: Refusal| refuse(&file_name, cause))?;
        Ok(Self { file_name, curve, material })
    }

    /// The curve that it is on.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// Whether it has a secret.
    pub fn is_private(&self) -> bool {
        matches!(self.material, Material::Secret(_))
    }

    /// The secret, at the width of its curve.
    pub fn secret(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Material::Secret(secret) = &self.material else {
            return Err(refuse(
                &self.file_name,
                "this is a public key, and a private key is needed",
            ));
        };
        // Some writers drop a secret's leading zeros, and some add one for a sign.
        let width = self.curve.secret_bytes();
        let (excess, digits) = secret.split_at(secret.len().saturating_sub(width));
        if excess.iter().any(|&byte| byte != 0) {
            return Err(refuse(
                &self.file_name,
                format!("the secret is too long for {}", self.curve.name()),
            ));
        }
        let mut padded = Zeroizing::new(vec![0; width]);
        padded[width - digits.len()..].copy_from_slice(digits);
        Ok(padded)
    }

    /// The public key. For a private key it is derived, since a file's own copy is optional.
    pub fn public(&self, engine: &Engine) -> Result<Zeroizing<Vec<u8>>, Error> {
        if let Material::Public(public) = &self.material {
            return Ok(public.clone().into());
        }
        let secret = self.secret()?;
        let derived = engine.public_key(&self.curve, &ColumnBuf::from_iter([secret]))?;
        let public = derived.get(0).ok_or_else(|| refuse(&self.file_name, derived.status(0)))?;
        Ok(public.to_vec().into())
    }
}

fn refuse(file_name: &str, cause: impl std::fmt::Display) -> Error {
    Error::InvalidArgument(format!("{file_name}: {cause}"))
}

fn parse(file: &SmallFile) -> Result<Parsed> {
    let text = file.text();
    let blocks = pem::blocks(&text)?;
    if blocks.is_empty() {
        return asn1::parse_key(file.bytes());
    }
    let labelled = |ending: &'static str| blocks.iter().filter(move |b| b.label.ends_with(ending));
    // A private key is often kept together with its public half.
    let kind = if labelled("PRIVATE KEY").next().is_some() { "PRIVATE KEY" } else { "PUBLIC KEY" };
    let key = match labelled(kind).collect::<Vec<_>>()[..] {
        [key] => key,
        [] => return Err(no_key(&blocks[0].label)),
        ref keys => return Err(Refusal::from(format!("it holds {} keys; give one", keys.len()))),
    };
    if key.is_encrypted() {
        return Err(asn1::encrypted());
    }
    if let Some((other @ ("RSA" | "DSA" | "OPENSSH"), _)) = key.label.split_once(' ') {
        return Err(asn1::unsupported(other));
    }
    let mut parsed = asn1::parse_key(&key.decode()?)?;
    if let (None, Some(parameters)) = (parsed.curve, labelled("PARAMETERS").next()) {
        parsed.curve = Some(asn1::parse_parameters(&parameters.decode()?)?);
    }
    Ok(parsed)
}

fn no_key(label: &str) -> Refusal {
    let hint = match label {
        "CERTIFICATE" => "; extract its key with `openssl x509 -pubkey -noout -in FILE`",
        _ => "",
    };
    Refusal::from(format!("it holds {label}, and no key{hint}"))
}

fn settle_curve(
    named: Option<ObjectIdentifier>,
    wanted: Option<&Curve>,
    strength: Strength,
) -> Result<Curve> {
    match (named.map(|oid| oid.to_string()), wanted) {
        (None, None) => Err(Refusal::from("the key does not name its curve; give --curve")),
        (Some(oid), None) => Ok(Curve::by_oid(&oid, strength)?),
        (Some(oid), Some(wanted)) if wanted.oid() != Some(&oid) => {
            let found = Curve::by_oid(&oid, Strength::AllowInsecure)?;
            Err(Refusal::from(format!("the key is on {}, not {}", found.name(), wanted.name())))
        }
        (_, Some(wanted)) => Ok(wanted.clone()),
    }
}
