//! A party's long-term key, and the fingerprint by which its peer knows it.

use crate::{Error, Result, random};
use hushgrid_files::{create_secret, read_start};
use pem_rfc7468::LineEnding;
use rustls::crypto::ring::sign::any_supported_type;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::sign::CertifiedKey;
use sha2::{Digest, Sha256};
use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use zeroize::Zeroizing;

/// What precedes the 32 secret bytes of an Ed25519 key in PKCS #8 (RFC 8410).
const ED25519_PKCS8_PREFIX: [u8; 16] =
    [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];
const MOST_PEM_BYTES: usize = 4 << 20;

/// SHA-256 of a public key's `SubjectPublicKeyInfo`. It displays and parses as 64 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(crate) fn of(public_key_info: &[u8]) -> Self {
        Self(Sha256::digest(public_key_info).into())
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl FromStr for Fingerprint {
    type Err = Error;

    /// Takes either case, and the colons and spaces that people add to read it aloud.
    fn from_str(text: &str) -> Result<Self> {
        let digits = text.to_lowercase().replace(|c: char| c == ':' || c.is_whitespace(), "");
        let digits = digits.trim_start_matches("sha256").trim_start_matches("0x");
        hex::FromHex::from_hex(digits).map(Self).map_err(|_| {
            Error::Input(
                "a fingerprint is the 64 hex digits that `hushgrid identity` prints".into(),
            )
        })
    }
}

/// A private key that authenticates one party.
#[derive(Clone)]
pub struct Identity {
    /// Its one "certificate" is the bare public key (RFC 7250).
    pub(crate) key: Arc<CertifiedKey>,
}

impl Identity {
    /// A fresh Ed25519 key that is kept only in memory.
    pub fn generate() -> Result<Self> {
        let key = fresh_pkcs8()?;
        Self::from_der(&PrivatePkcs8KeyDer::from(&key[..]).into()).map_err(Error::System)
    }

    /// Reads a PEM private key: Ed25519, P-256, P-384 or RSA.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_der(&read_private_key(path)?).map_err(|cause| unusable(path, cause))
    }

    /// Like [`load`](Self::load), but first writes a fresh key, with mode 0600, if there is no
    /// such file. A file that is there is never replaced.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !path.exists() {
            let pem = pem_rfc7468::encode_string("PRIVATE KEY", LineEnding::LF, &*fresh_pkcs8()?);
            let pem = Zeroizing::new(pem.expect("the label is valid"));
            create_secret(path, pem.as_bytes()).map_err(refused)?;
        }
        Self::load(path)
    }

    /// What the peer must be told, over a route that cannot be tampered with.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&self.key.cert[0])
    }

    fn from_der(der: &PrivateKeyDer<'_>) -> std::result::Result<Self, String> {
        let unsupported = || "the key is not Ed25519, P-256, P-384 or RSA".to_owned();
        let key = any_supported_type(der).map_err(|_| unsupported())?;
        let public = CertificateDer::from(key.public_key().ok_or_else(unsupported)?.to_vec());
        Ok(Self { key: Arc::new(CertifiedKey::new(vec![public], key)) })
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Identity({})", self.fingerprint())
    }
}

fn fresh_pkcs8() -> Result<Zeroizing<[u8; 48]>> {
    let mut key = Zeroizing::new([0; 48]);
    key[..16].copy_from_slice(&ED25519_PKCS8_PREFIX);
    random::fill(&mut key[16..])?;
    Ok(key)
}

fn refused(error: hushgrid_files::Error) -> Error {
    Error::Input(error.to_string())
}

pub(crate) fn unusable(path: &Path, cause: impl fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}

fn read_pem(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    let bytes = read_start(path, MOST_PEM_BYTES).map_err(refused)?;
    Ok(Zeroizing::new(hushgrid_files::text::decode(&bytes).0.into_owned().into_bytes()))
}

pub(crate) fn read_private_key(path: &Path) -> Result<PrivateKeyDer<'static>> {
    PrivateKeyDer::from_pem_slice(&read_pem(path)?)
        .map_err(|_| unusable(path, "it holds no unencrypted PEM private key"))
}

pub(crate) fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_slice_iter(&read_pem(path)?).collect() {
        Ok::<Vec<_>, _>(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(unusable(path, "it holds no PEM certificate")),
    }
}
