// Additions for any x86-64: compilers do not keep a carry in the flag by themselves.
#pragma once

#include "limb/uint_core.h"

// clang-format off
// Each limb after the first.
#define HG_LIMBS_3(each) each(1) each(2)
#define HG_LIMBS_4(each) HG_LIMBS_3(each) each(3)
#define HG_LIMBS_6(each) HG_LIMBS_4(each) each(4) each(5)
#define HG_LIMBS_8(each) HG_LIMBS_6(each) each(6) each(7)
#define HG_LIMBS_9(each) HG_LIMBS_8(each) each(8)

#define HG_ADC(i) "adcq %[b" #i "], %[a" #i "];"
#define HG_SBB(i) "sbbq %[b" #i "], %[a" #i "];"
#define HG_TARGET(i) , [a##i] "+&r"(a.limb[i])
#define HG_SOURCE(i) , [b##i] "rme"(b.limb[i])
#define HG_OPERANDS(N)                                                  \
  : [top] "+&r"(top), [a0] "+&r"(a.limb[0]) HG_LIMBS_##N(HG_TARGET)     \
  : [b0] "rme"(b.limb[0]) HG_LIMBS_##N(HG_SOURCE)                       \
  : "cc"

#define HG_CARRY_CHAINS(N)                                                          \
  HG_INLINE Limb add_to(Uint<N>& a, const Uint<N>& b, Limb top = 0) {               \
    asm("addq %[b0], %[a0];" HG_LIMBS_##N(HG_ADC) "adcq $0, %[top]" HG_OPERANDS(N)); \
    return top;                                                                     \
  }                                                                                 \
  HG_INLINE Limb subtract_from(Uint<N>& a, const Uint<N>& b, Limb top = 0) {        \
    asm("subq %[b0], %[a0];" HG_LIMBS_##N(HG_SBB) "sbbq $0, %[top]" HG_OPERANDS(N)); \
    return top;                                                                     \
  }

// Twelve limbs do not fit the registers, so they pass through one.
#define HG_THROUGH_MEMORY(name, instruction)                                     \
  HG_INLINE Limb name(Uint<12>& a, const Uint<12>& b, Limb top = 0) {            \
    Limb limb = 0;                                                               \
    asm("clc\n.irp at, 0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88\n"           \
        "movq \\at(%[a]), %[limb];" instruction " \\at(%[b]), %[limb];"          \
        "movq %[limb], \\at(%[a])\n.endr\n" instruction " $0, %[top]"            \
        : [top] "+&r"(top), [limb] "=&r"(limb), "+m"(a)                          \
        : [a] "r"(&a), [b] "r"(&b), "m"(b)                                       \
        : "cc");                                                                 \
    return top;                                                                  \
  }
// clang-format on

namespace hg {

HG_CARRY_CHAINS(3)
HG_CARRY_CHAINS(4)
HG_CARRY_CHAINS(6)
HG_CARRY_CHAINS(8)
HG_CARRY_CHAINS(9)
HG_THROUGH_MEMORY(add_to, "adcq")
HG_THROUGH_MEMORY(subtract_from, "sbbq")

}  // namespace hg
