// Limbs, masks and carry chains: 32 bits wide on the GPU, 64 on the CPU.
#pragma once

#include "core/target.h"

#if defined(HG_HOST) && __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>
#define HG_VALGRIND 1
#endif

namespace hg {

#ifdef HG_HOST
using Limb = u64;
using DoubleLimb = unsigned __int128;
#else
using Limb = u32;
using DoubleLimb = u64;
#endif

constexpr int kLimbBytes = sizeof(Limb);
constexpr int kLimbBits = 8 * kLimbBytes;

// All ones for true and zero for false: a condition that may be secret.
using Mask = Limb;

// Hides a value from the optimiser, which could otherwise turn a mask back into
// a branch.
HG_INLINE Limb opaque(Limb value) {
  asm("" : "+r"(value));
  return value;
}

HG_INLINE Mask mask_of_bit(Limb bit) { return opaque(0 - (bit & 1)); }

HG_INLINE Mask mask_of_zero(Limb value) {
  return mask_of_bit((~value & (value - 1)) >> (kLimbBits - 1));
}

// Tells the constant-time check that these bytes are public, though they came from a secret.
HG_INLINE void publish([[maybe_unused]] const void* bytes, [[maybe_unused]] u32 length) {
#ifdef HG_VALGRIND
  VALGRIND_MAKE_MEM_DEFINED(bytes, length);
#endif
}

// Turns a mask into a condition to branch on. Only for facts that the result shows anyway.
HG_INLINE bool declassify(Mask mask) {
  publish(&mask, sizeof mask);
  return mask != 0;
}

#ifdef HG_CUDA

// One run of additions, or of subtractions, through the carry flag. There is
// one flag, so a chain ends where the next begins. `started_` folds away once
// loops are unrolled.
class Chain {
 public:
  HG_INLINE Limb add(Limb a, Limb b) {
    Limb sum;
    if (started_) {
      asm volatile("addc.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    } else {
      asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(sum) : "r"(a), "r"(b));
    }
    started_ = true;
    return sum;
  }

  HG_INLINE Limb sub(Limb a, Limb b) {
    Limb difference;
    if (started_) {
      asm volatile("subc.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    } else {
      asm volatile("sub.cc.u32 %0, %1, %2;" : "=r"(difference) : "r"(a), "r"(b));
    }
    started_ = true;
    return difference;
  }

  // (high, low) += a * b. The assembler fuses the pair into one IMAD.WIDE. They are two statements
  // because `low` and `a` may be one register, which the first would overwrite inside a single one.
  HG_INLINE void multiply_add(Limb& low, Limb& high, Limb a, Limb b) {
    if (started_) {
      asm volatile("madc.lo.cc.u32 %0, %1, %2, %3;" : "=r"(low) : "r"(a), "r"(b), "r"(low));
    } else {
      asm volatile("mad.lo.cc.u32 %0, %1, %2, %3;" : "=r"(low) : "r"(a), "r"(b), "r"(low));
    }
    asm volatile("madc.hi.cc.u32 %0, %1, %2, %3;" : "=r"(high) : "r"(a), "r"(b), "r"(high));
    started_ = true;
  }

 private:
  bool started_ = false;
};

#else

class Chain {
 public:
  HG_INLINE Limb add(Limb a, Limb b) {
    const DoubleLimb sum = DoubleLimb{a} + b + flag_;
    flag_ = static_cast<Limb>(sum >> kLimbBits);
    return static_cast<Limb>(sum);
  }

  HG_INLINE Limb sub(Limb a, Limb b) {
    const DoubleLimb difference = DoubleLimb{a} - b - flag_;
    flag_ = static_cast<Limb>(difference >> kLimbBits) & 1;
    return static_cast<Limb>(difference);
  }

  HG_INLINE void multiply_add(Limb& low, Limb& high, Limb a, Limb b) {
    const DoubleLimb product = DoubleLimb{a} * b;
    low = add(low, static_cast<Limb>(product));
    high = add(high, static_cast<Limb>(product >> kLimbBits));
  }

 private:
  Limb flag_ = 0;
};

#endif

}  // namespace hg
