// The supersingular curves y² = x³ − x + b over GF(3)[t] / (t^m + t^k + 2).
// crates/small-fields/src/eta.rs has their generators.
#pragma once

#include "small/word.h"

namespace hg::ternary {

template <int Degree, int Middle, int B, int Sign, int Bytes>
struct Parameters {
  static constexpr int kDegree = Degree;
  static constexpr int kMiddle = Middle;
  static constexpr int kWords = words_for(Degree);
  static constexpr int kB = B;

  // The curve has 3^m + kSign × 3^kHalf + 1 points.
  static constexpr int kSign = Sign;
  static constexpr int kHalf = (Degree + 1) / 2;

  // The length of 3^m − 1, and so of an element or a scalar.
  static constexpr int kBytes = Bytes;

  static_assert(Degree % 4 == 1 && Degree % 3 != 0, "the pairing's signs assume this");
  static_assert(Degree - Middle >= kWordBits, "a word must fold to below itself");
};

using Eta97 = Parameters<97, 12, 1, 1, 20>;
using Eta193 = Parameters<193, 64, -1, -1, 39>;
using Eta509 = Parameters<509, 358, 1, -1, 101>;

}  // namespace hg::ternary
