// Square roots in the base field, in constant time.
#pragma once

#include "field/element.h"

namespace hg {

// a^((t - 1)/2), where p - 1 = 2^s t and t is odd: the power that every square
// root starts from. It follows the addition chain in the constants. A step
// loads a register, squares, multiplies by a register and stores to one, where
// 15 names no register; a zero step ends the chain.
template <class F>
HG_CALLED F root_power(In<F> a) {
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

// A square root of `a` if it has one, by Tonelli and Shanks. The caller checks
// by squaring.
template <class F>
HG_INLINE F root_candidate(const F& a) {
  const F power = root_power<F>(a);
  F root = power * a;
  if (F::two_adicity() == 1) {
    return root;
  }
  F error = power * root;  // root^2 = a * error, and each round halves the error's order.
  F unity = F::own(kRootOfUnity);
  HG_ROLLED
  for (int order = F::two_adicity(); order > 1; --order) {
    F sign = error;
    HG_ROLLED
    for (int i = 2; i < order; ++i) {
      sign = sign.squared();
    }
    const Mask keep = sign.equals(F::one());
    root = select(keep, root, root * unity);
    unity = unity.squared();
    error = select(keep, error, error * unity);
  }
  return root;
}

template <class F>
struct RatioRoot {
  F root;
  Mask is_square;
};

// The root of above/below, or of Z times that if it is no square, for a prime that is 3 mod 4. The
// slot holds a root of -Z. One power and no inversion.
template <int N>
HG_INLINE RatioRoot<Element<N, kBaseField>> root_of_ratio(const Element<N, kBaseField>& above,
                                                          const Element<N, kBaseField>& below,
                                                          int /*z_slot*/, int root_slot) {
  using F = Element<N, kBaseField>;
  const F both = above * below;
  const F root = root_power<F>(both * below.squared()) * both;
  const Mask is_square = (root.squared() * below).equals(above);
  return {select(is_square, root, root * F::in_slot(root_slot)), is_square};
}

}  // namespace hg
