//! Ethereum's prefix for messages, and its other ways of writing a signature's recovery id.

use std::io::Write;

use super::der;
use super::options::Settings;
use crate::plan::{Cell, Plan};
use crate::{Column, SignatureFormat, Status};

pub(super) const COMPACT_BYTES: usize = 64;
/// EIP-155's v is this, plus twice the chain's id, plus the parity of y.
const FIRST_V_WITH_CHAIN: u64 = 35;

impl Settings<'_> {
    /// Under another format, 64 bytes are an r‖s that has lost its v, and must not give a key.
    pub(crate) fn reads_ethereum_forms(&self) -> bool {
        self.format == SignatureFormat::Ethereum && self.curve.has_addresses()
    }
}

/// What EIP-191 puts before each of these messages. It ends in the message's length.
pub(super) fn prefixes(plan: &mut Plan, messages: Column) -> Cell {
    const PREFIX: &str = "\x19Ethereum Signed Message:\n";
    match messages.width() {
        Some(length) => plan.constant(format!("{PREFIX}{length}")),
        None => plan.converted(messages, 0, Status::Fault, |message, prefix| {
            write!(prefix, "{PREFIX}{}", message.len()).is_ok()
        }),
    }
}

/// r‖s‖v with a v of one byte and no chain. It reads EIP-155's v of up to 64 bits, perhaps padded
/// to 32 bytes, and EIP-2098's compact form, which has the parity of y in the top bit of s.
pub(super) fn with_plain_v(cell: &[u8]) -> Option<[u8; COMPACT_BYTES + 1]> {
    let (r_and_s, v) = cell.split_at_checked(COMPACT_BYTES)?;
    let mut plain = [0; COMPACT_BYTES + 1];
    plain[..COMPACT_BYTES].copy_from_slice(r_and_s);
    plain[COMPACT_BYTES] = if v.is_empty() {
        plain[32] &= 0x7f;
        27 + (r_and_s[32] >> 7)
    } else if v.len() > 32 || (v.len() > 1 && der::parse(cell, &mut [0; COMPACT_BYTES]).is_some()) {
        return None;
    } else {
        match v.iter().try_fold(0u64, |v, &byte| Some(v.checked_mul(256)? + u64::from(byte)))? {
            v @ FIRST_V_WITH_CHAIN.. => 27 + ((v - FIRST_V_WITH_CHAIN) % 2) as u8,
            v => v as u8,
        }
    };
    Some(plain)
}

/// The chain has no v for an x above the order, so such a v becomes one that the kernel refuses.
pub(super) fn as_on_chain(mut plain: [u8; COMPACT_BYTES + 1]) -> [u8; COMPACT_BYTES + 1] {
    if !matches!(plain[COMPACT_BYTES], 0 | 1 | 27 | 28) {
        plain[COMPACT_BYTES] = u8::MAX;
    }
    plain
}

/// Whether a cell of 65 bytes needs no rewriting.
pub(super) fn has_plain_v(cell: &[u8]) -> bool {
    u64::from(cell[COMPACT_BYTES]) < FIRST_V_WITH_CHAIN
}
