// The reduced η_T pairing of Barreto, Galbraith, Ó hÉigeartaigh and Scott, on affine points.
// With N = 3^m + ε 3^h + 1 points, it is f_{T, −εP}(ψ(Q))^((3^6m − 1) / N) for T = 3^h + ε and
// ψ(x, y) = (ρ − x, σy).
#pragma once

#include "ternary/curve.h"
#include "ternary/tower.h"

namespace hg::ternary {

// Multiplies f by the function with divisor 3(V) + (−3V) − 4(O), at ψ(Q), and triples V.
// The function is y_V³ y − (x_V³ − x + b)², which comes to uσ − t² − tρ − ρ².
template <class F>
HG_CALLED void tripling_step(Sextic<F>& f, F& x, F& y, const Point<F>& q) {
  const F b = F::constant(F::Curve::kB);
  x = x.cubed();
  y = y.cubed();
  const F t = x + q.x + b;
  const Sextic<F> factor{{{-(t * t), y * q.y}, {-t, F{}}, {F::constant(-1), F{}}}};
  f.multiply_given(factor, -f.c[2]);
  x = x.cubed() - b;
  y = -y.cubed();
}

// h tripling steps, then the line through 3^h (−εP) and −P, whose slope is ε y_P.
template <class F>
HG_CALLED void miller_loop(Sextic<F>& f, const Point<F>& p, const Point<F>& q) {
  using Curve = typename F::Curve;
  const F slope = Curve::kSign > 0 ? p.y : -p.y;
  F x = p.x;
  F y = -slope;
  f.set_one();
  HG_ROLLED
  for (int step = 0; step < Curve::kHalf; ++step) {
    f.cube();
    tripling_step(f, x, y, q);
  }
  const Sextic<F> line{{{p.y + slope * (p.x + q.x), q.y}, {-slope, F{}}, {}}};
  f.multiply_given(line, {});
}

// With q = 3^m, the exponent is (q³ − 1)(q + 1)(q + 1 − ε 3^h).
template <class F>
HG_CALLED void final_exponentiation(Sextic<F>& f) {
  Sextic<F> other = f;
  other.invert();
  f.conjugate();
  f.multiply(other);

  other = f;
  other.frobenius();
  f.multiply(other);

  Sextic<F> power = f;
  HG_ROLLED
  for (int step = 0; step < F::Curve::kHalf; ++step) {
    power.cube();
  }
  if constexpr (F::Curve::kSign > 0) {
    power.conjugate();
  }
  other = f;
  other.frobenius();
  f.multiply(other);
  f.multiply(power);
}

template <class F>
HG_INLINE void eta_t(Sextic<F>& result, const Point<F>& p, const Point<F>& q) {
  miller_loop(result, p, q);
  final_exponentiation(result);
  if (p.is_infinity() || q.is_infinity()) {
    result.set_one();
  }
}

}  // namespace hg::ternary
