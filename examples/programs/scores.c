// A logistic model in 16.16 fixed point. A holds the weights, and B learns a score for each of its rows.
#include <stdint.h>

#ifndef N
#define N 1000
#endif
#define FEATURES 30
#define ONE (1 << 16)

// The logistic curve as three straight lines.
static int32_t squash(int32_t sum) {
    return sum < -4 * ONE ? 0 : sum > 4 * ONE ? ONE : ONE / 2 + sum / 8;
}

static int32_t score(const int32_t weights[FEATURES], const int32_t row[FEATURES]) {
    int32_t sum = 0;
    for (int k = 0; k < FEATURES; k++) sum += (int32_t)((int64_t)weights[k] * row[k] >> 16);
    return squash(sum);
}

void mpc_main(const int32_t INPUT_A_weights[FEATURES], const int32_t INPUT_B_rows[N][FEATURES],
              int32_t OUTPUT_B_scores[N]) {
    for (int i = 0; i < N; i++) OUTPUT_B_scores[i] = score(INPUT_A_weights, INPUT_B_rows[i]);
}
