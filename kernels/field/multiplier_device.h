// The GPU's field multiplier: the reduction is chosen when the kernel is
// compiled.
#pragma once

#include "field/constants.h"
#include "field/reduce_device.h"

namespace hg {

template <int N, int Field>
struct Multiplier {
  static constexpr Form kPrime = static_cast<Form>(kConstants[u64{Field + kForm} * N]);

  static HG_INLINE Uint<N> reduce(const Uint<2 * N>& t) {
    const Uint<N> m = slot<N>(Field + kModulus);
    Uint<N> low = slice<0, N>(t);
    if constexpr (kPrime == Form::kMontgomery) {
      return add_high_half(divide_by_radix(low, m, slot<N>(Field + kNegInverse).limb[0]), t, m);
    } else if constexpr (kPrime == Form::kSecp256k1) {
      return reduce_secp256k1(t);
    } else if constexpr (kPrime == Form::kP256 || kPrime == Form::kSm2) {
      return reduce_by_additions<kPrime>(t, m);
    } else if constexpr (kPrime == Form::kCurve25519) {
      const Limb top = add_multiple(low, slice<N, N>(t), 38);
      return fold_top_curve25519(low, top);
    } else if constexpr (kPrime == Form::kP521) {
      return reduce_p521<N>(t);
    } else {
      return reduce_sparse<kPrime>(t, m);
    }
  }

  // (a[0] b[0] + a[1] b[1] + ...) over the radix, when that is below the prime. The prime and the
  // b's must add up to less than the radix.
  template <int Terms>
  static HG_INLINE Uint<N> sum_of_products(const Uint<N> (&a)[Terms], const Uint<N> (&b)[Terms]) {
    const Uint<N> m = slot<N>(Field + kModulus);
    return reduce_once(montgomery_sum(a, b, m, slot<N>(Field + kNegInverse).limb[0]), 0, m);
  }

  // Only `b` need be reduced.
  static HG_INLINE Uint<N> multiply_inline(const Uint<N>& a, const Uint<N>& b) {
    if constexpr (kPrime == Form::kMontgomery && kConstants[u64{Field + kBits} * N] < 32 * N) {
      return sum_of_products<1>({a}, {b});
    } else {
      return reduce(product(a, b));
    }
  }

  static HG_CALLED Uint<N> multiply(In<Uint<N>> a, In<Uint<N>> b) { return multiply_inline(a, b); }
  static HG_CALLED Uint<N> square(In<Uint<N>> a) { return reduce(hg::square(a)); }

  // Inlined only where the loop then still fits the instruction cache.
  static HG_INLINE Uint<N> multiply_hot(const Uint<N>& a, const Uint<N>& b) {
    return HG_INLINING > 0 ? multiply_inline(a, b) : multiply(a, b);
  }
  static HG_INLINE Uint<N> square_hot(const Uint<N>& a) {
    return HG_INLINING > 0 ? reduce(hg::square(a)) : square(a);
  }
};

}  // namespace hg
