// One block of SHA-256, as it is usually written. The constants are made here from their definition.
#include <math.h>
#include <stdint.h>
#define ROTATE(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define CHOICE(x, y, z) (((x) & (y)) ^ (~(x) & (z)))
#define MAJORITY(x, y, z) (((x) & (y)) ^ ((x) & (z)) ^ ((y) & (z)))
static uint32_t fraction(double x) { return (x - floor(x)) * 4294967296.0; }
void mpc_main(uint8_t INPUT_A[32], uint8_t INPUT_B[32], uint32_t OUTPUT[8]) {
    uint32_t k[64], w[64], *state = OUTPUT;
    for (int n = 2, found = 0; found < 64; n++) {
        int d = 2;
        while (n % d) d++;
        if (d == n && found < 8) state[found] = fraction(sqrt(n));
        if (d == n) k[found++] = fraction(pow(n, 1 / 3.0));
    }
    for (int i = 0; i < 16; i++) {
        const uint8_t *p = i < 8 ? INPUT_A + 4 * i : INPUT_B + 4 * i - 32;
        w[i] = p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3];
    }
    for (int i = 16; i < 64; i++)
        w[i] = (ROTATE(w[i - 2], 17) ^ ROTATE(w[i - 2], 19) ^ w[i - 2] >> 10) + w[i - 7] +
               (ROTATE(w[i - 15], 7) ^ ROTATE(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 16];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t t1 = h + (ROTATE(e, 6) ^ ROTATE(e, 11) ^ ROTATE(e, 25)) + CHOICE(e, f, g) + k[i] + w[i];
        uint32_t t2 = (ROTATE(a, 2) ^ ROTATE(a, 13) ^ ROTATE(a, 22)) + MAJORITY(a, b, c);
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    uint32_t last[8] = {a, b, c, d, e, f, g, h};
    for (int i = 0; i < 8; i++) state[i] += last[i];
}
