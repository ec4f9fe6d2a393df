// An odd scalar as signed odd digits (Joye and Tunstall). No digit is zero, so
// every window costs the same, and a table needs only the positive odd
// multiples.
#pragma once

#include "curve/group.h"

namespace hg {

// The digit +-(2 * index + 1).
struct Digit {
  u32 index;
  Mask negative;
};

HG_INLINE Many<u32> indices(const Many<Digit>& digits) {
  return each(digits, [](const Digit& digit) { return digit.index; });
}
HG_INLINE Many<Mask> signs(const Many<Digit>& digits) {
  return each(digits, [](const Digit& digit) { return digit.negative; });
}

// With the bits b of (k >> 1) + 2^(width * count - 1) in windows, digit i is 2
// b_i + 1 - 2^width.
template <int N>
class Digits {
 public:
  Digits() = default;
  HG_INLINE explicit Digits(const SignedOdd<N>& k)
      : padded_(slice<0, N + 2>(k.magnitude)), negative_(k.negative) {}

  static HG_INLINE int count(int bits, int width) { return (bits + width - 1) / width; }

  HG_INLINE Digit at(int window, int width, bool is_top) const {
    return from_bit(window * width, width, is_top);
  }

  // The digit of weight 2^first. Windows may differ in width, as long as they adjoin.
  HG_INLINE Digit from_bit(int first, int width, bool is_top) const {
    const auto position = static_cast<u32>(first + 1);
    const u32 limb = position / kLimbBits;
    const Limb bits =
        funnel_right(padded_.limb[limb], padded_.limb[limb + 1], position % kLimbBits);
    const Mask below_zero = is_top ? 0 : ~mask_of_bit(bits >> (width - 1));
    return {static_cast<u32>(bits ^ below_zero) & ((1U << (width - 1)) - 1),
            below_zero ^ negative_};
  }

 private:
  Uint<N + 2> padded_;
  Mask negative_;
};

}  // namespace hg
