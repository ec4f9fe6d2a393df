// Unsigned integers of N limbs, least significant first, and the steps that a
// target may replace.
#pragma once

#include "limb/argument.h"
#include "limb/chain.h"

namespace hg {

// Lets the GPU move four limbs at a time.
constexpr int number_alignment([[maybe_unused]] int limbs) {
#ifdef HG_HOST
  return kLimbBytes;
#else
  return limbs % 4 == 0 ? 16 : kLimbBytes;
#endif
}

template <int N>
struct alignas(number_alignment(N)) Uint {
  Limb limb[N];
};

// Limbs From to From + Count of `a`, with zeros wherever `a` has none.
template <int From, int Count, int N>
HG_INLINE Uint<Count> slice(const Uint<N>& a) {
  Uint<Count> part;
  HG_UNROLL
  for (int i = 0; i < Count; ++i) {
    part.limb[i] = From + i >= 0 && From + i < N ? a.limb[From + i] : 0;
  }
  return part;
}

// a += b. Returns `top` plus the carry.
template <int N>
HG_INLINE Limb add_to(Uint<N>& a, const Uint<N>& b, Limb top = 0) {
  Chain chain;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    a.limb[i] = chain.add(a.limb[i], b.limb[i]);
  }
  return chain.add(top, 0);
}

// a -= b. Returns `top` less the borrow: by default, a mask of whether a was
// below b.
template <int N>
HG_INLINE Limb subtract_from(Uint<N>& a, const Uint<N>& b, Limb top = 0) {
  Chain chain;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    a.limb[i] = chain.sub(a.limb[i], b.limb[i]);
  }
  return opaque(chain.sub(top, 0));
}

template <int N>
HG_INLINE Uint<N> select(Mask take_first, const Uint<N>& first, const Uint<N>& second) {
  Uint<N> chosen;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    chosen.limb[i] = (first.limb[i] & take_first) | (second.limb[i] & ~take_first);
  }
  return chosen;
}

}  // namespace hg
