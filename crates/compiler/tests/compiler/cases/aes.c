// AES-128 as it is usually written, with its S-box as a table. The table is made here from its definition.
#include <stdint.h>
#include <string.h>
static uint8_t sbox[256];
static uint8_t twice(uint8_t x) { return x << 1 ^ (x & 0x80 ? 0x1b : 0); }
static void make_sbox(void) {
    uint8_t powers[255], p = 1;
    for (int i = 0; i < 255; i++) powers[i] = p, p ^= twice(p);
    sbox[0] = 0x63;
    for (int i = 0; i < 255; i++) {
        unsigned x = powers[(255 - i) % 255], spread = x ^ x << 1 ^ x << 2 ^ x << 3 ^ x << 4;
        sbox[powers[i]] = spread ^ spread >> 8 ^ 0x63;
    }
}
void mpc_main(uint8_t INPUT_A_key[16], uint8_t INPUT_B_block[16], uint8_t OUTPUT[16]) {
    uint8_t keys[176], *s = OUTPUT, t[16], constant = 1;
    make_sbox();
    memcpy(keys, INPUT_A_key, 16);
    for (int i = 16; i < 176; i += 4) {
        for (int j = 0; j < 4; j++) t[j] = i % 16 ? keys[i - 4 + j] : sbox[keys[i - 4 + (j + 1) % 4]];
        if (i % 16 == 0) t[0] ^= constant, constant = twice(constant);
        for (int j = 0; j < 4; j++) keys[i + j] = keys[i - 16 + j] ^ t[j];
    }
    for (int i = 0; i < 16; i++) s[i] = INPUT_B_block[i] ^ keys[i];
    for (int round = 1; round <= 10; round++) {
        for (int i = 0; i < 16; i++) t[i] = sbox[s[(i + 4 * (i % 4)) % 16]];
        for (int c = 0; c < 16; c += 4) {
            uint8_t all = t[c] ^ t[c + 1] ^ t[c + 2] ^ t[c + 3];
            for (int r = 0; r < 4; r++)
                s[c + r] = t[c + r] ^ keys[16 * round + c + r] ^ (round < 10 ? all ^ twice(t[c + r] ^ t[c + (r + 1) % 4]) : 0);
        }
    }
}
