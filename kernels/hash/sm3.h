// SM3 (GB/T 32905-2016).
#pragma once

#include "hash/merkle_damgard.h"

namespace hg {

HG_CONSTANT u32 kSm3Initial[8] = {0x7380166f, 0x4914b2b9, 0x172442d7, 0xda8a0600,
                                  0xa96f30bc, 0x163138aa, 0xe38dee4d, 0xb0fb0e4e};

struct Sm3Core {
  using Word = u32;
  static constexpr int kDigestBytes = 32;

  static HG_INLINE u32 initial(int i) { return kSm3Initial[i]; }

  static HG_INLINE void compress(u32 (&state)[8], u32 (&w)[16]) {
    u32 v[8];
    HG_UNROLL
    for (int i = 0; i < 8; ++i) {
      v[i] = state[i];
    }
    sixteen_rounds<true>(v, w, 0);
    HG_ROLLED
    for (int round = 16; round < 64; round += 16) {
      sixteen_rounds<false>(v, w, round);
    }
    HG_UNROLL
    for (int i = 0; i < 8; ++i) {
      state[i] ^= v[i];
    }
  }

 private:
  static HG_INLINE u32 diffuse(u32 x, int first, int second) {
    return x ^ rotate_left(x, first) ^ rotate_left(x, second);
  }

  // `w` is a window on the schedule: a round replaces the word that it has
  // used.
  template <bool Early>
  static HG_INLINE void sixteen_rounds(u32 (&v)[8], u32 (&w)[16], int round) {
    HG_UNROLL
    for (int i = 0; i < 16; ++i) {
      const auto word = [&](int ahead) { return w[(i + ahead) & 15]; };
      const u32 turned = rotate_left(v[0], 12);
      const u32 constant = rotate_left<u32>(Early ? 0x79cc4519 : 0x7a879d8a, round + i);
      const u32 mixed = rotate_left(turned + v[4] + constant, 7);
      const u32 left = Early ? v[0] ^ v[1] ^ v[2] : majority(v[0], v[1], v[2]);
      const u32 right = Early ? v[4] ^ v[5] ^ v[6] : (v[4] & v[5]) | (~v[4] & v[6]);
      const u32 new_a = left + v[3] + (mixed ^ turned) + (word(0) ^ word(4));
      const u32 new_e = diffuse(right + v[7] + mixed + word(0), 9, 17);
      v[3] = v[2];
      v[2] = rotate_left(v[1], 9);
      v[1] = v[0];
      v[0] = new_a;
      v[7] = v[6];
      v[6] = rotate_left(v[5], 19);
      v[5] = v[4];
      v[4] = new_e;
      w[i] = diffuse(word(0) ^ word(7) ^ rotate_left(word(13), 15), 15, 23) ^
             rotate_left(word(3), 7) ^ word(10);
    }
  }
};

using Sm3 = MerkleDamgard<Sm3Core>;

}  // namespace hg
