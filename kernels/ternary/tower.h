// GF(3^2m) = GF(3^m)[σ] with σ² = −1, and over it GF(3^6m), by ρ with ρ³ = ρ + b.
#pragma once

#include "ternary/field.h"

namespace hg::ternary {

template <class F>
struct Quadratic {
  F real;
  F imaginary;

  template <int Sign>
  HG_INLINE Quadratic plus(const Quadratic& other) const {
    return {real.template plus<Sign>(other.real), imaginary.template plus<Sign>(other.imaginary)};
  }

  // this + Sign × σ × other.
  template <int Sign>
  HG_INLINE Quadratic plus_turned(const Quadratic& other) const {
    return {real.template plus<-Sign>(other.imaginary), imaginary.template plus<Sign>(other.real)};
  }

  HG_INLINE Quadratic operator+(const Quadratic& other) const { return plus<1>(other); }
  HG_INLINE Quadratic operator-(const Quadratic& other) const { return plus<-1>(other); }
  HG_INLINE Quadratic operator-() const { return {-real, -imaginary}; }
  HG_INLINE Quadratic conjugate() const { return {real, -imaginary}; }
  HG_INLINE Quadratic cubed() const { return {real.cubed(), -imaginary.cubed()}; }

  HG_INLINE Quadratic operator*(const Quadratic& other) const {
    Quadratic result;
    multiply(result, *this, other);
    return result;
  }

  HG_INLINE Quadratic inverse() const {
    const F scale = (real * real + imaginary * imaginary).inverse();
    return {real * scale, -(imaginary * scale)};
  }

  // Karatsuba's three products. The result must not be an operand.
  static HG_CALLED void multiply(Quadratic& result, const Quadratic& a, const Quadratic& b) {
    const F mixed = (a.real + a.imaginary) * (b.real + b.imaginary);
    const F reals = a.real * b.real;
    const F imaginaries = a.imaginary * b.imaginary;
    result.real = reals - imaginaries;
    result.imaginary = mixed - reals - imaginaries;
  }
};

// c[0] + c[1] ρ + c[2] ρ². Every operation is in place.
template <class F>
struct Sextic {
  using Pair = Quadratic<F>;
  static constexpr int kB = F::Curve::kB;

  Pair c[3];

  HG_INLINE void set_one() {
    *this = {};
    c[0].real = F::constant(1);
  }

  // The power 3^3m, which inverts whatever has norm 1 over GF(3^3m).
  HG_CALLED void conjugate() {
    HG_ROLLED
    for (int i = 0; i < 3; ++i) {
      c[i].imaginary = -c[i].imaginary;
    }
  }

  HG_CALLED void cube() {
    HG_ROLLED
    for (int i = 0; i < 3; ++i) {
      c[i] = c[i].cubed();
    }
    translate<kB>();
  }

  // The power 3^m.
  HG_CALLED void frobenius() {
    conjugate();
    translate<F::Curve::kDegree % 3 == 1 ? kB : -kB>();
  }

  // 15 products in GF(3^m).
  HG_INLINE void multiply(const Sextic& other) { multiply_given(other, c[2] * other.c[2]); }

  // 12 products, given `top`, the product of the two coefficients of ρ². The rest comes from the
  // values at ρ = ±1 and ±σ, by a transform of length 4, and 4 is 1.
  HG_CALLED void multiply_given(const Sextic& other, const Pair& top) {
    Pair real_sum;
    Pair real_difference;
    Pair turned_sum;
    Pair turned_difference;
    multiply_at<false>(real_sum, real_difference, other);
    multiply_at<true>(turned_sum, turned_difference, other);
    const Pair cubic = real_difference.template plus_turned<1>(turned_difference);
    const Pair linear = real_difference.template plus_turned<-1>(turned_difference);
    c[0] = (real_sum + turned_sum - top).template plus<kB>(cubic);
    c[1] = (linear + cubic).template plus<kB>(top);
    c[2] = real_sum - turned_sum + top;
  }

  // The other two conjugates over GF(3^2m), divided by the norm.
  HG_CALLED void invert() {
    Sextic norm = *this;
    translate<1>();
    Sextic third = *this;
    third.template translate<1>();
    multiply(third);
    norm.multiply(*this);
    const Pair scale = norm.c[0].inverse();
    HG_ROLLED
    for (int i = 0; i < 3; ++i) {
      c[i] = c[i] * scale;
    }
  }

 private:
  // Puts ρ + Sign in place of ρ.
  template <int Sign>
  HG_CALLED void translate() {
    c[0] = (c[0] + c[2]).template plus<Sign>(c[1]);
    c[1] = c[1].template plus<-Sign>(c[2]);
  }

  // The value at ρ = Sign, or at ρ = Sign × σ.
  template <bool Turned, int Sign>
  HG_INLINE Pair value_at() const {
    if constexpr (Turned) {
      return (c[0] - c[2]).template plus_turned<Sign>(c[1]);
    } else {
      return (c[0] + c[2]).template plus<Sign>(c[1]);
    }
  }

  template <bool Turned>
  HG_CALLED void multiply_at(Pair& sum, Pair& difference, const Sextic& other) const {
    const Pair above = value_at<Turned, 1>() * other.template value_at<Turned, 1>();
    const Pair below = value_at<Turned, -1>() * other.template value_at<Turned, -1>();
    sum = above + below;
    difference = above - below;
  }
};

}  // namespace hg::ternary
