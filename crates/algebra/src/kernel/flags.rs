//! The bits of a batch's flags. kernels/core/flags.h says what they mean.

pub(crate) const SECRET_DATA: u32 = 1 << 0;
pub(crate) const SCALAR_IS_KEY: u32 = 1 << 1;
pub(crate) const LOW_S: u32 = 1 << 2;
pub(crate) const FINITE: u32 = 1 << 3;
pub(crate) const APPEND_ROW: u32 = 1 << 4;
pub(crate) const SM2_SCHEME: u32 = 1 << 5;
pub(crate) const ANY_ORDER: u32 = 1 << 6;

pub(crate) const fn mode(mode: u8) -> u32 {
    (mode as u32) << 8
}

pub(crate) const fn table_window(table: usize, width: u32) -> u32 {
    width << (16 + 8 * table)
}

pub(crate) const fn when(condition: bool, flag: u32) -> u32 {
    if condition { flag } else { 0 }
}

// Sec1Mode in kernels/curve/sec1.h.
pub(crate) const UNCOMPRESSED: u32 = mode(0);
pub(crate) const COMPRESSED: u32 = mode(1);
pub(crate) const X_ONLY: u32 = mode(2);

// Mode25519 in kernels/curve/codec25519.h.
pub(crate) const EDWARDS_Y: u32 = mode(0);
pub(crate) const RISTRETTO: u32 = mode(1);
pub(crate) const MONTGOMERY_U: u32 = mode(2);
pub(crate) const STRICT_RULES: u32 = mode(3);
pub(crate) const ZIP215_RULES: u32 = mode(4);

// PairingMode in kernels/pairing/codec.h. The others are those of `Encoding`.
pub(crate) const AS_LIMBS: u32 = mode(4);
