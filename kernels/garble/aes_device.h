// AES under keys of each gate's own, which are expanded alongside the rounds.
#pragma once

#include "aes/device.h"
#include "garble/work.h"

namespace hg::garble {

class Aes : AesRounds {
 public:
  HG_INLINE Aes(const u32* tables, u32 thread) : AesRounds(tables, thread) {}

  template <int Count>
  HG_INLINE void encrypt(const Label (&keys)[2], Label (&blocks)[2][Count]) const {
    Label round_keys[2] = {keys[0], keys[1]};
    HG_UNROLL
    for (int i = 0; i < 2 * Count; ++i) {
      blocks[i % 2][i / 2] = blocks[i % 2][i / 2] ^ keys[i % 2];
    }
    // Rolled, so that the loop stays in the instruction cache.
    HG_ROLLED
    for (u32 constant = 1; constant != 0x36; constant = constant == 0x80 ? 0x1b : 2 * constant) {
      round<false>(round_keys, constant, blocks);
    }
    round<true>(round_keys, 0x36, blocks);
  }

 private:
  template <bool IsLast, int Count>
  HG_INLINE void round(Label (&keys)[2], u32 constant, Label (&blocks)[2][Count]) const {
    HG_UNROLL
    for (int row = 0; row < 2; ++row) {
      u32(&key)[4] = keys[row].words;
      key[0] ^= substitute<1>(key[3], key[3], key[3], key[3]) ^ constant;
      key[1] ^= key[0];
      key[2] ^= key[1];
      key[3] ^= key[2];
      HG_UNROLL
      for (int i = 0; i < Count; ++i) {
        blocks[row][i] = apply<IsLast>(blocks[row][i], keys[row]);
      }
    }
  }
};

}  // namespace hg::garble
