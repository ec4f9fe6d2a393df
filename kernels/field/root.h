// Square roots in the base field, in constant time.
#pragma once

#include "core/pack.h"
#include "field/root_power.h"

#if HG_FLOATING
#include "field/floating.h"
#endif

namespace hg {

template <class F>
HG_INLINE F root_power(const F& a) {
#ifdef HG_OCTETS
  return SharedRoots::power_of(a);
#elif HG_FLOATING
  using floating::Factor;
  return canonical(raise_for_root<Factor>(Factor::of(a)).value);
#else
  return raise_for_root<F>(a);
#endif
}

// A square root of `a` if it has one, by Tonelli and Shanks. The caller checks
// by squaring.
template <class F>
HG_INLINE F root_candidate(const F& a) {
  const F power = root_power<F>(a);
  F root = power * a;
  if (F::two_adicity() == 1) {
    return root;
  }
  F error = power * root;  // root^2 = a * error, and each round halves the error's order.
  F unity = F::own(kRootOfUnity);
  HG_ROLLED
  for (int order = F::two_adicity(); order > 1; --order) {
    F sign = error;
    HG_ROLLED
    for (int i = 2; i < order; ++i) {
      sign = sign.squared();
    }
    const Mask keep = sign.equals(F::one());
    root = select(keep, root, root * unity);
    unity = unity.squared();
    error = select(keep, error, error * unity);
  }
  return root;
}

template <class F>
struct RatioRoot {
  F root;
  Mask is_square;
};

// The root of above/below, or of Z times that if it is no square, for a prime that is 3 mod 4. The
// slot holds a root of -Z. One power and no inversion.
template <int N>
HG_INLINE RatioRoot<Element<N, kBaseField>> root_of_ratio(const Element<N, kBaseField>& above,
                                                          const Element<N, kBaseField>& below,
                                                          int /*z_slot*/, int root_slot) {
  using F = Element<N, kBaseField>;
  const F both = above * below;
  const F root = root_power<F>(both * below.squared()) * both;
  const Mask is_square = (root.squared() * below).equals(above);
  return {select(is_square, root, root * F::in_slot(root_slot)), is_square};
}

}  // namespace hg
