// Four pairs of GPU threads that share one pairing, for batches too small to fill the card. Each
// pair holds every value. Where a formula has independent parts, each pair computes one of them,
// and they then exchange their results.
#pragma once

#include "core/block.h"

#define HG_CREW 1

namespace hg {

// The part that this thread's pair takes, of so many. Spare pairs repeat the last.
HG_INLINE u32 own_part(u32 parts) {
  const u32 pair = thread_index() / 2 % 4;
  return pair < parts ? pair : parts - 1;
}

// The whole warp must call this.
template <int Parts, class T>
HG_INLINE void share_parts(const T& own, T (&all)[Parts]) {
  union Words {
    T value;
    u32 words[sizeof(T) / sizeof(u32)];
  };
  HG_UNROLL
  for (int part = 0; part < Parts; ++part) {
    Words copy{own};
    exchange(copy.words, (thread_index() & ~6U) | static_cast<u32>(2 * part));
    all[part] = copy.value;
  }
}

}  // namespace hg
