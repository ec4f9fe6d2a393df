// Rows of products with MULX and the two carry flags of ADX. Callers check the
// CPU first.
#pragma once

#include "limb/product_host.h"

namespace hg {

struct Adx {
  // sum += a * b. Returns the limb that overflows.
  static HG_INLINE Limb add_multiple(Uint<4> &sum, const Uint<4> &a, Limb b) {
    Limb top = 0;
    Limb low = 0;
    Limb high = 0;
    asm("xorl %k4, %k4;"
        "mulx %7, %5, %6; adcx %5, %0; adox %6, %1;"
        "mulx %8, %5, %6; adcx %5, %1; adox %6, %2;"
        "mulx %9, %5, %6; adcx %5, %2; adox %6, %3;"
        "mulx %10, %5, %6; adcx %5, %3; adox %6, %4;"
        "adcq $0, %4"
        : "+&r"(sum.limb[0]), "+&r"(sum.limb[1]), "+&r"(sum.limb[2]),
          "+&r"(sum.limb[3]), "=&r"(top), "=&r"(low), "=&r"(high)
        : "rm"(a.limb[0]), "rm"(a.limb[1]), "rm"(a.limb[2]), "rm"(a.limb[3]),
          "d"(b)
        : "cc");
    return top;
  }

  // Longer rows do not fit the registers, so the sum stays in memory.
  template <int N>
  static HG_INLINE Limb add_multiple(Uint<N> &sum, const Uint<N> &a, Limb b) {
    Limb top = 0;
    Limb low = 0;
    Limb high = 0;
    asm("xorl %k[top], %k[top];"
        ".set hg_offset, 0;"
        ".rept %c[count];"
        "mulx hg_offset(%[a]), %[low], %[high];"
        "adcx hg_offset(%[sum]), %[low]; adox %[top], %[low];"
        "movq %[low], hg_offset(%[sum]); movq %[high], %[top];"
        ".set hg_offset, hg_offset + 8;"
        ".endr;"
        "movl $0, %k[low]; adcx %[low], %[top]; adox %[low], %[top]"
        : [top] "=&r"(top), [low] "=&r"(low), [high] "=&r"(high), "+m"(sum)
        : [sum] "r"(&sum), [a] "r"(&a), [count] "i"(N), "m"(a), "d"(b)
        : "cc");
    return top;
  }

  // Ten limb products: the six off the diagonal are doubled while the squares
  // are added.
  static HG_INLINE Uint<8> square(const Uint<4> &a) {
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
        : "=&r"(t.limb[0]), "=&r"(t.limb[1]), "=&r"(t.limb[2]),
          "=&r"(t.limb[3]), "=&r"(t.limb[4]), "=&r"(t.limb[5]),
          "=&r"(t.limb[6]), "=&r"(t.limb[7]), "=&r"(low), "=&r"(high)
        : "r"(&a)
        : "rdx", "cc", "memory");
    return t;
  }
};

} // namespace hg
