// An element of a prime field. Its limbs are always below the modulus, so equal
// elements have equal limbs, and every operation takes and returns such values
// in constant time.
#pragma once

#include "limb/bytes.h"

#ifdef HG_HOST
#include "field/multiplier_host.h"
#else
#include "field/multiplier_device.h"
#endif

namespace hg {

// `Field` is where the field's slots start in the block of constants.
template <int N, int Field>
struct Element {
  using Integer = Uint<N>;
  using Products = Multiplier<N, Field>;
  using Choice = Mask;  // What `select` takes.
  static constexpr int kLimbs = N;
  static constexpr int kDegree = 1;

  Integer limbs;

#ifdef HG_HOST
  Element() = default;
  Element(const Element&) = default;

  // Limb by limb: a compiler would copy with vector loads, which stall on limbs just stored singly.
  HG_INLINE Element& operator=(const Element& other) {  // NOLINT(*-unhandled-self-assignment)
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      limbs.limb[i] = opaque(other.limbs.limb[i]);
    }
    return *this;
  }
#endif

  static HG_INLINE decltype(auto) modulus() { return slot<N>(Field + kModulus); }
  static HG_INLINE int bits() { return fact<N>(Field + kBits); }
  static HG_INLINE int bytes() { return (bits() + 7) / 8; }
  static HG_INLINE int two_adicity() { return fact<N>(Field + kTwoAdicity); }
  static HG_INLINE Limb neg_inverse() { return slot<N>(Field + kNegInverse).limb[0]; }

  static HG_INLINE Element in_slot(int index) { return {slot<N>(index)}; }
  static HG_INLINE int fact_in_slot(int index) { return fact<N>(index); }
  static HG_INLINE Element own(FieldSlot index) { return in_slot(Field + index); }
  static HG_INLINE Element zero() { return {}; }
  static HG_INLINE Element one() { return own(kOne); }

  // Any integer of N limbs, reduced.
  static HG_INLINE Element reduce(const Integer& value) { return Element{value} * own(kEnter); }

  // An integer that is already below the modulus.
  static HG_INLINE Element of(const Integer& value) {
    return holds_integers() ? Element{value} : reduce(value);
  }

  // A big-endian number of any length, reduced.
  static HG_CALLED Element reduce_bytes(const u8* number, int length) {
    constexpr int kPiece = N * kLimbBytes;
    int used = length == 0 ? 0 : (length - 1) % kPiece + 1;
    Element sum = reduce(load_big_endian<N>(number, used));
    HG_ROLLED
    for (; used < length; used += kPiece) {
      sum = sum * own(kRadix) + reduce(load_big_endian<N>(number + used, kPiece));
    }
    return sum;
  }

  static HG_INLINE Integer load(const u8* number) { return load_big_endian<N>(number, bytes()); }
  static HG_INLINE void store(u8* number, const Integer& value) {
    store_big_endian(number, bytes(), value);
  }
  static HG_INLINE Mask is_reduced(const Integer& value) { return is_less(value, modulus()); }

  HG_INLINE Integer integer() const {
    return holds_integers() ? limbs : Products::multiply(limbs, Integer{{1}});
  }

  HG_INLINE Mask is_zero() const { return hg::is_zero(limbs); }
  HG_INLINE Mask equals(const Element& other) const { return is_equal(limbs, other.limbs); }
  HG_INLINE Mask is_odd() const { return hg::is_odd(integer()); }

  HG_INLINE Element operator+(const Element& other) const {
    Integer sum = limbs;
    const Limb carry = add_to(sum, other.limbs);
    return {reduce_once(sum, carry, modulus())};
  }

  HG_INLINE Element operator-(const Element& other) const {
    Integer result = limbs;
    const Mask negative = subtract_from(result, other.limbs);
    add_to(result, masked(modulus(), negative));
    return {result};
  }

  HG_INLINE Element operator-() const { return zero() - *this; }
  HG_INLINE Element negated_if(Mask negate) const {
    return {select(negate, (-*this).limbs, limbs)};
  }

  HG_INLINE Element half() const {
    Integer even = limbs;
    const Limb carry = add_to(even, masked(modulus(), hg::is_odd(limbs)));
    return {shift_right(even, 1, carry)};
  }

  HG_INLINE Element operator*(const Element& other) const {
    return {Products::multiply(limbs, other.limbs)};
  }
  HG_INLINE Element squared() const { return {Products::square(limbs)}; }

  // The same products, for the few formulas where the time goes.
  HG_INLINE Element times_hot(const Element& other) const {
    return {Products::multiply_hot(limbs, other.limbs)};
  }
  HG_INLINE Element squared_hot() const { return {Products::square_hot(limbs)}; }

 private:
  static HG_INLINE bool holds_integers() {
    const auto form = static_cast<Form>(fact<N>(Field + kForm));
    return form != Form::kMontgomery && form != Form::kP256 && form != Form::kSm2;
  }
};

template <int N, int Field>
HG_INLINE Element<N, Field> select(Mask take_first, const Element<N, Field>& first,
                                   const Element<N, Field>& second) {
  return {select(take_first, first.limbs, second.limbs)};
}

}  // namespace hg
