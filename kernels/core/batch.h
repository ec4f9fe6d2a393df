// What a kernel receives. crates/runtime/src/abi.rs mirrors these layouts.
#pragma once

#include "core/target.h"

namespace hg {

// One column of byte strings. Row i is `length` bytes at `data + i * stride`,
// or, when there are offsets, the bytes from `data + offsets[i]` to `data +
// offsets[i + 1]`.
struct Cells {
  u8* data;
  const u64* offsets;
  u32 stride;
  u32 length;

  HG_INLINE u8* at(u32 row) const {
    return data + (offsets != nullptr ? offsets[row] : u64{row} * stride);
  }
  HG_INLINE u32 size(u32 row) const {
    return offsets != nullptr ? static_cast<u32>(offsets[row + 1] - offsets[row]) : length;
  }
};

struct Batch {
  Cells cells[8];
  u8* status;  // One byte a row. It starts at zero, and keeps the first failure.
  const void* tables[2];
  const void* constants;  // The CPU reads its modulus here; the GPU has it compiled in.
  u64 first_row;          // Where this chunk starts in the caller's batch.
  u32 rows;
  u32 flags;
  // A stage across rows is launched on items, which `rows` and `first_row` then count. This is the
  // number of groups that the chunk's own rows fall into.
  u32 groups;
};

}  // namespace hg
