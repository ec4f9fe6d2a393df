//! The two kinds of shares, and rows of them as bytes.
//!
//! A row has a cell for each of some `widths`, in bytes. Only so many low bytes of a cell count.

use bytemuck::Pod;
use hushgrid_ot::symmetric::mask;

/// `u128`s are shared as a sum, and `u64`s by XOR.
pub(crate) trait Word: Pod + Default + Send + Sync + Into<u128> {
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    /// The low bits of a block.
    fn of(block: u128) -> Self;

    /// Itself or zero, without a branch.
    #[inline]
    fn times(self, bit: bool) -> Self {
        Self::of(self.into() & mask(bit))
    }

    /// Its low `width` bytes.
    #[inline]
    fn cut(self, width: usize) -> Self {
        Self::of(self.into() & u128::MAX >> (128 - 8 * width))
    }
}

impl Word for u128 {
    #[inline]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }

    #[inline]
    fn of(block: u128) -> Self {
        block
    }
}

impl Word for u64 {
    #[inline]
    fn plus(self, other: Self) -> Self {
        self ^ other
    }

    #[inline]
    fn minus(self, other: Self) -> Self {
        self ^ other
    }

    #[inline]
    fn of(block: u128) -> Self {
        block as u64
    }
}

/// Writes `width` bytes of a cell at `at`, and may spoil those after them.
#[inline]
pub(super) fn put(bytes: &mut [u8], at: usize, width: usize, cell: u128) {
    match bytes[at..].first_chunk_mut() {
        Some(whole) => *whole = cell.to_le_bytes(),
        None => bytes[at..][..width].copy_from_slice(&cell.to_le_bytes()[..width]),
    }
}

/// Reads `width` bytes of a cell at `at`. Those above them may be anything.
#[inline]
pub(super) fn get(bytes: &[u8], at: usize, width: usize) -> u128 {
    u128::from_le_bytes(bytes[at..].first_chunk().copied().unwrap_or_else(|| {
        let mut whole = [0; 16];
        whole[..width].copy_from_slice(&bytes[at..][..width]);
        whole
    }))
}

/// Writes a row at the start of `bytes`, and may spoil the rest.
#[inline]
pub(crate) fn pack<W: Word>(widths: &[usize], row: &[W], bytes: &mut [u8]) {
    widths.iter().zip(row).fold(0, |at, (&width, &cell)| {
        put(bytes, at, width, cell.into());
        at + width
    });
}

/// The row at the start of `bytes`.
#[inline]
pub(crate) fn unpack<W: Word>(widths: &[usize], bytes: &[u8]) -> impl Iterator<Item = W> {
    widths
        .iter()
        .scan(0, |at, &width| Some(W::of(get(bytes, std::mem::replace(at, *at + width), width))))
}
