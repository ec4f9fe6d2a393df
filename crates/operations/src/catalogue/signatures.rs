//! Keys and signatures.

use hushgrid_algebra::card::{Signing, Work};
use hushgrid_algebra::{
    BlsSuite, Column, Ed25519Rules, Engine, Hash, Message, Profile, Result, Rows, Scheme,
    SignatureFormat,
};

use super::ethereum;
use crate::declaration::{Declaration, Flag, Rule, Shape, Subject, Value};
use crate::operation::Doubt;
use crate::settings::Settings;
use crate::token::KeySet;
use crate::{Convention, Operation, Role, Spelling};

const MOST_KEY_SET_BYTES: usize = 4 << 20;

/// What [`Settings::signing`] reads.
#[rustfmt::skip]
pub(super) const SIGNING: &[Flag] = &[
    Flag::parsed::<Scheme>("scheme", "SCHEME",
        "ecdsa, sm2, schnorr, ed25519 or bls [default: by curve]"),
    Flag::parsed::<Hash>("hash", "HASH",
        "sha224, sha256, sha384, sha512, sm3, keccak256 or sha256d [default: sha256; sm3 for SM2]"),
    Flag::parsed::<String>("id", "TEXT", "The SM2 signer's ID [default: 1234567812345678]"),
    Flag::new("id-hex", Value::Hex(Spelling::AnyBytes), "The SM2 signer's ID, as bytes")
        .ruled(Rule::Excludes(&["id"])),
    Flag::new("low-s", Value::Switch, "Produce, or demand, the low s"),
    Flag::parsed::<SignatureFormat>("format", "FORMAT",
        "raw (r||s), der, recoverable (r||s||v, v in 0-3) or ethereum (v in 27-30; also reads EIP-155 and EIP-2098)"),
    Flag::parsed::<Convention>("profile", "PROFILE",
        "bitcoin, ethereum, ethereum-message, ethereum-transaction, solana, jose or jwt: follow that ecosystem's rules"),
    Flag::parsed::<BlsSuite>("suite", "SUITE",
        "The BLS suite: pop (Ethereum's), basic, aug, or proof for proofs of possession, which need no message [default: pop]"),
    Flag::new("dst", Value::Tag, "Replaces the BLS suite's domain separation tag"),
];

fn signed(Signing(_, _, digests): &Signing) -> Role {
    if *digests { Role::DIGEST } else { Role::MESSAGE }
}

fn doubt(settings: &Settings, how: &Signing) -> Option<Doubt> {
    let is_bare = settings.convention == Some(Convention::Plain(Profile::Ethereum));
    (is_bare && how.0.has_addresses() && !how.2).then_some(ethereum::doubt_bare_text)
}

/// An operation on `inputs` and a message, which proofs of possession may do without.
pub(super) fn on_messages(
    how: Signing,
    inputs: &[Role],
    outputs: &'static [&'static str],
    run: impl Fn(&Engine, &Signing, &[Column], Message) -> Result<Rows> + Clone + Send + Sync + 'static,
) -> Operation {
    let (count, roles) = (inputs.len(), [inputs, &[signed(&how)]].concat());
    let of_own_key = how.1.proves_possession().then(|| {
        let (how, run) = (how.clone(), run.clone());
        Operation::of(inputs, outputs, move |engine, c| run(engine, &how, c, Message::OwnKey))
    });
    let whole = Operation::of(&roles, outputs, move |engine, c| {
        run(engine, &how, c, how.message(c[count]))
    });
    of_own_key.into_iter().fold(whole, Operation::or_without_last)
}

pub(super) const KEYGEN: Declaration =
    Declaration::new("keygen", keygen, "Make key pairs: writes `secret` and `public`")
        .shaped(Shape::Counted)
        .with(&[&[Flag::parsed::<u64>("count", "N", "How many").ruled(Rule::Default("1"))]]);

fn keygen(settings: &mut Settings) -> Result<Operation> {
    let (curve, count) = (settings.curve()?, settings.value("count")?);
    Ok(Operation::of_several(&[], &["secret", "public"], move |engine, _| {
        engine.keygen(&curve, count).map(|keys| vec![keys.secret, keys.public])
    })
    .giving_secrets())
}

pub(super) const PUBLIC: Declaration =
    Declaration::new("public", public, "Derive public keys: reads `secret`, writes `public`")
        .on(Subject::CurveOrKey);

fn public(settings: &mut Settings) -> Result<Operation> {
    let curve = settings.curve()?;
    let work = Work::PublicKey(curve.clone());
    Ok(Operation::of(&[Role::SECRET], &["public"], move |engine, c| {
        engine.public_key(&curve, c[0])
    })
    .or_on_card(work))
}

pub(super) const SIGN: Declaration = Declaration::new(
    "sign",
    sign,
    "Sign: reads `secret` and `message`, `message_hex` or `digest`, writes `signature`",
)
.on(Subject::CurveOrKey)
.with(&[SIGNING, &[DETERMINISTIC]]);

const DETERMINISTIC: Flag = Flag::new(
    "deterministic",
    Value::Switch,
    "Derive nonces from the key and the message alone, as in RFC 6979 and RFC 8032. Warning: \
     signing one digest with one secret on two curves then gives the secret away",
);

fn sign(settings: &mut Settings) -> Result<Operation> {
    let Signing(curve, options, digests) = settings.signing()?;
    let how = Signing(curve, options.deterministic(settings.flag("deterministic")?), digests);
    let (work, doubt) = (Work::Sign(how.clone()), doubt(settings, &how));
    Ok(on_messages(how, &[Role::SECRET], &["signature"], |engine, how, c, message| {
        engine.sign(&how.0, &how.1, c[0], message)
    })
    .doubting(doubt)
    .or_on_card(work))
}

pub(super) const VERIFY: Declaration = Declaration::new(
    "verify",
    verify,
    "Check signatures: reads `public`, `signature` and `message`, `message_hex` or `digest`\n\n\
     The profile ethereum-message reads `address` in place of `public`, and ethereum-transaction \
     reads `address` and `transaction`. The profile jwt reads `token`, and its --key may be a JWK set.",
)
.on(Subject::CurveOrKey)
.with(&[SIGNING, &[RULES, KEYS]]);

const RULES: Flag = Flag::parsed::<Ed25519Rules>(
    "rules",
    "RULES",
    "Which Ed25519 signatures are valid: rfc8032, strict (Solana's) or zip215 [default: rfc8032]",
);

const KEYS: Flag = Flag::new(
    "keys",
    Value::Points(Role::PUBLIC),
    "A table of BLS keys in `public`; each row then has `signers`, their numbers from 0",
)
.ruled(Rule::Excludes(&["key"]));

fn verify_tokens(settings: &mut Settings) -> Result<Operation> {
    let (low_s, rules) = (settings.fixed_signing()?, settings.optional("rules")?);
    let file = settings.required_file("key", MOST_KEY_SET_BYTES)?;
    let mut keys = settings.read_keys(&file, KeySet::read)?;
    (keys.low_s, keys.rules) = (low_s, rules.unwrap_or(keys.rules));
    let token = Role::new("token", Spelling::Text);
    Ok(Operation::of(&[token], &[], move |engine, c| keys.verify(engine, c[0])))
}

fn verify(settings: &mut Settings) -> Result<Operation> {
    let mut how = match settings.convention {
        Some(Convention::Jwt) => return verify_tokens(settings),
        Some(Convention::EthereumTransaction) => {
            return ethereum::verify_senders(settings.transaction_signing()?);
        }
        _ => settings.signing()?,
    };
    if let Some(rules) = settings.optional("rules")? {
        how.1 = how.1.rules(rules);
    }
    if let Some(keys) = settings.points.take() {
        let inputs = [Role::new("signers", Spelling::Indices), Role::SIGNATURE];
        return Ok(on_messages(how, &inputs, &[], move |engine, how, c, message| {
            engine.verify_signers(&how.0, &how.1, &keys, c[0], c[1], message)
        }));
    }
    if settings.convention.is_some_and(Convention::has_addresses) {
        let message = signed(&how);
        return ethereum::verify_messages(how, message);
    }
    let (work, curve, doubt) = (Work::Verify(how.clone()), how.0.clone(), doubt(settings, &how));
    Ok(on_messages(how, &[Role::PUBLIC, Role::SIGNATURE], &[], |engine, how, c, message| {
        engine.verify(&how.0, &how.1, c[0], c[1], message)
    })
    .unwrapping_keys(&curve)
    .doubting(doubt)
    .or_on_card(work))
}

pub(super) const RECOVER: Declaration = Declaration::new(
    "recover",
    recover,
    "Find signers: reads `signature` (r||s||v) and a message, writes `public` and, on secp256k1, \
     `address`\n\n\
     The profile ethereum-message puts a wallet's prefix before each message, and \
     ethereum-transaction reads only `transaction`.",
)
.with(&[SIGNING]);

fn recover(settings: &mut Settings) -> Result<Operation> {
    if settings.convention == Some(Convention::EthereumTransaction) {
        return ethereum::recover_senders(settings.transaction_signing()?);
    }
    let how = settings.signing()?;
    let outputs: &[_] = if how.0.has_addresses() { &["public", "address"] } else { &["public"] };
    let (work, doubt) = (Work::Recover(how.clone()), doubt(settings, &how));
    Ok(Operation::of_several(&[Role::SIGNATURE, signed(&how)], outputs, move |engine, c| {
        let signers = engine.recover(&how.0, &how.1, c[0], how.message(c[1]))?;
        Ok([signers.public].into_iter().chain(signers.address).collect())
    })
    .doubting(doubt)
    .or_on_card(work))
}
