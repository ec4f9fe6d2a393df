// BioMatch: the least squared distance, modulo 2^64, from B's sample to any of A's N templates.
#include <stdint.h>

#ifndef N
#define N 512
#endif
#define D 4

static uint64_t distance(const uint64_t a[D], const uint64_t b[D]) {
    uint64_t sum = 0;
    for (int k = 0; k < D; k++) {
        uint64_t difference = a[k] - b[k];
        sum += difference * difference;
    }
    return sum;
}

uint64_t mpc_main(const uint64_t INPUT_A_templates[N][D], const uint64_t INPUT_B_sample[D]) {
    uint64_t best = UINT64_MAX;
    for (int i = 0; i < N; i++) {
        uint64_t candidate = distance(INPUT_A_templates[i], INPUT_B_sample);
        if (candidate < best) best = candidate;
    }
    return best;
}
