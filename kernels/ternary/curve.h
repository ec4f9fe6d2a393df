// Points of y² = x³ − x + b, in projective coordinates.
#pragma once

#include "ternary/field.h"

namespace hg::ternary {

template <class F>
struct Point {
  using Curve = typename F::Curve;

  F x;
  F y;
  F z;

  HG_INLINE void set_infinity() {
    *this = {};
    y = F::constant(1);
  }

  HG_INLINE bool is_infinity() const { return z.is_zero(); }

  // Renes, Costello and Batina's 12 products, with a = −1 and 3 = 0. They are right for every pair
  // of points, as the curve's order is odd.
  HG_CALLED void add(const Point& other) {
    const F xx = x * other.x;
    const F yy = y * other.y;
    const F zz = z * other.z;
    const F xy = (x + y) * (other.x + other.y) - xx - yy;
    const F yz = (y + z) * (other.y + other.z) - yy - zz;
    const F xz = (x + z) * (other.x + other.z) - xx - zz;
    const F sum = yy + xz;
    const F difference = yy - xz;
    const F outer = xx + zz;
    x = xy * sum + yz * outer;
    y = zz * outer + sum * difference;
    z = yz * difference - xy * zz;
  }

  HG_INLINE void frobenius(int times) {
    cube_repeatedly<Curve>(x.planes, times);
    cube_repeatedly<Curve>(y.planes, times);
    cube_repeatedly<Curve>(z.planes, times);
  }

  // 3 (x, y) = (x⁹ − b, −y⁹), so this takes no product.
  HG_INLINE void multiply_by_nine() {
    frobenius(4);
    x = x.template plus<Curve::kB>(z);
  }

  // By a scalar in base 3, two digits at a time. The digits choose addresses.
  HG_CALLED void multiply_var(const Planes<F::kWords>& scalar) {
    Point table[9];
    table[0].set_infinity();
    table[1] = *this;
    HG_ROLLED
    for (int i = 2; i < 9; ++i) {
      table[i] = table[i - 1];
      table[i].add(*this);
    }
    set_infinity();
    // A byte holds less than 5.05 digits.
    HG_ROLLED
    for (int pair = Curve::kBytes * 505 / 200; pair >= 0; --pair) {
      multiply_by_nine();
      add(table[3 * scalar.coefficient(2 * pair + 1) + scalar.coefficient(2 * pair)]);
    }
  }

  // The cofactor is the number of points over GF(3): 7 for b = 1, and 1 for b = −1. The subgroup
  // is what the trace down to those points sends to infinity, and a trace takes few additions.
  HG_CALLED bool is_in_subgroup() const {
    if constexpr (Curve::kB < 0) {
      return true;
    } else {
      Point trace;
      combine_conjugates(
          trace, *this, Curve::kDegree, [](Point& a, const Point& b) { a.add(b); },
          [](Point& a, int times) { a.frobenius(times); });
      return trace.is_infinity();
    }
  }
};

}  // namespace hg::ternary
