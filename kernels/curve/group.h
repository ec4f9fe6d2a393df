// What scalar multiplication needs of a group G, which Weierstrass and Edwards
// both supply:
//
//   F, S                the base field and the field of scalars
//   Over                the same group, with another type for F
//   Point, Entry        a projective point, and the affine form that tables hold
//   lift, entry_of      from one to the other
//   doubled, add        for all points
//   add_entry           for points that are finite and differ in x; add_any_entry for all
//   can_rescale         whether points that share a z can be taken as affine, on an isomorphic
//                       curve that has the same formulas
//   odd_form, correct   how an even scalar becomes odd, and how the product is then put right
#pragma once

#include "core/flags.h"
#include "core/pack.h"
#include "core/status.h"
#include "field/invert.h"

namespace hg {

// Lets the GPU read table entries 16 bytes at a time.
template <class F>
constexpr int entry_alignment([[maybe_unused]] int limbs) {
#ifdef HG_HOST
  return alignof(F);
#else
  return limbs % 4 == 0 ? 16 : 4 * (limbs & -limbs);
#endif
}

// A point that was read from a cell. When that fails it is the generator, so
// that the row can go through the same steps as its neighbours.
template <class G>
struct Decoded {
  typename G::Point point;
  Status status;
};

// The codec that reads a multiplication's scalars and writes its products.
template <class Codec>
struct ForProducts {
  using Type = Codec;
};

// An odd integer, and whether it stands for its negative.
template <int N>
struct SignedOdd {
  Uint<N> magnitude;
  Mask negative;
};

// k * base by doubling and adding, for a public k > 0 of `bits` bits.
template <class G, int N>
HG_CALLED typename G::Point multiply_slowly_var(In<typename G::Point> base, const Uint<N>& k,
                                                int bits) {
  typename G::Point sum = base;
  HG_ROLLED
  for (int bit = bits - 2; bit >= 0; --bit) {
    sum = G::doubled(sum, 1);
    if (bit_at(k, bit) != 0) {
      sum = G::add(sum, base);
    }
  }
  return sum;
}

// Reads a secret key, which must be in [1, n). A bad one is reported and
// becomes 1.
template <class S>
HG_INLINE typename S::Integer checked_secret(const Batch& batch, u32 row,
                                             const typename S::Integer& secret) {
  const Mask valid = S::is_reduced(secret) & ~is_zero(secret);
  require(batch, row, declassify(valid), Status::kSecretRange);
  return select(valid, secret, typename S::Integer{{1}});
}

}  // namespace hg
