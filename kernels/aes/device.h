// Labels in a GPU thread's registers, and AES from tables in shared memory.
//
// Each of a warp's 32 threads has its own copy of the tables in its own bank, so no look-up
// conflicts with another, whatever the secret index.
#pragma once

#include "aes/label.h"

namespace hg {

// A row for each byte value: 32 copies of T0, then 32 of T1. A row of 256 bytes lets one byte
// permutation both extract an index and form its address.
constexpr u32 kTableWords = 256 * 64;

struct RoundTable {
  u32 words[256];
};

// T0: the column (2s, s, s, 3s) for each output s of the S-box.
HG_INLINE constexpr RoundTable make_round_table() {
  const auto twice = [](u32 x) { return (x << 1) ^ ((x >> 7) * 0x11b); };
  u32 powers_of_three[255] = {1};
  for (int i = 1; i < 255; ++i) {
    powers_of_three[i] = powers_of_three[i - 1] ^ twice(powers_of_three[i - 1]);
  }
  RoundTable table{};
  for (int i = 0; i <= 255; ++i) {
    const u32 inverse = i < 255 ? powers_of_three[(255 - i) % 255] : 0;
    const u32 spread = inverse ^ inverse << 1 ^ inverse << 2 ^ inverse << 3 ^ inverse << 4;
    const u32 s = (spread ^ spread >> 8 ^ 0x63) & 0xff;
    table.words[i < 255 ? powers_of_three[i] : 0] =
        twice(s) | s << 8 | s << 16 | (twice(s) ^ s) << 24;
  }
  return table;
}

HG_FOLDED RoundTable kRoundTable = make_round_table();

// Byte i of the result is the byte of `high:low` that nibble i of `choice` names.
HG_INLINE u32 permute(u32 low, u32 high, u32 choice) {
#ifdef HG_CUDA
  return __byte_perm(low, high, choice);
#else
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    result |= ((u64{high} << 32 | low) >> 8 * (choice >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
#endif
}

HG_INLINE u32 table_word(u32 index) {
  const u32 column = kRoundTable.words[index / 64];
  return index % 64 < 32 ? column : permute(column, 0, 0x2103);
}

HG_INLINE Label operator^(const Label& a, const Label& b) {
  return {{a.words[0] ^ b.words[0], a.words[1] ^ b.words[1], a.words[2] ^ b.words[2],
           a.words[3] ^ b.words[3]}};
}

HG_INLINE Label sigma(const Label& x) {
  return {{x.words[2], x.words[3], x.words[0] ^ x.words[2], x.words[1] ^ x.words[3]}};
}

HG_INLINE Label if_odd(const Label& condition, const Label& x) {
  const u32 mask = 0 - (condition.words[0] & 1);
  return {{x.words[0] & mask, x.words[1] & mask, x.words[2] & mask, x.words[3] & mask}};
}

// One thread's view of the tables.
class AesRounds {
 public:
  HG_INLINE AesRounds(const u32* tables, u32 thread) : tables_(tables), bank_(thread % 32 * 4) {}

  template <bool IsLast>
  HG_INLINE Label apply(const Label& old, const Label& key) const {
    Label next;
    HG_UNROLL
    for (int j = 0; j < 4; ++j) {
      const u32 a = old.words[j];
      const u32 b = old.words[(j + 1) % 4];
      const u32 c = old.words[(j + 2) % 4];
      const u32 d = old.words[(j + 3) % 4];
      next.words[j] = key.words[j] ^ (IsLast ? substitute<0>(a, b, c, d) : mix(a, b, c, d));
    }
    return next;
  }

  // The S-box of byte `First` of a, of the next byte of b, and so on round.
  template <u32 First>
  HG_INLINE u32 substitute(u32 a, u32 b, u32 c, u32 d) const {
    const u32 low = permute(look_up<0>(a, First), look_up<0>(b, First + 1), 0x51);
    const u32 high = permute(look_up<0>(c, First + 2), look_up<0>(d, (First + 3) % 4), 0x51);
    return permute(low, high, 0x5410);
  }

 private:
  template <u32 Table>
  HG_INLINE u32 look_up(u32 word, u32 byte) const {
    const u32 offset = permute(word, bank_, 0x5504 | byte << 4);
    return *reinterpret_cast<const u32*>(reinterpret_cast<const u8*>(tables_ + u64{32} * Table) +
                                         offset);
  }

  // T2 and T3 are T0 and T1 turned by two bytes.
  HG_INLINE u32 mix(u32 a, u32 b, u32 c, u32 d) const {
    const u32 turned = permute(look_up<0>(c, 2) ^ look_up<1>(d, 3), 0, 0x1032);
    return look_up<0>(a, 0) ^ look_up<1>(b, 1) ^ turned;
  }

  const u32* tables_;
  u32 bank_;
};

}  // namespace hg
