// The slots that a pairing curve adds to the block of constants.
// crates/algebra/src/kernel/pairing_slots.rs computes them.
#pragma once

#include "field/element.h"

namespace hg {

// The curve's slots again for its twist, two for each: the real part and the imaginary part.
constexpr int kTwistSlots = kRootPowerSlot + 32;
constexpr int kDigitSlots = 18;

HG_INLINE int twist_slot(int index) { return kTwistSlots + 2 * (index - kCurveSlots); }

enum PairingSlot : u16 {
  kIsBls = kTwistSlots + 2 * 24,  // Rather than BN. The twist is then of type M rather than D.
  kXiIsNinePlusI,                 // Rather than 1 + i.
  kSeedShifts,                    // With kSeedDigits, the SeedChain of seed_chain.rs.
  kSubgroupBeta,                  // The cube root of one that multiplies G1 by -u^2.
  kTripleTwistB,
  kPsiX = kTripleTwistB + 2,
  kPsiY = kPsiX + 2,
  kFrobenius = kPsiY + 2,         // xi^(k(p - 1)/6) for k from 1 to 5.
  kLoopDigits = kFrobenius + 10,  // Of 6u + 2 on a BN curve, and of u on a BLS curve.
  kSeedDigits = kLoopDigits + kDigitSlots,
};

template <int N>
HG_INLINE bool is_bls() {
  return fact<N>(kIsBls) != 0;
}

// A public number's signed digits, most significant first, after their count.
template <int N>
struct PublicDigits {
  PairingSlot first;

  HG_INLINE int count() const { return fact<N>(first); }
  HG_INLINE int operator[](int index) const {
    return static_cast<i32>(constants()[first * N + 1 + index]);
  }
};

}  // namespace hg
