// Two firms learn their mean salary, and how many of their staff earn more than an agreed amount.
#include <stdint.h>

#ifndef TOTAL
#define TOTAL double
#endif
#define N 8

void mpc_main(uint32_t INPUT_A_pay[N], uint32_t INPUT_B_pay[N], uint32_t INPUT_PUBLIC_amount) {
    TOTAL total = 0;
    int OUTPUT_above = 0;
    for (int i = 0; i < N; i++) {
        total = total + INPUT_A_pay[i] + INPUT_B_pay[i];
        OUTPUT_above += INPUT_A_pay[i] > INPUT_PUBLIC_amount;
        OUTPUT_above += INPUT_B_pay[i] > INPUT_PUBLIC_amount;
    }
    double OUTPUT_mean = total / (2.0 * N);
}
