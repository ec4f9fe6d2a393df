//! OpenSSH's private keys, public keys and certificates.

use hushgrid_algebra::Curve;
use ssh_key::private::KeypairData;
use ssh_key::public::KeyData;
use ssh_key::{Algorithm, Certificate, Kdf, PrivateKey, PublicKey};

use super::asn1::{Material, Parsed, too_much_work, unsupported, wrong_password};
use super::{KeyOptions, Refusal, Result, only_one};

/// ssh-keygen takes 24, and careful users 100.
const MOST_BCRYPT_ROUNDS: u32 = 2048;

pub fn parse_private(bytes: &[u8], options: KeyOptions) -> Result<Parsed> {
    let mut key = PrivateKey::from_bytes(bytes).map_err(damaged)?;
    let curve = curve_of(&key.algorithm())?;
    if matches!(key.kdf(), Kdf::Bcrypt { rounds, .. } if *rounds > MOST_BCRYPT_ROUNDS) {
        return Err(too_much_work());
    }
    if key.is_encrypted() {
        key = key.decrypt(options.password()?).map_err(|_| wrong_password())?;
    }
    let secret = match key.key_data() {
        KeypairData::Ecdsa(pair) => pair.private_key_bytes(),
        KeypairData::Ed25519(pair) => pair.private.as_ref(),
        _ => return Err(unsupported(key.algorithm().as_str())),
    };
    Ok(Parsed::on(&curve, Material::Secret(secret.to_vec().into())))
}

/// A line of a `.pub` file, of `authorized_keys` or of `known_hosts`; or `None` if there is none.
pub fn parse_public(text: &str) -> Option<Result<Parsed>> {
    let keys = text.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        let is_kind = |word: &str| ["ssh-", "ecdsa-", "sk-"].iter().any(|s| word.starts_with(s));
        // The key starts with the length of its kind's name.
        let pair = words.windows(2).find(|pair| is_kind(pair[0]) && pair[1].starts_with("AAAA"))?;
        Some(pair.join(" "))
    });
    let keys = Vec::from_iter(keys);
    (!keys.is_empty()).then(|| public_key(&only_one(keys)?))
}

fn public_key(line: &str) -> Result<Parsed> {
    let key = if line.contains("-cert-v01@") {
        Certificate::from_openssh(line).map_err(damaged)?.public_key().clone()
    } else {
        PublicKey::from_openssh(line).map_err(damaged)?.key_data().clone()
    };
    let curve = curve_of(&key.algorithm())?;
    let point = match &key {
        KeyData::Ecdsa(point) => point.as_sec1_bytes(),
        KeyData::Ed25519(point) => &point.0,
        _ => return Err(unsupported(key.algorithm().as_str())),
    };
    Ok(Parsed::on(&curve, Material::Public(point.to_vec())))
}

fn curve_of(algorithm: &Algorithm) -> Result<Curve> {
    match algorithm {
        Algorithm::Ecdsa { curve } => Ok(Curve::named(curve.as_str().trim_start_matches("nist"))?),
        Algorithm::Ed25519 => Ok(Curve::named("ed25519")?),
        Algorithm::Rsa { .. } => Err(unsupported("RSA")),
        Algorithm::Dsa => Err(unsupported("DSA")),
        other => Err(unsupported(other.as_str())),
    }
}

fn damaged(error: ssh_key::Error) -> Refusal {
    Refusal::from(format!("the OpenSSH key is damaged: {error}"))
}
