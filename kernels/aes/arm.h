// What `x86.h` has, by NEON and the AES instructions of ARMv8. A register holds one label.
#pragma once

#include <arm_neon.h>

#include "core/target.h"

#define HG_WIDTH armv8

namespace hg {
inline namespace HG_WIDTH {

using Register = i64 __attribute__((vector_size(16), may_alias));
using OneLabel = Register;

HG_INLINE Register every_word(int word) { return Register(vdupq_n_s32(word)); }
HG_INLINE Register low_half_twice(Register x) { return Register{x[0], x[0]}; }
HG_INLINE Register high_half_twice(Register x) { return Register{x[1], x[1]}; }

template <int Bytes>
HG_INLINE Register shifted_up(Register x) {
  return Register(vextq_u8(vdupq_n_u8(0), uint8x16_t(x), 16 - Bytes));
}

HG_INLINE Register pick_bytes(Register x, Register places) {
  return Register(vqtbl1q_u8(uint8x16_t(x), uint8x16_t(places)));
}

HG_INLINE u32 low_bits_of_halves(Register x) {
  return static_cast<u32>((x[0] & 1) | (x[1] & 1) << 1);
}

// AESE adds its key before the S-box, where x86 adds it last. So it is given a key of zeros.
HG_INLINE uint8x16_t substituted(Register x) { return vaeseq_u8(uint8x16_t(x), vdupq_n_u8(0)); }

HG_INLINE Register aes_round(Register x, Register key) {
  return Register(vaesmcq_u8(substituted(x))) ^ key;
}
HG_INLINE Register last_round(Register x, Register key) { return Register(substituted(x)) ^ key; }

}  // namespace HG_WIDTH
}  // namespace hg
