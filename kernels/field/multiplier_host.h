// The CPU's field multiplier: chosen for each batch from the prime and the
// instruction set, so that all curves of one limb count share the rest of the
// code.
#pragma once

#include <type_traits>

#include "field/constants.h"
#include "field/reduce.h"

#ifdef __x86_64__
#include "limb/adx.h"
#endif

namespace hg {

// t / 2^64 mod p. Both primes are -1 mod 2^64, so the low limb is its own
// Montgomery quotient.
template <Form Prime>
HG_INLINE Uint<4> divide_step(const Uint<4>& t) {
  const Limb q = t.limb[0];
  if constexpr (Prime == Form::kP256) {
    const DoubleLimb top = DoubleLimb{q} * 0xffffffff00000001;
    Uint<4> result = slice<1, 4>(t);
    add_to(result,
           Uint<4>{{q << 32, q >> 32, static_cast<Limb>(top), static_cast<Limb>(top >> 64)}});
    return result;
  } else {
    Uint<4> result = slice<1, 4>(t);
    add_to(result, Uint<4>{{q, 0, 0, q}});
    return difference(result, Uint<4>{{q << 32, q >> 32, q << 32, q >> 32}});
  }
}

template <int N, int Field, Form Prime, class Rows>
struct Reducer {
  static HG_INLINE Uint<N> reduce(const Uint<2 * N>& t) {
    Uint<N> low = slice<0, N>(t);
    const Uint<N>& m = slot<N>(Field + kModulus);
    if constexpr (Prime == Form::kMontgomery) {
      const Limb neg_inverse = slot<N>(Field + kNegInverse).limb[0];
      return add_high_half(divide_by_radix<Rows>(low, m, neg_inverse), t, m);
    } else if constexpr (Prime == Form::kSecp256k1) {
      constexpr Limb kC = 0x1000003d1;
      const DoubleLimb top = DoubleLimb{Rows::add_multiple(low, slice<N, N>(t), kC) + 1} * kC;
      return fold_top_secp256k1(low, {{static_cast<Limb>(top), static_cast<Limb>(top >> 64)}},
                                {{kC}});
    } else if constexpr (Prime == Form::kCurve25519) {
      const Limb top = Rows::add_multiple(low, slice<N, N>(t), 38);
      return fold_top_curve25519(low, top);
    } else if constexpr (Prime == Form::kP521) {
      return reduce_p521<N>(t);
    } else {
      HG_UNROLL
      for (int step = 0; step < 4; ++step) {
        low = divide_step<Prime>(low);
      }
      return add_high_half(low, t, m);
    }
  }

  static Uint<N> multiply(const Uint<N>& a, const Uint<N>& b) {
    return reduce(product<Rows>(a, b));
  }

  static Uint<N> square(const Uint<N>& a) {
#ifdef __x86_64__
    if constexpr (N == 4 && std::is_same_v<Rows, Adx>) {
      return reduce(Adx::square(a));
    }
#endif
    return multiply(a, a);
  }
};

template <int N, int Field>
struct Multiplier {
  static inline HG_PER_THREAD Uint<N> (*multiply)(const Uint<N>&, const Uint<N>&);
  static inline HG_PER_THREAD Uint<N> (*square)(const Uint<N>&);

  static HG_INLINE Uint<N> multiply_hot(const Uint<N>& a, const Uint<N>& b) {
    return multiply(a, b);
  }
  static HG_INLINE Uint<N> square_hot(const Uint<N>& a) { return square(a); }

  // Chooses for the constants that this thread has bound.
  static void bind() {
#ifdef __x86_64__
    if (fact<N>(Field + kUseAdx) != 0) {
      bind_rows<Adx>();
      return;
    }
#endif
    bind_rows<Portable>();
  }

 private:
  template <class Rows, Form Prime>
  static void bind_if() {
    if (static_cast<Form>(fact<N>(Field + kForm)) == Prime) {
      multiply = Reducer<N, Field, Prime, Rows>::multiply;
      square = Reducer<N, Field, Prime, Rows>::square;
    }
  }

  template <class Rows>
  static void bind_rows() {
    bind_if<Rows, Form::kMontgomery>();
    if constexpr (Field == kBaseField && N == 4) {
      bind_if<Rows, Form::kSecp256k1>();
      bind_if<Rows, Form::kP256>();
      bind_if<Rows, Form::kSm2>();
      bind_if<Rows, Form::kCurve25519>();
    } else if constexpr (Field == kBaseField && N == 9) {
      bind_if<Rows, Form::kP521>();
    }
  }
};

}  // namespace hg
