//! The values of the setting `profile`.

use std::str::FromStr;

use hushgrid_algebra::{Curve, Error, Profile};

use crate::settings::hyphenated;

/// An ecosystem's way of signing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// One that the engine follows by itself.
    Plain(Profile),
    /// Each cell is a signed transaction.
    EthereumTransaction,
    /// Each cell is a JSON Web Token.
    Jwt,
}

impl Convention {
    /// The curve to use when none is named.
    pub fn curve(self) -> Option<Curve> {
        match self {
            Self::Plain(Profile::Solana) => Curve::named("ed25519").ok(),
            _ if self.has_addresses() => Curve::named("secp256k1").ok(),
            _ => None,
        }
    }

    /// Whether `verify` takes an address in place of a key.
    pub(crate) fn has_addresses(self) -> bool {
        matches!(self, Self::Plain(Profile::EthereumMessage) | Self::EthereumTransaction)
    }
}

impl FromStr for Convention {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match &*hyphenated(name).to_ascii_lowercase() {
            "ethereum-transaction" => Ok(Self::EthereumTransaction),
            "jwt" => Ok(Self::Jwt),
            _ => name.parse().map(Self::Plain).map_err(|unknown| {
                Error::UnknownName(format!("{unknown}, ethereum-transaction, jwt"))
            }),
        }
    }
}
