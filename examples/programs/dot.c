// A dot product: A's weights score B's features.
#include <stdint.h>

#ifndef N
#define N 8
#endif

int32_t mpc_main(const int16_t INPUT_A_weights[N], const int16_t INPUT_B_features[N]) {
    int32_t sum = 0;
    for (int i = 0; i < N; i++) sum += INPUT_A_weights[i] * INPUT_B_features[i];
    return sum;
}
