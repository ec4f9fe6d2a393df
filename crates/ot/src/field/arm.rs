//! Halves multiplied by PMULL.

use std::arch::aarch64::{uint64x2_t, vdupq_n_u64, veorq_u64, vextq_u64, vmull_p64};

use bytemuck::cast;

/// Only code that has found PMULL may make one.
#[derive(Clone, Copy)]
pub(super) struct Vector(uint64x2_t);

/// A trait's method cannot enable the feature, which the intrinsic needs in order to be inlined.
#[inline]
#[target_feature(enable = "aes")]
fn pmull(a: u64, b: u64) -> u128 {
    vmull_p64(a, b)
}

impl std::ops::BitXor for Vector {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: every aarch64 processor has NEON.
        Self(unsafe { veorq_u64(self.0, other.0) })
    }
}

impl super::Halves for Vector {
    #[inline(always)]
    fn from(value: u128) -> Self {
        Self(cast(value))
    }

    #[inline(always)]
    fn value(self) -> u128 {
        cast(self.0)
    }

    #[inline(always)]
    fn product<const WHICH: i32>(self, other: Self) -> Self {
        let (a, b): ([u64; 2], [u64; 2]) = (cast(self.0), cast(other.0));
        // SAFETY: `operations!` is the only user of this type, and checks for the instruction.
        Self(cast(unsafe { pmull(a[WHICH as usize & 1], b[WHICH as usize >> 4]) }))
    }

    #[inline(always)]
    fn raised(self) -> Self {
        // SAFETY: every aarch64 processor has NEON.
        Self(unsafe { vextq_u64::<1>(vdupq_n_u64(0), self.0) })
    }
}
