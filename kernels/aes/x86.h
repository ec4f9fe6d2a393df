// Labels in the widest vector registers that the compiler's flags allow, and AES on them.
#pragma once

#include <immintrin.h>

#include "aes/label.h"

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

#define HG_ALWAYS __attribute__((always_inline))

constexpr u32 kRegisterLabels = sizeof(Register) / sizeof(Label);

template <u32 Registers>
struct Labels {
  Register bits[Registers];
};

template <u32 Registers, class Make>
HG_INLINE Labels<Registers> each_register(const Make& make) {
  Labels<Registers> labels;
  HG_UNROLL
  for (u32 i = 0; i < Registers; ++i) {
    labels.bits[i] = make(i);
  }
  return labels;
}

HG_INLINE __m128i& as_register(Label* label) { return *reinterpret_cast<__m128i*>(label); }
HG_INLINE const __m128i& as_register(const Label* label) {
  return *reinterpret_cast<const __m128i*>(label);
}

// The labels `part(0)`, `part(1)` and so on.
template <u32 Registers, class Part>
HG_INLINE Labels<Registers> join(const Part& part) {
  return each_register<Registers>([&](u32 i) HG_ALWAYS {
#ifdef __AVX512BW__
    const Register low =
        _mm512_inserti32x4(_mm512_zextsi128_si512(part(4 * i)), part(4 * i + 1), 1);
    return _mm512_inserti32x4(_mm512_inserti32x4(low, part(4 * i + 2), 2), part(4 * i + 3), 3);
#elif defined(__VAES__)
    return _mm256_set_m128i(part(2 * i + 1), part(2 * i));
#else
    return part(i);
#endif
  });
}

template <u32 Registers>
HG_INLINE Labels<Registers> broadcast(Label label) {
  return join<Registers>([&](u32) HG_ALWAYS { return as_register(&label); });
}

template <u32 Registers>
HG_INLINE Labels<Registers> operator^(const Labels<Registers>& a, const Labels<Registers>& b) {
  return each_register<Registers>([&](u32 i) HG_ALWAYS { return a.bits[i] ^ b.bits[i]; });
}

template <u32 Registers>
HG_INLINE Labels<Registers> sigma(const Labels<Registers>& x) {
  return each_register<Registers>([&](u32 i) HG_ALWAYS {
    return HG_VECTOR(unpackhi_epi64)(x.bits[i], x.bits[i]) ^ HG_VECTOR(bslli_epi128)(x.bits[i], 8);
  });
}

template <u32 Registers>
HG_INLINE Labels<Registers> if_odd(const Labels<Registers>& condition,
                                   const Labels<Registers>& value) {
  return each_register<Registers>([&](u32 i) HG_ALWAYS {
    return -(HG_VECTOR(unpacklo_epi64)(condition.bits[i], condition.bits[i]) & 1) & value.bits[i];
  });
}

HG_INLINE Register load(const Label* place) {
  Register bits;
  __builtin_memcpy(&bits, place, sizeof bits);
  return bits;
}

HG_INLINE void store(Label* place, Register bits) { __builtin_memcpy(place, &bits, sizeof bits); }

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
