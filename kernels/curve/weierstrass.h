// The group law of y^2 = x^3 + ax + b in Jacobian coordinates, where z = 0 is
// infinity. Costs are in products (M) and squares (S). All of it is
// constant-time, but in a kernel with HG_PUBLIC_DATA.
#pragma once

#include "curve/group.h"
#include "field/differences.h"

// Where products are inlined: 0 nowhere, 1 in doublings, 2 in additions too.
#ifndef HG_INLINING
#define HG_INLINING 2
#endif

// Whether all that the kernel computes on is public, so that it may branch on points.
#ifndef HG_PUBLIC_DATA
#define HG_PUBLIC_DATA false
#endif

namespace hg {

enum WeierstrassSlot : u8 {
  kA = kCurveSlots,
  kB,
  kGeneratorX,
  kGeneratorY,
  kShape,
  kHasCofactor,
  kSplitBits,  // The size of a split scalar's halves, or 0 for a curve with no
               // endomorphism.
  kBeta,
  kSplitRounders,                    // Two slots.
  kSplitBasis = kSplitRounders + 2,  // Two vectors of two slots, in two's complement.
  kMapA = kSplitBasis + 4,
  kMapB,
  kMapZ,
  kMapRootOfMinusZ,  // Over Fp2, of minus its norm.
  kIsogenyPoints,
  kIsogenyScale,
  kIsogenyKernel,  // Velu's x, v and u for each of up to five points.
};

enum Shape : u8 { kAIsZero, kAIsMinusThree, kAIsGeneral };

template <int N, class Field = Element<N, kBaseField>>
struct Weierstrass {
  using F = Field;
  using S = Element<N, kScalarField>;
  using Choice = typename F::Choice;
  template <class Other>
  using Over = Weierstrass<N, Other>;
  static constexpr int kLimbs = N;
  static constexpr bool kMaySplit = true;

  struct Point {
    F x, y, z;

    friend HG_INLINE Point select(Choice take_first, const Point& first, const Point& second) {
      return {select(take_first, first.x, second.x), select(take_first, first.y, second.y),
              select(take_first, first.z, second.z)};
    }
  };

  struct alignas(entry_alignment<F>(2 * N)) Entry {
    F x, y;

    HG_INLINE Entry negated_if(Choice negate) const { return {x, y.negated_if(negate)}; }

    friend HG_INLINE Entry select(Choice take_first, const Entry& first, const Entry& second) {
      return {select(take_first, first.x, second.x), select(take_first, first.y, second.y)};
    }
  };

  static HG_INLINE int scalar_bits() { return S::bits(); }
  static HG_INLINE bool has_cofactor() { return fact<N>(kHasCofactor) != 0; }
  static HG_INLINE bool can_rescale() { return fact<N>(kShape) == kAIsZero; }
  static HG_INLINE Point generator() {
    return {F::in_slot(kGeneratorX), F::in_slot(kGeneratorY), F::one()};
  }

  static HG_INLINE F y_squared(const F& x) {
    const F square = x.squared();
    return (fact<N>(kShape) == kAIsZero ? square : square + F::in_slot(kA)) * x + F::in_slot(kB);
  }

  static HG_INLINE Point lift(const Entry& p) { return {p.x, p.y, F::one()}; }

  static HG_CALLED Entry entry_of(In<Point> p, In<F> z_inverse) {
    const F square = z_inverse.squared();
    return {p.x * square, p.y * square * z_inverse};
  }

  // 2^times p. The slope is halved rather than z doubled, which saves four additions.
  // Each takes 3M + 4S when a = 0, and otherwise 4M + 4S: a general a keeps a z^4 from one doubling
  // to the next, for 2S at the start.
  static HG_INLINE Point doubled_hot(Point p, int times) {
    const int shape = fact<N>(kShape);
    F a_term{};
    if (shape == kAIsGeneral) {
      a_term = p.z.squared().squared() * F::in_slot(kA);
    }
    HG_ROLLED
    for (; times > 0; --times) {
      F slope;
      if (shape == kAIsMinusThree) {
        const F zz = p.z.squared_hot();
        const F third = (p.x - zz).times_hot(p.x + zz);
        slope = third + third.half();
      } else {
        const F xx = p.x.squared_hot();
        slope = xx;
        if (shape == kAIsGeneral) {
          slope = xx + a_term;
        }
        slope = xx + slope.half();
      }
      const F yy = p.y.squared_hot();
      const F xyy = p.x.times_hot(yy);
      p.z = p.y.times_hot(p.z);
      p.x = slope.squared_hot() - xyy - xyy;
      if constexpr (kReducesDifferences<F>) {
        if (shape != kAIsGeneral) {
          p.y = product_less_square<(HG_INLINING > 0)>(slope, xyy - p.x, yy);
          continue;
        }
      }
      const F y4 = yy.squared_hot();
      p.y = slope.times_hot(xyy - p.x) - y4;
      if (shape == kAIsGeneral && times > 1) {
        a_term = a_term.times_hot(y4);
      }
    }
    return p;
  }

  // 8M + 3S. Opposite points give infinity; equal points give x = z = 0, which
  // is no point.
  static HG_INLINE Point add_entry_hot(const Point& p, const Entry& q) {
    const F zz = square_in_sum(p.z);
    const F run = times_in_sum(q.x, zz) - p.x;
    const F rise = times_in_sum(q.y, times_in_sum(zz, p.z)) - p.y;
    Point sum;
    sum.z = times_in_sum(p.z, run);
    const F run2 = square_in_sum(run);
    const F run3 = times_in_sum(run, run2);
    const F scaled_x = times_in_sum(p.x, run2);
    sum.x = square_in_sum(rise) - run3 - scaled_x - scaled_x;
    // Beside an inlined doubling, one more called function would outgrow the instruction cache.
    if constexpr (kReducesDifferences<F> && HG_INLINING != 1) {
      sum.y = product_less_product<(HG_INLINING > 1)>(rise, scaled_x - sum.x, p.y, run3);
    } else {
      sum.y = times_in_sum(rise, scaled_x - sum.x) - times_in_sum(p.y, run3);
    }
    return sum;
  }

  static HG_CALLED Point doubled(In<Point> p, int times) { return doubled_hot(p, times); }
  static HG_CALLED Point add_entry(In<Point> p, In<Entry> q) { return add_entry_hot(p, q); }

  static HG_CALLED Point add_any_entry(In<Point> p, In<Entry> q) {
    const Point sum = add_entry(p, q);
#if HG_PUBLIC_DATA
    if (sum.z.is_zero() == 0) {
      return sum;
    }
#endif
    const Choice were_equal = sum.x.is_zero() & sum.z.is_zero();
    return select(p.z.is_zero(), lift(q), select(were_equal, doubled(p, 1), sum));
  }

  // Scaling p by q's z makes q affine on an isomorphic curve, and addition does
  // not involve a or b.
  static HG_CALLED Point add(In<Point> p, In<Point> q) {
    const F zz = q.z.squared();
    Point sum = add_entry({p.x * zz, p.y * zz * q.z, p.z}, {q.x, q.y});
    sum.z = sum.z * q.z;
#if HG_PUBLIC_DATA
    if (sum.z.is_zero() == 0) {
      return sum;
    }
#endif
    sum = select(sum.x.is_zero() & sum.z.is_zero(), doubled(p, 1), sum);
    return select(p.z.is_zero(), q, select(q.z.is_zero(), p, sum));
  }

  // For k in [0, n): n is odd, so one of k and n - k is.
  static HG_INLINE SignedOdd<N> odd_form(const Uint<N>& k) {
    return {select(is_odd(k), k, difference(S::modulus(), k)), ~is_odd(k)};
  }
  static HG_INLINE Point correct(const Point& product, const Entry& /*base*/, Choice /*is_odd*/) {
    return product;
  }

  // Meloni's addition of `step` to a point that shares its z, at 5M + 2S. The two then share a new
  // z. Returns that over the old one.
  static HG_INLINE F add_sharing_z(Entry& sum, Point& step) {
    const F run = sum.x - step.x;
    const F rise = sum.y - step.y;
    const F run2 = run.squared();
    const F scaled_x = sum.x * run2;
    step.x = step.x * run2;
    step.y = step.y * (scaled_x - step.x);
    step.z = step.z * run;
    sum.x = rise.squared() - step.x - scaled_x;
    sum.y = rise * (step.x - sum.x) - step.y;
    return run;
  }

  // Fills `entries` with p, 3p, 5p, ... links[i] is z_i / z_(i-1). Returns the last z, for the
  // caller to invert.
  static HG_CALLED F start_multiples(Entry* entries, F* links, int count, In<Point> p) {
    Point step = doubled(p, 1);
    const F yy = p.y.squared();
    Entry last{p.x * yy, yy.squared()};
    entries[0] = last;
    HG_ROLLED
    for (int i = 1; i < count; ++i) {
      links[i] = add_sharing_z(last, step);
      entries[i] = last;
    }
    return step.z;
  }

  static HG_CALLED void finish_multiples(Entry* entries, const F* links, int count, In<F> inverse) {
    F z_inverse = inverse;
    HG_ROLLED
    for (int i = count - 1; i >= 0; --i) {
      entries[i] = entry_of(lift(entries[i]), z_inverse);
      if (i > 0) {
        z_inverse = z_inverse * links[i];
      }
    }
  }

 private:
  static HG_INLINE F times_in_sum(const F& a, const F& b) {
    return HG_INLINING > 1 ? a.times_hot(b) : a * b;
  }
  static HG_INLINE F square_in_sum(const F& a) {
    return HG_INLINING > 1 ? a.squared_hot() : a.squared();
  }
};

}  // namespace hg
