// Sums of products in Fp2 whose reduction is put off, for two threads that each hold one part.
// They are signed and have a limb to spare, so adding them needs no correction.
#pragma once

#include "core/block.h"
#include "tower/constants.h"

namespace hg {

HG_INLINE Mask holds_imaginary() { return mask_of_bit(thread_index()); }

template <int N>
HG_INLINE Uint<N> from_partner(Uint<N> value) {
  exchange(value.limb, thread_index() ^ 1);
  return value;
}

// The prime's top limb must be between 2^28 and 2^30.
template <int N>
struct SplitWide {
  using Base = Element<N, kBaseField>;
  using Number = In<Uint<N>>;

  // In two's complement, and smaller in size than 64 times the prime times the radix.
  Uint<2 * N + 1> limbs;

  // a0 b0 - a1 b1, or a1 b0 + a0 b1, for parts below 2p.
  static HG_INLINE SplitWide product(const Uint<N>& a, const Uint<N>& b) {
    return {slice<0, 2 * N + 1>(multiply(a, b))};
  }

  // (a0 + a1)(a0 - a1), or 2 a0 a1, for parts below 2p.
  static HG_INLINE SplitWide square(const Uint<N>& a) {
    return {slice<0, 2 * N + 1>(HG_INLINING > 0 ? multiply_self(a) : call_multiply_self(a))};
  }

  HG_INLINE SplitWide operator+(const SplitWide& other) const { return {sum(limbs, other.limbs)}; }
  HG_INLINE SplitWide operator-(const SplitWide& other) const {
    return {difference(limbs, other.limbs)};
  }

  HG_INLINE SplitWide times_xi() const {
    const Mask subtracts = ~holds_imaginary();
    Uint<2 * N + 1> total = from_partner(limbs);
    Chain chain;
    // The carry completes the negation.
    chain.add(subtracts, subtracts);
    HG_UNROLL
    for (int i = 0; i <= 2 * N; ++i) {
      total.limb[i] = chain.add(total.limb[i] ^ subtracts, limbs.limb[i]);
    }
    if (fact<N>(kXiIsNinePlusI) != 0) {
      add_to(total, shift_right(slice<-1, 2 * N + 1>(limbs), kLimbBits - 3, limbs.limb[2 * N]));
    }
    return {total};
  }

  HG_INLINE Base reduced() const {
    return reduce(slice<0, N>(limbs), slice<N, N>(limbs), limbs.limb[2 * N]);
  }

  // Three times this, and twice a number that is at most the prime.
  HG_INLINE Base thrice_and_twice(const Uint<N>& other) const {
    return call_thrice_and_twice(slice<0, N>(limbs), slice<N, N>(limbs), limbs.limb[2 * N], other);
  }

 private:
  static HG_INLINE Uint<N> twice_prime() { return shifted_prime<1, N>(); }

  template <int Bits, int Limbs>
  static HG_INLINE Uint<Limbs> shifted_prime() {
    const Uint<Limbs + 1> raised = slice<-1, Limbs + 1>(Base::modulus());
    Uint<Limbs> shifted;
    HG_UNROLL
    for (int i = 0; i < Limbs; ++i) {
      shifted.limb[i] = raised.limb[i] >> (kLimbBits - Bits) | raised.limb[i + 1] << Bits;
    }
    return shifted;
  }

  static HG_CALLED Uint<2 * N> multiply(Number a, Number b) {
    const Uint<N> other_b = from_partner(b);
    const Uint<N> b0 = select(holds_imaginary(), other_b, b);
    const Uint<N> b1 = select(holds_imaginary(), b, difference(twice_prime(), other_b));
    return two_products<N>({a, from_partner(a)}, {b0, b1});
  }

  static HG_INLINE Uint<2 * N> multiply_self(const Uint<N>& a) {
    const Uint<N> other = from_partner(a);
    const Uint<N> apart = masked(difference(twice_prime(), other), ~holds_imaginary());
    return hg::product(sum(other, select(holds_imaginary(), other, a)), sum(a, apart));
  }

  // It takes the halves apart, so that the GPU passes them in registers.
  static HG_CALLED Base reduce(Number low, Number high, Limb top) {
    return remainder(over_radix(low, high, top));
  }

  static HG_CALLED Base call_thrice_and_twice(Number low, Number high, Limb top, Number other) {
    const Uint<N + 1> once = over_radix(low, high, top);
    const Uint<N + 1> both = sum(once, slice<0, N + 1>(other));
    return remainder(sum(sum(both, both), once));
  }

  // The value over the radix, as a number below 130 times the prime.
  static HG_INLINE Uint<N + 1> over_radix(const Uint<N>& low, const Uint<N>& high, Limb top) {
    const Uint<N> p = Base::modulus();
    Uint<N + 1> total = slice<0, N + 1>(high);
    total.limb[N] = top;
    add_to(total, shifted_prime<6, N + 1>());
    add_to(total, slice<0, N + 1>(divide_by_radix(low, p, Base::neg_inverse())));
    return total;
  }

  // For a number below 512 times the prime.
  static HG_INLINE Base remainder(const Uint<N + 1>& total) {
    const Uint<N> p = Base::modulus();
    // The top limbs give a quotient that is right, or one too small.
    const auto scale = static_cast<Limb>((u64{1} << 60) / (p.limb[N - 1] + u64{1}));
    const Limb leading = funnel_right(total.limb[N - 1], total.limb[N], 8);
    Uint<N> rest = slice<0, N>(total);
    add_multiple(rest, difference(Uint<N>{}, p), static_cast<Limb>(u64{leading} * scale >> 52));
    return {reduce_once(rest, 0, p)};
  }

  static HG_CALLED Uint<2 * N> call_multiply_self(Number a) { return multiply_self(a); }
};

}  // namespace hg
