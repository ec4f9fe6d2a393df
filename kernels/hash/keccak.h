// Keccak-256 with its original padding, as Ethereum uses it. It is not
// SHA3-256.
#pragma once

#include "hash/words.h"

namespace hg {

HG_CONSTANT u64 kKeccakRounds[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

class Keccak256 {
 public:
  static constexpr int kDigestBytes = 32;
  static constexpr int kBlockBytes = 136;

  HG_CALLED void update(const u8* bytes, u32 length) {
    for (u32 i = 0; i < length; ++i) {
      sponge()[used_++] ^= bytes[i];
      if (used_ == kBlockBytes) {
        permute();
        used_ = 0;
      }
    }
  }

  HG_INLINE void finish(u8* digest, u32 length = kDigestBytes) {
    sponge()[used_] ^= 0x01;
    sponge()[kBlockBytes - 1] ^= 0x80;
    permute();
    copy_bytes(digest, sponge(), length);
  }

 private:
  HG_INLINE u8* sponge() { return reinterpret_cast<u8*>(lanes_); }

  HG_CALLED void permute() {
    u64 a[25];
    HG_UNROLL
    for (int i = 0; i < 25; ++i) {
      a[i] = lanes_[i];
    }
    HG_ROLLED
    for (const u64 round_constant : kKeccakRounds) {
      u64 parity[5];
      HG_UNROLL
      for (int x = 0; x < 5; ++x) {
        parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
      }
      HG_UNROLL
      for (int i = 0; i < 25; ++i) {
        a[i] ^= parity[(i + 4) % 5] ^ rotate_left(parity[(i + 1) % 5], 1);
      }
      // One walk from (1, 0) visits every lane but the first, and gives each
      // its rotation.
      u64 moved[25] = {a[0]};
      int x = 1;
      int y = 0;
      HG_UNROLL
      for (int step = 1; step < 25; ++step) {
        const int next_y = (2 * x + 3 * y) % 5;
        moved[y + 5 * next_y] = rotate_left(a[x + 5 * y], step * (step + 1) / 2 % 64);
        x = y;
        y = next_y;
      }
      HG_UNROLL
      for (int i = 0; i < 25; ++i) {
        const int line = i - i % 5;
        a[i] = moved[i] ^ (~moved[line + (i + 1) % 5] & moved[line + (i + 2) % 5]);
      }
      a[0] ^= round_constant;
    }
    HG_UNROLL
    for (int i = 0; i < 25; ++i) {
      lanes_[i] = a[i];
    }
  }

  u64 lanes_[25] = {};
  u32 used_ = 0;
};

}  // namespace hg
