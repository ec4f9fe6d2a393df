// Arithmetic modulo 2^255 - 19 on a GPU's double-precision units, in constant time.
//
// A number is five signed digits of 51 bits, each held in a double. Two fused multiply-adds split a
// product of digits exactly: the first adds it to a sum so large that its low 53 bits are rounded
// off, and the second recovers those bits. Digits are scaled by 2^-537, so that the low bits come
// out subnormal, where a double's bit pattern is its integer value and needs no conversion.
#pragma once

#include "core/bounds.h"
#include "field/element.h"

namespace hg::floating {

using Canonical = Element<kLimbs256, kBaseField>;

constexpr int kDigits = 5;
constexpr int kDigitBits = 51;
constexpr u64 kDigitMask = (u64{1} << kDigitBits) - 1;
constexpr double kUnit = 0x1p-537;

// From here to twice as much, a double's low 52 bits count units.
constexpr double kCounter = 0x1p52 * kUnit;
constexpr u64 kCounterBits = u64{1023 + 52 - 537} << 52;

// A sum of high parts starts at 1.5 * 2^52 of its steps, each 2^split units squared.
constexpr u64 high_sum_bits(int split) {
  return static_cast<u64>(1023 + 52 + split - 1074) << 52 | u64{1} << 51;
}

// It keeps its exponent through this many products of digits of 2^50, and their slight excess.
constexpr int high_sum_room(int split) { return (1 << (split - 49)) - 1; }

#ifdef HG_CUDA

HG_INLINE u64 bits_of(double value) { return __double_as_longlong(value); }
HG_INLINE double with_bits(u64 bits) { return __longlong_as_double(static_cast<i64>(bits)); }
HG_INLINE double fused(double a, double b, double c) { return __fma_rn(a, b, c); }
HG_INLINE double fused_down(double a, double b, double c) { return __fma_rd(a, b, c); }

// The compiler would spend an instruction more on each of these two.
HG_INLINE u32 masked_and_marked(u32 word, u32 mask, u32 mark) {
  asm("lop3.b32 %0, %0, %1, %2, 0xea;" : "+r"(word) : "r"(mask), "r"(mark));
  return word;
}
HG_INLINE u64 plus_19_times(u64 sum, u64 term) {
  asm("{ .reg .b32 a, b, c, d; mov.b64 {a, b}, %1; mad.wide.u32 %0, a, 19, %0;"
      "mov.b64 {c, d}, %0; mad.lo.u32 d, b, 19, d; mov.b64 %0, {c, d}; }"
      : "+l"(sum)
      : "l"(term));
  return sum;
}

#else

HG_INLINE u64 bits_of(double value) { return __builtin_bit_cast(u64, value); }
HG_INLINE double with_bits(u64 bits) { return __builtin_bit_cast(double, bits); }
HG_INLINE double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }

HG_INLINE u32 masked_and_marked(u32 word, u32 mask, u32 mark) { return (word & mask) | mark; }
HG_INLINE u64 plus_19_times(u64 sum, u64 term) { return sum + 19 * term; }

// For a `c` that is a sum of high parts.
HG_INLINE double fused_down(double a, double b, double c) {
  const double nearest = fused(a, b, c);
  return with_bits(bits_of(nearest) - (fused(a, b, c - nearest) < 0 ? 1 : 0));
}

#endif

HG_INLINE u32 high_word(u64 value) { return static_cast<u32>(value >> 32); }

// A digit as an integer in two's complement, before its carry.
struct Uncarried {
  u64 value;
  // What the high word holds beyond its value. It is constant, and folds away.
  u32 bias;

  HG_INLINE Uncarried operator+(const Uncarried& other) const {
    return {value + other.value, bias + other.bias};
  }
  HG_INLINE Uncarried operator-(const Uncarried& other) const {
    return {value - other.value, bias - other.bias};
  }
};

#ifdef HG_CHECKED
inline bool fits(double digit, int size) {
  return __builtin_fabs(digit) <= size * (0x1p50 + 0x1p16) * kUnit;
}
inline bool fits(const Uncarried& digit, int size) {
  const u64 limit = static_cast<u64>(size) << 60;
  return digit.value - (u64{digit.bias} << 32) + limit < 2 * limit;
}
#endif

// `Size` counts the terms of a sum, and so bounds its digits either side of zero: by
// Size * (2^50 + 2^16) as doubles, and by Size * 2^60 before their carries.
template <class Digit, int Size>
struct Digits51 {
  Digit digit[kDigits];

  template <int Other>
  HG_INLINE Digits51<Digit, Size + Other> operator+(const Digits51<Digit, Other>& other) const {
    return by_digit<Size + Other>([&](int i) { return digit[i] + other.digit[i]; });
  }
  template <int Other>
  HG_INLINE Digits51<Digit, Size + Other> operator-(const Digits51<Digit, Other>& other) const {
    return by_digit<Size + Other>([&](int i) { return digit[i] - other.digit[i]; });
  }

  // All carries move at once. The offset makes them positive, and rounds to the nearest.
  HG_INLINE Digits51<double, 1> carried() const {
    static_assert(Size <= 4, "a digit would overflow");
    constexpr u64 kOffset = (u64{1} << 62) + (u64{1} << 50);
    u32 high[kDigits];
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      HG_BOUND(fits(digit[i], Size));
      high[i] = opaque(opaque(high_word(digit[i].value)) + (high_word(kOffset) - digit[i].bias));
    }
    Digits51<double, 1> result;
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      const u32 factor = i == 0 ? 19 : 1;
      const u32 carry = high[(i + kDigits - 1) % kDigits] >> (kDigitBits - 32);
      const u64 top = masked_and_marked(high[i], high_word(kDigitMask), high_word(kCounterBits));
      const u32 arriving = factor * carry;
      const u64 counted = (top << 32 | static_cast<u32>(digit[i].value)) + arriving;
      result.digit[i] = with_bits(counted) - (kCounter + (0x1p50 + factor * 0x1p11) * kUnit);
    }
    return result;
  }

 private:
  template <int Result, class Make>
  static HG_INLINE Digits51<Digit, Result> by_digit(const Make& make) {
    Digits51<Digit, Result> made;
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      made.digit[i] = make(i);
    }
    return made;
  }
};

template <int Size>
using Number = Digits51<double, Size>;
template <int Size>
using Wide = Digits51<Uncarried, Size>;

// The sums of products of digits, by position.
class Columns {
 public:
  // Begins a column, whose products come to `size` products of digits of 2^50. Small ones split at
  // the digit's own width, which saves a shift.
  HG_INLINE void open(int size) {
    split_ = size <= high_sum_room(kDigitBits) ? kDigitBits : 53;
    high_ = with_bits(high_sum_bits(split_));
    used_ = 0;
  }

  HG_INLINE void add(int column, double a, double b, int size) {
    if (used_ + size > high_sum_room(split_)) {
      close(column);
      open(size + high_sum_room(kDigitBits));
    }
    const double high = fused_down(a, b, high_);
    sums_[column] += bits_of(fused(a, b, high_ - high));
    high_ = high;
    used_ += size;
  }

  HG_INLINE void close(int column) {
    sums_[column + 1] += bits_of(high_) << (split_ - kDigitBits);
    bias_[column + 1] += high_word(high_sum_bits(split_) << (split_ - kDigitBits));
  }

  // At most 1 + 19 * 4 low parts of 2^53 meet in a digit, and high parts of 50 * 2^50 a size.
  HG_INLINE Wide<1> folded() const {
    Wide<1> result;
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      result.digit[i] = {plus_19_times(sums_[i], sums_[i + kDigits]),
                         bias_[i] + 19 * bias_[i + kDigits]};
    }
    return result;
  }

 private:
  u64 sums_[2 * kDigits] = {};
  u32 bias_[2 * kDigits] = {};
  double high_ = 0;
  // These fold away once loops are unrolled.
  int split_ = 0;
  int used_ = 0;
};

constexpr int products_in(int column) {
  return column < kDigits ? column + 1 : 2 * kDigits - 1 - column;
}

template <int A, int B>
HG_INLINE Wide<1> operator*(const Number<A>& a, const Number<B>& b) {
  static_assert(A * B <= 4, "a digit would overflow");
  Columns columns;
  HG_UNROLL
  for (int column = 0; column < 2 * kDigits - 1; ++column) {
    columns.open(products_in(column) * A * B);
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      if (i <= column && column - i < kDigits) {
        HG_BOUND(fits(a.digit[i], A) && fits(b.digit[column - i], B));
        columns.add(column, a.digit[i], b.digit[column - i], A * B);
      }
    }
    columns.close(column);
  }
  return columns.folded();
}

template <int A>
HG_INLINE Wide<1> squared(const Number<A>& a) {
  static_assert(A <= 2, "a digit would overflow");
  const auto twice = a + a;
  Columns columns;
  HG_UNROLL
  for (int column = 0; column < 2 * kDigits - 1; ++column) {
    columns.open(products_in(column) * A * A);
    HG_UNROLL
    for (int i = 0; i < kDigits; ++i) {
      if (2 * i == column) {
        HG_BOUND(fits(a.digit[i], A));
        columns.add(column, a.digit[i], a.digit[i], A * A);
      } else if (2 * i < column && column - i < kDigits) {
        columns.add(column, twice.digit[i], a.digit[column - i], 2 * A * A);
      }
    }
    columns.close(column);
  }
  return columns.folded();
}

HG_INLINE Wide<1> wide_of(const Canonical& value) {
  const auto limbs = slice<0, kLimbs256 + 1>(value.limbs);
  Wide<1> result{};
  HG_UNROLL
  for (int i = 0; i < kDigits; ++i) {
    const Limb* const first = &limbs.limb[i * kDigitBits / 32];
    const int shift = i * kDigitBits % 32;
    const u64 high = funnel_right(first[1], first[2], shift);
    result.digit[i].value = (high << 32 | funnel_right(first[0], first[1], shift)) & kDigitMask;
  }
  return result;
}

// Cheaper than carrying, as the digits stay positive.
HG_INLINE Number<2> number_of(const Canonical& value) {
  const Wide<1> wide = wide_of(value);
  Number<2> result;
  HG_UNROLL
  for (int i = 0; i < kDigits; ++i) {
    result.digit[i] = with_bits(wide.digit[i].value | kCounterBits) - kCounter;
  }
  return result;
}

// Adding the prime's own digits makes every digit positive, and leaves the sum below 2^256.
HG_INLINE Canonical canonical(const Number<1>& value) {
  Uint<kLimbs256 + 1> by_parity[2] = {};
  HG_UNROLL
  for (int i = 0; i < kDigits; ++i) {
    HG_BOUND(fits(value.digit[i], 1));
    const double of_prime = (0x1p51 - (i == 0 ? 19 : 1)) * kUnit;
    const u64 digit = bits_of(value.digit[i] + (kCounter + of_prime)) - kCounterBits;
    Limb* const first = &by_parity[i % 2].limb[i * kDigitBits / 32];
    const int shift = i * kDigitBits % 32;
    first[0] |= static_cast<Limb>(digit << shift);
    first[1] |= static_cast<Limb>(digit >> (32 - shift));
    first[2] |= static_cast<Limb>(digit >> 32 >> (32 - shift));
  }
  add_to(by_parity[0], by_parity[1]);
  return {fold_top_curve25519(slice<0, kLimbs256>(by_parity[0]), 0)};
}

// What a power needs of a field.
struct Factor {
  static constexpr int kLimbs = kLimbs256;

  Number<1> value;

  static HG_INLINE Factor of(const Canonical& value) { return {wide_of(value).carried()}; }
  static HG_INLINE Factor one() { return {{{kUnit}}}; }
  HG_INLINE Factor squared_hot() const { return {squared(value).carried()}; }
  HG_INLINE Factor operator*(const Factor& other) const {
    return {(value * other.value).carried()};
  }
};

}  // namespace hg::floating
