// The instructions that `vector.h` needs, in the widest registers that the compiler's flags allow.
// Each works on every label of a register by itself.
#pragma once

#include <immintrin.h>

#include "core/target.h"

namespace hg {

// This header is compiled once for each width, into one program, so each gets its own names.
#ifdef __AVX512BW__
#define HG_WIDTH vaes512
inline namespace HG_WIDTH {
using Register = __m512i;
#define HG_VECTOR(operation) _mm512_##operation
#elif defined(__VAES__)
#define HG_WIDTH vaes256
inline namespace HG_WIDTH {
using Register = __m256i;
#define HG_VECTOR(operation) _mm256_##operation
#else
#define HG_WIDTH aesni
inline namespace HG_WIDTH {
using Register = __m128i;
#define HG_VECTOR(operation) _mm_##operation
#define _mm_bslli_epi128 _mm_bslli_si128
#endif

using OneLabel = __m128i;

HG_INLINE Register every_word(int word) { return HG_VECTOR(set1_epi32)(word); }
HG_INLINE Register low_half_twice(Register x) { return HG_VECTOR(unpacklo_epi64)(x, x); }
HG_INLINE Register high_half_twice(Register x) { return HG_VECTOR(unpackhi_epi64)(x, x); }

template <int Bytes>
HG_INLINE Register shifted_up(Register x) {
  return HG_VECTOR(bslli_epi128)(x, Bytes);
}

HG_INLINE Register pick_bytes(Register x, Register places) {
  return HG_VECTOR(shuffle_epi8)(x, places);
}

// The low bit of each half of each label.
HG_INLINE u32 low_bits_of_halves(Register x) {
  const Register top = HG_VECTOR(slli_epi64)(x, 63);
#ifdef __AVX512BW__
  return _mm512_test_epi64_mask(top, top);
#elif defined(__VAES__)
  return _mm256_movemask_pd(_mm256_castsi256_pd(top));
#else
  return _mm_movemask_pd(_mm_castsi128_pd(top));
#endif
}

#ifdef __VAES__
HG_INLINE Register aes_round(Register x, Register key) { return HG_VECTOR(aesenc_epi128)(x, key); }
HG_INLINE Register last_round(Register x, Register key) {
  return HG_VECTOR(aesenclast_epi128)(x, key);
}
#else
HG_INLINE Register aes_round(Register x, Register key) { return _mm_aesenc_si128(x, key); }
HG_INLINE Register last_round(Register x, Register key) { return _mm_aesenclast_si128(x, key); }
#endif

}  // namespace HG_WIDTH
}  // namespace hg
