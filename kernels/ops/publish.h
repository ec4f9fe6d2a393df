// The last stage for results that stay on the GPU, where no host clears the
// rows that failed.
#pragma once

#include "core/batch.h"
#include "core/lane.h"

namespace hg {

// cells: the copy, which is zeros in a row that failed; a source as long.
HG_INLINE void publish(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    u8* copy = batch.cells[0].at(row);
    const u8* source = batch.cells[1].at(row);
    const u8 mask = batch.status[row] == 0 ? 0xff : 0;
    for (u32 i = 0; i < batch.cells[0].length; ++i) {
      copy[i] = source[i] & mask;
    }
  }
}

}  // namespace hg
