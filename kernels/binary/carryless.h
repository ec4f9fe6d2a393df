// Products of polynomials over GF(2).
#pragma once

#include "small/word.h"

#if defined(HG_HOST) && defined(__x86_64__)
#include <wmmintrin.h>
#elif defined(HG_HOST) && defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace hg::binary {

// NVRTC would widen the masked factors first, and spend an addition on their zero high halves.
HG_INLINE u64 wide_product(u32 a, u32 b) {
#ifdef HG_CUDA
  u64 product;
  asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
  return product;
#else
  return u64{a} * b;
#endif
}

// By the integer multiplier, on every fourth bit: a column then sums at most 8 ones, so its
// carries stay in the three bits above it.
HG_INLINE u64 carryless(u32 a, u32 b) {
  u64 product = 0;
  HG_UNROLL
  for (int phase = 0; phase < 4; ++phase) {
    u64 columns = 0;
    HG_UNROLL
    for (int i = 0; i < 4; ++i) {
      columns ^= wide_product(a & (0x11111111U << i), b & (0x11111111U << ((phase - i) & 3)));
    }
    product |= columns & (0x1111111111111111ULL << phase);
  }
  return product;
}

#ifdef HG_HOST

// Each of these adds a × b, of `words` words each, to `product`.
HG_CALLED inline void add_product_portably(Word* product, const Word* a, const Word* b, int words) {
  const auto low = [](Word word) { return static_cast<u32>(word); };
  const auto high = [](Word word) { return static_cast<u32>(word >> 32); };
  for (int i = 0; i < words; ++i) {
    for (int j = 0; j < words; ++j) {
      const u64 lows = carryless(low(a[i]), low(b[j]));
      const u64 highs = carryless(high(a[i]), high(b[j]));
      const u64 middle = carryless(low(a[i]) ^ high(a[i]), low(b[j]) ^ high(b[j])) ^ lows ^ highs;
      product[i + j] ^= lows ^ (middle << 32);
      product[i + j + 1] ^= highs ^ (middle >> 32);
    }
  }
}

#ifdef __x86_64__
__attribute__((target("pclmul"))) inline void add_product_by_clmul(Word* product, const Word* a,
                                                                   const Word* b, int words) {
  const auto load = [](Word word) { return _mm_cvtsi64_si128(static_cast<i64>(word)); };
  __m128i column = _mm_setzero_si128();
  for (int k = 0; k < 2 * words; ++k) {
    for (int i = k < words ? 0 : k - words + 1; i <= k && i < words; ++i) {
      column = _mm_xor_si128(column, _mm_clmulepi64_si128(load(a[i]), load(b[k - i]), 0));
    }
    product[k] ^= static_cast<Word>(_mm_cvtsi128_si64(column));
    column = _mm_srli_si128(column, 8);
  }
}
#elif defined(__aarch64__)
inline void add_product_by_clmul(Word* product, const Word* a, const Word* b, int words) {
  uint64x2_t column = vdupq_n_u64(0);
  for (int k = 0; k < 2 * words; ++k) {
    for (int i = k < words ? 0 : k - words + 1; i <= k && i < words; ++i) {
      column ^= vreinterpretq_u64_p128(vmull_p64(a[i], b[k - i]));
    }
    product[k] ^= column[0];
    column = vextq_u64(column, vdupq_n_u64(0), 1);
  }
}
#endif

#else

// Sets the 2 × Words words of `product`.
template <int Words>
HG_INLINE void karatsuba(Word* product, const Word* a, const Word* b) {
  if constexpr (Words == 1) {
    const u64 both = carryless(a[0], b[0]);
    product[0] = static_cast<Word>(both);
    product[1] = static_cast<Word>(both >> kWordBits);
  } else {
    constexpr int kLow = (Words + 1) / 2;
    constexpr int kHigh = Words - kLow;
    constexpr int kUpper = 2 * kLow;
    karatsuba<kLow>(product, a, b);
    karatsuba<kHigh>(product + kUpper, a + kLow, b + kLow);
    Word a_sum[kLow];
    Word b_sum[kLow];
    HG_UNROLL
    for (int i = 0; i < kLow; ++i) {
      a_sum[i] = a[i] ^ (i < kHigh ? a[kLow + i] : 0);
      b_sum[i] = b[i] ^ (i < kHigh ? b[kLow + i] : 0);
    }
    Word middle[2 * kLow];
    karatsuba<kLow>(middle, a_sum, b_sum);
    HG_UNROLL
    for (int i = 0; i < Words; ++i) {
      middle[i] ^= product[i] ^ (i < 2 * kHigh ? product[kUpper + i] : 0);
    }
    HG_UNROLL
    for (int i = 0; i < Words; ++i) {
      product[kLow + i] ^= middle[i];
    }
  }
}

// Karatsuba's method on more than 8 words would outgrow the instruction cache, so longer numbers
// are cut into equal blocks, and padded to a whole number of them.
HG_INLINE constexpr int blocks_in(int words) { return (words + 7) / 8; }
HG_INLINE constexpr int padded(int words) {
  return (words + blocks_in(words) - 1) / blocks_in(words) * blocks_in(words);
}

// Adds a × b to `product`.
template <int Words>
HG_INLINE void add_product(Word* product, const Word* a, const Word* b) {
  constexpr int kBlock = Words / blocks_in(Words);
  HG_ROLLED
  for (int i = 0; i < Words; i += kBlock) {
    HG_ROLLED
    for (int j = 0; j < Words; j += kBlock) {
      Word part[2 * kBlock];
      karatsuba<kBlock>(part, a + i, b + j);
      HG_UNROLL
      for (int k = 0; k < 2 * kBlock; ++k) {
        product[i + j + k] ^= part[k];
      }
    }
  }
}

#endif

}  // namespace hg::binary
