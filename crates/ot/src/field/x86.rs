//! Halves multiplied by PCLMULQDQ.

use std::arch::x86_64::{__m128i, _mm_clmulepi64_si128, _mm_slli_si128, _mm_xor_si128};

/// Only code that has found PCLMULQDQ may make one.
#[derive(Clone, Copy)]
pub(super) struct Vector(__m128i);

impl std::ops::BitXor for Vector {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        // SAFETY: every x86-64 processor has SSE2.
        Self(unsafe { _mm_xor_si128(self.0, other.0) })
    }
}

impl super::Halves for Vector {
    #[inline(always)]
    fn from(value: u128) -> Self {
        Self(bytemuck::cast(value))
    }

    #[inline(always)]
    fn value(self) -> u128 {
        bytemuck::cast(self.0)
    }

    #[inline(always)]
    fn product<const WHICH: i32>(self, other: Self) -> Self {
        // SAFETY: `operations!` is the only user of this type, and checks for the instruction.
        Self(unsafe { _mm_clmulepi64_si128::<WHICH>(self.0, other.0) })
    }

    #[inline(always)]
    fn raised(self) -> Self {
        // SAFETY: every x86-64 processor has SSE2.
        Self(unsafe { _mm_slli_si128::<8>(self.0) })
    }
}
