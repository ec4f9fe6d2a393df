//! What to sign, and how.

use strum::{Display, IntoStaticStr, VariantArray};

use crate::error::invalid;
use crate::names::parsed_by_name;
use crate::{BlsSuite, Column, Curve, Ed25519Rules, Hash, Result};

/// SM2 counts the bits of an ID in two bytes.
const MAX_ID_BYTES: usize = 8191;
const DEFAULT_ID: &[u8] = b"1234567812345678";

/// What each row signs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Message<'a> {
    /// Messages, which are hashed on the device.
    Bytes(Column<'a>),
    /// Digests of 1 to 256 bytes. For SM2 they must already cover the user's ID and key.
    Digest(Column<'a>),
    /// None: a BLS proof of possession signs the signer's own key.
    OwnKey,
}

impl<'a> Message<'a> {
    /// Messages, which are hashed on the device.
    pub fn bytes(messages: impl Into<Column<'a>>) -> Self {
        Self::Bytes(messages.into())
    }

    /// Digests that the caller computed.
    pub fn digest(digests: impl Into<Column<'a>>) -> Self {
        Self::Digest(digests.into())
    }

    pub(crate) fn column(self) -> Column<'a> {
        match self {
            Self::Bytes(column) | Self::Digest(column) => column,
            Self::OwnKey => Column::repeated(&[]),
        }
    }

    /// The same kind of message, with other cells.
    pub(crate) fn with(self, column: Column<'_>) -> Message<'_> {
        match self {
            Self::Bytes(_) => Message::Bytes(column),
            Self::Digest(_) => Message::Digest(column),
            Self::OwnKey => Message::OwnKey,
        }
    }
}

/// A signature scheme.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Scheme {
    /// ECDSA, on any Weierstrass curve.
    Ecdsa,
    /// SM2's own scheme, on any Weierstrass curve.
    Sm2,
    /// BIP-340, on secp256k1.
    Schnorr,
    /// RFC 8032's Ed25519.
    Ed25519,
    /// BLS, on BLS12-381. Keys are in the curve's group, and signatures in the other.
    Bls,
}
parsed_by_name!(Scheme, "scheme");

/// How signatures are written. Raw and DER signatures are read whatever the format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum SignatureFormat {
    /// r‖s.
    Raw,
    /// The DER sequence of r and s.
    Der,
    /// r‖s‖v, with v from 0 to 3.
    Recoverable,
    /// r‖s‖v, with v from 27 to 30. On secp256k1, the forms of EIP-155 and EIP-2098 are read too.
    Ethereum,
}
parsed_by_name!(SignatureFormat, "signature format");

/// An ecosystem's hash, format and rule for s. Options that are set beside it win.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Profile {
    /// Double SHA-256, DER and the low s.
    Bitcoin,
    /// Keccak-256, r‖s‖v and the low s.
    Ethereum,
    /// The SHA-2 hash of the curve's size, r‖s and either s.
    Jose,
    /// Ed25519 by [`Ed25519Rules::Strict`].
    Solana,
    /// As `Ethereum`, of the message behind EIP-191's prefix: what a wallet's `personal_sign` makes.
    #[strum(serialize = "ethereum-message")]
    EthereumMessage,
}
parsed_by_name!(Profile, "profile");

/// How to sign and verify. By default: the curve's usual scheme and hash, hedged nonces, r‖s.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SignatureOptions {
    scheme: Option<Scheme>,
    hash: Option<Hash>,
    id: Option<Vec<u8>>,
    deterministic: bool,
    low_s: bool,
    format: Option<SignatureFormat>,
    profile: Option<Profile>,
    suite: Option<BlsSuite>,
    domain_tag: Option<Vec<u8>>,
    rules: Option<Ed25519Rules>,
}

/// Options that have been checked against a curve, with every default filled in.
pub(crate) struct Settings<'a> {
    pub curve: &'a Curve,
    pub scheme: Scheme,
    /// `None` where the scheme takes the message as it is.
    pub hash: Option<Hash>,
    pub id: &'a [u8],
    pub deterministic: bool,
    pub low_s: bool,
    pub format: SignatureFormat,
    pub suite: BlsSuite,
    pub domain_tag: Option<&'a [u8]>,
    pub rules: Ed25519Rules,
    /// Whether EIP-191's prefix is hashed before each message.
    pub prefixes_messages: bool,
}

impl SignatureOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the scheme.
    pub fn scheme(self, scheme: Scheme) -> Self {
        Self { scheme: Some(scheme), ..self }
    }

    /// Chooses the hash of messages. BIP-340 and BLS sign them unhashed unless this is set.
    pub fn hash(self, hash: Hash) -> Self {
        Self { hash: Some(hash), ..self }
    }

    /// Sets SM2's user ID, which is otherwise `1234567812345678`.
    pub fn id(self, id: &[u8]) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Derives nonces from key and message alone, and verifies each signature before returning it.
    ///
    /// RFC 6979's nonce does not depend on the curve. A secret that signs one digest this way on two
    /// curves can be worked out from the two signatures, so keep each secret to one curve.
    pub fn deterministic(self, deterministic: bool) -> Self {
        Self { deterministic, ..self }
    }

    /// Makes ECDSA produce, and demand, the lower of the two valid values of s.
    pub fn low_s(self, low_s: bool) -> Self {
        Self { low_s, ..self }
    }

    /// Chooses how signatures are written. With a recovery id, verification checks that too.
    pub fn format(self, format: SignatureFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Follows an ecosystem's conventions.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Chooses the BLS suite, which is otherwise Ethereum's.
    pub fn suite(self, suite: BlsSuite) -> Self {
        Self { suite: Some(suite), ..self }
    }

    /// Replaces the BLS suite's domain separation tag.
    pub fn domain_tag(self, tag: &[u8]) -> Self {
        Self { domain_tag: Some(tag.into()), ..self }
    }

    /// Chooses which Ed25519 signatures are valid.
    pub fn rules(self, rules: Ed25519Rules) -> Self {
        Self { rules: Some(rules), ..self }
    }

    /// Whether the signatures are proofs of possession, which need no message.
    #[doc(hidden)]
    pub fn proves_possession(&self) -> bool {
        self.suite == Some(BlsSuite::Proof)
    }

    fn scheme_for(&self, curve: &Curve) -> Result<Scheme> {
        let Some(usual) = curve.default_scheme() else {
            let other = if curve.has_pairing() { "bls12-381" } else { "ed25519" };
            return invalid(format!("{} has no signatures; use {other}", curve.name()));
        };
        let scheme = self.scheme.unwrap_or(usual);
        let fits = match scheme {
            Scheme::Ecdsa | Scheme::Sm2 => curve.weierstrass().is_some(),
            Scheme::Schnorr => curve.is("secp256k1"),
            Scheme::Ed25519 | Scheme::Bls => usual == scheme,
        };
        if fits {
            Ok(scheme)
        } else {
            invalid(format!("the {scheme} scheme does not work on {}", curve.name()))
        }
    }

    /// A profile's rule for s is for signers and verifiers: Ethereum's own recovery takes either.
    pub(crate) fn settings_for_recovery<'a>(&'a self, curve: &'a Curve) -> Result<Settings<'a>> {
        Ok(Settings { low_s: self.low_s, ..self.settings(curve)? })
    }

    pub(crate) fn settings<'a>(&'a self, curve: &'a Curve) -> Result<Settings<'a>> {
        let scheme = self.scheme_for(curve)?;
        let (hash, format, low_s) = match (scheme, self.profile) {
            (Scheme::Ecdsa, None) => (Some(Hash::Sha256), SignatureFormat::Raw, false),
            (Scheme::Ecdsa, Some(Profile::Bitcoin)) => {
                (Some(Hash::DoubleSha256), SignatureFormat::Der, true)
            }
            (Scheme::Ecdsa, Some(Profile::Ethereum | Profile::EthereumMessage)) => {
                (Some(Hash::Keccak256), SignatureFormat::Ethereum, true)
            }
            (Scheme::Ecdsa, Some(Profile::Jose)) => {
                let hash = match curve.field_bytes() {
                    ..=32 => Hash::Sha256,
                    33..=48 => Hash::Sha384,
                    _ => Hash::Sha512,
                };
                (Some(hash), SignatureFormat::Raw, false)
            }
            (Scheme::Sm2, None) => (Some(Hash::Sm3), SignatureFormat::Raw, false),
            (_, None)
            | (Scheme::Schnorr, Some(Profile::Bitcoin))
            | (Scheme::Bls, Some(Profile::Ethereum))
            | (Scheme::Ed25519, Some(Profile::Jose | Profile::Solana)) => {
                (None, SignatureFormat::Raw, false)
            }
            (_, Some(profile)) => {
                return invalid(format!("the {profile} profile has no {scheme} signatures"));
            }
        };
        let settings = Settings {
            curve,
            scheme,
            hash: self.hash.or(hash),
            id: self.id.as_deref().unwrap_or(DEFAULT_ID),
            deterministic: self.deterministic,
            low_s: self.low_s || low_s,
            format: self.format.unwrap_or(format),
            suite: self.suite.unwrap_or(BlsSuite::ProofOfPossession),
            domain_tag: self.domain_tag.as_deref(),
            rules: self.rules.unwrap_or(match self.profile {
                Some(Profile::Solana) => Ed25519Rules::Strict,
                _ => Ed25519Rules::Rfc8032,
            }),
            prefixes_messages: self.profile == Some(Profile::EthereumMessage),
        };
        if self.rules.is_some() && scheme != Scheme::Ed25519 {
            return invalid(format!("rules belong to the ed25519 scheme, not to {scheme}"));
        }
        if (self.suite.is_some() || self.domain_tag.is_some()) && scheme != Scheme::Bls {
            return invalid(format!("suites and tags belong to the bls scheme, not to {scheme}"));
        }
        if self.id.is_some() && scheme != Scheme::Sm2 {
            return invalid(format!("a user ID belongs to the sm2 scheme, not to {scheme}"));
        }
        settings.check()?;
        Ok(settings)
    }
}

impl Settings<'_> {
    pub fn has_recovery_id(&self) -> bool {
        matches!(self.format, SignatureFormat::Recoverable | SignatureFormat::Ethereum)
    }

    pub fn check_message(&self, message: Message) -> Result<()> {
        if matches!(message, Message::OwnKey) && self.suite != BlsSuite::Proof {
            return invalid("only the BLS suite proof takes its message from the key");
        }
        if matches!(message, Message::Digest(_)) && self.prefixes_messages {
            return invalid(
                "the ethereum-message profile takes messages: give a hash that a wallet signed as \
                 the message, and one that already covers the prefix under the ethereum profile",
            );
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let Self { scheme, format, .. } = *self;
        let has_cofactor = self.curve.weierstrass().is_some_and(|curve| curve.cofactor.bits() > 1);
        if self.id.len() > MAX_ID_BYTES {
            invalid(format!("the user ID is longer than {MAX_ID_BYTES} bytes"))
        } else if self.low_s && scheme != Scheme::Ecdsa {
            invalid(format!("only ecdsa has a low and a high s; {scheme} does not"))
        } else if format != SignatureFormat::Raw
            && matches!(scheme, Scheme::Schnorr | Scheme::Ed25519 | Scheme::Bls)
        {
            invalid(format!("{scheme} signatures have no {format} format"))
        } else if self.has_recovery_id() && has_cofactor {
            invalid(format!(
                "{} has a cofactor, so v cannot name every nonce point",
                self.curve.name()
            ))
        } else if scheme == Scheme::Ed25519 && self.hash.is_some_and(|hash| hash != Hash::Sha512) {
            invalid("ed25519 always hashes with sha512")
        } else if self.suite == BlsSuite::Proof && self.hash.is_some() {
            invalid("a proof of possession signs the key itself, and takes no hash")
        } else {
            Ok(())
        }
    }
}
