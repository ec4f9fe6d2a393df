// Constant-time inversion by Bernstein and Yang's division steps, 30 at a time,
// in the variant that starts from delta = 1/2.
#pragma once

#include "limb/uint.h"

namespace hg {

constexpr int kStepBits = 30;
constexpr i32 kStepMask = (1 << kStepBits) - 1;

// A signed number in digits of 30 bits. Only the top digit carries the sign.
template <int N>
struct Signed30 {
  static constexpr int kDigits = (N * kLimbBits + 2) / kStepBits + 1;

  i32 digit[kDigits];

  static HG_INLINE Signed30 of(const Uint<N>& value) {
    const Uint<N + 2> padded = slice<0, N + 2>(value);
    Signed30 result;
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      const int limb = i * kStepBits / kLimbBits;
      const Limb bits =
          funnel_right(padded.limb[limb], padded.limb[limb + 1], i * kStepBits % kLimbBits);
      result.digit[i] = static_cast<i32>(bits & kStepMask);
    }
    return result;
  }

  // For a value in [0, 2^(limb bits * N)).
  HG_INLINE Uint<N> integer() const {
    Uint<N + 2> padded{};
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      const int limb = i * kStepBits / kLimbBits;
      const DoubleLimb bits = DoubleLimb{static_cast<u32>(digit[i])} << (i * kStepBits % kLimbBits);
      padded.limb[limb] |= static_cast<Limb>(bits);
      padded.limb[limb + 1] |= static_cast<Limb>(bits >> kLimbBits);
    }
    return slice<0, N>(padded);
  }

  HG_INLINE i32 sign_mask() const { return digit[kDigits - 1] >> 31; }

  // Adds `m` if this is negative, and then negates under the mask.
  HG_INLINE void lift_and_negate(const Signed30& m, i32 negate) {
    const i32 negative = sign_mask();
    i32 carry = 0;
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      carry += ((digit[i] + (m.digit[i] & negative)) ^ negate) - negate;
      digit[i] = i + 1 < kDigits ? carry & kStepMask : carry;
      carry >>= kStepBits;
    }
  }
};

// What 30 steps do to the pair (f, g), times 2^30.
struct Transition {
  i32 entry[2][2];
};

// `balance` is -(delta + 1/2), so that its sign says whether delta is positive.
HG_INLINE Transition take_steps(i32& balance, u32 f, u32 g) {
  u32 f_row[2] = {1, 0};
  u32 g_row[2] = {0, 1};
#ifdef HG_CUDA
#pragma unroll 10
#endif
  for (int step = 0; step < kStepBits; ++step) {
    const auto positive = static_cast<u32>(balance >> 31);
    const u32 odd = 0 - (g & 1);
    const u32 swap = positive & odd;
    g += ((f ^ positive) - positive) & odd;
    f += g & swap;
    g >>= 1;
    HG_UNROLL
    for (int i = 0; i < 2; ++i) {
      g_row[i] += ((f_row[i] ^ positive) - positive) & odd;
      f_row[i] = (f_row[i] + (g_row[i] & swap)) << 1;
    }
    balance = (balance ^ static_cast<i32>(swap)) - 1;
  }
  return {{{static_cast<i32>(f_row[0]), static_cast<i32>(f_row[1])},
           {static_cast<i32>(g_row[0]), static_cast<i32>(g_row[1])}}};
}

// pair = (transition * pair + m * multiples) / 2^30, which must be exact.
template <int N>
HG_INLINE void apply(const Transition& transition, Signed30<N> (&pair)[2], const Signed30<N>& m,
                     const i32 (&multiples)[2]) {
  constexpr int kDigits = Signed30<N>::kDigits;
  i64 sum[2] = {0, 0};
  HG_UNROLL
  for (int i = 0; i < kDigits; ++i) {
    HG_UNROLL
    for (int r = 0; r < 2; ++r) {
      sum[r] += i64{transition.entry[r][0]} * pair[0].digit[i] +
                i64{transition.entry[r][1]} * pair[1].digit[i] + i64{multiples[r]} * m.digit[i];
      if (i > 0) {
        pair[r].digit[i - 1] = static_cast<i32>(sum[r]) & kStepMask;
      }
      sum[r] >>= kStepBits;
    }
  }
  pair[0].digit[kDigits - 1] = static_cast<i32>(sum[0]);
  pair[1].digit[kDigits - 1] = static_cast<i32>(sum[1]);
}

// 1/value mod an odd prime of `bits` bits, and 0 for 0. `neg_inverse` is
// -1/modulus mod 2^32.
template <int N>
HG_INLINE Uint<N> invert_by_divsteps(const Uint<N>& value, const Uint<N>& modulus, int bits,
                                     u32 neg_inverse) {
  // Wuille's proven bound on the number of steps.
  const int steps = (45907 * bits + 30179) / 19929;
  const auto m = Signed30<N>::of(modulus);
  Signed30<N> remainders[2] = {m, Signed30<N>::of(value)};
  Signed30<N> cofactors[2] = {{}, {{1}}};  // Times `value` they give the remainders; in (-2m, m).
  i32 balance = -1;
  HG_ROLLED
  for (int done = 0; done < steps; done += kStepBits) {
    const Transition transition = take_steps(balance, static_cast<u32>(remainders[0].digit[0]),
                                             static_cast<u32>(remainders[1].digit[0]));
    i32 multiples[2];
    HG_UNROLL
    for (int r = 0; r < 2; ++r) {
      const i32(&row)[2] = transition.entry[r];
      // Count negative cofactors as if m were added, then subtract what clears
      // the low digit.
      const i32 lift = (row[0] & cofactors[0].sign_mask()) + (row[1] & cofactors[1].sign_mask());
      const u32 low = static_cast<u32>(row[0]) * static_cast<u32>(cofactors[0].digit[0]) +
                      static_cast<u32>(row[1]) * static_cast<u32>(cofactors[1].digit[0]);
      multiples[r] =
          lift - static_cast<i32>((static_cast<u32>(lift) - low * neg_inverse) & kStepMask);
    }
    apply(transition, cofactors, m, multiples);
    apply(transition, remainders, m, {0, 0});
  }
  cofactors[0].lift_and_negate(m, remainders[0].sign_mask());
  cofactors[0].lift_and_negate(m, 0);
  return cofactors[0].integer();
}

}  // namespace hg
