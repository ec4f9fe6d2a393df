//! JSON Web Tokens that ring signs, and the RFCs' own.

use base64ct::{Base64UrlUnpadded, Encoding};
use hushgrid_algebra::Status;
use hushgrid_operations::Operation;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_ASN1_SIGNING, ECDSA_P256_SHA256_FIXED_SIGNING,
    ECDSA_P384_SHA384_FIXED_SIGNING, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, KeyPair,
};
use serde_json::{Value, json};

use crate::{column, statuses};

type Sign = dyn Fn(&[u8]) -> Vec<u8>;

struct Signer {
    jwk: Value,
    sign: Box<Sign>,
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    Base64UrlUnpadded::encode_string(bytes.as_ref())
}

impl Signer {
    fn ecdsa(id: &str, curve: &str, algorithm: &'static EcdsaSigningAlgorithm) -> Self {
        let random = SystemRandom::new();
        let secret = EcdsaKeyPair::generate_pkcs8(algorithm, &random).unwrap();
        let pair = EcdsaKeyPair::from_pkcs8(algorithm, secret.as_ref(), &random).unwrap();
        let point = &pair.public_key().as_ref()[1..];
        let (x, y) = point.split_at(point.len() / 2);
        let jwk = json!({"kty": "EC", "kid": id, "crv": curve, "x": encode(x), "y": encode(y)});
        Self { jwk, sign: Box::new(move |m| pair.sign(&random, m).unwrap().as_ref().into()) }
    }

    fn p256(id: &str) -> Self {
        Self::ecdsa(id, "P-256", &ECDSA_P256_SHA256_FIXED_SIGNING)
    }

    fn ed25519(id: &str) -> Self {
        let pair = Ed25519KeyPair::from_seed_unchecked(&[5; 32]).unwrap();
        let jwk =
            json!({"kty": "OKP", "kid": id, "crv": "Ed25519", "x": encode(pair.public_key())});
        Self { jwk, sign: Box::new(move |message| pair.sign(message).as_ref().into()) }
    }

    fn with(mut self, name: &str, value: Value) -> Self {
        self.jwk[name] = value;
        self
    }

    fn under(&self, header: Value) -> String {
        let signed = format!("{}.{}", encode(header.to_string()), encode(r#"{"exp":1}"#));
        format!("{signed}.{}", encode((self.sign)(signed.as_bytes())))
    }

    fn token(&self, algorithm: &str, id: &str) -> String {
        self.under(json!({"alg": algorithm, "kid": id}))
    }
}

fn verifier(keys: &Value) -> hushgrid_algebra::Result<Operation> {
    Operation::new("verify", &[("profile", "jwt"), ("key-hex", &hex::encode(keys.to_string()))])
}

#[track_caller]
fn assert_verdicts(keys: Value, cases: &[(String, Status)]) {
    let found = statuses(&verifier(&keys).unwrap(), &[&column(cases.iter().map(|case| &case.0))]);
    for ((token, expected), found) in cases.iter().zip(found) {
        assert_eq!(found, *expected, "{token}");
    }
}

fn rsa() -> Value {
    json!({"kty": "RSA", "kid": "r", "alg": "RSA-OAEP", "n": "AQAB", "e": "AQAB"})
}

#[test]
fn the_kid_chooses_the_key_and_the_key_the_algorithm() {
    let [a, b, e] =
        [Signer::p256("a"), Signer::p256("b").with("use", Value::Null), Signer::ed25519("e")];
    let c = Signer::ecdsa("c", "P-384", &ECDSA_P384_SHA384_FIXED_SIGNING);
    let der = Signer::ecdsa("der", "P-256", &ECDSA_P256_SHA256_ASN1_SIGNING);
    let unfit = [("use", json!("enc")), ("key_ops", json!(["deriveKey"])), ("alg", json!("ES384"))]
        .map(|(name, value)| Signer::p256(name).with(name, value));
    let mut keys = vec![rsa(), json!({"kty": "oct", "k": "AQAB"}), json!({"kty": "new"}), json!(7)];
    keys.extend([&a, &b, &c, &e, &der].into_iter().chain(&unfit).map(|key| key.jwk.clone()));
    let unsigned = |algorithm| a.token(algorithm, "a").rsplit_once('.').unwrap().0.to_owned() + ".";
    let mut cases = vec![
        (a.token("ES256", "a"), Status::Ok),
        (b.token("ES256", "b"), Status::Ok),
        (c.token("ES384", "c"), Status::Ok),
        (e.token("EdDSA", "e"), Status::Ok),
        (e.token("Ed25519", "e"), Status::Ok),
        (format!(" Bearer {}\n", a.token("ES256", "a")), Status::Ok),
        (e.under(json!({"alg": "EdDSA"})), Status::Ok),
        (a.under(json!({"alg": "ES256"})), Status::UnknownKey),
        (a.token("ES256", "z"), Status::UnknownKey),
        (a.token("ES256", "b"), Status::Mismatch),
        (b.under(json!({"alg": "ES256", "kid": "a", "jwk": b.jwk})), Status::Mismatch),
        (a.token("ES384", "a"), Status::WrongAlgorithm),
        (a.token("ES256K", "a"), Status::WrongAlgorithm),
        (a.token("es256", "a"), Status::WrongAlgorithm),
        (a.token("HS256", "a"), Status::WrongAlgorithm),
        (unsigned("none"), Status::WrongAlgorithm),
        (unsigned("ES256"), Status::SignatureEncoding),
        (der.token("ES256", "der"), Status::SignatureEncoding),
        (a.token("RS256", "r"), Status::Rsa),
        (a.token("PS384", "a"), Status::Rsa),
        (a.token("ES256", "r"), Status::Rsa),
        (a.under(json!({"alg": "ES256", "kid": "a", "crit": ["b64"]})), Status::CriticalHeader),
        (a.under(json!({"kid": "a"})), Status::TokenEncoding),
        (a.under(json!({"alg": "ES256", "kid": 1})), Status::TokenEncoding),
        (a.under(json!(["ES256"])), Status::TokenEncoding),
        (a.token("ES256", "a") + "==", Status::TokenEncoding),
        (a.token("ES256", "a") + ".AA", Status::TokenEncoding),
        ("..".into(), Status::TokenEncoding),
        (String::new(), Status::TokenEncoding),
    ];
    let named = |key: &Signer| key.token("ES256", key.jwk["kid"].as_str().unwrap());
    cases.extend(unfit.iter().map(|key| (named(key), Status::UnusableKey)));
    assert_verdicts(json!({"keys": keys}), &cases);
    // Now one key has a batch of its own.
    cases.extend(vec![cases[1].clone(); 512]);
    assert_verdicts(json!({"keys": keys}), &cases);
}

#[test]
fn restrictions_of_the_wrong_type_and_claims_that_are_not_base64_are_refused() {
    let good = Signer::p256("a");
    let odd = [("key_ops", json!("encrypt")), ("alg", json!(5))]
        .map(|(name, value)| Signer::p256(name).with(name, value));
    let signed = encode(r#"{"alg":"ES256","kid":"a"}"#) + ".{not base64!}";
    let cases = [
        (odd[0].token("ES256", "key_ops"), Status::UnusableKey),
        (odd[1].token("ES256", "alg"), Status::UnusableKey),
        (format!("{signed}.{}", encode((good.sign)(signed.as_bytes()))), Status::TokenEncoding),
    ];
    assert_verdicts(json!({"keys": [good.jwk, odd[0].jwk, odd[1].jwk]}), &cases);
}

#[test]
fn a_key_by_itself_needs_no_kid() {
    let key = Signer::p256("a");
    let tokens = [key.token("ES256", "z"), key.under(json!({"alg": "ES256"}))];
    assert_verdicts(key.jwk, &tokens.map(|token| (token, Status::Ok)));
}

#[test]
fn no_character_of_a_token_can_change() {
    for (key, algorithm) in [(Signer::p256("a"), "ES256"), (Signer::ed25519("a"), "EdDSA")] {
        let token = key.token(algorithm, "a").into_bytes();
        let changed = (0..token.len())
            .flat_map(|at| [1, 2].map(|by| (at, by)))
            .map(|(at, by)| [&token[..at], &[token[at] + by], &token[at + 1..]].concat());
        assert!(!statuses(&verifier(&key.jwk).unwrap(), &[&column(changed)]).contains(&Status::Ok));
    }
}

#[test]
fn a_file_with_no_usable_key_is_refused_by_name() {
    for (keys, cause) in [
        (rsa(), "RSA keys are not supported"),
        (json!({"keys": [rsa(), rsa()]}), "RSA keys are not supported"),
        (json!({"kty": "oct", "k": "AQAB"}), "HMAC"),
        (json!({"keys": []}), "no keys"),
        (json!({"issuer": "a"}), "not a JWK"),
        (Signer::ed25519("e").with("crv", json!("X25519")).jwk, "no token is signed on x25519"),
        (Signer::ed25519("e").with("crv", json!("Ed448")).jwk, "Ed448 keys"),
        (Signer::ed25519("e").with("x", json!("AQAB")).jwk, "wrong length"),
        (Signer::p256("a").with("alg", json!("ES384")).jwk, "is for \"ES384\""),
    ] {
        let error = verifier(&keys).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_examples_of_the_rfcs_verify() {
    let Some(file) = hushgrid_testkit::vectors("jose/rfc-examples.json") else { return };
    let examples: Vec<Value> = serde_json::from_slice(&file).unwrap();
    assert_eq!(examples.len(), 2);
    for example in examples {
        let token = example["jws"].as_str().unwrap().to_owned();
        assert_verdicts(example["jwk"].clone(), &[(token, Status::Ok)]);
    }
}
