// Four elements of a base field in Montgomery's form, side by side in digits of 29 bits, which AVX2
// multiplies. At eight limbs that outruns MULX. Callers check the CPU first.
//
// An element x is held as some integer that is x R mod p, where R = 2^(29 * kCount) > 2^10 p. Only
// products reduce: factors of up to 16 p in size give at most 1.25 p, and the group law never sums
// more than a few products. The top digit has the sign, and the others are within 2 of [0, 2^29).
#pragma once

#include "core/bounds.h"
#include "field/element.h"

#define HG_AVX2 __attribute__((target("avx2")))

namespace hg {

class Quad {
 public:
  static constexpr int kLimbs = 8;
  static constexpr int kSize = 4;
  using Single = Element<kLimbs, kBaseField>;
  using Choice = Mask;
  using Lanes = u64 __attribute__((vector_size(8 * kSize)));

  // What the batch's prime gives. The thread uses it for as long as it lives.
  struct Constants;

  Quad() = default;
  // Digit by digit: a compiler would copy in smaller pieces, on which the next loads stall.
  HG_INLINE Quad(const Quad& other) { *this = other; }
  HG_INLINE Quad& operator=(const Quad& other) {  // NOLINT(*-unhandled-self-assignment)
    HG_UNROLL
    for (int i = 0; i < kCount; ++i) {
      digit_[i] = other.digit_[i];
    }
    return *this;
  }

  // These are up to 2^10 p in size. They may only be multiplied by a product, which gives 2.25 p.
  static HG_AVX2 Quad factor_of(const Single (&rows)[kSize]) { return split<kExtraBits>(rows); }
  static HG_AVX2 Quad in_slot(int index) { return repeated<kExtraBits>(Single::in_slot(index)); }

  static HG_INLINE const Quad& one();

  HG_AVX2 HG_CALLED void get_rows(Single (&rows)[kSize]) const {
    HG_BOUND(size() <= 16);
    Quad positive = *this;
    for (int i = 0; i < 16; ++i) {
      positive = positive + modulus();
    }
    // This lies in [0, 2p), and a product's digits do not overlap.
    const Quad small = positive * repeated<0>(Single::one());
    for (int row = 0; row < kSize; ++row) {
      Uint<kLimbs + 1> value{};
      for (int i = 0; i < kCount; ++i) {
        const int at = kDigitBits * i;
        const auto bits = DoubleLimb{static_cast<u32>(small.digit_[i][row])} << at % kLimbBits;
        value.limb[at / kLimbBits] |= static_cast<Limb>(bits);
        value.limb[at / kLimbBits + 1] |= static_cast<Limb>(bits >> kLimbBits);
      }
      rows[row] = {reduce_once(slice<0, kLimbs>(value), value.limb[kLimbs], Single::modulus())};
    }
  }

  HG_AVX2 HG_CALLED Quad operator+(const Quad& other) const {
    return carried([&](int i) HG_AVX2 { return narrow(i) + other.narrow(i); });
  }
  HG_AVX2 HG_CALLED Quad operator-(const Quad& other) const {
    return carried([&](int i) HG_AVX2 { return narrow(i) - other.narrow(i); });
  }

  HG_AVX2 HG_CALLED Quad half() const {
    const Narrow is_odd = -(narrow(0) & 1);
    const auto even = [&](int i) HG_AVX2 { return narrow(i) + (modulus().narrow(i) & is_odd); };
    return carried([&](int i) HG_AVX2 {
      return (even(i) >> 1) + (i + 1 < kCount ? (even(i + 1) & 1) << (kDigitBits - 1) : Narrow{});
    });
  }

  // Unrolled, or with a square of its own, this would outgrow the cache of decoded instructions.
  HG_AVX2 HG_CALLED Quad operator*(const Quad& other) const {
    HG_BOUND(may_multiply(other));
    Lanes sums[kCount];
    HG_UNROLL
    for (Lanes& sum : sums) {
      sum = Lanes{} + kEmptyColumn;
    }
    Lanes carry = Lanes{} + kBiasCarry;
#pragma GCC unroll 1
    for (int first = 0; first < kCount; first += kRowsAtOnce) {
      leave_in_memory(sums);
      add_rows(sums, carry, &digit_[first], other);
      leave_in_memory(sums);
    }
    Quad result;
    HG_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Lanes sum = sums[i] + carry;
      result.digit_[i] = i + 1 < kCount ? sum & kMask : sum;
      carry = sum >> kDigitBits;
    }
    return result;
  }

  HG_INLINE Quad squared() const { return *this * *this; }
  HG_INLINE Quad times_hot(const Quad& other) const { return *this * other; }
  HG_INLINE Quad squared_hot() const { return squared(); }

 private:
  // A digit is the low half of its lane. The high half means nothing.
  using Narrow = i32 __attribute__((vector_size(sizeof(Lanes))));

  static constexpr int kDigitBits = 29;
  static constexpr int kCount = 18;
  static constexpr int kRowsAtOnce = 3;
  static constexpr int kExtraBits = kDigitBits * kCount - kLimbBits * kLimbs;
  static constexpr int kMask = (1 << kDigitBits) - 1;
  // AVX2 has no signed shift of 64 bits, so a bias keeps each column of a product positive, and the
  // next column takes back what that carries. With 36 terms of 58 bits, a column is below 2^64.
  static constexpr u64 kBias = u64{1} << 60;
  static constexpr u64 kBiasCarry = kBias >> kDigitBits;
  static constexpr u64 kEmptyColumn = kBias - kBiasCarry;

  static inline HG_PER_THREAD const Constants* bound;

  static HG_INLINE const Quad& modulus();
  static HG_INLINE const Lanes& neg_inverse();

#ifdef HG_CHECKED
  // The largest row's size, in multiples of p. It stops at a digit that is out of its range.
  double size() const {
    double largest = 0;
    for (int row = 0; row < kSize; ++row) {
      double value = static_cast<i32>(digit_[kCount - 1][row]);
      double prime = static_cast<i32>(modulus().digit_[kCount - 1][row]);
      for (int i = kCount - 2; i >= 0; --i) {
        const auto digit = static_cast<i32>(digit_[i][row]);
        HG_BOUND(digit >= -2 && digit <= kMask + 2);
        value = value * (kMask + 1) + digit;
        prime = prime * (kMask + 1) + static_cast<i32>(modulus().digit_[i][row]);
      }
      largest = __builtin_fmax(largest, __builtin_fabs(value) / prime);
    }
    return largest;
  }

  bool may_multiply(const Quad& other) const {
    const double ours = size();
    const double theirs = other.size();
    return ours * theirs <= (__builtin_fmin(ours, theirs) <= 1.25 ? 1024 * 1.25 : 16 * 16);
  }
#endif

  HG_AVX2 HG_INLINE Narrow narrow(int i) const { return reinterpret_cast<Narrow>(digit_[i]); }

  static HG_AVX2 HG_INLINE Lanes times(Lanes a, Lanes b) {
    Lanes product;
    asm("vpmuldq %2, %1, %0" : "=x"(product) : "x"(a), "x"(b));
    return product;
  }

  // The registers are needed for factors.
  static HG_INLINE void leave_in_memory(Lanes (&sums)[kCount]) {
    asm volatile("" : "+m"(sums) : : "memory");
  }

  // In a fixed order, or a compiler would make every product first and spill them.
  static HG_AVX2 HG_INLINE void add_product(Lanes& sum, Lanes a, Lanes b) {
    sum += times(a, b);
    asm volatile("" : "+x"(sum));
  }

  // Adds a few digits times b, and the multiple of p that lets as many columns be shifted out.
  static HG_AVX2 HG_INLINE void add_rows(Lanes (&sums)[kCount], Lanes& carry, const Lanes* digits,
                                         const Quad& other) {
    const Quad& prime = modulus();
    // Each digit is loaded once, and stays in a register for the columns that use it.
    Lanes b[kCount];
    Lanes p[kCount];
    Lanes factors[kRowsAtOnce];
    Lanes quotients[kRowsAtOnce];
    HG_UNROLL
    for (int column = 0; column < kCount + kRowsAtOnce; ++column) {
      Lanes sum = Lanes{} + kEmptyColumn;
      if (column < kCount) {
        sum = sums[column];
        b[column] = other.digit_[column];
        p[column] = prime.digit_[column];
      }
      if (column < kRowsAtOnce) {
        factors[column] = digits[column];
      }
      HG_UNROLL
      for (int row = 0; row < kRowsAtOnce; ++row) {
        if (column >= row && column - row < kCount) {
          add_product(sum, factors[row], b[column - row]);
        }
      }
      HG_UNROLL
      for (int row = 0; row < kRowsAtOnce; ++row) {
        if (column > row && column - row < kCount) {
          add_product(sum, quotients[row], p[column - row]);
        }
      }
      if (column < kRowsAtOnce) {
        sum += carry;
        quotients[column] = times(sum, neg_inverse()) & kMask;
        add_product(sum, quotients[column], p[0]);
        carry = sum >> kDigitBits;
      } else {
        sums[column - kRowsAtOnce] = sum;
      }
    }
  }

  // The rows' limbs as they are, times 2^Shift.
  template <int Shift>
  static HG_AVX2 HG_CALLED Quad split(const Single (&rows)[kSize]) {
    Quad result{};
    HG_UNROLL
    for (int j = 0; j < kLimbs; ++j) {
      const Lanes limb{rows[0].limbs.limb[j], rows[1].limbs.limb[j], rows[2].limbs.limb[j],
                       rows[3].limbs.limb[j]};
      HG_UNROLL
      for (int i = 0; i < kCount; ++i) {
        const int place = kLimbBits * j + Shift - kDigitBits * i;
        if (place > -kLimbBits && place < kDigitBits) {
          result.digit_[i] |= (place >= 0 ? limb << place : limb >> -place) & kMask;
        }
      }
    }
    return result;
  }

  template <int Shift>
  static HG_AVX2 HG_INLINE Quad repeated(const Single& value) {
    return split<Shift>({value, value, value, value});
  }

  // Each digit passes its excess to the next, and no further.
  template <class Digit>
  static HG_AVX2 HG_INLINE Quad carried(const Digit& digit) {
    Quad result;
    Narrow carry{};
    HG_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Narrow value = digit(i);
      result.digit_[i] = reinterpret_cast<Lanes>((i + 1 < kCount ? value & kMask : value) + carry);
      carry = value >> kDigitBits;
    }
    return result;
  }

  alignas(8 * kSize) Lanes digit_[kCount];
};

struct Quad::Constants {
  Quad modulus, one;
  alignas(Quad) Lanes neg_inverse;

  HG_AVX2 Constants()
      : modulus(repeated<0>({Single::modulus()})),
        one(repeated<0>(Single::reduce({{Limb{1} << kExtraBits}}))),
        neg_inverse(Lanes{} + Single::neg_inverse()) {
    bound = this;
  }
};

HG_INLINE const Quad& Quad::one() { return bound->one; }
HG_INLINE const Quad& Quad::modulus() { return bound->modulus; }
HG_INLINE const Quad::Lanes& Quad::neg_inverse() { return bound->neg_inverse; }

}  // namespace hg
