// A running sum on edwards25519, by the formulas of curve/edwards.h on the double-precision units.
// Sums are taken before the carries, where they cost least.
#pragma once

#include "curve/edwards.h"
#include "field/floating.h"

namespace hg {

template <class G>
class RunningSum;

template <>
class RunningSum<Edwards> {
 public:
  using Point = Edwards::Point;

  HG_INLINE explicit RunningSum(const Point& start) {
    const auto z = floating::wide_of(start.z);
    set(floating::wide_of(start.x), z, z, floating::wide_of(start.y));
  }

  // A doubling and an addition begin with the same three products. One copy of those lets the loop
  // fit the instruction cache.
  template <class Term>
  HG_INLINE void double_and_add(int doublings, const Term& term, bool /*may_coincide*/) {
    HG_ROLLED
    for (; doublings >= 0; --doublings) {
      const auto x = (e_ * f_).carried();
      const auto y = (g_ * h_).carried();
      const auto z = f_ * g_;
      if (doublings > 0) {
        const auto xx = squared(x);
        const auto yy = squared(y);
        const auto h = xx + yy;
        const auto g = xx - yy;
        const auto zz = squared(z.carried());
        set(h - squared(x + y), zz + zz + g, g, h);
      } else {
        const auto t = (e_ * h_).carried();
        const Edwards::Entry q = term();
        const auto c = t * floating::number_of(q.cross);
        const auto a = (y - x) * floating::number_of(q.minus);
        const auto b = (y + x) * floating::number_of(q.plus);
        const auto d = z + z;
        set(b - a, d - c, d + c, b + a);
      }
    }
  }

  HG_INLINE Point point() const {
    const Edwards::F e = canonical(e_);
    const Edwards::F f = canonical(f_);
    const Edwards::F g = canonical(g_);
    const Edwards::F h = canonical(h_);
    return {e * f, g * h, f * g, e, h};
  }

 private:
  template <class E, class F, class G, class H>
  HG_INLINE void set(const E& e, const F& f, const G& g, const H& h) {
    e_ = e.carried();
    f_ = f.carried();
    g_ = g.carried();
    h_ = h.carried();
  }

  // x = e/g and y = h/f.
  floating::Number<1> e_, f_, g_, h_;
};

}  // namespace hg
