//! Transactions, tokens and proofs, and the files that they are checked against.

use std::sync::LazyLock;

use hushgrid_algebra::{Column, Result};
use hushgrid_operations::Operation;

use crate::{ENGINE, Parser, files};

const TOKEN_KEYS: &[u8] = include_bytes!("../../../examples/token-keys.json");
const GROTH16_KEY: &[u8] = include_bytes!("../../../examples/groth16/key-bn128.json");
const PUBLIC_INPUTS: &[u8] = br#"["33", "7"]"#;

pub(crate) const PARSERS: &[Parser] = &[
    Parser {
        name: "transaction",
        feed: |bytes| passes(&SENDERS, &[bytes]),
        seeds: || {
            let rows = include_str!("../../../examples/transactions.csv").lines();
            rows.filter_map(|row| hex::decode(row.split_once(",0x")?.1).ok()).collect()
        },
        quick_rounds: 2000,
    },
    Parser {
        name: "token",
        feed: |bytes| passes(&TOKENS, &[bytes]),
        seeds: || vec![token()],
        quick_rounds: 1000,
    },
    Parser {
        name: "jwk-set",
        feed: |bytes| tokens_under(bytes).is_ok_and(|verify| passes(&verify, &[&token()])),
        seeds: files!["examples/token-keys.json"],
        quick_rounds: 500,
    },
    Parser {
        name: "groth16-proof",
        feed: |bytes| passes(&PROOFS, &[bytes, PUBLIC_INPUTS]),
        seeds: || vec![proof()],
        quick_rounds: 300,
    },
    Parser {
        name: "groth16-key",
        feed: |bytes| {
            proofs_under(bytes).is_ok_and(|verify| passes(&verify, &[&proof(), PUBLIC_INPUTS]))
        },
        seeds: files!["examples/groth16/key-bn128.json"],
        quick_rounds: 200,
    },
];

static SENDERS: LazyLock<Operation> = LazyLock::new(|| {
    Operation::new("recover", &[("profile", "ethereum-transaction")]).expect("an operation")
});
static TOKENS: LazyLock<Operation> = LazyLock::new(|| tokens_under(TOKEN_KEYS).expect("good keys"));
static PROOFS: LazyLock<Operation> =
    LazyLock::new(|| proofs_under(GROTH16_KEY).expect("a good key"));

fn tokens_under(keys: &[u8]) -> Result<Operation> {
    Operation::new("verify", &[("profile", "jwt"), ("key-hex", &hex::encode(keys))])
}

fn proofs_under(key: &[u8]) -> Result<Operation> {
    Operation::new("groth16-verify", &[("key-hex", &hex::encode(key))])
}

fn passes(operation: &Operation, cells: &[&[u8]]) -> bool {
    let columns = Vec::from_iter(cells.iter().map(|cell| Column::repeated(cell)));
    operation.run(&ENGINE, &columns).is_ok_and(|rows| rows[0].all_ok())
}

fn token() -> Vec<u8> {
    let row = include_str!("../../../examples/tokens.csv").lines().nth(1);
    row.and_then(|row| row.split(',').next()).expect("a first token").into()
}

fn proof() -> Vec<u8> {
    let rows = include_str!("../../../examples/groth16/proofs-bn128.jsonl");
    let proof =
        rows.strip_prefix(r#"{"proof": "#).and_then(|rest| rest.split_inclusive('}').next());
    proof.expect("a first proof").into()
}
