// The group law of edwards25519, -x^2 + y^2 = 1 + d x^2 y^2, by Hisil, Wong,
// Carter and Dawson's formulas, which are right for every pair of points. All
// of it is constant-time.
#pragma once

#include "curve/group.h"

namespace hg {

enum EdwardsSlot : u8 {
  kD = kCurveSlots,
  kTwiceD,
  kBaseX,
  kBaseY,
  kRootOfMinusOne,
  kInverseRootOfAMinusD,
  kRootOfAdMinusOne,
  kLadderStep,  // (486662 - 2) / 4
};

template <class Field>
struct EdwardsOver {
  static constexpr int kLimbs = kLimbs256;
  static constexpr bool kMaySplit = false;
  using F = Field;
  using S = Element<kLimbs, kScalarField>;
  using Choice = typename F::Choice;
  template <class Other>
  using Over = EdwardsOver<Other>;

  // The extended coordinate t = xy/z is kept as two factors: doubling has no
  // use for it.
  struct Point {
    F x, y, z, t_left, t_right;
  };

  // y + x, y - x and 2dxy.
  struct alignas(entry_alignment<F>(kLimbs)) Entry {
    F plus, minus, cross;

    HG_INLINE Entry negated_if(Choice negate) const {
      return {select(negate, minus, plus), select(negate, plus, minus), cross.negated_if(negate)};
    }

    friend HG_INLINE Entry select(Choice take_first, const Entry& first, const Entry& second) {
      return {select(take_first, first.plus, second.plus),
              select(take_first, first.minus, second.minus),
              select(take_first, first.cross, second.cross)};
    }
  };

  // Scalars are not reduced, which keeps products right outside the prime-order
  // subgroup too.
  static HG_INLINE int scalar_bits() { return 256; }
  static HG_INLINE bool can_rescale() { return false; }
  static HG_INLINE Point affine(const F& x, const F& y) { return {x, y, F::one(), x, y}; }
  static HG_INLINE Point generator() { return affine(F::in_slot(kBaseX), F::in_slot(kBaseY)); }
  static HG_INLINE Point negated(const Point& p) { return {-p.x, p.y, p.z, -p.t_left, p.t_right}; }

  static HG_INLINE Point lift(const Entry& p) {
    return affine((p.plus - p.minus).half(), (p.plus + p.minus).half());
  }

  static HG_CALLED Entry entry_of(In<Point> p, In<F> z_inverse) {
    const F x = p.x * z_inverse;
    const F y = p.y * z_inverse;
    return {y + x, y - x, x * y * F::in_slot(kTwiceD)};
  }

  // 2^times p, at 3M + 4S each.
  static HG_INLINE Point doubled_hot(Point p, int times) {
    HG_ROLLED
    for (; times > 0; --times) {
      const F xx = p.x.squared_hot();
      const F yy = p.y.squared_hot();
      const F zz = p.z.squared_hot();
      const F h = xx + yy;
      const F g = xx - yy;
      p = completed(h - (p.x + p.y).squared_hot(), zz + zz + g, g, h);
    }
    return p;
  }

  // 7M.
  static HG_INLINE Point add_entry_hot(const Point& p, const Entry& q) {
    const F a = (p.y - p.x).times_hot(q.minus);
    const F b = (p.y + p.x).times_hot(q.plus);
    const F c = p.t_left.times_hot(p.t_right).times_hot(q.cross);
    const F d = p.z + p.z;
    return completed(b - a, d - c, d + c, b + a);
  }

  static HG_CALLED Point doubled(In<Point> p, int times) { return doubled_hot(p, times); }
  static HG_CALLED Point add_entry(In<Point> p, In<Entry> q) { return add_entry_hot(p, q); }

  static HG_INLINE Point add_any_entry(const Point& p, const Entry& q) { return add_entry(p, q); }
  static HG_CALLED Point add(In<Point> p, In<Point> q) {
    return add_scaled(p, scaled_entry(q), q.z);
  }

  static HG_INLINE Choice has_small_order(const Point& p) { return doubled(p, 3).x.is_zero(); }

  // An even k is raised by one, and the base is subtracted afterwards.
  static HG_INLINE SignedOdd<kLimbs> odd_form(Uint<kLimbs> k) {
    k.limb[0] |= 1;
    return {k, 0};
  }
  static HG_INLINE Point correct(const Point& product, const Entry& base, Choice is_odd) {
    const Entry identity{F::one(), F::one(), F::zero()};
    return add_entry(product, select(is_odd, identity, base.negated_if(~Mask{0})));
  }

  // Fills `entries` with the x, y and z of p, 3p, 5p, ..., and links[i] with
  // the product of the z before it. Returns the product of all, for the caller
  // to invert.
  static HG_CALLED F start_multiples(Entry* entries, F* links, int count, In<Point> p) {
    const Point twice = doubled(p, 1);
    const Entry step = scaled_entry(twice);
    Point last = p;
    F running = p.z;
    entries[0] = {p.x, p.y, p.z};
    HG_ROLLED
    for (int i = 1; i < count; ++i) {
      last = add_scaled(last, step, twice.z);
      entries[i] = {last.x, last.y, last.z};
      links[i] = running;
      running = running * last.z;
    }
    return running;
  }

  static HG_CALLED void finish_multiples(Entry* entries, const F* links, int count, In<F> inverse) {
    F running = inverse;
    HG_ROLLED
    for (int i = count - 1; i >= 0; --i) {
      const Point p{entries[i].plus, entries[i].minus, entries[i].cross, {}, {}};
      entries[i] = entry_of(p, i > 0 ? running * links[i] : running);
      running = running * p.z;
    }
  }

 private:
  static HG_INLINE Point completed(const F& e, const F& f, const F& g, const F& h) {
    return {e.times_hot(f), g.times_hot(h), f.times_hot(g), e, h};
  }

  // The entry of q, times q's z.
  static HG_INLINE Entry scaled_entry(const Point& q) {
    return {q.y + q.x, q.y - q.x, q.t_left * q.t_right * F::in_slot(kTwiceD)};
  }

  // The second point's z enters the sum only as a factor of the first's.
  static HG_INLINE Point add_scaled(const Point& p, const Entry& q, const F& q_z) {
    return add_entry({p.x, p.y, p.z * q_z, p.t_left, p.t_right}, q);
  }
};

using Edwards = EdwardsOver<Element<kLimbs256, kBaseField>>;

}  // namespace hg
