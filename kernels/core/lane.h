// The rows that one thread works on together, so that they can share an
// inversion.
#pragma once

#include "core/target.h"

namespace hg {

#ifdef HG_HOST

constexpr int kRows = 32;

struct Lane {
  u32 first;
  int rows;

  HG_INLINE int count() const { return rows; }
  HG_INLINE u32 row(int item) const { return first + static_cast<u32>(item); }
};

#else

constexpr int kRows = HG_ROWS;

// Threads past the end of the batch repeat its last row: they must reach every
// barrier, and what they write is what that row's own thread writes.
struct Lane {
  u32 first;
  u32 last;
  int rows;

  HG_INLINE int count() const { return kRows == 1 ? 1 : rows; }
  HG_INLINE u32 row(int item) const {
    const u32 row = first + static_cast<u32>(item) * HG_THREADS;
    return row < last ? row : last;
  }
};

#endif

}  // namespace hg
