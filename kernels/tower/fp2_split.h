// Fp2 for two neighbouring GPU threads that share a pairing: the even one holds the real part, and
// the odd one the imaginary part. That halves each thread's values, for a sixth more multiplying.
// The whole warp must take every step together.
#pragma once

#include "core/pack.h"
#include "field/invert.h"
#include "tower/split_wide.h"

namespace hg {

template <int N>
struct alignas(16) Fp2 {
  using Base = Element<N, kBaseField>;
  using Part = In<Base>;
  using Choice = Mask;
  using Product = SplitWide<N>;

  Base own;

  static HG_INLINE Fp2 zero() { return {}; }
  static HG_INLINE Fp2 one() { return {select(holds_imaginary(), Base::zero(), Base::one())}; }
  static HG_INLINE Fp2 in_pair(int index) {
    return {select(holds_imaginary(), Base::in_slot(index + 1), Base::in_slot(index))};
  }
  static HG_INLINE Fp2 in_slot(int index) { return in_pair(twist_slot(index)); }

  HG_INLINE Mask is_zero() const { return in_both(own.is_zero()); }
  HG_INLINE Mask equals(const Fp2& other) const { return in_both(own.equals(other.own)); }

  HG_INLINE Fp2 operator+(const Fp2& other) const {
    return {HG_INLINE_SUMS ? own + other.own : add(own, other.own)};
  }
  HG_INLINE Fp2 operator-(const Fp2& other) const {
    return {HG_INLINE_SUMS ? own - other.own : subtract(own, other.own)};
  }
  HG_INLINE Fp2 operator-() const { return zero() - *this; }
  HG_INLINE Fp2 conjugate() const { return select(holds_imaginary(), -*this, *this); }
  HG_INLINE Fp2 half() const { return {own.half()}; }
  HG_INLINE Fp2 times_xi() const { return {multiply_by_xi(own)}; }

  HG_INLINE Fp2 operator*(const Fp2& other) const { return {multiply(own, other.own)}; }
  HG_INLINE Fp2 operator*(const Base& scale) const { return {own * scale}; }
  HG_INLINE Fp2 squared() const { return {square(own)}; }
  HG_INLINE Base norm() const {
    const Base term = own.squared();
    return term + Base{from_partner(term.limbs)};
  }

  // Products for sums in Fp6 and Fp4, which `reduced` then finishes. A lazy sum serves only as a
  // factor of one.
  HG_INLINE Fp2 plus_lazily(const Fp2& other) const { return {{sum(own.limbs, other.own.limbs)}}; }
  HG_INLINE Product times_lazily(const Fp2& other) const {
    return Product::product(own.limbs, other.own.limbs);
  }
  HG_INLINE Product squared_lazily() const { return Product::square(own.limbs); }
  static HG_INLINE Fp2 reduced(const Product& value) { return {value.reduced()}; }

  friend HG_INLINE Fp2 select(Mask take_first, const Fp2& first, const Fp2& second) {
    return {select(take_first, first.own, second.own)};
  }

 private:
  static HG_INLINE Mask in_both(Mask holds) { return holds & from_partner<1>({{holds}}).limb[0]; }

  static HG_CALLED Base add(Part a, Part b) { return a + b; }
  static HG_CALLED Base subtract(Part a, Part b) { return a - b; }

  static HG_CALLED Base multiply_by_xi(Part a) {
    const Uint<N> given = select(holds_imaginary(), difference(Base::modulus(), a.limbs), a.limbs);
    if (fact<N>(kXiIsNinePlusI) == 0) {
      return a + Base{from_partner(given)};
    }
    // The top limbs give a quotient that is right, or one too small.
    Uint<N> total = from_partner(given);
    const Limb scale = (u64{1} << 60) / (Base::modulus().limb[N - 1] + u64{1});
    const u64 top = (9 * u64{a.limbs.limb[N - 1]} + total.limb[N - 1]) >> 4;
    const auto quotient = static_cast<Limb>(u64{static_cast<Limb>(top)} * scale >> 56);
    add_multiple(total, a.limbs, 9);
    add_multiple(total, difference(Uint<N>{}, Base::modulus()), quotient);
    return {reduce_once(total, 0, Base::modulus())};
  }

  // a0 b0 - a1 b1, or a1 b0 + a0 b1.
  static HG_CALLED Base multiply(Part a, Part b) {
    const Uint<N> other_b = from_partner(b.limbs);
    const Uint<N> b0 = select(holds_imaginary(), other_b, b.limbs);
    const Uint<N> b1 = select(holds_imaginary(), b.limbs, difference(Base::modulus(), other_b));
    return {
        Base::Products::template sum_of_products<2>({a.limbs, from_partner(a.limbs)}, {b0, b1})};
  }

  // (a0 + a1)(a0 - a1), or 2 a0 a1.
  static HG_CALLED Base square(Part a) {
    const Uint<N> other = from_partner(a.limbs);
    const Uint<N> left = sum(other, select(holds_imaginary(), other, a.limbs));
    const Uint<N> apart = masked(difference(Base::modulus(), other), ~holds_imaginary());
    return {Base::Products::template sum_of_products<1>({left}, {sum(a.limbs, apart)})};
  }
};

}  // namespace hg
