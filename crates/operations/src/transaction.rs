//! Ethereum's signed transactions: what was signed, and the signature.

use alloy_rlp::{EMPTY_LIST_CODE, EMPTY_STRING_CODE, Encodable, Header};
use hushgrid_algebra::Status;

const FIRST_V: u8 = 27;
/// EIP-155's v is this, plus twice the chain's id, plus the parity of y.
const FIRST_V_WITH_CHAIN: u128 = 35;
const BLOB_TYPE: u8 = 3;

/// What a field must look like.
#[derive(Clone, Copy)]
enum Field {
    /// A number of up to so many bytes.
    Number(usize),
    Bytes(usize),
    AnyBytes,
    /// An address, or nothing where a contract is made.
    Recipient,
    Tuple(&'static [Field]),
    List(&'static Field),
}

use Field::{AnyBytes, Bytes, List, Number, Recipient, Tuple};

const U64: Field = Number(8);
const U256: Field = Number(32);
const ADDRESS: Field = Bytes(20);
const HASHES: Field = List(&Bytes(32));
const ACCESS: Field = List(&Tuple(&[ADDRESS, HASHES]));
const AUTHORIZATIONS: Field = List(&Tuple(&[U256, ADDRESS, U64, Number(1), U256, U256]));

/// The fields before the signature: of a legacy transaction, and of EIP-2930, 1559, 4844 and 7702.
const SIGNED: [&[Field]; 5] = [
    &[U64, U256, U64, Recipient, U256, AnyBytes],
    &[U256, U64, U256, U64, Recipient, U256, AnyBytes, ACCESS],
    &[U256, U64, U256, U256, U64, Recipient, U256, AnyBytes, ACCESS],
    &[U256, U64, U256, U256, U64, ADDRESS, U256, AnyBytes, ACCESS, U256, HASHES],
    &[U256, U64, U256, U256, U64, ADDRESS, U256, AnyBytes, ACCESS, AUTHORIZATIONS],
];

/// What follows a blob transaction on the network: blobs, commitments and proofs, which EIP-7594
/// puts after a version.
const SIDECAR: [Field; 4] = [Number(1), List(&AnyBytes), List(&Bytes(48)), List(&Bytes(48))];

impl Field {
    /// Takes the field from the start of `rest`, and gives its content.
    fn take<'a>(self, rest: &mut &'a [u8]) -> Option<&'a [u8]> {
        let content = Header::decode_bytes(rest, matches!(self, Tuple(_) | List(_))).ok()?;
        let fits = match self {
            Number(most) => content.len() <= most && content.first() != Some(&0),
            Bytes(length) => content.len() == length,
            AnyBytes => true,
            Recipient => matches!(content.len(), 0 | 20),
            Tuple(fields) => is_all(fields, content),
            List(item) => {
                let mut items = content;
                while !items.is_empty() {
                    item.take(&mut items)?;
                }
                true
            }
        };
        fits.then_some(content)
    }
}

fn is_all(fields: &[Field], mut content: &[u8]) -> bool {
    fields.iter().all(|field| field.take(&mut content).is_some()) && content.is_empty()
}

/// The content of the one item that these bytes hold.
fn whole(mut item: &[u8], is_list: bool) -> Option<&[u8]> {
    Header::decode_bytes(&mut item, is_list).ok().filter(|_| item.is_empty())
}

/// A transaction, taken apart.
pub struct Signed {
    /// The bytes whose Keccak-256 was signed.
    pub message: Vec<u8>,
    /// r‖s‖v, with a v of 27 or 28.
    pub signature: [u8; 65],
}

/// Reads a raw transaction of any type.
pub fn parse(cell: &[u8]) -> Result<Signed, Status> {
    // In a block, a typed transaction is wrapped as a string.
    let wrapped = whole(cell, false).filter(|inner| inner.first() < Some(&EMPTY_STRING_CODE));
    let (kind, list) = match wrapped.unwrap_or(cell) {
        list @ [EMPTY_LIST_CODE..=u8::MAX, ..] => (0, list),
        [kind @ 1..=4, list @ ..] => (*kind, list),
        [0..EMPTY_STRING_CODE, EMPTY_LIST_CODE..=u8::MAX, ..] => {
            return Err(Status::TransactionType);
        }
        _ => return Err(Status::TransactionEncoding),
    };
    let (signed, [v, r, s]) = split(kind, list).ok_or(Status::TransactionEncoding)?;
    let mut chain = Vec::new();
    let parity = match (kind, v.iter().fold(0, |v, &byte| v << 8 | u128::from(byte))) {
        (1.., v @ (0 | 1)) => v as u8,
        (0, v @ (27 | 28)) => v as u8 - FIRST_V,
        (0, v @ FIRST_V_WITH_CHAIN..) => {
            let v = v - FIRST_V_WITH_CHAIN;
            [v / 2, 0, 0].iter().for_each(|number| number.encode(&mut chain));
            (v % 2) as u8
        }
        _ => return Err(Status::RecoveryId),
    };
    let header = Header { list: true, payload_length: signed.len() + chain.len() };
    let mut message = Vec::with_capacity(1 + header.length_with_payload());
    message.extend((kind != 0).then_some(kind));
    header.encode(&mut message);
    message.extend_from_slice(signed);
    message.extend_from_slice(&chain);
    let mut signature = [0; 65];
    signature[32 - r.len()..32].copy_from_slice(r);
    signature[64 - s.len()..64].copy_from_slice(s);
    signature[64] = FIRST_V + parity;
    Ok(Signed { message, signature })
}

/// The signed fields as they lie, and the content of v, r and s.
fn split(kind: u8, list: &[u8]) -> Option<(&[u8], [&[u8]; 3])> {
    let mut fields = whole(list, true)?;
    if kind == BLOB_TYPE && *fields.first()? >= EMPTY_LIST_CODE {
        let mut sidecar = fields;
        fields = Header::decode_bytes(&mut sidecar, true).ok()?;
        (is_all(&SIDECAR, sidecar) || is_all(&SIDECAR[1..], sidecar)).then_some(())?;
    }
    let mut rest = fields;
    SIGNED[usize::from(kind)].iter().try_for_each(|field| field.take(&mut rest).map(drop))?;
    let signed = &fields[..fields.len() - rest.len()];
    let numbers = [Number(16).take(&mut rest)?, U256.take(&mut rest)?, U256.take(&mut rest)?];
    rest.is_empty().then_some((signed, numbers))
}
