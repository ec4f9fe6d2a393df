// What the threads of a GPU block do together, and the kernel's entry point.
#pragma once

#include "core/batch.h"
#include "core/lane.h"

#ifndef HG_THREADS_PER_ROW
#define HG_THREADS_PER_ROW 1
#endif

namespace hg {

static_assert(HG_THREADS_PER_ROW == 1 || kRows == 1, "threads that share a row have no other");
constexpr u32 kBlockRows = HG_THREADS / HG_THREADS_PER_ROW * kRows;

}  // namespace hg

#ifdef HG_EMULATED
#include "core/emulated_block.h"
#else

#define HG_SHARED __shared__

#define HG_KERNEL(...)                                                \
  extern "C" __global__ void __launch_bounds__(HG_THREADS, HG_BLOCKS) \
      run(const __grid_constant__ hg::Batch batch) {                  \
    __VA_ARGS__(batch, hg::lane_of(batch));                           \
  }

namespace hg {

HG_INLINE u32 thread_index() { return threadIdx.x; }
HG_INLINE u32 block_index() { return blockIdx.x; }
HG_INLINE u32 block_threads() { return blockDim.x; }
HG_INLINE void sync_block() { __syncthreads(); }

// Replaces `words` with those of the thread `source` of this warp. The whole
// warp must call it.
template <int Count>
HG_INLINE void exchange(u32 (&words)[Count], u32 source) {
  HG_UNROLL
  for (int i = 0; i < Count; ++i) {
    words[i] = __shfl_sync(0xffffffffU, words[i], static_cast<int>(source));
  }
}

}  // namespace hg

#endif

namespace hg {

constexpr u32 kWarpThreads = 32;
constexpr u32 kWarps = HG_THREADS / kWarpThreads;

// A batch that cannot fill the card is launched with one row a thread, in blocks of fewer warps
// than HG_THREADS has, so that more multiprocessors take part.
HG_INLINE Lane lane_of(const Batch& batch) {
  const u32 side_by_side = block_threads() / HG_THREADS_PER_ROW;
  const int rows = block_threads() < HG_THREADS ? 1 : kRows;
  const u32 first = block_index() * side_by_side * static_cast<u32>(rows);
  return {first + thread_index() / HG_THREADS_PER_ROW, batch.rows - 1, rows};
}

}  // namespace hg
