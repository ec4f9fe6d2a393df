// Work that the threads of a GPU block share out, and that one host thread emulates.
#pragma once

#include "core/target.h"

namespace hg {

// Calls `step(item, thread)` for each item, and waits for the whole block.
template <class Step>
HG_INLINE void each_item(u32 items, const Step& step) {
#ifdef HG_CUDA
  HG_ROLLED
  for (u32 item = threadIdx.x; item < items; item += HG_THREADS) {
    step(item, threadIdx.x);
  }
  __syncthreads();
#else
  // Backwards, so that items that depend on their order give wrong answers here too.
  for (u32 item = items; item-- > 0;) {
    step(item, item % HG_THREADS);
  }
#endif
}

}  // namespace hg
