// Products whose Montgomery reduction is put off, so that a sum of them takes one. The prime must
// be below a quarter of the radix.
#pragma once

#include "core/bounds.h"
#include "field/element.h"

// The CPU calls its long additions; on the GPU they stay in the caller's registers.
#ifdef HG_HOST
#define HG_STEP HG_CALLED
#else
#define HG_STEP HG_INLINE
#endif

namespace hg {

// A value below p times the radix.
template <int N>
struct Wide {
  using F = Element<N, kBaseField>;

  Uint<2 * N> limbs;

  // For factors below 2p.
  static HG_STEP Wide product(const Uint<N>& a, const Uint<N>& b) {
    HG_BOUND(is_factor(a) && is_factor(b));
#if defined(HG_HOST) && defined(__x86_64__)
    if (fact<N>(kUseAdx) != 0) {
      return {hg::product<Adx>(a, b)};
    }
#endif
    return {hg::product(a, b)};
  }

  HG_STEP F reduced() const {
    HG_BOUND(declassify(F::is_reduced(slice<N, N>(limbs))));
#ifdef HG_HOST
#ifdef __x86_64__
    if (fact<N>(kUseAdx) != 0) {
      return {Reducer<N, kBaseField, Form::kMontgomery, Adx>::reduce(limbs)};
    }
#endif
    return {Reducer<N, kBaseField, Form::kMontgomery, Portable>::reduce(limbs)};
#else
    return {F::Products::reduce(limbs)};
#endif
  }

  HG_INLINE F reduced_by_call() const {
#ifdef HG_HOST
    return reduced();
#else
    return reduce_halves(slice<0, N>(limbs), slice<N, N>(limbs));
#endif
  }

  HG_INLINE Wide operator+(const Wide& other) const {
    const Uint<2 * N> total = sum(limbs, other.limbs);
    return joined(slice<0, N>(total), reduce_once(slice<N, N>(total), 0, F::modulus()));
  }

  HG_INLINE Wide operator-(const Wide& other) const {
    Uint<2 * N> rest = limbs;
    const Mask negative = subtract_from(rest, other.limbs);
    return joined(slice<0, N>(rest), sum(slice<N, N>(rest), masked(F::modulus(), negative)));
  }

  // For a difference that is known not to be negative.
  HG_INLINE Wide less(const Wide& other) const { return {difference(limbs, other.limbs)}; }

 private:
#ifdef HG_CHECKED
  static HG_CALLED bool is_factor(const Uint<N>& value) {
    return declassify(is_less(value, sum(F::modulus(), F::modulus())));
  }
#endif

  static HG_CALLED F reduce_halves(In<Uint<N>> low, In<Uint<N>> high) {
    return joined(low, high).reduced();
  }

  static HG_INLINE Wide joined(const Uint<N>& low, const Uint<N>& high) {
    Wide both;
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      both.limbs.limb[i] = low.limb[i];
      both.limbs.limb[N + i] = high.limb[i];
    }
    return both;
  }
};

}  // namespace hg
