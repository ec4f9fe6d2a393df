// Comparing, shifting and reducing unsigned integers. Everything here is
// constant-time.
#pragma once

#include "limb/uint_core.h"

#if defined(HG_HOST) && defined(__x86_64__)
#include "limb/uint_x86.h"
#endif

namespace hg {

template <int N>
HG_INLINE Uint<N> masked(const Uint<N>& a, Mask keep) {
  Uint<N> kept;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    kept.limb[i] = a.limb[i] & keep;
  }
  return kept;
}

template <int N>
HG_INLINE Uint<N> sum(Uint<N> a, const Uint<N>& b) {
  add_to(a, b);
  return a;
}

template <int N>
HG_INLINE Uint<N> difference(Uint<N> a, const Uint<N>& b) {
  subtract_from(a, b);
  return a;
}

template <int N>
HG_INLINE Mask is_less(Uint<N> a, const Uint<N>& b) {
  return subtract_from(a, b);
}

template <int N>
HG_INLINE Mask is_equal(const Uint<N>& a, const Uint<N>& b) {
  Limb differing = 0;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    differing |= a.limb[i] ^ b.limb[i];
  }
  return mask_of_zero(differing);
}

template <int N>
HG_INLINE Mask is_zero(const Uint<N>& a) {
  return is_equal(a, Uint<N>{});
}

template <int N>
HG_INLINE Mask is_odd(const Uint<N>& a) {
  return mask_of_bit(a.limb[0]);
}

// The low limb of (high, low) >> bits, for 0 <= bits < kLimbBits.
HG_INLINE Limb funnel_right(Limb low, Limb high, int bits) {
#ifdef HG_CUDA
  return __funnelshift_r(low, high, bits);
#else
  return (low >> bits) | ((high << 1) << (kLimbBits - 1 - bits));
#endif
}

// (top, a) >> bits, for 0 <= bits < kLimbBits.
template <int N>
HG_INLINE Uint<N> shift_right(const Uint<N>& a, int bits, Limb top = 0) {
  Uint<N> shifted;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    shifted.limb[i] = funnel_right(a.limb[i], i + 1 < N ? a.limb[i + 1] : top, bits);
  }
  return shifted;
}

// (carry, a) mod m, for (carry, a) < 2m.
template <int N>
HG_INLINE Uint<N> reduce_once(const Uint<N>& a, Limb carry, const Uint<N>& m) {
  Uint<N> less = a;
  const Mask was_reduced = subtract_from(less, m, carry);
  return select(was_reduced, a, less);
}

// The bit at a public position.
template <int N>
HG_INLINE Limb bit_at(const Uint<N>& a, int position) {
  return (a.limb[position / kLimbBits] >> (position % kLimbBits)) & 1;
}

}  // namespace hg
