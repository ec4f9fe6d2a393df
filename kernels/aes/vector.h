// Labels in a CPU's vector registers, and AES on them.
#pragma once

#include "aes/label.h"

#ifdef __aarch64__
#include "aes/arm.h"
#else
#include "aes/x86.h"
#endif

namespace hg {
inline namespace HG_WIDTH {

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

HG_INLINE OneLabel& as_register(Label* label) { return *reinterpret_cast<OneLabel*>(label); }
HG_INLINE const OneLabel& as_register(const Label* label) {
  return *reinterpret_cast<const OneLabel*>(label);
}

HG_INLINE OneLabel in_low_half(i64 value) { return OneLabel{value, 0}; }

// The labels `part(0)`, `part(1)` and so on.
template <u32 Registers, class Part>
HG_INLINE Labels<Registers> join(const Part& part) {
  return each_register<Registers>([&](u32 i) HG_ALWAYS {
#ifdef __AVX512BW__
    const Register first = _mm512_inserti32x4(_mm512_setzero_si512(), part(4 * i), 0);
    const Register low = _mm512_inserti32x4(first, part(4 * i + 1), 1);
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
  return each_register<Registers>(
      [&](u32 i) HG_ALWAYS { return high_half_twice(x.bits[i]) ^ shifted_up<8>(x.bits[i]); });
}

template <u32 Registers>
HG_INLINE Labels<Registers> if_odd(const Labels<Registers>& condition,
                                   const Labels<Registers>& value) {
  return each_register<Registers>(
      [&](u32 i) HG_ALWAYS { return -(low_half_twice(condition.bits[i]) & 1) & value.bits[i]; });
}

HG_INLINE Register load(const Label* place) {
  Register bits;
  __builtin_memcpy(&bits, place, sizeof bits);
  return bits;
}

HG_INLINE void store(Label* place, Register bits) { __builtin_memcpy(place, &bits, sizeof bits); }

}  // namespace HG_WIDTH
}  // namespace hg
