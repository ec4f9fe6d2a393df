// Reading a table at a secret index, with no address that depends on it.
#pragma once

#include "limb/uint.h"

#ifndef HG_HOST
#include "core/block.h"
#endif

namespace hg {

#ifdef HG_HOST

#ifdef HG_OCTETS
constexpr int kScanBytes = 32;
#else
constexpr int kScanBytes = 16;
#endif

// Reads every entry, a vector at a time, and keeps one under a mask.
template <class Entry>
HG_INLINE Entry scan(const Entry* table, u32 entries, u32 index) {
  using Piece = u64 __attribute__((vector_size(kScanBytes), aligned(8), may_alias));
  constexpr int kLimbs = sizeof(Entry) / kLimbBytes;
  constexpr int kPieces = sizeof(Entry) / kScanBytes;
  constexpr bool kHasOddLimb = sizeof(Entry) % kScanBytes != 0;
  static_assert(sizeof(Entry) % kScanBytes <= kLimbBytes);
  Piece pieces[kPieces] = {};
  Limb last = 0;
  HG_ROLLED
  for (u32 i = 0; i < entries; ++i) {
    const Mask hit = mask_of_zero(i ^ index);
    HG_UNROLL
    for (int j = 0; j < kPieces; ++j) {
      pieces[j] |= reinterpret_cast<const Piece*>(&table[i])[j] & hit;
    }
    last |= reinterpret_cast<const Limb*>(&table[i])[kLimbs - 1] & hit;
  }
  Entry chosen;
  __builtin_memcpy(static_cast<void*>(&chosen), pieces, sizeof pieces);
  if constexpr (kHasOddLimb) {
    reinterpret_cast<Limb*>(&chosen)[kLimbs - 1] = last;
  }
  return chosen;
}

template <class Entry>
HG_INLINE Entry scan_common(const Entry* table, u32 entries, u32 index) {
  return scan(table, entries, index);
}

#else

// Reads every entry and keeps one under a mask.
template <class Entry>
HG_INLINE Entry scan(const Entry* table, u32 entries, u32 index) {
  Entry chosen = table[0];
  HG_ROLLED
  for (u32 i = 1; i < entries; ++i) {
    chosen = select(mask_of_zero(i ^ index), table[i], chosen);
  }
  return chosen;
}

// For a table that the whole warp shares. Each thread reads a fixed entry of
// every 32, and the wanted one travels between registers, through a crossbar
// that has no banks to conflict in.
template <class Entry>
HG_INLINE Entry scan_common(const Entry* table, u32 entries, u32 index) {
  union Words {
    Entry entry;
    u32 words[sizeof(Entry) / sizeof(u32)];
  };
  Entry chosen{};
  HG_ROLLED
  for (u32 first = 0; first < entries; first += kWarpThreads) {
    Words mine{table[(first + thread_index() % kWarpThreads) & (entries - 1)]};
    exchange(mine.words, index % kWarpThreads);
    chosen = select(mask_of_zero((first ^ index) / kWarpThreads), mine.entry, chosen);
  }
  return chosen;
}

#endif

}  // namespace hg
