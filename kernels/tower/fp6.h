// The field Fp2[v]/(v^3 - xi). Costs are in products of Fp2 (M).
#pragma once

#include "tower/fp2.h"

#if HG_INLINE_HALVES
#define HG_HALF_PRODUCT HG_INLINE
#else
#define HG_HALF_PRODUCT HG_CALLED
#endif

namespace hg {

template <int N>
struct Fp6 {
  using F = Fp2<N>;
  using Choice = typename F::Choice;

  F c0, c1, c2;

  HG_INLINE Fp6 operator+(const Fp6& other) const {
    return {c0 + other.c0, c1 + other.c1, c2 + other.c2};
  }
  HG_INLINE Fp6 operator-(const Fp6& other) const {
    return {c0 - other.c0, c1 - other.c1, c2 - other.c2};
  }
  HG_INLINE Fp6 operator-() const { return {-c0, -c1, -c2}; }
  HG_INLINE Fp6 times_v() const { return {c2.times_xi(), c0, c1}; }
  HG_INLINE Fp6 operator*(const F& scale) const { return {c0 * scale, c1 * scale, c2 * scale}; }

  // Karatsuba's (a0 + a1)(b0 + b1).
  static HG_INLINE auto crossed(const F& a0, const F& a1, const F& b0, const F& b1) {
    return a0.plus_lazily(a1).times_lazily(b0.plus_lazily(b1));
  }

  // 6M, by Karatsuba.
  HG_HALF_PRODUCT Fp6 operator*(const Fp6& b) const {
    const auto v1 = c1.times_lazily(b.c1);
    const auto v2 = c2.times_lazily(b.c2);
    const auto top = (crossed(c1, c2, b.c1, b.c2) - v1 - v2).times_xi();
    const auto v0 = c0.times_lazily(b.c0);
    return {F::reduced(v0 + top), F::reduced(crossed(c0, c1, b.c0, b.c1) - v0 - v1 + v2.times_xi()),
            F::reduced(crossed(c0, c2, b.c0, b.c2) - v0 - v2 + v1)};
  }

  // Times b0 + b1 v: 5M.
  HG_HALF_PRODUCT Fp6 times_linear(const F& b0, const F& b1) const {
    const auto v0 = c0.times_lazily(b0);
    const auto v1 = c1.times_lazily(b1);
    return {F::reduced(v0 + c2.times_lazily(b1).times_xi()),
            F::reduced(crossed(c0, c1, b0, b1) - v0 - v1), F::reduced(c2.times_lazily(b0) + v1)};
  }

  // Zero stays zero. Every thread must call this.
  HG_CALLED Fp6 inverse() const {
    const Fp6 adjugate{c0.squared() - (c1 * c2).times_xi(), c2.squared().times_xi() - c0 * c1,
                       c1.squared() - c0 * c2};
    const F norm = c0 * adjugate.c0 + (c2 * adjugate.c1 + c1 * adjugate.c2).times_xi();
    return adjugate * invert_nonzero(select(norm.is_zero(), F::one(), norm));
  }

  HG_INLINE Choice equals(const Fp6& other) const {
    return c0.equals(other.c0) & c1.equals(other.c1) & c2.equals(other.c2);
  }

  friend HG_INLINE Fp6 select(Choice take_first, const Fp6& first, const Fp6& second) {
    return {select(take_first, first.c0, second.c0), select(take_first, first.c1, second.c1),
            select(take_first, first.c2, second.c2)};
  }
};

}  // namespace hg
