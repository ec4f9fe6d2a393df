// Fp2 with both parts in one thread. It offers what Element does, so that curves over it share the
// group law. Costs are in products of the base field (m).
#pragma once

#include "core/pack.h"
#include "field/invert.h"
#include "tower/constants.h"
#include "tower/wide.h"

namespace hg {

// (c0 + c1 i) times xi, the non-residue that the tower is built on.
template <int N, class Pair, class Part>
HG_INLINE Pair parts_times_xi(const Part& c0, const Part& c1) {
  Pair scaled{c0, c1};
  if (fact<N>(kXiIsNinePlusI) != 0) {
    HG_ROLLED
    for (int i = 0; i < 3; ++i) {
      scaled = {scaled.c0 + scaled.c0, scaled.c1 + scaled.c1};
    }
    scaled = {scaled.c0 + c0, scaled.c1 + c1};
  }
  return {scaled.c0 - c1, scaled.c1 + c0};
}

template <int N>
struct WideFp2 {
  using Number = In<Uint<N>>;

  Wide<N> c0, c1;

  // Karatsuba's three products.
  static HG_INLINE WideFp2 product(const Uint<N>& a0, const Uint<N>& a1, const Uint<N>& b0,
                                   const Uint<N>& b1) {
    const Wide<N> crossed = Wide<N>::product(sum(a0, a1), sum(b0, b1));
    const Wide<N> real = Wide<N>::product(a0, b0);
    const Wide<N> imaginary = Wide<N>::product(a1, b1);
    return {real - imaginary, crossed.less(real).less(imaginary)};
  }

  static HG_INLINE WideFp2 square(const Uint<N>& a0, const Uint<N>& a1) {
    const Uint<N> apart = difference(sum(a0, Wide<N>::F::modulus()), a1);
    return {Wide<N>::product(sum(a0, a1), apart), Wide<N>::product(sum(a0, a0), a1)};
  }

  static HG_CALLED WideFp2 call_product(Number a0, Number a1, Number b0, Number b1) {
    return product(a0, a1, b0, b1);
  }
  static HG_CALLED WideFp2 call_square(Number a0, Number a1) { return square(a0, a1); }

  HG_STEP WideFp2 operator+(const WideFp2& other) const { return {c0 + other.c0, c1 + other.c1}; }
  HG_STEP WideFp2 operator-(const WideFp2& other) const { return {c0 - other.c0, c1 - other.c1}; }
  HG_STEP WideFp2 times_xi() const { return parts_times_xi<N, WideFp2>(c0, c1); }
};

#ifdef HG_HOST
#define HG_FP2_ALIGNMENT
#else
#define HG_FP2_ALIGNMENT alignas(16)  // Lets the GPU move four limbs at a time.
#endif

template <int N>
struct HG_FP2_ALIGNMENT Fp2 {
  using Base = PackedElement<N>;
  using Choice = typename Base::Choice;
  using Part = In<Base>;
  static constexpr int kDegree = 2;

  Base c0, c1;

  static HG_INLINE Fp2 zero() { return {}; }
  static HG_INLINE Fp2 one() { return {Base::one(), Base::zero()}; }
  static HG_INLINE Fp2 in_pair(int index) {
    return {Base::in_slot(index), Base::in_slot(index + 1)};
  }

  // The twist's value of one of the curve's slots.
  static HG_INLINE Fp2 in_slot(int index) { return in_pair(twist_slot(index)); }
  static HG_INLINE int fact_in_slot(int index) { return fact<N>(twist_slot(index)); }

  // Two big-endian numbers of equal length, reduced.
  static HG_INLINE Fp2 reduce_bytes(const u8* numbers, int length) {
    const int half = length / 2;
    return {Base::reduce_bytes(numbers, half), Base::reduce_bytes(numbers + half, half)};
  }

  HG_INLINE Choice is_zero() const { return c0.is_zero() & c1.is_zero(); }
  HG_INLINE Choice equals(const Fp2& other) const {
    return c0.equals(other.c0) & c1.equals(other.c1);
  }
  // RFC 9380's sign.
  HG_INLINE Choice is_odd() const { return c0.is_odd() | (c0.is_zero() & c1.is_odd()); }

  HG_INLINE Fp2 operator+(const Fp2& other) const {
    return HG_INLINE_SUMS ? Fp2{c0 + other.c0, c1 + other.c1} : add(c0, c1, other.c0, other.c1);
  }
  HG_INLINE Fp2 operator-(const Fp2& other) const {
    return HG_INLINE_SUMS ? Fp2{c0 - other.c0, c1 - other.c1}
                          : subtract(c0, c1, other.c0, other.c1);
  }
  HG_INLINE Fp2 operator-() const { return zero() - *this; }
  HG_INLINE Fp2 negated_if(Choice negate) const { return select(negate, -*this, *this); }
  HG_INLINE Fp2 conjugate() const { return {c0, -c1}; }
  HG_INLINE Fp2 half() const { return {c0.half(), c1.half()}; }
  HG_INLINE Fp2 times_xi() const { return multiply_by_xi(c0, c1); }

  // 3m, 2m and 2m.
  HG_INLINE Fp2 operator*(const Fp2& other) const { return multiply(c0, c1, other.c0, other.c1); }
  HG_INLINE Fp2 operator*(const Base& scale) const { return {c0 * scale, c1 * scale}; }
  HG_INLINE Fp2 squared() const { return square(c0, c1); }
  HG_INLINE Fp2 times_hot(const Fp2& other) const { return *this * other; }
  HG_INLINE Fp2 squared_hot() const { return squared(); }
  HG_INLINE Base norm() const { return c0.squared() + c1.squared(); }

  friend HG_INLINE Fp2 select(Choice take_first, const Fp2& first, const Fp2& second) {
    return {select(take_first, first.c0, second.c0), select(take_first, first.c1, second.c1)};
  }

  // Products for sums in Fp6 and Fp4, which `reduced` then finishes, and their factors.
  HG_INLINE Fp2 plus_lazily(const Fp2& other) const { return *this + other; }
#if HG_LAZINESS == 2
  using Product = WideFp2<N>;
  HG_INLINE Product times_lazily(const Fp2& other) const {
    return Product::call_product(c0.limbs, c1.limbs, other.c0.limbs, other.c1.limbs);
  }
  HG_INLINE Product squared_lazily() const { return Product::call_square(c0.limbs, c1.limbs); }
  static HG_INLINE Fp2 reduced(const Product& value) {
    return {value.c0.reduced_by_call(), value.c1.reduced_by_call()};
  }
#else
  using Product = Fp2;
  HG_INLINE Product times_lazily(const Fp2& other) const { return *this * other; }
  HG_INLINE Product squared_lazily() const { return squared(); }
  static HG_INLINE Fp2 reduced(const Product& value) { return value; }
#endif

 private:
  // These take the parts one by one, so that the GPU passes them in registers.
  static HG_CALLED Fp2 add(Part a0, Part a1, Part b0, Part b1) { return {a0 + b0, a1 + b1}; }
  static HG_CALLED Fp2 subtract(Part a0, Part a1, Part b0, Part b1) { return {a0 - b0, a1 - b1}; }
  static HG_CALLED Fp2 multiply_by_xi(Part a0, Part a1) { return parts_times_xi<N, Fp2>(a0, a1); }

  static HG_CALLED Fp2 multiply(Part a0, Part a1, Part b0, Part b1) {
    if constexpr (HG_LAZINESS == 0) {
      const Base real = a0 * b0;
      const Base imaginary = a1 * b1;
      return {real - imaginary, (a0 + a1) * (b0 + b1) - real - imaginary};
    } else {
      const auto wide = WideFp2<N>::product(a0.limbs, a1.limbs, b0.limbs, b1.limbs);
      return {wide.c0.reduced(), wide.c1.reduced()};
    }
  }

  static HG_CALLED Fp2 square(Part a0, Part a1) {
    if constexpr (HG_LAZINESS == 0) {
      return {(a0 + a1) * (a0 - a1), (a0 + a0) * a1};
    } else {
      const auto wide = WideFp2<N>::square(a0.limbs, a1.limbs);
      return {wide.c0.reduced(), wide.c1.reduced()};
    }
  }
};

}  // namespace hg
