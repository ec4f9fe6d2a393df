// What a kernel of silent OT receives. Mirrors `crates/ot/src/silent/abi.rs`, and
// `portable.rs` beside that defines its result.
//
// A tree grows in place: among n nodes, node x leaves its left child at x and its right at x + n.
// The receiver grows a tree whose nodes XOR to zero, where the sender's XOR to delta. Its node on
// the path to the hole has wrong children, and one value mends both. That value is added under a
// mask when the next level reads them, so no branch or address depends on the hole.
#pragma once

#include "aes/label.h"

namespace hg::silent {

constexpr u32 kMostDepth = 13;
// Each of a row's two blocks of AES gives half of its places in the table.
constexpr u32 kBlockPlaces = 5;

struct RoundKeys {
  Label rounds[11];
};

struct Work {
  RoundKeys tree_key, code_key, hash_key;
  Label delta;  // Zero for the receiver.
  const Label* table;
  const Label* masks;  // One base OT for each level of each tree.
  Label* message;      // Likewise. The sender finds a random root in each tree's first.
  Label* labels;       // Null if the outputs are hashed into `planes`.
  u32* planes[2];
  Label* scratch;  // For each block, room for a tree and its sums.
  u64 first_row;
  u32 trees, depth, table_size, is_sender;
};

static_assert(sizeof(Work) == 624);

// The table's entry that piece 0 to 4 of a block names. It has at most 2^19.
HG_INLINE const Label* entry(const Work& work, u64 low, u64 high, u32 piece) {
  const u64 bits = (piece < 3 ? low : high) >> 19 * (piece % 3);
  // Bits 4 and up are the index, so that one AND gives its offset.
  const u32 offset = static_cast<u32>(bits) & (work.table_size - 1) << 4;
  return reinterpret_cast<const Label*>(reinterpret_cast<const u8*>(work.table) + offset);
}

}  // namespace hg::silent
