// AES under keys of each gate's own, in vector registers.
#pragma once

#include "aes/vector.h"
#include "garble/work.h"

namespace hg::garble {
inline namespace HG_WIDTH {

struct Aes {
  // Every gate has its own keys, so they are expanded alongside the rounds.
  template <u32 Registers, int Count>
  HG_INLINE void encrypt(const Labels<Registers> (&keys)[2],
                         Labels<Registers> (&blocks)[2][Count]) const {
    Labels<Registers> round_keys[2] = {keys[0], keys[1]};
    HG_UNROLL
    for (int round = 0; round <= 10; ++round) {
      HG_UNROLL
      for (u32 chain = 0; chain < 2 * Registers; ++chain) {
        Register& key = round_keys[chain % 2].bits[chain / 2];
        if (round > 0) {
          key = next_key(key, round <= 8 ? 1 << (round - 1) : 0x1b << (round - 9));
        }
        HG_UNROLL
        for (Labels<Registers>& labels : blocks[chain % 2]) {
          Register& block = labels.bits[chain / 2];
          if (round == 0) {
            block ^= key;
          } else {
            block = round < 10 ? aes_round(block, key) : last_round(block, key);
          }
        }
      }
    }
  }

 private:
  // With the rotated last word in every column, ShiftRows does nothing, and the last round is
  // SubWord. That is far faster than AESKEYGENASSIST, and works at any width.
  HG_INLINE static Register next_key(Register key, int constant) {
    const Register rotated = pick_bytes(key, every_word(0x0c0f0e0d));
    const Register substituted = last_round(rotated, every_word(constant));
    key ^= shifted_up<4>(key);
    return key ^ shifted_up<8>(key) ^ substituted;
  }
};

}  // namespace HG_WIDTH
}  // namespace hg::garble
