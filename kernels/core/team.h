// Threads that work on one item together: a block on the GPU, and a single thread on the CPU. Also
// the atomic steps that they, and different teams, need.
#pragma once

#include "core/batch.h"
#include "core/lane.h"

#ifndef HG_HOST
#include "core/block.h"
#endif

namespace hg {

#ifdef HG_HOST

#define HG_TEAM
constexpr u32 kTeamThreads = 1;
HG_INLINE u32 place_in_team() { return 0; }
HG_INLINE void sync_team() {}

#else

#define HG_TEAM HG_SHARED
constexpr u32 kTeamThreads = HG_THREADS;
HG_INLINE u32 place_in_team() { return thread_index(); }
HG_INLINE void sync_team() { sync_block(); }

#endif

// Each addition returns the value before it. Those "in team" are for HG_TEAM variables.
#ifdef HG_CUDA

HG_INLINE u32 add_atomically(u32& counter, u32 amount) { return atomicAdd(&counter, amount); }
HG_INLINE u32 count_in_team(u32& counter) { return atomicAdd(&counter, 1); }
HG_INLINE void lower_in_team(u32& least, u32 value) { atomicMin(&least, value); }

#else

HG_INLINE u32 add_atomically(u32& counter, u32 amount) {
  return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
}
HG_INLINE u32 count_in_team(u32& counter) { return counter++; }
HG_INLINE void lower_in_team(u32& least, u32 value) { least = value < least ? value : least; }

#endif

// The number in its chunk of an item of a stage across rows.
HG_INLINE u32 item_number(const Batch& batch, const Lane& lane, int item) {
  return static_cast<u32>(batch.first_row) + lane.row(item);
}

// Calls `visit(number)` for each item of a stage across rows, once: a GPU's spare threads skip it.
template <class Visit>
HG_INLINE void for_each_number(const Batch& batch, const Lane& lane, const Visit& visit) {
#ifndef HG_HOST
  static_assert(kRows == 1, "only a thread's first row shows whether it is spare");
  if (lane.first > lane.last) {
    return;
  }
#endif
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    visit(item_number(batch, lane, item));
  }
}

}  // namespace hg
