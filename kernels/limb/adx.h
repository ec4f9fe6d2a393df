// Rows of products with MULX and the two carry flags of ADX. Callers check the
// CPU first.
#pragma once

#include "limb/product_host.h"

// Adds the product of rdx and a limb of `a`: the low half on one flag, the high half on the other.
#define HG_ADX_STEP(offset, lower, upper) \
  "mulx " #offset "(%[a]), %[low], %[high]; adcx %[low], " lower "; adox %[high], " upper ";"

namespace hg {

struct Adx {
  // sum += a * b. Returns the limb that overflows.
  static HG_INLINE Limb add_multiple(Uint<4>& sum, const Uint<4>& a, Limb b) {
    Limb top = 0;
    Limb low = 0;
    Limb high = 0;
    asm("xorl %k4, %k4;"
        "mulx %7, %5, %6; adcx %5, %0; adox %6, %1;"
        "mulx %8, %5, %6; adcx %5, %1; adox %6, %2;"
        "mulx %9, %5, %6; adcx %5, %2; adox %6, %3;"
        "mulx %10, %5, %6; adcx %5, %3; adox %6, %4;"
        "adcq $0, %4"
        : "+&r"(sum.limb[0]), "+&r"(sum.limb[1]), "+&r"(sum.limb[2]), "+&r"(sum.limb[3]),
          "=&r"(top), "=&r"(low), "=&r"(high)
        : "rm"(a.limb[0]), "rm"(a.limb[1]), "rm"(a.limb[2]), "rm"(a.limb[3]), "d"(b)
        : "cc");
    return top;
  }

  static HG_INLINE Limb add_multiple(Uint<6>& sum, const Uint<6>& a, Limb b) {
    Limb top = 0;
    Limb low = 0;
    Limb high = 0;
    // clang-format off
    asm("xorl %k[top], %k[top];"
        HG_ADX_STEP(0, "%0", "%1")
        HG_ADX_STEP(8, "%1", "%2")
        HG_ADX_STEP(16, "%2", "%3")
        HG_ADX_STEP(24, "%3", "%4")
        HG_ADX_STEP(32, "%4", "%5")
        HG_ADX_STEP(40, "%5", "%[top]")
        "adcq $0, %[top]"
        // clang-format on
        : "+&r"(sum.limb[0]), "+&r"(sum.limb[1]), "+&r"(sum.limb[2]), "+&r"(sum.limb[3]),
          "+&r"(sum.limb[4]),
          "+&r"(sum.limb[5]), [top] "=&r"(top), [low] "=&r"(low), [high] "=&r"(high)
        : [a] "r"(&a), "d"(b)
        : "cc", "memory");
    return top;
  }

  static HG_INLINE Limb add_multiple(Uint<8>& sum, const Uint<8>& a, Limb b) {
    Limb top = 0;
    Limb low = 0;
    Limb high = 0;
    // clang-format off
    asm("xorl %k[top], %k[top];"
        HG_ADX_STEP(0, "%0", "%1")
        HG_ADX_STEP(8, "%1", "%2")
        HG_ADX_STEP(16, "%2", "%3")
        HG_ADX_STEP(24, "%3", "%4")
        HG_ADX_STEP(32, "%4", "%5")
        HG_ADX_STEP(40, "%5", "%6")
        HG_ADX_STEP(48, "%6", "%7")
        HG_ADX_STEP(56, "%7", "%[top]")
        "adcq $0, %[top]"
        // clang-format on
        : "+&r"(sum.limb[0]), "+&r"(sum.limb[1]), "+&r"(sum.limb[2]), "+&r"(sum.limb[3]),
          "+&r"(sum.limb[4]), "+&r"(sum.limb[5]), "+&r"(sum.limb[6]),
          "+&r"(sum.limb[7]), [top] "=&r"(top), [low] "=&r"(low), [high] "=&r"(high)
        : [a] "r"(&a), "d"(b)
        : "cc", "memory");
    return top;
  }

  // Three limbs gain nothing from two flags, and nine do not fit the registers.
  template <int N>
  static HG_INLINE Limb add_multiple(Uint<N>& sum, const Uint<N>& a, Limb b) {
    return Portable::add_multiple(sum, a, b);
  }

  // Ten limb products: the six off the diagonal are doubled while the squares
  // are added.
  static HG_INLINE Uint<8> square(const Uint<4>& a) {
    Uint<8> t;
    Limb low = 0;
    Limb high = 0;
    asm("movq (%10), %%rdx; mulx 8(%10), %1, %2;"
        "mulx 16(%10), %8, %3; addq %8, %2;"
        "mulx 24(%10), %8, %4; adcq %8, %3;"
        "movq 24(%10), %%rdx; mulx 8(%10), %8, %5; adcq %8, %4;"
        "mulx 16(%10), %8, %6; adcq %8, %5; adcq $0, %6;"
        "movq 8(%10), %%rdx; mulx 16(%10), %8, %9;"
        "addq %8, %3; adcq %9, %4; adcq $0, %5; adcq $0, %6;"
        "xorl %k7, %k7;"
        "movq (%10), %%rdx; mulx %%rdx, %0, %9; adcx %1, %1; adox %9, %1;"
        "movq 8(%10), %%rdx; mulx %%rdx, %8, %9;"
        "adcx %2, %2; adox %8, %2; adcx %3, %3; adox %9, %3;"
        "movq 16(%10), %%rdx; mulx %%rdx, %8, %9;"
        "adcx %4, %4; adox %8, %4; adcx %5, %5; adox %9, %5;"
        "movq 24(%10), %%rdx; mulx %%rdx, %8, %9;"
        "adcx %6, %6; adox %8, %6; adcx %7, %7; adox %9, %7"
        : "=&r"(t.limb[0]), "=&r"(t.limb[1]), "=&r"(t.limb[2]), "=&r"(t.limb[3]), "=&r"(t.limb[4]),
          "=&r"(t.limb[5]), "=&r"(t.limb[6]), "=&r"(t.limb[7]), "=&r"(low), "=&r"(high)
        : "r"(&a)
        : "rdx", "cc", "memory");
    return t;
  }
};

}  // namespace hg
