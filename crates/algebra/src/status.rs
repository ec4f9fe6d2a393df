//! A row's verdict.

use std::fmt;

macro_rules! statuses {
    ($($variant:ident = $code:literal, $text:literal, $doc:literal;)*) => {
        /// Whether a row succeeded, or the first thing that was wrong with it.
        // kernels/core/status.h has the same numbers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Status {
            $(#[doc = $doc] $variant = $code,)*
        }

        impl Status {
            #[doc(hidden)]
            pub fn from_code(code: u8) -> Self {
                match code {
                    $($code => Self::$variant,)*
                    _ => Self::Fault,
                }
            }

            /// `ok`, or a short reason.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

statuses! {
    Ok = 0, "ok", "The row has its result, or its signature is valid.";
    Mismatch = 1, "signature does not match", "The signature is well formed, but not valid.";
    SignatureEncoding = 2, "malformed signature", "The signature is in no accepted encoding.";
    SignatureRange = 3, "r or s out of range", "r or s is zero, or not below the order.";
    HighS = 4, "high s", "s is in the upper half, and the low s was demanded.";
    PointEncoding = 5, "malformed point", "A point has the wrong length or first byte.";
    NotOnCurve = 6, "point not on the curve", "A point's coordinates name no point of the group.";
    NotInSubgroup = 7, "point not in the subgroup", "A point is outside the generator's group.";
    Infinity = 8, "point at infinity", "A key is the identity.";
    SecretRange = 9, "secret out of range", "A secret is zero, too large or of the wrong length.";
    ScalarRange = 10, "scalar empty or too long", "A scalar or an exponent is empty or too long.";
    DigestLength = 11, "digest empty or too long", "A digest is empty or over 256 bytes.";
    RecoveryId = 12, "bad recovery id", "v is not in 0-3 or 27-30, nor EIP-155's where that is read.";
    Unreduced = 13, "value not below the modulus", "A field element is empty or unreduced.";
    NotInvertible = 14, "zero has no inverse", "The value to invert is zero.";
    NotSquare = 15, "not a square", "The value has no square root.";
    SmallOrder = 16, "point of small order", "A Curve25519 key, or a strict signature's R, is of small order.";
    UnluckyNonce = 17, "nonce gave a zero", "The nonce made r or s zero, as one in about n does.";
    NotOne = 18, "product is not one", "The points are valid, and the pairing check fails.";
    NotInTarget = 19, "value not in the target group", "A value is no pairing's result.";
    RepeatedMessage = 20, "repeated message", "The basic suite's aggregate has a message twice.";
    NotTheKey = 21, "message is not the key", "A proof of possession came with another message.";
    SecretHalves = 22, "secret does not end in its public key", "It is not libsodium's 64 bytes.";
    // No kernel sets those from 64 on.
    AddressEncoding = 64, "malformed address", "An Ethereum address is not 20 bytes long.";
    TransactionEncoding = 65, "malformed transaction", "It is not a signed transaction's RLP.";
    TransactionType = 66, "unknown transaction type", "A transaction's type is not from 1 to 4.";
    TokenEncoding = 67, "malformed token", "It is not a JWS in compact form.";
    CriticalHeader = 68, "token needs an extension", "A token's header has `crit`.";
    UnknownKey = 69, "no key for the token", "No key of the set, or more than one, fits its `kid`.";
    WrongAlgorithm = 70, "algorithm is not the key's", "A token's `alg` is not that of its key.";
    Rsa = 71, "RSA is not supported", "A token or a key is RSA's.";
    OtherCurve = 72, "key of another kind", "A SubjectPublicKeyInfo names another curve or algorithm.";
    BlobLength = 73, "blob is not 131072 bytes", "A blob has another length.";
    ProofMismatch = 74, "proof does not match", "The proof is well formed, but not valid.";
    ProofEncoding = 75, "malformed proof", "It is not a Groth16 proof on the key's curve.";
    InputEncoding = 76, "malformed public inputs", "They are not a JSON list of whole numbers.";
    InputCount = 77, "wrong number of public inputs", "They are more or fewer than the key takes.";
    InputRange = 78, "public input not below the order", "It would stand for a smaller one.";
    UnusableKey = 79, "the token's key is unusable", "It is damaged, or not for signatures here.";
    ScalarLength = 40, "scalars of the wrong length", "A cell does not divide into whole scalars.";
    NoSigners = 41, "no signers", "The list of signers is empty or malformed.";
    UnknownSigner = 42, "unknown signer", "A signer's number is past the last key.";
    Fault = 255, "device fault", "The device returned a status that no kernel sets.";
}

impl Status {
    /// Whether the row succeeded.
    pub fn is_ok(self) -> bool {
        self == Self::Ok
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
