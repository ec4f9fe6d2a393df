//! Hex as users write it: either case, with or without `0x`, spaces around it ignored.
//!
//! Cells may hold secret keys, so digits are converted by arithmetic, with no table look-up or
//! branch on their values. That also lets the compiler use vector instructions.

/// Why a cell is not the hex that was wanted. The message is short enough for a `status` column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum HexError {
    /// A character is no hex digit.
    #[error("not hex")]
    NotHex,
    /// The digits do not make whole bytes.
    #[error("odd number of hex digits")]
    OddLength,
}

/// Appends the bytes that `text` spells to `out`, which is left as it was on error.
pub fn decode(text: &str, out: &mut Vec<u8>) -> Result<(), HexError> {
    let digits = digits(text)?;
    let start = out.len();
    out.resize(start + digits.len() / 2, 0);
    decode_digits(digits, &mut out[start..]).inspect_err(|_| out.truncate(start))
}

/// Appends `bytes` to `out` in lower case, without `0x`.
pub fn encode(bytes: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    for (pair, byte) in out[start..].chunks_exact_mut(2).zip(bytes) {
        pair[0] = digit(byte >> 4);
        pair[1] = digit(byte & 15);
    }
}

pub(crate) fn digit(nibble: u8) -> u8 {
    let letter_mask = (9u8.wrapping_sub(nibble) as i8 >> 7) as u8;
    nibble + b'0' + (letter_mask & (b'a' - b'9' - 1))
}

/// The cell without its `0x`, if it has one.
#[inline]
pub fn without_prefix(cell: &[u8]) -> &[u8] {
    match cell {
        // One comparison of both bytes, so that a leading zero digit takes no branch of its own.
        [zero, x, rest @ ..] if u16::from_be_bytes([*zero, x | 0x20]) == 0x3078 => rest,
        all => all,
    }
}

fn digits(text: &str) -> Result<&[u8], HexError> {
    let digits = without_prefix(text.trim().as_bytes());
    if digits.len().is_multiple_of(2) {
        return Ok(digits);
    }
    // A complaint about length would mislead when the cell is not hex at all.
    Err(if all_hex(digits) { HexError::OddLength } else { HexError::NotHex })
}

#[inline(always)]
fn all_hex(digits: &[u8]) -> bool {
    // Each term is zero for a digit of its own kind.
    let excess = |c: u8| {
        c.wrapping_sub(b'0').saturating_sub(9).min((c | 0x20).wrapping_sub(b'a').saturating_sub(5))
    };
    digits.iter().fold(0, |any, &c| any | excess(c)) == 0
}

/// Fills `out` from exactly twice as many bare digits.
#[inline]
pub fn decode_digits(digits: &[u8], out: &mut [u8]) -> Result<(), HexError> {
    const BLOCK: usize = 16;
    assert_eq!(digits.len(), 2 * out.len());
    let mut is_hex = true;
    if let Some(last) = out.len().checked_sub(BLOCK) {
        // The last block overlaps the one before it, so that no digits are left to be done singly.
        for at in (0..last).step_by(BLOCK).chain([last]) {
            is_hex &= decode_block(&digits[2 * at..][..2 * BLOCK], &mut out[at..][..BLOCK]);
        }
    } else {
        is_hex = decode_block(digits, out);
    }
    if is_hex { Ok(()) } else { Err(HexError::NotHex) }
}

#[inline(always)]
fn decode_block(digits: &[u8], out: &mut [u8]) -> bool {
    for (byte, &pair) in out.iter_mut().zip(digits.as_chunks().0) {
        let pair = u16::from_le_bytes(pair);
        // Bit 6 is set in letters only, whose low four bits are 9 short of their value.
        let nibbles = (pair & 0x0f0f) + 9 * ((pair >> 6) & 0x0101);
        *byte = ((nibbles << 4) | (nibbles >> 8)) as u8;
    }
    all_hex(digits)
}
