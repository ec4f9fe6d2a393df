// The steps of reduction that every target shares. Each takes the product of
// any N-limb integer with a reduced one, and returns a fully reduced value.
#pragma once

#include "limb/product.h"

namespace hg {

constexpr int kLimbs256 = 256 / kLimbBits;

// Finishes Montgomery's reduction of t, given its low half divided by the
// radix.
template <int N>
HG_INLINE Uint<N> add_high_half(Uint<N> divided, const Uint<2 * N>& t, const Uint<N>& m) {
  const Limb carry = add_to(divided, slice<N, N>(t));
  return reduce_once(divided, carry, m);
}

// (top, low) mod 2^256 - c, given (top + 1) * c. The extra c overflows exactly
// when the value needs one more subtraction of the prime, and is taken back
// otherwise.
HG_INLINE Uint<kLimbs256> fold_top_secp256k1(Uint<kLimbs256> low, const Uint<kLimbs256>& folded,
                                             const Uint<kLimbs256>& c) {
  const Mask take_back = add_to(low, folded, ~Limb{0});
  return difference(low, masked(c, take_back));
}

// (top, low) mod 2^255 - 19, for top < 2^16, by the same method.
HG_INLINE Uint<kLimbs256> fold_top_curve25519(Uint<kLimbs256> low, Limb top) {
  constexpr Limb kBelowTopBit = ~Limb{0} >> 1;
  Limb& last = low.limb[kLimbs256 - 1];
  const Limb excess = funnel_right(last, top, kLimbBits - 1);
  last &= kBelowTopBit;
  add_to(low, Uint<kLimbs256>{{19 * excess + 19}});
  const Mask take_back = (last >> (kLimbBits - 1)) - 1;
  last &= kBelowTopBit;
  return difference(low, Uint<kLimbs256>{{take_back & 19}});
}

// For 2^521 - 1, and t below 2^1042 - 2^521.
template <int N>
HG_INLINE Uint<N> reduce_p521(const Uint<2 * N>& t, const Uint<N>& m) {
  Uint<N> sum = slice<0, N>(t);
  sum.limb[N - 1] &= (Limb{1} << (521 % kLimbBits)) - 1;
  add_to(sum, shift_right(slice<N - 1, N>(t), 521 % kLimbBits));
  return reduce_once(sum, 0, m);
}

}  // namespace hg
