use hushgrid_circuit::Result;

pub fn bits(value: u128, width: usize) -> Vec<bool> {
    (0..width).map(|bit| value >> bit & 1 == 1).collect()
}

pub fn number(bits: &[bool]) -> u128 {
    bits.iter().rev().fold(0, |sum, &bit| sum << 1 | u128::from(bit))
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, reason: &str) {
    let error = outcome.err().unwrap_or_else(|| panic!("accepted; wanted {reason:?}")).to_string();
    assert!(error.contains(reason), "wanted {reason:?}, got {error:?}");
}
