// Eight elements of the base field, which offer what one Element does. All of it is constant-time.
//
// An element x is held as x R mod p, with R = 2^(52 * kCount) and U = R/16 above p. Digits are
// carried, and values lie in [0, 2.1 U), so they are not unique.
#pragma once

#include "core/bounds.h"
#include "field/invert.h"
#include "octet/digits52.h"

namespace hg {

struct Octet {
  static constexpr int kLimbs = HG_OCTETS;
  static constexpr int kDegree = 1;
  static constexpr int kCount = (64 * kLimbs + 4 + kDigitBits - 1) / kDigitBits;
  using Single = Element<kLimbs, kBaseField>;
  using Number = Digits52<kCount>;
  using Choice = Masks;

  // What the batch's prime gives. The thread uses it for as long as it lives.
  struct Constants {
    Number modulus, one, enter, leave;
    Lanes neg_inverse;
    Number multiples;  // Lane j mod 8 takes a value of about j U to one below U + p.

    Constants();
  };

  Number number;

  static HG_CALLED Octet of(const Eight<Single>& elements) {
    const auto limbs = each(elements, [](const Single& element) { return element.limbs; });
    return Octet{Number::of(limbs)} * Octet{bound->enter};
  }

  HG_CALLED Eight<Single> elements() const {
    const auto limbs = (*this * Octet{bound->leave}).below_modulus().numbers<kLimbs>();
    return each(limbs, [](const Uint<kLimbs>& value) { return Single{value}; });
  }

  static HG_INLINE Octet zero() { return {}; }
  static HG_INLINE Octet one() { return {bound->one}; }
  static HG_CALLED Octet in_slot(int index) {
    return Octet{repeated(slot<kLimbs>(index))} * Octet{bound->enter};
  }

  HG_CALLED Masks is_zero() const {
    Lanes any{};
    for (const Lanes& digit : integer().digit) {
      any |= digit;
    }
    return are_equal(any, Lanes{});
  }
  HG_INLINE Masks equals(const Octet& other) const { return (*this - other).is_zero(); }

  HG_CALLED Octet operator+(const Octet& other) const {
    HG_BOUND(is_bounded() && other.is_bounded());
    return trimmed(by_digit([&](int i) { return number.digit[i] + other.number.digit[i]; }));
  }
  HG_CALLED Octet operator-(const Octet& other) const {
    HG_BOUND(is_bounded() && other.is_bounded());
    return trimmed(by_digit([&](int i) { return number.digit[i] - other.number.digit[i]; }));
  }
  HG_INLINE Octet operator-() const { return zero() - *this; }
  HG_INLINE Octet negated_if(const Masks& negate) const { return select(negate, -*this, *this); }

  HG_CALLED Octet half() const {
    HG_BOUND(is_bounded());
    const Masks is_odd = -(number.digit[0] & 1);
    const Number even =
        by_digit([&](int i) { return number.digit[i] + (bound->modulus.digit[i] & is_odd.bits); });
    Number halved = by_digit([&](int i) {
      const Lanes from_above = i + 1 < kCount ? even.digit[i + 1] & 1 : Lanes{};
      return (even.digit[i] >> 1) + (from_above << (kDigitBits - 1));
    });
    halved.carry();
    return {halved};
  }

  HG_CALLED Octet operator*(const Octet& other) const {
    HG_BOUND(is_bounded() && other.is_bounded());
    return divided_by_radix(number.times(other.number));
  }
  HG_CALLED Octet squared() const {
    HG_BOUND(is_bounded());
    return divided_by_radix(number.squared());
  }
  HG_INLINE Octet times_hot(const Octet& other) const { return *this * other; }
  HG_INLINE Octet squared_hot() const { return squared(); }

  friend HG_INLINE Octet select(const Masks& take_first, const Octet& first, const Octet& second) {
    return {by_digit(
        [&](int i) { return take_first.choose(first.number.digit[i], second.number.digit[i]); })};
  }

 private:
  static constexpr int kTop = kCount - 1;
  static constexpr int kUnitShift = kDigitBits - 4;  // U, in the top digit.

  static inline HG_PER_THREAD const Constants* bound;

#ifdef HG_CHECKED
  HG_CALLED bool is_bounded() const {
    constexpr i64 kTopLimit = (i64{21} << kUnitShift) / 10;
    Lanes excess = (kTopLimit - number.digit[kTop]) >> 63;
    for (const Lanes& digit : number.digit) {
      excess |= digit >> kDigitBits;
    }
    i64 any = 0;
    for (int row = 0; row < kLanes; ++row) {
      any |= excess[row];
    }
    return declassify(mask_of_zero(static_cast<Limb>(any)));
  }
#endif

  template <class Digit>
  static HG_INLINE Number by_digit(const Digit& digit) {
    Number made;
    HG_UNROLL
    for (int i = 0; i < kCount; ++i) {
      made.digit[i] = digit(i);
    }
    return made;
  }

  static HG_CALLED Number repeated(const Uint<kLimbs>& value) {
    return Number::of(
        Eight<Uint<kLimbs>>{{value, value, value, value, value, value, value, value}});
  }

  // A sum or a difference that is not yet carried. Its top digit tells which multiple of p to add.
  static HG_INLINE Octet trimmed(const Number& value) {
    const Lanes units = value.digit[kTop] >> kUnitShift;
    Number rest = by_digit(
        [&](int i) { return value.digit[i] + permuted(bound->multiples.digit[i], units); });
    rest.carry();
    return {rest};
  }

  // Montgomery's reduction, to below t/R + p.
  static HG_INLINE Octet divided_by_radix(Digits52<2 * kCount> t) {
    const Constants& prime = *bound;
    HG_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Lanes q = add_low_product(Lanes{}, t.digit[i], prime.neg_inverse);
      // The digit is about to become a multiple of 2^52, so its carry need not wait for q.
      t.digit[i + 1] += (t.digit[i] + kDigitMask) >> kDigitBits;
      t.digit[i + 1] = add_high_product(t.digit[i + 1], q, prime.modulus.digit[0]);
      HG_UNROLL
      for (int j = 1; j < kCount; ++j) {
        t.add_product(i + j, q, prime.modulus.digit[j]);
      }
    }
    Number high = by_digit([&](int i) { return t.digit[kCount + i]; });
    high.carry();
    return {high};
  }

  // For a value below 2p.
  HG_INLINE Number below_modulus() const {
    Number less = by_digit([&](int i) { return number.digit[i] - bound->modulus.digit[i]; });
    less.carry();
    return select(less.digit[kTop] >> 63, *this, Octet{less}).number;
  }

  HG_INLINE Number integer() const { return (*this * Octet{{{Lanes{} + 1}}}).below_modulus(); }
};

inline Octet::Constants::Constants()
    : modulus(repeated(Single::modulus())),
      // Single holds x S, where S is 1 or a power of two.
      leave(repeated(Single::one().limbs)),
      neg_inverse(Lanes{} + static_cast<i64>(Single::neg_inverse())) {
  const auto of_small = [](Limb value) { return Single::reduce({{value}}); };
  Single top_place = Single::one();
  for (int i = 0; i < kTop; ++i) {
    top_place = top_place * of_small(Limb{1} << kDigitBits);
  }
  const Single radix = top_place * of_small(Limb{1} << kDigitBits);
  one = repeated(radix.integer());
  enter = repeated((radix * radix * Single{{{1}}}).integer());

  // Lower digits that are not carried take less than two from the top digit.
  constexpr i64 kUnits[kLanes] = {0, 1, 2, 3, 4, -3, -2, -1};
  Lanes floors{};
  Eight<Uint<kLimbs>> residues;
  for (int row = 0; row < kLanes; ++row) {
    const i64 floor = kUnits[row] * (i64{1} << kUnitShift) - 2;
    const Single size = of_small(static_cast<Limb>(floor < 0 ? -floor : floor)) * top_place;
    residues.rows[row] = (floor < 0 ? -size : size).integer();
    floors[row] = floor;
  }
  multiples = Number::of(residues);
  multiples.digit[kTop] -= floors;
  bound = this;
}

inline Octet invert_nonzero(const Octet& value) {
  Eight<Octet::Single> elements = value.elements();
  invert_all(elements.rows, kLanes);
  return Octet::of(elements);
}

}  // namespace hg
