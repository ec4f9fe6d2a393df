// Gallant, Lambert and Vanstone's split of a scalar into two halves, k = k0 +
// k1 * lambda, on curves where lambda * (x, y) = (beta * x, y).
#pragma once

#include "curve/weierstrass.h"

namespace hg {

template <int N>
struct Halves {
  SignedOdd<N> half[2];
};

// Subtracts a nearby lattice vector c0 * v0 + c1 * v1 from (k, 0). The lattice
// has odd determinant, so rounding each c to the right parity makes both halves
// odd.
template <int N>
HG_CALLED Halves<N> split_scalar(In<Uint<N>> k) {
  Uint<N> halves[2] = {k, {}};
  HG_ROLLED
  for (int i = 0; i < 2; ++i) {
    const int other = kSplitBasis + 2 * (1 - i);
    const Limb parity = (~k.limb[0] & slot<N>(other + 1).limb[0]) ^ slot<N>(other).limb[0];
    Uint<N> c = slice<N, N>(product(k, slot<N>(kSplitRounders + i)));
    add_to(c, Uint<N>{{(c.limb[0] ^ parity) & 1}});
    HG_UNROLL
    for (int j = 0; j < 2; ++j) {
      subtract_from(halves[j], slice<0, N>(product(c, slot<N>(kSplitBasis + 2 * i + j))));
    }
  }
  Halves<N> result;
  HG_UNROLL
  for (int j = 0; j < 2; ++j) {
    const Mask negative = mask_of_bit(halves[j].limb[N - 1] >> (kLimbBits - 1));
    result.half[j] = {select(negative, difference(Uint<N>{}, halves[j]), halves[j]), negative};
  }
  return result;
}

// For a public k, the shortest halves that rounding gives, in two's complement.
template <int N, int Half>
HG_INLINE void split_nearest_var(const Uint<N>& k, Uint<Half> (&halves)[2]) {
  // The rounders are rounded down, which matters less for the smaller of k and -k.
  const Uint<N> opposite = difference(Element<N, kScalarField>::modulus(), k);
  const Mask is_negated = is_less(opposite, k);
  const Uint<N> smaller = select(is_negated, opposite, k);
  Uint<Half> rest[2] = {slice<0, Half>(smaller), {}};
  HG_ROLLED
  for (int i = 0; i < 2; ++i) {
    const Uint<2 * N> scaled = product(smaller, slot<N>(kSplitRounders + i));
    const auto c = sum(slice<N, Half>(scaled), Uint<Half>{{scaled.limb[N - 1] >> (kLimbBits - 1)}});
    HG_UNROLL
    for (int j = 0; j < 2; ++j) {
      const auto coordinate = slice<0, Half>(slot<N>(kSplitBasis + 2 * i + j));
      subtract_from(rest[j], slice<0, Half>(product(c, coordinate)));
    }
  }
  HG_UNROLL
  for (int j = 0; j < 2; ++j) {
    halves[j] = select(is_negated, difference(Uint<Half>{}, rest[j]), rest[j]);
  }
}

template <class Entry>
HG_INLINE Entry times_lambda(const Entry& p) {
  return {p.x * decltype(p.x)::in_slot(kBeta), p.y};
}

}  // namespace hg
