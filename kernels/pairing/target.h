// The target group: the final exponentiation onto it, its membership test, and powers in it.
#pragma once

#include "curve/digits.h"
#include "field/lookup.h"
#include "tower/fp12.h"

namespace hg {

// Fills `powers` with f, f^3, f^5, ... for f in the cyclotomic subgroup.
template <int N>
HG_INLINE void odd_powers(Fp12<N>* powers, int count, Fp12<N>& f) {
  powers[0] = f;
  f.square_cyclotomic();
  HG_ROLLED
  for (int i = 1; i < count; ++i) {
    powers[i] = powers[i - 1];
    powers[i].multiply(f);
  }
}

// Raises an element of the cyclotomic subgroup to the power u.
template <int N>
HG_CALLED void raise_to_seed(Fp12<N>& f) {
  constexpr int kMostPowers = 3;
  Fp12<N> powers[kMostPowers];
  powers[0] = f;
  HG_ROLLED
  for (int shifts = fact<N>(kSeedShifts), count = 1; shifts != 0; shifts >>= 4) {
    HG_ROLLED
    for (int i = 0; i < (shifts & 15); ++i) {
      f.square_cyclotomic();
    }
    f.multiply(powers[0]);
    powers[count++] = f;
  }
  const PublicDigits<N> digits{kSeedDigits};
  // Conjugating f rather than a power makes a run of negative digits cost one conjugation.
  bool is_inverted = digits[0] < 0;
  f = powers[(is_inverted ? -digits[0] : digits[0]) - 1];
  HG_ROLLED
  for (int i = 1; i < digits.count(); ++i) {
    f.square_cyclotomic();
    const int digit = digits[i];
    if (digit != 0) {
      if ((digit < 0) != is_inverted) {
        f.conjugate();
        is_inverted = !is_inverted;
      }
      f.multiply(powers[(is_inverted ? -digit : digit) - 1]);
    }
  }
  if (is_inverted) {
    f.conjugate();
  }
}

// The power 3 (p^4 - p^2 + 1)/r = (u - 1)^2 (u + p)(u^2 + p^2 - 1) + 3, by Hayashida, Hayasaka and
// Teruya. `a` and `b` are room to work in.
template <int N>
HG_INLINE void hard_part_bls(Fp12<N>& f, Fp12<N>& a, Fp12<N>& b) {
  a = f;
  HG_ROLLED
  for (int i = 0; i < 2; ++i) {
    b = a;
    raise_to_seed(a);
    a.divide(b);
  }
  b = a;
  raise_to_seed(a);
  b.frobenius(1);
  a.multiply(b);
  b = f;
  f.square_cyclotomic();
  f.multiply(b);
  f.divide(a);
  b = a;
  b.frobenius(2);
  f.multiply(b);
  raise_to_seed(a);
  raise_to_seed(a);
  f.multiply(a);
}

// The power 2u (6u^2 + 3u + 1)(p^4 - p^2 + 1)/r, by Fuentes-Castaneda, Knapp and
// Rodriguez-Henriquez. With a = 12u^3 + 6u^2 + 6u and b = a - 2u, it is
// (a + 6u^2 + 1) + bp + ap^2 + (b - 1)p^3.
template <int N>
HG_INLINE void hard_part_bn(Fp12<N>& f, Fp12<N>& a, Fp12<N>& b) {
  b = f;
  raise_to_seed(b);
  b.square_cyclotomic();  // 2u
  a = b;
  a.square_cyclotomic();
  a.multiply(b);  // 6u
  Fp12<N> term = a;
  raise_to_seed(term);  // 6u^2
  a.multiply(term);
  Fp12<N> total = term;
  total.multiply(f);
  term.square_cyclotomic();
  raise_to_seed(term);  // 12u^3
  a.multiply(term);
  total.multiply(a);
  b.conjugate();
  b.multiply(a);
  // The other three terms, by Horner's rule in p.
  f.conjugate();
  f.multiply(b);
  f.frobenius(1);
  f.multiply(a);
  f.frobenius(1);
  f.multiply(b);
  f.frobenius(1);
  f.multiply(total);
}

// Every thread must call this.
template <int N>
HG_INLINE void exponentiate_finally(Fp12<N>& f) {
  Fp12<N> a = f;
  a.invert();
  f.conjugate();
  f.multiply(a);
  a = f;
  a.frobenius(2);
  f.multiply(a);
  Fp12<N> b;
  if (is_bls<N>()) {
    hard_part_bls(f, a, b);
  } else {
    hard_part_bn(f, a, b);
  }
}

// Whether f is in the cyclotomic subgroup, and f^p is f^u on a BLS curve or f^(6u^2) on a BN curve.
template <int N>
HG_CALLED Mask is_in_target(const Fp12<N>& f) {
  Fp12<N> left = f;
  left.frobenius(2);
  Fp12<N> right = left;
  right.frobenius(2);
  right.multiply(f);
  const Mask is_cyclotomic = left.equals(right) & ~f.equals({});
  right = f;
  raise_to_seed(right);
  if (!is_bls<N>()) {
    raise_to_seed(right);
    left = right;
    right.square_cyclotomic();
    right.multiply(left);
    right.square_cyclotomic();
  }
  left = f;
  left.frobenius(1);
  return is_cyclotomic & left.equals(right);
}

// Raises an element of the target group to a secret power.
template <int N>
HG_INLINE void raise(Fp12<N>& f, const SignedOdd<N>& exponent) {
  constexpr int kWidth = 4;
  constexpr int kPowers = 1 << (kWidth - 1);
  Fp12<N> powers[kPowers];
  odd_powers(powers, kPowers, f);
  const Digits<N> digits(exponent);
  const int top = Digits<N>::count(Element<N, kScalarField>::bits(), kWidth) - 1;
  HG_ROLLED
  for (int window = top; window >= 0; --window) {
    const Digit digit = digits.at(window, kWidth, window == top);
    Fp12<N> factor = scan(powers, kPowers, digit.index);
    factor.c1 = select(digit.negative, -factor.c1, factor.c1);
    if (window == top) {
      f = factor;
      continue;
    }
    HG_ROLLED
    for (int i = 0; i < kWidth; ++i) {
      f.square_cyclotomic();
    }
    f.multiply(factor);
  }
}

}  // namespace hg
