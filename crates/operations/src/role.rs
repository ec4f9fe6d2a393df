//! What an operation's input columns hold.

use hushgrid_algebra::Curve;

/// What a cell is, which tells a front how its users may write one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    /// At least one byte.
    Bytes,
    /// Bytes, or none.
    AnyBytes,
    /// A big-endian scalar, which may be written in an odd number of hex digits.
    Scalar,
    /// A little-endian scalar. In hex it is whole bytes, as half a byte would be a guess.
    LittleEndian,
    /// A field's element: as a scalar, or an integer of the caller's language.
    Number,
    /// Text, which stands for its UTF-8; or any bytes.
    Text,
    /// Whole numbers of 32 bits, each little-endian, end to end. Users may write them as a list.
    Indices,
}

/// An input column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Role {
    /// The column's name.
    pub name: &'static str,
    /// What its cells are.
    pub spelling: Spelling,
    /// Whether the engine has a faster path for one value in all rows.
    pub gains_from_repeating: bool,
}

impl Role {
    /// A secret key.
    pub const SECRET: Self = Self::key("secret", Spelling::Bytes);
    /// A public key.
    pub const PUBLIC: Self = Self::key("public", Spelling::Bytes);
    /// An Ethereum account.
    pub const ADDRESS: Self = Self::new("address", Spelling::Bytes);
    /// What is signed or hashed.
    pub const MESSAGE: Self = Self::new("message", Spelling::Text);
    /// What stands for [`Self::MESSAGE`] under the setting `digest`.
    pub const DIGEST: Self = Self::new("digest", Spelling::Bytes);
    pub(crate) const SIGNATURE: Self = Self::new("signature", Spelling::Bytes);
    pub(crate) const BIG_ENDIAN_SCALAR: Self = Self::key("scalar", Spelling::Scalar);

    /// A column whose cells the engine takes one by one.
    pub const fn new(name: &'static str, spelling: Spelling) -> Self {
        Self { name, spelling, gains_from_repeating: false }
    }

    pub(crate) const fn key(name: &'static str, spelling: Spelling) -> Self {
        Self { name, spelling, gains_from_repeating: true }
    }

    /// A scalar of this curve.
    pub fn scalar(curve: &Curve) -> Self {
        let little_endian = matches!(curve.name(), "ristretto255" | "ed25519" | "x25519");
        if little_endian {
            Self::key("scalar", Spelling::LittleEndian)
        } else {
            Self::BIG_ENDIAN_SCALAR
        }
    }
}
