// Square roots in Fp2 from two powers in Fp, in constant time.
#pragma once

#include "field/root.h"
#include "tower/fp2.h"

namespace hg {

// The root of w/n, given a root of the norm of w. With d = (w0 + that root)/2, one of its parts is
// the root of d/n or of -d/n, and the power that finds it also gives the inverse that the other
// needs.
template <int N, class F = Element<N, kBaseField>>
HG_INLINE Fp2<N> root_from_norm(const Fp2<N>& w, const F& n, const F& norm_root) {
  F d = (w.c0 + norm_root).half();
  d = select(d.is_zero(), w.c0, d);
  const F power = root_power<F>(d * n);
  const F first = power * d;
  const F second = (power * w.c1).half();
  return select((first.squared() * n).equals(d), Fp2<N>{first, second}, Fp2<N>{-second, first});
}

// A square root of `a` if it has one. The caller checks by squaring.
template <int N>
HG_CALLED Fp2<N> root_candidate(const Fp2<N>& a) {
  return root_from_norm(a, Fp2<N>::Base::one(), root_candidate(a.norm()));
}

// As in the base field. An element is a square exactly when its norm is.
template <int N>
HG_INLINE RatioRoot<Fp2<N>> root_of_ratio(const Fp2<N>& above, const Fp2<N>& below, int z_slot,
                                          int root_slot) {
  const Fp2<N> w = above * below.conjugate();
  const auto norm = w.norm();
  const auto root = root_candidate(norm);
  const Mask is_square = root.squared().equals(norm);
  return {root_from_norm(select(is_square, w, w * Fp2<N>::in_slot(z_slot)), below.norm(),
                         select(is_square, root, root * Fp2<N>::in_slot(root_slot).c0)),
          is_square};
}

}  // namespace hg
