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
#define HG_UNROLL_IN_TEAM
constexpr u32 kTeamThreads = 1;
HG_INLINE u32 place_in_team() { return 0; }
HG_INLINE void sync_team() {}

#else

#define HG_TEAM HG_SHARED
#define HG_UNROLL_IN_TEAM HG_UNROLL  // A loop over one thread's share.
constexpr u32 kTeamThreads = HG_THREADS;
HG_INLINE u32 place_in_team() { return thread_index(); }
HG_INLINE void sync_team() { sync_block(); }

#endif

// Each addition returns the value before it. Those "in team" are for HG_TEAM variables.
#ifdef HG_CUDA

HG_INLINE u32 add_atomically(u32& counter, u32 amount) { return atomicAdd(&counter, amount); }
HG_INLINE u32 add_in_team(u32& counter, u32 amount) { return atomicAdd(&counter, amount); }
HG_INLINE void lower_in_team(u32& least, u32 value) { atomicMin(&least, value); }

#else

HG_INLINE u32 add_atomically(u32& counter, u32 amount) {
  return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
}
HG_INLINE u32 add_in_team(u32& counter, u32 amount) { return (counter += amount) - amount; }
HG_INLINE void lower_in_team(u32& least, u32 value) { least = value < least ? value : least; }

#endif

// The number in its chunk of an item of a stage across rows.
HG_INLINE u32 item_number(const Batch& batch, const Lane& lane, int item) {
  return static_cast<u32>(batch.first_row) + lane.row(item);
}

// Whether a GPU's thread is past the last item, and would repeat it.
HG_INLINE bool is_spare([[maybe_unused]] const Lane& lane) {
#ifdef HG_HOST
  return false;
#else
  return lane.first > lane.last;
#endif
}

// Calls `visit(number)` for each item of a stage across rows, once: a GPU's spare threads skip it.
template <class Visit>
HG_INLINE void for_each_number(const Batch& batch, const Lane& lane, const Visit& visit) {
  static_assert(kRows == 1 || kTeamThreads == 1, "a thread's later rows may be spare too");
  HG_ROLLED
  for (int item = 0; item < lane.count() && !is_spare(lane); ++item) {
    visit(item_number(batch, lane, item));
  }
}

}  // namespace hg
