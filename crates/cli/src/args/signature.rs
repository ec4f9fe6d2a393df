//! The flags of `sign`, `verify` and `recover`.

use crate::batch::Role;
use crate::outcome::Result;
use hushgrid_algebra::{BlsSuite, Hash, Profile, Scheme, SignatureFormat, SignatureOptions};

#[derive(clap::Args)]
pub struct SignatureArgs {
    /// ecdsa, sm2, schnorr, ed25519 or bls [default: by curve]
    #[arg(long)]
    scheme: Option<Scheme>,
    /// sha224, sha256, sha384, sha512, sm3, keccak256 or sha256d [default: sha256; sm3 for SM2]
    #[arg(long)]
    hash: Option<Hash>,
    /// The SM2 signer's ID [default: 1234567812345678]
    #[arg(long, value_name = "TEXT")]
    id: Option<String>,
    /// The SM2 signer's ID, as bytes
    #[arg(long, value_name = "HEX", conflicts_with = "id")]
    id_hex: Option<String>,
    /// Produce, or demand, the low s
    #[arg(long)]
    low_s: bool,
    /// raw (r||s), der, recoverable (r||s||v, v in 0-3) or ethereum (v in 27-30)
    #[arg(long)]
    format: Option<SignatureFormat>,
    /// bitcoin, ethereum or jose: sets the hash, the format and the s rule; other flags override it
    #[arg(long)]
    profile: Option<Profile>,
    /// The BLS suite: pop (Ethereum's), basic, aug, or proof for proofs of possession [default: pop]
    #[arg(long)]
    suite: Option<BlsSuite>,
    /// Replaces the BLS suite's domain separation tag
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    dst: Option<String>,
}

impl SignatureArgs {
    pub fn options(&self) -> Result<SignatureOptions> {
        let mut options = SignatureOptions::new();
        if let Some(profile) = self.profile {
            options = options.profile(profile);
        }
        if let Some(scheme) = self.scheme {
            options = options.scheme(scheme);
        }
        if let Some(hash) = self.hash {
            options = options.hash(hash);
        }
        if let Some(format) = self.format {
            options = options.format(format);
        }
        if let Some(suite) = self.suite {
            options = options.suite(suite);
        }
        if let Some(tag) = &self.dst {
            options = options.domain_tag(tag.as_bytes());
        }
        if let Some(id) = &self.id {
            options = options.id(id.as_bytes());
        }
        if let Some(id) = &self.id_hex {
            options = options.id(&Role::MESSAGE_HEX.parse_flag("--id-hex", id)?);
        }
        Ok(if self.low_s { options.low_s(true) } else { options })
    }
}
