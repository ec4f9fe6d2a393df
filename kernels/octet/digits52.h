// Eight integers side by side, in digits of 52 bits, which AVX-512 IFMA multiplies.
#pragma once

#include "octet/lanes.h"

namespace hg {

constexpr int kDigitBits = 52;
constexpr i64 kDigitMask = (i64{1} << kDigitBits) - 1;

template <int Count>
struct Digits52 {
  Lanes digit[Count];

  // Brings every digit but the top one, which keeps the sign, into [0, 2^52).
  HG_INLINE void carry() {
    HG_UNROLL
    for (int i = 0; i + 1 < Count; ++i) {
      digit[i + 1] += digit[i] >> kDigitBits;
      digit[i] &= kDigitMask;
    }
  }

  template <int N>
  static HG_INLINE Digits52 of(const Eight<Uint<N>>& numbers) {
    Digits52 split{};
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      const auto limb = reinterpret_cast<Unsigned>(
          lanes_of(each(numbers, [i](const Uint<N>& number) { return number.limb[i]; })));
      HG_UNROLL
      for (int j = 0; j < Count; ++j) {
        split.digit[j] |= shifted(limb, 64 * i - kDigitBits * j) & kDigitMask;
      }
    }
    return split;
  }

  // For carried digits.
  template <int N>
  HG_INLINE Eight<Uint<N>> numbers() const {
    Eight<Uint<N>> joined;
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      Lanes limb{};
      HG_UNROLL
      for (int j = 0; j < Count; ++j) {
        limb |= shifted(reinterpret_cast<Unsigned>(digit[j]), kDigitBits * j - 64 * i);
      }
      HG_UNROLL
      for (int row = 0; row < kLanes; ++row) {
        joined.rows[row].limb[i] = static_cast<Limb>(limb[row]);
      }
    }
    return joined;
  }

  // Not carried: a digit holds up to 2 * Count halves of products.
  HG_INLINE Digits52<2 * Count> times(const Digits52& other) const {
    Digits52<2 * Count> total{};
    HG_UNROLL
    for (int i = 0; i < Count; ++i) {
      HG_UNROLL
      for (int j = 0; j < Count; ++j) {
        total.add_product(i + j, digit[j], other.digit[i]);
      }
    }
    return total;
  }

  HG_INLINE Digits52<2 * Count> squared() const {
    Digits52<2 * Count> total{};
    HG_UNROLL
    for (int i = 0; i < Count; ++i) {
      HG_UNROLL
      for (int j = i + 1; j < Count; ++j) {
        total.add_product(i + j, digit[i], digit[j]);
      }
    }
    HG_UNROLL
    for (int i = 0; i < Count; ++i) {
      total.digit[2 * i] += total.digit[2 * i];
      total.digit[2 * i + 1] += total.digit[2 * i + 1];
      total.add_product(2 * i, digit[i], digit[i]);
    }
    return total;
  }

  HG_INLINE void add_product(int place, Lanes a, Lanes b) {
    digit[place] = add_low_product(digit[place], a, b);
    digit[place + 1] = add_high_product(digit[place + 1], a, b);
  }

 private:
  using Unsigned = u64 __attribute__((vector_size(sizeof(Lanes))));

  // Left, or right by a negative count.
  static HG_INLINE Lanes shifted(Unsigned value, int bits) {
    if (bits <= -64 || bits >= 64) {
      return Lanes{};
    }
    return reinterpret_cast<Lanes>(bits >= 0 ? value << bits : value >> -bits);
  }
};

}  // namespace hg
