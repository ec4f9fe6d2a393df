// From what a group of rows came to, back to its rows.
#pragma once

#include "core/flags.h"
#include "core/lane.h"
#include "core/status.h"

namespace hg {

// Fails the rows of each group whose two cells differ. A group has 2^mode rows.
HG_INLINE void require_groups_equal(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const u8* const left = batch.cells[0].at(row >> mode(batch));
    const u8* const right = batch.cells[1].at(row >> mode(batch));
    u32 difference = 0;
    for (u32 i = 0; i < batch.cells[0].length; ++i) {
      difference |= left[i] ^ right[i];
    }
    require(batch, row, difference == 0, Status::kMismatch);
  }
}

}  // namespace hg
