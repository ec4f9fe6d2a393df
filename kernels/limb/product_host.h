// Products on the CPU, row by row. `Rows` supplies the instructions: Portable
// here, or Adx.
#pragma once

#include "limb/uint.h"

namespace hg {

struct Portable {
  // sum += a * b. Returns the limb that overflows.
  template <int N>
  static HG_INLINE Limb add_multiple(Uint<N>& sum, const Uint<N>& a, Limb b) {
    Limb carry = 0;
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      const DoubleLimb step = DoubleLimb{a.limb[i]} * b + sum.limb[i] + carry;
      sum.limb[i] = static_cast<Limb>(step);
      carry = static_cast<Limb>(step >> kLimbBits);
    }
    return carry;
  }
};

// sum = (sum + a * b) >> 64. Returns the limb that was shifted out.
template <class Rows, int N>
HG_INLINE Limb add_multiple_and_shift(Uint<N>& sum, const Uint<N>& a, Limb b) {
  const Limb top = Rows::add_multiple(sum, a, b);
  const Limb lowest = sum.limb[0];
  sum = slice<1, N>(sum);
  sum.limb[N - 1] = top;
  return lowest;
}

template <class Rows = Portable, int N>
HG_INLINE Uint<2 * N> product(const Uint<N>& a, const Uint<N>& b) {
  Uint<2 * N> result;
  Uint<N> sum{};
  HG_UNROLL
  for (int row = 0; row < N; ++row) {
    result.limb[row] = add_multiple_and_shift<Rows>(sum, a, b.limb[row]);
  }
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    result.limb[N + i] = sum.limb[i];
  }
  return result;
}

// low / 2^(64N) mod m, as a value of at most m. `neg_inverse` is -1/m mod 2^64.
template <class Rows, int N>
HG_INLINE Uint<N> divide_by_radix(Uint<N> low, const Uint<N>& m, Limb neg_inverse) {
  HG_UNROLL
  for (int row = 0; row < N; ++row) {
    add_multiple_and_shift<Rows>(low, m, low.limb[0] * neg_inverse);
  }
  return low;
}

}  // namespace hg
