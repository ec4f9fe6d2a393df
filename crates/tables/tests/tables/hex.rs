//! The hex codec.

use hushgrid_tables::hex::{HexError, decode, encode};

#[test]
fn every_byte_round_trips_in_every_spelling() {
    let bytes: Vec<u8> = (0..=255).collect();
    let text: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let mut encoded = Vec::new();
    encode(&bytes, &mut encoded);
    assert_eq!(encoded, text.as_bytes());
    for spelling in [format!(" 0x{text} "), format!("0X{}", text.to_uppercase()), text] {
        let mut decoded = Vec::new();
        decode(&spelling, &mut decoded).unwrap();
        assert_eq!(decoded, bytes);
    }
}

#[test]
fn only_hex_digits_are_taken() {
    for c in '\0'..='\u{17f}' {
        let mut out = vec![1];
        assert_eq!(decode(&format!("a{c}aa"), &mut out).is_ok(), c.is_ascii_hexdigit(), "{c:?}");
        assert_eq!(out.len(), if c.is_ascii_hexdigit() { 3 } else { 1 });
    }
}

#[test]
fn errors_name_the_cause() {
    assert_eq!(decode("abc", &mut Vec::new()), Err(HexError::OddLength));
    assert_eq!(decode("n/a", &mut Vec::new()), Err(HexError::NotHex));
}

#[test]
fn a_bad_digit_is_found_at_every_place_of_every_length() {
    for length in 1..50 {
        let (bytes, mut digits) =
            (Vec::from_iter((0..length).map(|at: u8| at.wrapping_mul(167))), Vec::new());
        hushgrid_tables::hex::encode(&bytes, &mut digits);
        let mut found = vec![0; bytes.len()];
        assert!(hushgrid_tables::hex::decode_digits(&digits, &mut found).is_ok() && found == bytes);
        for place in 0..digits.len() {
            let damaged = [&digits[..place], b"g", &digits[place + 1..]].concat();
            assert!(hushgrid_tables::hex::decode_digits(&damaged, &mut found).is_err());
        }
    }
}
