// Additions for any two points, which branch around the rare cases and so take public points only.
#pragma once

#include "curve/group.h"

namespace hg {

template <class G>
HG_CALLED void add_var(typename G::Point& sum, const typename G::Point& q) {
  if constexpr (!G::kMaySplit) {
    sum = G::add(sum, q);
  } else if (sum.z.is_zero() != 0) {
    sum = q;
  } else if (q.z.is_zero() == 0) {
    // As in Weierstrass::add, q is affine on an isomorphic curve.
    const auto zz = q.z.squared();
    sum = G::add_entry({sum.x * zz, sum.y * zz * q.z, sum.z}, {q.x, q.y});
    sum.z = sum.z * q.z;
    if ((sum.z.is_zero() & sum.x.is_zero()) != 0) {
      sum = G::doubled(q, 1);
    }
  }
}

// The copy keeps the running sum's address to itself, so that the GPU can hold it in registers.
template <class G>
HG_INLINE typename G::Point add_entry_var(const typename G::Point& p, const typename G::Entry& q) {
  if constexpr (G::kMaySplit) {
    if (p.z.is_zero() != 0) {
      return G::lift(q);
    }
  }
#ifdef HG_HOST
  const auto sum = G::add_entry(p, q);
#else
  const auto sum = G::add_entry_hot(p, q);
#endif
  if constexpr (G::kMaySplit) {
    if (sum.z.is_zero() != 0 && sum.x.is_zero() != 0) {
      const auto copy = G::lift(q);
      return G::doubled(copy, 1);
    }
  }
  return sum;
}

}  // namespace hg
