// Four-limb additions for any x86-64: compilers do not keep a carry in the flag
// by themselves.
#pragma once

#include "limb/uint_core.h"

namespace hg {

HG_INLINE Limb add_to(Uint<4> &a, const Uint<4> &b) {
  Limb carry = 0;
  asm("addq %5, %0; adcq %6, %1; adcq %7, %2; adcq %8, %3; adcq $0, %4"
      : "+&r"(a.limb[0]), "+&r"(a.limb[1]), "+&r"(a.limb[2]), "+&r"(a.limb[3]),
        "+&r"(carry)
      : "rme"(b.limb[0]), "rme"(b.limb[1]), "rme"(b.limb[2]), "rme"(b.limb[3])
      : "cc");
  return carry;
}

HG_INLINE Limb subtract_from(Uint<4> &a, const Uint<4> &b, Limb top = 0) {
  asm("subq %5, %0; sbbq %6, %1; sbbq %7, %2; sbbq %8, %3; sbbq $0, %4"
      : "+&r"(a.limb[0]), "+&r"(a.limb[1]), "+&r"(a.limb[2]), "+&r"(a.limb[3]),
        "+&r"(top)
      : "rme"(b.limb[0]), "rme"(b.limb[1]), "rme"(b.limb[2]), "rme"(b.limb[3])
      : "cc");
  return top;
}

} // namespace hg
