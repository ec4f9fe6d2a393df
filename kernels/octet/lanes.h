// Eight 64-bit lanes of AVX-512, and the masks that choose among them.
#pragma once

#include <immintrin.h>

#include "limb/uint.h"

namespace hg {

constexpr int kLanes = 8;

using Lanes = i64 __attribute__((vector_size(8 * kLanes)));

template <class T>
struct Eight {
  T rows[kLanes];
};

template <class T, class Map>
HG_INLINE auto each(const Eight<T>& values, const Map& map) {
  Eight<decltype(map(values.rows[0]))> mapped;
  for (int row = 0; row < kLanes; ++row) {
    mapped.rows[row] = map(values.rows[row]);
  }
  return mapped;
}

template <class T>
HG_INLINE Lanes lanes_of(const Eight<T>& values) {
  Lanes lanes{};
  HG_UNROLL
  for (int row = 0; row < kLanes; ++row) {
    lanes[row] = static_cast<i64>(values.rows[row]);
  }
  return lanes;
}

// A mask for each row. It stays a vector, hidden from the compiler: a load under one of the
// processor's own masks may skip memory, which would give away a secret index.
struct Masks {
  Lanes bits;

  HG_INLINE Masks(Lanes masks) : bits(masks) { asm("" : "+v"(bits)); }   // NOLINT(*-explicit-*)
  HG_INLINE Masks(Mask all) : Masks(Lanes{} + static_cast<i64>(all)) {}  // NOLINT(*-explicit-*)
  HG_INLINE Masks(const Eight<Mask>& masks) : Masks(lanes_of(masks)) {}  // NOLINT(*-explicit-*)

  HG_INLINE Masks operator~() const { return ~bits; }
  HG_INLINE Masks operator&(const Masks& other) const { return bits & other.bits; }
  HG_INLINE Masks operator|(const Masks& other) const { return bits | other.bits; }
  HG_INLINE Masks operator^(const Masks& other) const { return bits ^ other.bits; }

  HG_INLINE Lanes choose(Lanes first, Lanes second) const {
    return (first & bits) | (second & ~bits);
  }
};

HG_INLINE Masks are_equal(Lanes a, Lanes b) { return reinterpret_cast<Lanes>(a == b); }

// `sum` plus the low or the high 52 bits of the product of the low 52 bits of a and b.
HG_INLINE Lanes add_low_product(Lanes sum, Lanes a, Lanes b) {
  return _mm512_madd52lo_epu64(sum, a, b);
}
HG_INLINE Lanes add_high_product(Lanes sum, Lanes a, Lanes b) {
  return _mm512_madd52hi_epu64(sum, a, b);
}

// Each lane takes the lane of `table` that the low three bits of its index name.
HG_INLINE Lanes permuted(Lanes table, Lanes index) {
  return _mm512_maskz_permutexvar_epi64(0xff, index, table);  // GCC 12 warns of the plain form.
}

}  // namespace hg
