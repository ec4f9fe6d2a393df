// The GPU's reductions for primes of special form.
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
  // fold_top_secp256k1 asks for one more than the top.
  even.limb[8] = even_chain.add(1, 0);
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

// a += b * 2^(32 * At), or a -= b * 2^(32 * At), modulo a's size.
template <int At, bool Subtract = false, int N, int M>
HG_INLINE void accumulate_at(Uint<N>& a, const Uint<M>& b) {
  Chain chain;
  HG_UNROLL
  for (int i = At; i < N; ++i) {
    const Limb term = i - At < M ? b.limb[i - At] : 0;
    a.limb[i] = Subtract ? chain.sub(a.limb[i], term) : chain.add(a.limb[i], term);
  }
}

// t + q (p + 1) - 2^256 p for P-256, in two's complement. With c = 2^160 - 2^128 + 2^96 + 1, p + 1
// is 2^96 c, so the sum is t + 2^96 ((q - 2^256) c + 2^160).
template <int Size>
HG_INLINE Uint<Size> plus_p256_multiple(Uint<Size> t, const Uint<8>& q) {
  // q - 2^256 c, modulo 2^384. Its top limb takes the carry of q 2^96 without overflowing.
  Uint<12> start = slice<0, 12>(q);
  start.limb[8] = start.limb[9] = start.limb[10] = ~Limb{0};
  start.limb[11] = ~Limb{1};
  accumulate_at<3>(start, q);
  Uint<13> negative = slice<0, 13>(start);
  accumulate_at<4, true>(negative, q);
  // That lies in [-2^416, 0), so its sign is known. What is left to add is (q + 1) 2^160.
  Uint<14> multiple = slice<0, 14>(negative);
  multiple.limb[13] = ~Limb{0};
  Chain chain;
  chain.add(~Limb{0}, 1);
  HG_UNROLL
  for (int i = 0; i < 9; ++i) {
    multiple.limb[5 + i] = chain.add(multiple.limb[5 + i], i < 8 ? q.limb[i] : 0);
  }
  accumulate_at<3>(t, multiple);
  return t;
}

// t + q (p + 1) for SM2, where p + 1 = (2^32 - 1)(2^224 - 2^64).
template <int Size>
HG_INLINE Uint<Size> plus_sm2_multiple(Uint<Size> t, const Uint<8>& q) {
  const Uint<9> multiple = difference(slice<-1, 9>(q), slice<0, 9>(q));
  accumulate_at<2, true>(t, multiple);
  accumulate_at<7>(t, multiple);
  return t;
}

// Montgomery's reduction for P-256 and SM2, by additions alone. Its quotient q is the low half of
// t + q (p + 1), so each round of that sum gives two or three more limbs of q. The assembler sees
// that a round starts as the one before it did, and keeps only what is new.
template <Form Prime>
HG_INLINE Uint<8> reduce_by_additions(const Uint<16>& t, const Uint<8>& m) {
  constexpr bool kIsP256 = Prime == Form::kP256;
  constexpr int kGain = kIsP256 ? 3 : 2;
  const Uint<8> low = slice<0, 8>(t);
  Uint<8> q = low;
  HG_UNROLL
  for (int known = kGain; known < 8; known += kGain) {
    const Uint<8> better = kIsP256 ? plus_p256_multiple(low, q) : plus_sm2_multiple(low, q);
    HG_UNROLL
    for (int i = known; i < 8; ++i) {
      q.limb[i] = better.limb[i];
    }
  }
  if constexpr (kIsP256) {
    // The high half is in [-p, p), so its sign is the mask that adds p back, with no comparison.
    const Uint<17> total = plus_p256_multiple(slice<0, 17>(t), q);
    return sum(slice<8, 8>(total), masked(m, opaque(total.limb[16])));
  } else {
    const Uint<17> total = plus_sm2_multiple(slice<0, 17>(t), q);
    return reduce_once(slice<8, 8>(total), total.limb[16], m);
  }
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

}  // namespace hg
