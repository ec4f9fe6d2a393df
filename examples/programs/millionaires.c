// Yao's millionaires: who is richer? Neither learns the other's wealth.
#include <stdint.h>

enum richer { NEITHER, ALICE, BOB };

enum richer mpc_main(int64_t INPUT_A_wealth, int64_t INPUT_B_wealth) {
    if (INPUT_A_wealth == INPUT_B_wealth) return NEITHER;
    return INPUT_A_wealth > INPUT_B_wealth ? ALICE : BOB;
}
