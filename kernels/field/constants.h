// The block of constants that describes a field or a curve, in slots of N
// limbs. crates/algebra/src/kernel/constants.rs computes it. The GPU has it
// compiled in as kConstants.
#pragma once

#include "limb/uint.h"

namespace hg {

// How products are reduced. Montgomery, P256 and Sm2 hold x * 2^(limb bits *
// N), the rest x itself.
enum class Form : u8 {
  kMontgomery,
  kSecp256k1,
  kP256,
  kSm2,
  kCurve25519,
  kP192,
  kP224,
  kP384,
  kP521,
};

enum FieldSlot : u8 {
  kModulus,
  kOne,
  kEnter,        // Multiplying an integer by it gives that integer's element.
  kRadix,        // The element 2^(limb bits * N).
  kInverseFix,   // Turns the integer inverse of an element's limbs into the
                 // inverse element.
  kRootOfUnity,  // Of order 2^two-adicity.
  kNegInverse,   // -1/modulus mod 2^(limb bits).
  kForm,
  kBits,
  kTwoAdicity,
  kUseAdx,
  kFieldSlots,
};

// The block holds the base field, the scalar field, the curve, and then the
// steps of the base field's square-root power, one a limb.
constexpr int kBaseField = 0;
constexpr int kScalarField = kFieldSlots;
constexpr int kCurveSlots = 2 * kFieldSlots;
constexpr int kRootPowerSlot = kCurveSlots + 35;

#ifdef HG_HOST

// Initial-exec keeps the access to one instruction in a shared library too.
#define HG_PER_THREAD __thread __attribute__((tls_model("initial-exec")))

inline HG_PER_THREAD const Limb* bound_constants;

HG_INLINE const Limb* constants() { return bound_constants; }

template <int N>
HG_INLINE const Uint<N>& slot(int index) {
  return reinterpret_cast<const Uint<N>*>(bound_constants)[index];
}

#else

HG_INLINE const Limb* constants() { return kConstants; }

template <int N>
HG_INLINE Uint<N> slot(int index) {
  Uint<N> value;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    value.limb[i] = kConstants[index * N + i];
  }
  return value;
}

#endif

// A slot that holds a small number.
template <int N>
HG_INLINE int fact(int index) {
  return static_cast<int>(slot<N>(index).limb[0]);
}

}  // namespace hg
