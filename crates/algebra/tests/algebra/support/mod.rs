//! Engines, seeded inputs and oracles.

pub mod engines;
pub mod model;
pub mod openssl;
pub mod pairing_peers;

use hushgrid_algebra::{ColumnBuf, Curve, Rows, Status, Strength};
pub use hushgrid_testkit::skip;
use num_bigint::BigUint;

pub use engines::{CPU, GPU, on_every_engine};

pub fn curve(name: &str) -> Curve {
    Curve::lookup(name, Strength::AllowInsecure).unwrap()
}

pub fn column<T: AsRef<[u8]>>(cells: impl IntoIterator<Item = T>) -> ColumnBuf {
    cells.into_iter().collect()
}

/// Hex digits of any count, with or without `0x`.
pub fn bytes(digits: &str) -> Vec<u8> {
    let digits = digits.trim_start_matches("0x");
    hex::decode(format!("{}{digits}", "0".repeat(digits.len() % 2))).unwrap()
}

pub fn padded(value: &BigUint, length: usize) -> Vec<u8> {
    let digits = value.to_bytes_be();
    [vec![0; length.saturating_sub(digits.len())], digits].concat()
}

pub type Verdict = Result<Vec<u8>, Status>;

pub fn verdicts(rows: &Rows) -> Vec<Verdict> {
    (0..rows.len()).map(|row| rows.get(row).map(Vec::from).ok_or(rows.status(row))).collect()
}

pub fn statuses(rows: &Rows) -> Vec<Status> {
    (0..rows.len()).map(|row| rows.status(row)).collect()
}

pub fn cells(rows: &Rows) -> Vec<Vec<u8>> {
    verdicts(rows).into_iter().map(Result::unwrap).collect()
}

#[track_caller]
pub fn assert_verdicts(rows: &Rows, expected: impl IntoIterator<Item = Verdict>) {
    let show = |verdict: Verdict| verdict.map(hex::encode);
    let expected: Vec<_> = expected.into_iter().collect();
    assert_eq!(rows.len(), expected.len());
    for (row, (found, expected)) in verdicts(rows).into_iter().zip(expected).enumerate() {
        assert_eq!(show(found), show(expected), "row {row}");
    }
}

#[track_caller]
pub fn assert_cells<T: AsRef<[u8]>>(rows: &Rows, expected: impl IntoIterator<Item = T>) {
    assert_verdicts(rows, expected.into_iter().map(|cell| Ok(cell.as_ref().to_vec())));
}

/// SplitMix64.
pub struct Seeded(pub u64);

impl Seeded {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    }

    pub fn bytes(&mut self, length: usize) -> Vec<u8> {
        (0..length).map(|_| self.next() as u8).collect()
    }

    pub fn arrays<const N: usize>(&mut self, count: usize) -> Vec<[u8; N]> {
        (0..count).map(|_| self.bytes(N).try_into().unwrap()).collect()
    }

    pub fn below(&mut self, bound: &BigUint) -> BigUint {
        BigUint::from_bytes_be(&self.bytes(80)) % bound
    }

    /// Words of all zeros and all ones, which make long carries.
    pub fn carry_prone(&mut self, bound: &BigUint) -> BigUint {
        let mut word =
            || [0, 0, 1, u32::MAX, u32::MAX, u32::MAX - 1, 1 << 31][self.next() as usize % 7];
        BigUint::new((0..bound.bits().div_ceil(32)).map(|_| word()).collect()) % bound
    }
}
