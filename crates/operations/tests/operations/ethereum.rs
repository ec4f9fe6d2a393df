//! Ethereum's profiles. eth-account signed the examples, and libsecp256k1 signs the rest.

use hushgrid_algebra::{Column, Status};
use hushgrid_operations::Operation;
use num_bigint::BigUint;
use secp256k1::constants::CURVE_ORDER;
use secp256k1::{Message, Secp256k1, SecretKey};
use sha3::{Digest, Keccak256};

use crate::{ENGINE, column, run, statuses};

/// EIP-155's example key, and its address.
const SECRET: [u8; 32] = [0x46; 32];
const ADDRESS: &str = "9d8a62f656a8d1615c1294fd71e9cfb3e4855a4f";

fn under(profile: &str, name: &str) -> Operation {
    Operation::new(name, &[("profile", profile)]).unwrap()
}

fn examples() -> Vec<Vec<u8>> {
    let lines = include_str!("../../../../examples/transactions.csv").lines().skip(1);
    lines.map(|line| hex::decode(line.split_once(",0x").unwrap().1).unwrap()).collect()
}

/// The sender of each transaction, in hex.
fn senders(transactions: &[Vec<u8>]) -> Vec<Result<String, Status>> {
    let found = run(&under("ethereum-transaction", "recover"), &[&column(transactions)]);
    let sender = |row| found[1].get(row).map(hex::encode).ok_or(found[0].status(row));
    (0..transactions.len()).map(sender).collect()
}

fn with_header(first: u8, content: &[u8]) -> Vec<u8> {
    let length = BigUint::from(content.len()).to_bytes_be();
    match content.len() {
        short @ ..56 => [&[first + short as u8], content].concat(),
        _ => [&[first + 55 + length.len() as u8], &length[..], content].concat(),
    }
}

fn string(bytes: &[u8]) -> Vec<u8> {
    if let [0..0x80] = bytes { bytes.into() } else { with_header(0x80, bytes) }
}

fn number(value: impl Into<BigUint>) -> Vec<u8> {
    let digits = value.into().to_bytes_be();
    string(digits.strip_prefix(&[0]).unwrap_or(&digits))
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    with_header(0xc0, &items.concat())
}

/// The parity of y, r and s.
fn sign(message: &[u8], high_s: bool) -> (u8, [BigUint; 2]) {
    let digest = Message::from_digest(Keccak256::digest(message).into());
    let secret = SecretKey::from_byte_array(SECRET).unwrap();
    let (id, both) = Secp256k1::new().sign_ecdsa_recoverable(digest, &secret).serialize_compact();
    let [r, s] = [&both[..32], &both[32..]].map(BigUint::from_bytes_be);
    let s = if high_s { BigUint::from_bytes_be(&CURVE_ORDER) - s } else { s };
    (i32::from(id) as u8 ^ u8::from(high_s), [r, s])
}

/// A transaction of type 2 with these fields, whose v is the parity plus `first_v`.
fn typed(fields: &[Vec<u8>], first_v: u8, high_s: bool) -> Vec<u8> {
    let (parity, [r, s]) = sign(&[&[2], &list(fields)[..]].concat(), high_s);
    let signed = [fields, &[number(first_v + parity), number(r), number(s)]].concat();
    [vec![2], list(&signed)].concat()
}

fn fields(nonce: usize) -> Vec<Vec<u8>> {
    let numbers = [1, nonce, 2, 3, 21_000].map(number);
    let rest = [string(&[7; 20]), number(0u8), string(&vec![9; nonce]), list(&[])];
    [&numbers[..], &rest].concat()
}

#[test]
fn every_type_of_transaction_gives_its_sender() {
    let mut all = examples();
    // Among these are an r or an s with a leading zero, and each length of header.
    all.extend((0..400).chain([70_000]).map(|nonce| typed(&fields(nonce), 0, false)));
    all.push(string(&all[4]));
    let body = all[5][1..].to_vec();
    let sidecar = [131_072, 48, 48].map(|length| list(&[string(&vec![0; length])]));
    for start in [vec![body.clone()], vec![body, number(1u8)]] {
        all.push([vec![3], list(&[&start[..], &sidecar].concat())].concat());
    }
    assert_eq!(senders(&all), vec![Ok(ADDRESS.into()); all.len()]);
}

#[test]
fn what_no_node_would_take_is_refused() {
    let changed = |index: usize, field: Vec<u8>| {
        let mut fields = fields(1);
        fields[index] = field;
        typed(&fields, 0, false)
    };
    let (good, blob) = (typed(&fields(1), 0, false), examples().swap_remove(5));
    let mut legacy_with_parity = examples().swap_remove(0);
    let v = legacy_with_parity.len() - 67;
    legacy_with_parity[v] = 1;
    let (cells, expected): (Vec<_>, Vec<_>) = [
        (typed(&fields(1), 0, true), Status::HighS),
        (typed(&fields(1), 27, false), Status::RecoveryId),
        (legacy_with_parity, Status::RecoveryId),
        ([&[5], &good[1..]].concat(), Status::TransactionType),
        ([&[0], &good[1..]].concat(), Status::TransactionType),
        ([&[1], &good[1..]].concat(), Status::TransactionEncoding),
        ([&good[..], &[0]].concat(), Status::TransactionEncoding),
        (string(&examples()[0]), Status::TransactionEncoding),
        (typed(&fields(1)[..8], 0, false), Status::TransactionEncoding),
        (typed(&[fields(1), vec![number(1u8)]].concat(), 0, false), Status::TransactionEncoding),
        (changed(1, string(&[0, 1])), Status::TransactionEncoding),
        (changed(1, vec![0x81, 1]), Status::TransactionEncoding),
        (changed(1, number(1u128 << 64)), Status::TransactionEncoding),
        (changed(5, string(&[7; 19])), Status::TransactionEncoding),
        (changed(7, list(&[])), Status::TransactionEncoding),
        (changed(8, list(&[list(&[string(&[7; 20])])])), Status::TransactionEncoding),
        ([vec![3], list(&[blob[1..].into(), list(&[])])].concat(), Status::TransactionEncoding),
    ]
    .into_iter()
    .map(|(cell, status)| (cell, Err(status)))
    .unzip();
    assert_eq!(senders(&cells), expected);
}

#[test]
fn no_damaged_transaction_keeps_its_sender() {
    let mut damaged = Vec::new();
    for whole in examples() {
        for at in 0..whole.len() {
            damaged.extend([whole[..at].to_vec(), whole.clone()]);
            damaged.last_mut().unwrap()[at] ^= 1 << (at % 8);
        }
    }
    assert!(senders(&damaged).iter().all(|sender| sender.as_deref() != Ok(ADDRESS)));
}

#[test]
fn a_transaction_is_verified_against_an_address() {
    let address = hex::decode(ADDRESS).unwrap();
    let addresses = column([&address[..], &[1; 20], &address[1..], &address]);
    let transactions = column([false, false, false, true].map(|high| typed(&fields(1), 0, high)));
    assert_eq!(
        statuses(&under("ethereum-transaction", "verify"), &[&addresses, &transactions]),
        [Status::Ok, Status::Mismatch, Status::AddressEncoding, Status::HighS]
    );
}

fn as_a_wallet(message: &[u8], high_s: bool) -> Vec<u8> {
    let prefix = format!("\x19Ethereum Signed Message:\n{}", message.len());
    let (parity, [r, s]) = sign(&[prefix.as_bytes(), message].concat(), high_s);
    hex::decode(format!("{r:064x}{s:064x}{:02x}", 27 + parity)).unwrap()
}

#[test]
fn a_message_gets_the_prefix_of_its_own_length() {
    let [signer, recover, verify] = ["sign", "recover", "verify"].map(|name| {
        let settings = [("profile", "ethereum-message"), ("deterministic", "true")];
        Operation::new(name, &settings[..1 + usize::from(name == "sign")]).unwrap()
    });
    for lengths in [vec![0, 9, 10, 99, 100, 1000], vec![32; 6]] {
        let messages = Vec::from_iter(lengths.iter().map(|&length| vec![0xf0; length]));
        let signed = |high| column(messages.iter().map(|message| as_a_wallet(message, high)));
        let (messages, addresses) =
            (column(&messages), column(vec![hex::decode(ADDRESS).unwrap(); 6]));
        let own = run(&signer, &[&column([SECRET; 6]), &messages]).remove(0);
        assert_eq!(own.column().bytes(), signed(false).column().bytes());
        for (high, verdict) in [(false, Status::Ok), (true, Status::HighS)] {
            let found = run(&recover, &[&signed(high), &messages]);
            assert_eq!(found[1].column().bytes(), addresses.column().bytes());
            assert_eq!(statuses(&verify, &[&addresses, &signed(high), &messages]), [verdict; 6]);
        }
        let others = column([b"other"; 6]);
        assert_eq!(
            statuses(&verify, &[&addresses, &signed(false), &others]),
            [Status::Mismatch; 6]
        );
    }
}

/// Both 2 and 2 plus the order are the x of a point.
#[test]
fn a_message_takes_only_the_recovery_ids_that_the_chain_does() {
    let signatures = [0, 1, 27, 28, 2, 3, 29, 30]
        .map(|v: u8| hex::decode(format!("{:064x}{:064x}{v:02x}", 2, 5)).unwrap());
    let columns = [&column(signatures), &column([b"hi"; 8])];
    let expected = [[Status::Ok; 4], [Status::RecoveryId; 4]].concat();
    assert_eq!(statuses(&under("ethereum-message", "recover"), &columns), expected);
    let plain = Operation::new("recover", &[("profile", "ethereum"), ("curve", "secp256k1")]);
    assert_eq!(statuses(&plain.unwrap(), &columns), [Status::Ok; 8]);
}

#[test]
fn a_digest_cannot_be_given_the_prefix() {
    let settings = [("profile", "ethereum-message"), ("digest", "true")];
    let columns = [Column::repeated(&[1; 65]), Column::repeated(&[1; 32])];
    let error = Operation::new("recover", &settings).unwrap().run(&ENGINE, &columns).unwrap_err();
    assert!(error.to_string().contains("takes messages"), "{error}");
}

#[test]
fn only_bare_text_under_the_plain_profile_is_doubted() {
    let warns = |profile, message: &[u8]| {
        let settings = [("curve", "secp256k1"), ("profile", profile)];
        let messages = column([&examples()[1], message]);
        let columns = [Column::repeated(&[1; 65]), messages.column()];
        Operation::new("recover", &settings).unwrap().warning(&columns).is_some()
    };
    assert!(warns("ethereum", "Grüße,\nBob".as_bytes()));
    assert!(!warns("ethereum", b"\x19Ethereum Signed Message:\n2hi"));
    assert!(!warns("ethereum", &examples()[4]));
    assert!(!warns("ethereum-message", b"hi") && !warns("bitcoin", b"hi"));
}
