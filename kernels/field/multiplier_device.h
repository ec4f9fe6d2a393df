// The GPU's field multiplier: the reduction is chosen when the kernel is
// compiled.
#pragma once

#include "field/constants.h"
#include "field/reduce.h"

namespace hg {

// p = 2^256 - 2^32 - 977: nine limb products.
HG_INLINE Uint<8> reduce_secp256k1(const Uint<16>& t) {
  const Uint<8> high = slice<8, 8>(t);
  Uint<10> even = slice<0, 10>(slice<0, 8>(t));
  Uint<9> odd = slice<0, 9>(high);  // One limb up, so this is already high * 2^32.
  Chain even_chain;
  HG_UNROLL
  for (int i = 0; i < 8; i += 2) {
    even_chain.multiply_add(even.limb[i], even.limb[i + 1], high.limb[i], 977);
  }
  even.limb[8] = even_chain.add(1, 0);  // The 1 that fold_top_secp256k1 asks for.
  Chain odd_chain;
  HG_UNROLL
  for (int i = 0; i < 8; i += 2) {
    odd_chain.multiply_add(odd.limb[i], odd.limb[i + 1], high.limb[i + 1], 977);
  }
  odd.limb[8] = odd_chain.add(0, 0);
  Chain merge;
  HG_UNROLL
  for (int i = 1; i < 10; ++i) {
    even.limb[i] = merge.add(even.limb[i], odd.limb[i - 1]);
  }
  // The top is below 2^32 + 980, so when its bit 32 is set, its low limb has room for another 977.
  const u64 scaled = u64{even.limb[8]} * 977;
  Uint<8> folded{{static_cast<Limb>(scaled)}};
  Chain fold;
  folded.limb[1] = fold.add(static_cast<Limb>(scaled >> 32), even.limb[8] + even.limb[9] * 977);
  folded.limb[2] = fold.add(even.limb[9], 0);
  return fold_top_secp256k1(slice<0, 8>(even), folded, Uint<8>{{977, 1}});
}

// a += b * 2^(32 * At), or a -= b * 2^(32 * At), where the result is known to
// fit.
template <int At, bool Subtract = false, int N, int M>
HG_INLINE void accumulate_at(Uint<N>& a, const Uint<M>& b) {
  Chain chain;
  HG_UNROLL
  for (int i = At; i < N; ++i) {
    const Limb term = i - At < M ? b.limb[i - At] : 0;
    a.limb[i] = Subtract ? chain.sub(a.limb[i], term) : chain.add(a.limb[i], term);
  }
}

// a + b * 2^(32 * At), for numbers that do not overlap.
template <int At, int N, int A, int B>
HG_INLINE Uint<N> joined(const Uint<A>& a, const Uint<B>& b) {
  Uint<N> both = slice<-At, N>(b);
  HG_UNROLL
  for (int i = 0; i < A; ++i) {
    both.limb[i] = a.limb[i];
  }
  return both;
}

// P-256's prime is -1 mod 2^96, so up to three low limbs q are their own
// Montgomery quotient, and leave (t >> 32 Limbs) + q * (p + 1) / 2^(32 Limbs),
// where p + 1 = 2^96 (2^160 - 2^128 + 2^96 + 1).
template <int Limbs>
HG_INLINE Uint<8> divide_step_p256(const Uint<8>& t) {
  const Uint<Limbs> q = slice<0, Limbs>(t);
  Uint<5 + Limbs> multiple = joined<3, 5 + Limbs>(q, q);
  accumulate_at<5>(multiple, q);
  accumulate_at<4, true>(multiple, q);
  Uint<8> result = slice<Limbs, 8>(t);
  accumulate_at<3 - Limbs>(result, multiple);
  return result;
}

// Likewise for SM2, two limbs at a time: p + 1 = 2^64 (2^192 - 2^160 - 2^32 +
// 1).
HG_INLINE Uint<8> divide_step_sm2(const Uint<8>& t) {
  const Uint<2> q = slice<0, 2>(t);
  Uint<8> result = joined<6, 8>(slice<2, 6>(t), q);
  accumulate_at<0>(result, q);
  accumulate_at<1, true>(result, joined<4, 6>(q, q));
  return result;
}

// low + high * c, for the primes 2^(32N) - c whose c is a few signed powers of
// 2^32.
template <Form Prime, int Result, int N, int H>
HG_INLINE Uint<Result> fold_sparse(const Uint<N>& low, const Uint<H>& high) {
  Uint<Result> sum = slice<0, Result>(low);
  if constexpr (Prime == Form::kP192) {
    accumulate_at<0>(sum, high);
    accumulate_at<2>(sum, high);
  } else if constexpr (Prime == Form::kP224) {
    accumulate_at<3>(sum, high);
    accumulate_at<0, true>(sum, high);
  } else {
    accumulate_at<0>(sum, high);
    accumulate_at<3>(sum, high);
    accumulate_at<4>(sum, high);
    accumulate_at<1, true>(sum, high);
  }
  return sum;
}

template <Form Prime, int N>
HG_INLINE Uint<N> reduce_sparse(const Uint<2 * N>& t, const Uint<N>& m) {
  constexpr int kExcess = Prime == Form::kP384 ? 5 : 3;  // The limbs of c.
  const auto once = fold_sparse<Prime, N + kExcess>(slice<0, N>(t), slice<N, N>(t));
  const auto twice = fold_sparse<Prime, N + 1>(slice<0, N>(once), slice<N, kExcess>(once));
  return reduce_once(slice<0, N>(twice), twice.limb[N], m);
}

template <int N, int Field>
struct Multiplier {
  static constexpr Form kPrime = static_cast<Form>(kConstants[u64{Field + kForm} * N]);

  static HG_INLINE Uint<N> reduce(const Uint<2 * N>& t) {
    const Uint<N> m = slot<N>(Field + kModulus);
    Uint<N> low = slice<0, N>(t);
    if constexpr (kPrime == Form::kMontgomery) {
      return add_high_half(divide_by_radix(low, m, slot<N>(Field + kNegInverse).limb[0]), t, m);
    } else if constexpr (kPrime == Form::kSecp256k1) {
      return reduce_secp256k1(t);
    } else if constexpr (kPrime == Form::kP256) {
      return add_high_half(divide_step_p256<2>(divide_step_p256<3>(divide_step_p256<3>(low))), t,
                           m);
    } else if constexpr (kPrime == Form::kSm2) {
      HG_UNROLL
      for (int step = 0; step < 4; ++step) {
        low = divide_step_sm2(low);
      }
      return add_high_half(low, t, m);
    } else if constexpr (kPrime == Form::kCurve25519) {
      const Limb top = add_multiple(low, slice<N, N>(t), 38);
      return fold_top_curve25519(low, top);
    } else if constexpr (kPrime == Form::kP521) {
      return reduce_p521(t, m);
    } else {
      return reduce_sparse<kPrime>(t, m);
    }
  }

  // (a[0] b[0] + a[1] b[1] + ...) over the radix, when that is below the prime. The prime and the
  // b's must add up to less than the radix.
  template <int Terms>
  static HG_INLINE Uint<N> sum_of_products(const Uint<N> (&a)[Terms], const Uint<N> (&b)[Terms]) {
    const Uint<N> m = slot<N>(Field + kModulus);
    return reduce_once(montgomery_sum(a, b, m, slot<N>(Field + kNegInverse).limb[0]), 0, m);
  }

  // Only `b` need be reduced.
  static HG_INLINE Uint<N> multiply_inline(const Uint<N>& a, const Uint<N>& b) {
    if constexpr (kPrime == Form::kMontgomery && kConstants[u64{Field + kBits} * N] < 32 * N) {
      return sum_of_products<1>({a}, {b});
    } else {
      return reduce(product(a, b));
    }
  }

  static HG_CALLED Uint<N> multiply(In<Uint<N>> a, In<Uint<N>> b) { return multiply_inline(a, b); }
  static HG_CALLED Uint<N> square(In<Uint<N>> a) { return reduce(hg::square(a)); }

  // Inlined only where the loop then still fits the instruction cache.
  static HG_INLINE Uint<N> multiply_hot(const Uint<N>& a, const Uint<N>& b) {
    return HG_INLINING > 0 ? multiply_inline(a, b) : multiply(a, b);
  }
  static HG_INLINE Uint<N> square_hot(const Uint<N>& a) {
    return HG_INLINING > 0 ? reduce(hg::square(a)) : square(a);
  }
};

}  // namespace hg
