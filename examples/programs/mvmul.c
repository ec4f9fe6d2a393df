// MVMul: A's matrix times B's vector, modulo 2^64.
#include <stdint.h>

#ifndef N
#define N 16
#endif

void mpc_main(const uint64_t INPUT_A_matrix[N][N], const uint64_t INPUT_B_vector[N],
              uint64_t OUTPUT_product[N]) {
    for (int i = 0; i < N; i++) {
        OUTPUT_product[i] = 0;
        for (int j = 0; j < N; j++) OUTPUT_product[i] += INPUT_A_matrix[i][j] * INPUT_B_vector[j];
    }
}
