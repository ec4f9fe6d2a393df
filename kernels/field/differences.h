// Differences of two products with one reduction, where the field has them.
#pragma once

#include "field/element.h"

#ifndef HG_DIFFERENCES
#define HG_DIFFERENCES false
#endif

namespace hg {

template <class F>
constexpr bool kReducesDifferences = false;

// a b - c d, and a b - c^2.
template <bool Inline, class F>
HG_INLINE F product_less_product(const F& a, const F& b, const F& c, const F& d);
template <bool Inline, class F>
HG_INLINE F product_less_square(const F& a, const F& b, const F& c);

#ifndef HG_HOST

// P-521's reduction has no room for a multiple of the prime.
template <int N>
constexpr bool kReducesDifferences<Element<N, kBaseField>> =
    HG_DIFFERENCES && Multiplier<N, kBaseField>::kPrime != Form::kP521;

template <class F, int Wide>
HG_INLINE F reduce_difference(Uint<Wide> left, const Uint<Wide>& right) {
  const Mask is_negative = subtract_from(left, right);
  accumulate_at<F::kLimbs>(left, masked(F::modulus(), is_negative));
  return {F::Products::reduce(left)};
}

template <class F>
HG_CALLED F call_product_less_product(In<F> a, In<F> b, In<F> c, In<F> d) {
  return reduce_difference<F>(product(a.limbs, b.limbs), product(c.limbs, d.limbs));
}

template <class F>
HG_CALLED F call_product_less_square(In<F> a, In<F> b, In<F> c) {
  return reduce_difference<F>(product(a.limbs, b.limbs), square(c.limbs));
}

template <bool Inline, class F>
HG_INLINE F product_less_product(const F& a, const F& b, const F& c, const F& d) {
  return Inline ? reduce_difference<F>(product(a.limbs, b.limbs), product(c.limbs, d.limbs))
                : call_product_less_product<F>(a, b, c, d);
}

template <bool Inline, class F>
HG_INLINE F product_less_square(const F& a, const F& b, const F& c) {
  return Inline ? reduce_difference<F>(product(a.limbs, b.limbs), square(c.limbs))
                : call_product_less_square<F>(a, b, c);
}

#endif

}  // namespace hg
