// MExp: N modular exponentiations. A holds the bases, and B the exponents and the modulus.
#include <stdint.h>

#ifndef N
#define N 32
#endif

static uint32_t power(uint32_t base, uint32_t exponent, uint32_t modulus) {
    uint32_t result = 1;
    for (int bit = 31; bit >= 0; bit--) {
        result = (uint64_t)result * result % modulus;
        if (exponent >> bit & 1) result = (uint64_t)result * base % modulus;
    }
    return result;
}

void mpc_main(const uint32_t INPUT_A_bases[N], const uint32_t INPUT_B_exponents[N],
              uint32_t INPUT_B_modulus, uint32_t OUTPUT_powers[N]) {
    for (int i = 0; i < N; i++)
        OUTPUT_powers[i] = power(INPUT_A_bases[i], INPUT_B_exponents[i], INPUT_B_modulus);
}
