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

// For 2^521 - 1, and t below 2^1042 - 2^521. One more than the sum of t's halves reaches bit 521
// exactly when the prime must be subtracted, and the one is taken back otherwise.
template <int N>
HG_INLINE Uint<N> reduce_p521(const Uint<2 * N>& t) {
  constexpr int kTopBits = 521 % kLimbBits;
  constexpr Limb kTopMask = (Limb{1} << kTopBits) - 1;
  // Subtracting the complement of the high half adds that half and one.
  Uint<N> complement = shift_right(slice<N - 1, N>(t), kTopBits);
  HG_UNROLL
  for (Limb& limb : complement.limb) {
    limb = ~limb;
  }
  Uint<N> total = slice<0, N>(t);
  total.limb[N - 1] &= kTopMask;
  subtract_from(total, complement);
  const Limb take_back = (total.limb[N - 1] >> kTopBits) ^ 1;
  total.limb[N - 1] &= kTopMask;
  return difference(total, Uint<N>{{take_back}});
}

}  // namespace hg
