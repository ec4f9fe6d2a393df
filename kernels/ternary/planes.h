// Polynomials over GF(3) on two bit planes.
#pragma once

#include "small/word.h"

namespace hg::ternary {

// A coefficient is 1 where `plus` has its bit, 2 where `minus` has, and 0 where neither has.
template <int Words>
struct alignas(16) Planes {
  Word plus[Words];
  Word minus[Words];

  // Adds ±1 wherever `nonzero` has a bit: −1 where `negative` has one too. Each line is one of the
  // GPU's three-input gates. Any coefficient that changes leaves its plane; `falls` picks the next.
  HG_INLINE void step(int index, Word nonzero, Word negative) {
    const Word falls = negative ^ (plus[index] | minus[index]);
    minus[index] ^= nonzero & (minus[index] | falls);
    plus[index] ^= nonzero & (plus[index] | ~falls);
  }

  HG_INLINE void add(int index, Word other_plus, Word other_minus) {
    const Word differ = (plus[index] | other_minus) ^ (minus[index] | other_plus);
    const Word sum_plus = (minus[index] | other_minus) ^ differ;
    minus[index] = (plus[index] | other_plus) ^ differ;
    plus[index] = sum_plus;
  }

  // Adds a word of coefficients that starts at any bit.
  HG_INLINE void add_at(int first, Word other_plus, Word other_minus) {
    const int index = first / kWordBits;
    const int shift = first % kWordBits;
    add(index, other_plus << shift, other_minus << shift);
    if (shift != 0) {
      add(index + 1, other_plus >> (kWordBits - shift), other_minus >> (kWordBits - shift));
    }
  }

  HG_INLINE u32 coefficient(int index) const {
    return bit_at(plus, index) + 2 * bit_at(minus, index);
  }

  HG_INLINE bool is_zero_from(int first) const {
    Word any = 0;
    HG_UNROLL
    for (int i = 0; i < Words; ++i) {
      any |= (plus[i] | minus[i]) & ~bits_below(first, i);
    }
    return any == 0;
  }
};

// Reduces a polynomial of `Length` coefficients by t^m = 1 − t^k, a word at a time from the top.
template <class Curve, int Length, int Words>
HG_INLINE void reduce(Planes<Curve::kWords>& result, Planes<Words>& wide) {
  constexpr int kTop = Curve::kWords - 1;
  HG_UNROLL
  for (int i = words_for(Length) - 1; i >= kTop; --i) {
    const int skipped = i == kTop ? Curve::kDegree % kWordBits : 0;
    const Word plus = wide.plus[i] >> skipped;
    const Word minus = wide.minus[i] >> skipped;
    const int first = i * kWordBits + skipped - Curve::kDegree;
    wide.add_at(first, plus, minus);
    wide.add_at(first + Curve::kMiddle, minus, plus);  // NOLINT(*-suspicious-call-argument)
  }
  HG_UNROLL
  for (int i = 0; i <= kTop; ++i) {
    result.plus[i] = wide.plus[i] & bits_below(Curve::kDegree, i);
    result.minus[i] = wide.minus[i] & bits_below(Curve::kDegree, i);
  }
}

// The low bits of a word, in groups of `group` that each start at three times their place.
HG_INLINE constexpr Word spread_mask(int group) {
  Word mask = 0;
  for (int bit = 0; 3 * bit < kWordBits; ++bit) {
    mask |= Word{1} << (bit / group * 3 * group + bit % group);
  }
  return mask;
}

// Moves bit i to bit 3i.
template <int Group = 1>
HG_INLINE Word spread(Word bits) {
  constexpr Word kMask = spread_mask(Group);
  if constexpr (2 * Group < kWordBits) {
    bits = spread<2 * Group>(bits);
    bits |= bits << (2 * Group);
  }
  return bits & kMask;
}

// Cubing is linear in characteristic 3: it moves the coefficient of t^i to t^3i.
template <class Curve>
HG_CALLED void cube_repeatedly(Planes<Curve::kWords>& value, int times) {
  constexpr int kLength = 3 * Curve::kDegree - 2;
  constexpr int kWide = words_for(kLength);
  Planes<Curve::kWords> power = value;
  HG_ROLLED
  for (; times > 0; --times) {
    Planes<kWide> wide;
    HG_UNROLL
    for (int i = 0; i < kWide; ++i) {
      const int source = (i * kWordBits + 2) / 3;
      const int phase = 3 * source - i * kWordBits;
      wide.plus[i] = spread(word_at(power.plus, Curve::kWords, source)) << phase;
      wide.minus[i] = spread(word_at(power.minus, Curve::kWords, source)) << phase;
    }
    reduce<Curve, kLength>(power, wide);
  }
  value = power;
}

}  // namespace hg::ternary
