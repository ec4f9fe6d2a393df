//! JSON Web Tokens. A key has one algorithm, and a token can only choose among the keys.

use std::collections::BTreeMap;

use base64ct::{Base64UrlUnpadded, Encoding};
use hushgrid_algebra::{
    Column, ColumnBuf, Curve, Ed25519Rules, Engine, Message, Profile, Result, Rows, Scheme,
    SignatureOptions, Status,
};
use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::key::cells::is_der_signature;
use crate::key::jwk::{self, Entry};
use crate::{Key, KeyOptions, SmallFile};

/// Each curve that signs tokens, with the names of its algorithm.
const ALGORITHMS: [(&str, &[&str]); 5] = [
    ("prime256v1", &["ES256"]),
    ("secp384r1", &["ES384"]),
    ("secp521r1", &["ES512"]),
    ("secp256k1", &["ES256K"]),
    ("ed25519", &["EdDSA", "Ed25519"]),
];
const RSA_ALGORITHMS: [&str; 6] = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"];

/// The engine gives a key a table of its own from about this many rows.
const ROWS_FOR_OWN_BATCH: usize = 512;

type Verdict<T> = std::result::Result<T, Status>;

struct Verifier {
    id: Option<String>,
    /// Its place in `ALGORITHMS`.
    algorithm: usize,
    key: Key,
}

/// The keys that tokens may name.
pub struct KeySet {
    verifiers: Vec<Verifier>,
    /// The names of those that were left out, each with its tokens' status.
    left_out: Vec<(String, Status)>,
    /// A key by itself is used whatever a token's `kid`.
    is_set: bool,
    pub low_s: bool,
    pub rules: Ed25519Rules,
}

/// A token, taken apart.
struct Token<'a> {
    verifier: usize,
    signed: &'a [u8],
    signature: Vec<u8>,
}

impl Verifier {
    fn of(
        Entry { id, algorithm: named, may_verify, key, .. }: Entry,
        file: &SmallFile,
    ) -> Result<Self> {
        let key = key?;
        let curve = key.curve().name();
        let algorithm = ALGORITHMS.iter().position(|(known, _)| *known == curve);
        let algorithm =
            algorithm.ok_or_else(|| file.refuse(format!("no token is signed on {curve}")))?;
        match named {
            Some(named) if !ALGORITHMS[algorithm].1.contains(&&*named) => {
                Err(file
                    .refuse(format!("the key is for {named:?}, which is no signature on {curve}")))
            }
            _ if !may_verify => {
                Err(file.refuse("the key's `use` or `key_ops` rules out signatures"))
            }
            _ => Ok(Self { id, algorithm, key }),
        }
    }
}

impl KeySet {
    /// Leaves out the keys that cannot check a token, and refuses a file that has no others.
    pub fn read(file: &SmallFile, options: KeyOptions) -> Result<Self> {
        let (entries, is_set) = jwk::entries(file, options)?;
        let (mut verifiers, mut left_out, mut refusal) = (Vec::new(), Vec::new(), None);
        for entry in entries {
            let status = if entry.is_rsa { Status::Rsa } else { Status::UnusableKey };
            let named = entry.id.clone().map(|id| (id, status));
            match Verifier::of(entry, file) {
                Ok(verifier) => verifiers.push(verifier),
                Err(error) => {
                    left_out.extend(named);
                    refusal = refusal.or(Some(error));
                }
            }
        }
        if verifiers.is_empty() {
            return Err(refusal.unwrap_or_else(|| file.refuse("the set has no keys")));
        }
        Ok(Self { verifiers, left_out, is_set, low_s: false, rules: Ed25519Rules::Rfc8032 })
    }

    /// The one key that a header names, if the header also agrees with it on the algorithm.
    fn choose(&self, header: &str) -> Verdict<usize> {
        let header = Base64UrlUnpadded::decode_vec(header).or(Err(Status::TokenEncoding))?;
        let header: Map<_, _> = serde_json::from_slice(&header).or(Err(Status::TokenEncoding))?;
        let text = |name| {
            header.get(name).map(|value: &Value| value.as_str().ok_or(Status::TokenEncoding))
        };
        let (algorithm, id) =
            (text("alg").ok_or(Status::TokenEncoding)??, text("kid").transpose()?);
        if RSA_ALGORITHMS.contains(&algorithm) {
            return Err(Status::Rsa);
        } else if header.contains_key("crit") {
            return Err(Status::CriticalHeader);
        }
        let id = id.filter(|_| self.is_set);
        let named = (0..self.verifiers.len())
            .filter(|&index| id.is_none() || self.verifiers[index].id.as_deref() == id);
        let fits =
            |&index: &usize| ALGORITHMS[self.verifiers[index].algorithm].1.contains(&algorithm);
        match Vec::from_iter(named.clone().filter(fits))[..] {
            [only] => Ok(only),
            [] if named.count() > 0 => Err(Status::WrongAlgorithm),
            [] => {
                let unusable = self.left_out.iter().find(|(name, _)| Some(&**name) == id);
                Err(unusable.map_or(Status::UnknownKey, |&(_, status)| status))
            }
            _ => Err(Status::UnknownKey),
        }
    }

    /// Tokens mostly repeat a header, so `last` keeps the choice for the one before.
    fn parse<'a>(
        &self,
        cell: &'a [u8],
        last: &mut (&'a str, Verdict<usize>),
    ) -> Verdict<Token<'a>> {
        let text = str::from_utf8(cell).or(Err(Status::TokenEncoding))?.trim();
        let text = text.strip_prefix("Bearer ").unwrap_or(text);
        let (signed, signature) = text.rsplit_once('.').ok_or(Status::TokenEncoding)?;
        let (header, claims) = signed.split_once('.').ok_or(Status::TokenEncoding)?;
        if !claims.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            return Err(Status::TokenEncoding);
        } else if header != last.0 {
            *last = (header, self.choose(header));
        }
        let verifier = last.1?;
        let signature = Base64UrlUnpadded::decode_vec(signature).or(Err(Status::TokenEncoding))?;
        // The engine would also read DER, which JOSE does not allow.
        let width = 2 * self.verifiers[verifier].key.curve().secret_bytes();
        if signature.len() != width || is_der_signature(&signature) {
            return Err(Status::SignatureEncoding);
        }
        Ok(Token { verifier, signed: signed.as_bytes(), signature })
    }

    fn options(&self, curve: &Curve) -> SignatureOptions {
        let jose = SignatureOptions::new().profile(Profile::Jose);
        match curve.default_scheme() {
            Some(Scheme::Ed25519) => jose.rules(self.rules),
            _ => jose.low_s(self.low_s),
        }
    }

    /// The verdict on each token's signature.
    pub fn verify(&self, engine: &Engine, cells: Column) -> Result<Rows> {
        let rows = (0..cells.rows().unwrap_or(1)).into_par_iter();
        let no_header = || ("", Err(Status::TokenEncoding));
        let parse = rows.map_init(no_header, |last, row| self.parse(cells.get(row), last));
        let tokens: Vec<_> = engine.install(|| parse.collect());
        let statuses = tokens.iter().map(|token| token.as_ref().err().copied());
        let mut verdicts = Rows::of_verdicts(statuses.map(|status| status.unwrap_or(Status::Ok)));

        let mut uses = vec![0; self.verifiers.len()];
        tokens.iter().flatten().for_each(|token| uses[token.verifier] += 1);
        let mut keys = ColumnBuf::new();
        for (verifier, &uses) in self.verifiers.iter().zip(&uses) {
            keys.push(&if uses > 0 { verifier.key.public(engine)? } else { Vec::new().into() });
        }
        // A batch for each key that is much used, and one for the other keys of each algorithm.
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for (row, token) in
            tokens.iter().enumerate().filter_map(|(n, t)| Some((n, t.as_ref().ok()?)))
        {
            let own = Some(token.verifier).filter(|&index| uses[index] >= ROWS_FOR_OWN_BATCH);
            let algorithm = self.verifiers[token.verifier].algorithm;
            batches.entry((algorithm, own)).or_default().push((row, token));
        }
        for ((_, own), batch) in batches {
            let tokens = || batch.iter().map(|(_, token)| token);
            let curve = self.verifiers[batch[0].1.verifier].key.curve();
            let each = tokens().filter(|_| own.is_none()).map(|token| keys.get(token.verifier));
            let each = ColumnBuf::from_iter(each);
            let public = own.map_or(each.column(), |own| Column::repeated(keys.get(own)));
            let signatures = ColumnBuf::from_iter(tokens().map(|token| &token.signature));
            let signed = ColumnBuf::from_iter(tokens().map(|token| token.signed));
            let (options, signed) = (self.options(curve), Message::bytes(&signed));
            let found = engine.verify(curve, &options, public, &signatures, signed)?;
            for (index, &(row, _)) in batch.iter().enumerate() {
                verdicts.set_status(row, found.status(index));
            }
        }
        Ok(verdicts)
    }
}
