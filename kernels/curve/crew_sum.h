// A running sum on a Weierstrass curve for four GPU threads that share a row, in batches too small
// to fill the card. Each thread holds every value. The formulas of curve/weierstrass.h go in rounds
// of independent products: a thread computes one of each round, and they exchange their results.
#pragma once

#include "core/block.h"
#include "curve/weierstrass.h"

namespace hg {

template <int N>
class RunningSum<Weierstrass<N>> {
 public:
  using G = Weierstrass<N>;
  using Point = typename G::Point;

  HG_INLINE explicit RunningSum(const Point& start) : sum_(start) {}

  // The whole warp must call this.
  template <class Term>
  HG_INLINE void double_and_add(int doublings, const Term& term, bool may_coincide) {
    if (fact<N>(kShape) == kAIsGeneral && doublings > 0) {
      sum_ = G::doubled_hot(sum_, doublings);
    }
    HG_ROLLED
    for (; fact<N>(kShape) != kAIsGeneral && doublings > 0; --doublings) {
      double_once();
    }
    const typename G::Entry entry = term();
    if (may_coincide) {
      sum_ = add_with_care<G>(sum_, entry);
    } else {
      add(entry);
    }
  }

  HG_INLINE Point point() const { return sum_; }

 private:
  using F = typename G::F;

  template <int Count>
  struct Products {
    F of[Count];
  };

  template <int Count>
  static HG_INLINE Products<Count> round(const F (&left)[Count], const F (&right)[Count]) {
    F a = left[0];
    F b = right[0];
    HG_UNROLL
    for (int i = 1; i < Count; ++i) {
      const Mask is_own = mask_of_zero((thread_index() % 4) ^ static_cast<u32>(i));
      a = select(is_own, left[i], a);
      b = select(is_own, right[i], b);
    }
    const F own = a.times_hot(b);
    Products<Count> all;
    HG_UNROLL
    for (int i = 0; i < Count; ++i) {
      all.of[i] = own;
      exchange(all.of[i].limbs.limb, (thread_index() & ~3U) | static_cast<u32>(i));
    }
    return all;
  }

  // Three rounds where a = 0, and four where a = -3.
  HG_INLINE void double_once() {
    const auto [x, y, z] = sum_;
    const bool a_is_zero = fact<N>(kShape) == kAIsZero;
    const F root = a_is_zero ? x : z;
    const auto first = round<3>({root, y, y}, {root, y, z});
    const auto& [square, yy, yz] = first.of;
    F slope = square + square.half();
    const auto second =
        round<3>({a_is_zero ? slope : x - square, x, yy}, {a_is_zero ? slope : x + square, yy, yy});
    const auto& [leading, xyy, y4] = second.of;
    if (!a_is_zero) {
      slope = leading + leading.half();
    }
    sum_.x = (a_is_zero ? leading : slope.squared_hot()) - xyy - xyy;
    sum_.y = slope.times_hot(xyy - sum_.x) - y4;
    sum_.z = yz;
  }

  // Five rounds.
  HG_INLINE void add(const typename G::Entry& q) {
    const auto [x, y, z] = sum_;
    const auto first = round<2>({z, q.y}, {z, z});
    const auto scaled = round<2>({q.x, first.of[1]}, {first.of[0], first.of[0]});
    const F run = scaled.of[0] - x;
    const F rise = scaled.of[1] - y;
    const auto third = round<3>({run, rise, run}, {run, rise, z});
    const auto& [run2, rise2, next_z] = third.of;
    const auto fourth = round<2>({run, x}, {run2, run2});
    const auto& [run3, scaled_x] = fourth.of;
    sum_.x = rise2 - run3 - scaled_x - scaled_x;
    const auto last = round<2>({rise, y}, {scaled_x - sum_.x, run3});
    sum_.y = last.of[0] - last.of[1];
    sum_.z = next_z;
  }

  Point sum_;
};

}  // namespace hg
