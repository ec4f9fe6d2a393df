// The power that square roots in the base field start from.
#pragma once

#include "field/element.h"

namespace hg {

// a^((t - 1)/2), where p - 1 = 2^s t and t is odd: the power that every square
// root starts from. It follows the addition chain in the constants. A step
// loads a register, squares, multiplies by a register and stores to one, where
// 15 names no register; a zero step ends the chain.
template <class F>
HG_CALLED F raise_for_root(In<F> a) {
  constexpr u32 kNone = 15;
  F registers[10];
  registers[0] = a;
  registers[1] = F::one();
  F power = a;
  HG_ROLLED
  for (const Limb* step = &constants()[kRootPowerSlot * F::kLimbs]; *step != 0; ++step) {
    const auto code = static_cast<u32>(*step);
    const u32 load = code & 15;
    const u32 factor = (code >> 4) & 15;
    const u32 store = (code >> 8) & 15;
    if (load != kNone) {
      power = registers[load];
    }
    HG_ROLLED
    for (u32 squarings = code >> 12; squarings > 0; --squarings) {
      power = power.squared_hot();
    }
    if (factor != kNone) {
      power = power * registers[factor];
    }
    if (store != kNone) {
      registers[store] = power;
    }
  }
  return power;
}

}  // namespace hg
