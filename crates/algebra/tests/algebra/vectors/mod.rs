//! Public test vectors, from the folder `shared/vectors` beside the checkout or `HUSHGRID_VECTORS`.

mod botan;
mod curve25519;
mod nist;
mod others;
mod pairings;

use std::collections::HashMap;

use hushgrid_algebra::Hash;
use hushgrid_testkit::vectors as read_bytes;

use crate::support::bytes;

fn read(name: &str) -> Option<String> {
    read_bytes(name).map(|content| String::from_utf8(content).unwrap())
}

fn read_json(name: &str) -> Option<serde_json::Value> {
    read(name).map(|text| serde_json::from_str(&text).unwrap())
}

fn json_bytes(value: &serde_json::Value) -> Vec<u8> {
    bytes(value.as_str().unwrap())
}

#[derive(Clone, Default)]
struct Record(HashMap<String, String>);

impl Record {
    fn text(&self, key: &str) -> &str {
        &self.0[key]
    }

    fn bytes(&self, key: &str) -> Vec<u8> {
        bytes(self.text(key))
    }
}

/// Lines of `key = value`, where a value lasts until it is set again and `last_key` ends a record.
/// A `[heading]` is the value of `section`.
fn records(text: &str, last_key: &str) -> Vec<Record> {
    let (mut record, mut records) = (Record::default(), vec![]);
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.starts_with('#') && !line.starts_with("[B.4"))
    {
        if let Some(heading) = line.strip_prefix('[') {
            record.0.insert("section".into(), heading.trim_end_matches(']').into());
        } else if let Some((key, value)) = line.split_once('=') {
            record.0.insert(key.trim().into(), value.trim().into());
            if key.trim() == last_key {
                records.push(record.clone());
            }
        }
    }
    records
}

/// SHA-1 is not offered, so its cases go in as digests.
fn hash_or_digest(hash: &str, message: Vec<u8>) -> (Option<Hash>, Vec<u8>) {
    match hash {
        "SHA-1" => (
            None,
            ring::digest::digest(&ring::digest::SHA1_FOR_LEGACY_USE_ONLY, &message).as_ref().into(),
        ),
        _ => (hash.parse().ok(), message),
    }
}
