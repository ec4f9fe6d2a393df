//! A key file, as OpenSSL, OpenSSH or a JOSE library writes it.

mod asn1;
pub(crate) mod cells;
pub(crate) mod jwk;
mod pem;
mod ssh;

use std::path::Path;

use der::oid::ObjectIdentifier;
use hushgrid_algebra::{Column, Curve, Engine, Error, Hash, Rows, Strength};
use zeroize::Zeroizing;

use crate::small_file::{KEY_BYTES, refuse};
use crate::{Role, SmallFile};
use asn1::{Material, Parsed};

/// What is wrong with a key file, without the file's name.
type Refusal = Box<dyn std::error::Error>;
type Result<T, E = Refusal> = std::result::Result<T, E>;

/// What is known of a key before it is read.
#[derive(Clone, Copy)]
pub struct KeyOptions<'a> {
    /// The curve that it must be on.
    pub curve: Option<&'a Curve>,
    /// Whether its own curve may be weak.
    pub strength: Strength,
    /// The file whose first line decrypts it.
    pub password: Option<&'a SmallFile>,
}

impl KeyOptions<'_> {
    fn password(&self) -> Result<Zeroizing<Vec<u8>>> {
        let file = self.password.ok_or("the key is encrypted; give --password-file FILE")?;
        Ok(file.first_line())
    }
}

/// A private or public key, from a file.
pub struct Key {
    file_name: String,
    curve: Curve,
    material: Material,
}

impl Key {
    /// Reads a key.
    pub fn read(path: &Path, options: KeyOptions) -> Result<Self, Error> {
        Self::of_file(&SmallFile::open(path, KEY_BYTES)?, options)
    }

    pub(crate) fn of_file(file: &SmallFile, options: KeyOptions) -> Result<Self, Error> {
        let key = parse(file, options).and_then(|parsed| Self::of(file, parsed, options));
        key.map_err(|cause| file.refuse(cause))
    }

    fn of(file: &SmallFile, Parsed { curve, material }: Parsed, how: KeyOptions) -> Result<Self> {
        let curve = settle_curve(curve, how.curve, how.strength)?;
        Ok(Self { file_name: file.name().into(), curve, material })
    }

    /// The curve that it is on.
    pub fn curve(&self) -> &Curve {
        &self.curve
    }

    /// Which of an operation's inputs it stands for.
    pub fn role_among(&self, roles: &[Role]) -> Option<Role> {
        let order = match self.material {
            Material::Secret(_) => [Role::SECRET, Role::PUBLIC, Role::ADDRESS],
            Material::Public(_) => [Role::PUBLIC, Role::ADDRESS, Role::SECRET],
        };
        order.into_iter().find(|role| roles.contains(role))
    }

    /// Its cell for that input.
    pub fn cell(&self, role: Role, engine: &Engine) -> Result<Zeroizing<Vec<u8>>, Error> {
        match role {
            Role::SECRET => self.secret(),
            Role::ADDRESS => {
                let public = self.public(engine)?;
                let point = self.only(engine.normalize(&self.curve, Column::repeated(&public))?)?;
                let hash = engine.digest(Hash::Keccak256, Column::repeated(&point[1..]))?;
                Ok(self.only(hash)?[12..].to_vec().into())
            }
            _ => self.public(engine),
        }
    }

    /// The secret, at the width of its curve.
    pub(crate) fn secret(&self) -> Result<Zeroizing<Vec<u8>>, Error> {
        let Material::Secret(secret) = &self.material else {
            return Err(refuse(
                &self.file_name,
                "this is a public key, and a private key is needed",
            ));
        };
        padded(secret, self.curve.secret_bytes()).ok_or_else(|| {
            refuse(&self.file_name, format!("the secret is too long for {}", self.curve.name()))
        })
    }

    /// The public key. For a private key it is derived, since a file's own copy is optional.
    pub fn public(&self, engine: &Engine) -> Result<Zeroizing<Vec<u8>>, Error> {
        if let Material::Public(public) = &self.material {
            return Ok(public.clone().into());
        }
        self.only(engine.public_key(&self.curve, Column::repeated(&self.secret()?))?)
    }

    fn only(&self, rows: Rows) -> Result<Zeroizing<Vec<u8>>, Error> {
        let cell = rows.get(0).ok_or_else(|| refuse(&self.file_name, rows.status(0)))?;
        Ok(cell.to_vec().into())
    }
}

/// Some writers drop a number's leading zeros, and some add one for a sign.
fn padded(number: &[u8], width: usize) -> Option<Zeroizing<Vec<u8>>> {
    let (excess, digits) = number.split_at(number.len().saturating_sub(width));
    let mut padded = Zeroizing::new(vec![0; width]);
    padded[width - digits.len()..].copy_from_slice(digits);
    excess.iter().all(|&byte| byte == 0).then_some(padded)
}

fn only_one<T>(mut keys: Vec<T>) -> Result<T> {
    match keys.len() {
        1 => Ok(keys.remove(0)),
        count => Err(Refusal::from(format!("it holds {count} keys; give one"))),
    }
}

fn parse(file: &SmallFile, options: KeyOptions) -> Result<Parsed> {
    let text = file.text();
    if jwk::is_jwk(&text) {
        return jwk::parse_key(&text);
    }
    let blocks = pem::blocks(&text)?;
    if blocks.is_empty() {
        return ssh::parse_public(&text).unwrap_or_else(|| asn1::parse_key(file.bytes(), options));
    }
    let labelled = |ending: &'static str| blocks.iter().filter(move |b| b.label.ends_with(ending));
    // A private key is often kept together with its public half, or with its certificate.
    let kind = ["PRIVATE KEY", "PUBLIC KEY"].into_iter().find(|kind| labelled(kind).count() > 0);
    let key = match kind {
        Some(kind) => only_one(labelled(kind).collect())?,
        // A chain starts with the certificate of its subject.
        None => labelled("CERTIFICATE")
            .next()
            .ok_or_else(|| format!("it holds {}, and no key", blocks[0].label))?,
    };
    match key.label.split_once(' ') {
        Some((other @ ("RSA" | "DSA"), _)) => return Err(asn1::unsupported(other)),
        Some(("OPENSSH", _)) => return ssh::parse_private(&key.decode()?, options),
        _ if key.has_old_encryption() => {
            return Err(Refusal::from(
                "the key is encrypted in OpenSSL's old way; convert it with \
                 `openssl pkcs8 -topk8 -in FILE`",
            ));
        }
        _ => {}
    }
    let mut parsed = asn1::parse_key(&key.decode()?, options)?;
    if let (None, Some(parameters)) = (parsed.curve, labelled("PARAMETERS").next()) {
        parsed.curve = Some(asn1::parse_parameters(&parameters.decode()?)?);
    }
    Ok(parsed)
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
