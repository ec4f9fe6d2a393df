// Multi-scalar multiplication by Pippenger's method, as in Bernstein, Doumen, Lange and Oosterwijk,
// "Faster Batch Forgery Identification" (2012), section 4. For a sum of n products with scalars of
// b bits, in windows of c bits:
//
// 1. Cut each scalar into b/c signed digits. A digit that is not zero makes a term: its point,
//    perhaps negated, and the key of the bucket for that sum, window and magnitude (msm/cut.h).
// 2. Sort the terms, so that those of a bucket lie together (msm/sort.h).
// 3. Divide the sorted terms into chains of one length, and add up each run of equal keys in a
// chain
//    (msm/runs.h, msm/affine_runs.h). All threads then have equal work, whatever the scalars.
// 4. Add the runs that went on from an earlier chain to their buckets (msm/runs.h).
// 5. Weigh each window's buckets by their magnitudes, and join the windows (msm/buckets.h).
//
// That is b/c times n + 2^c additions. Points that come with their multiples by 2^c, 2^2c and so on
// need one set of buckets for all windows. Every step's time depends on the scalars and the points.
// crates/algebra/src/sums/stages.rs lays out the stages, each of which reads across rows.
#pragma once

#include "core/flags.h"
#include "core/team.h"

namespace hg {

// Keys are below it, which leaves three bits of a word for other uses.
constexpr u32 kNoKey = (1U << 29) - 1;
constexpr u32 kNegated = 1U << 31;

struct alignas(8) Term {
  u32 key;
  u32 point;  // Its index, and perhaps kNegated.
};

template <class T>
HG_INLINE T* array_in(const Batch& batch, int cell) {
#ifdef HG_CUDA
  // It lets the GPU move points 16 bytes at a time.
  return static_cast<T*>(__builtin_assume_aligned(batch.cells[cell].data, 16));
#else
  return reinterpret_cast<T*>(batch.cells[cell].data);
#endif
}

// A stage's numbers, which come in its second cell.
template <class T>
HG_INLINE T numbers_of(const Batch& batch) {
  return *array_in<const T>(batch, 1);
}

// The points are the stage's table if it has one, and otherwise this cell.
template <class Entry>
HG_INLINE const Entry* points_in(const Batch& batch, int cell) {
  return batch.tables[0] != nullptr ? static_cast<const Entry*>(batch.tables[0])
                                    : array_in<const Entry>(batch, cell);
}

// How the sorted terms are divided into chains, and where those lie.
class ChainLayout {
 public:
  struct Numbers {
    u32 chains_per_group;
    u32 weave;  // 2^weave chains alternate in memory, so that a warp reads neighbouring terms.
  };

  // crates/algebra/src/sums/stages.rs counts on it to bound the levels of carries.
  static constexpr u32 kShortest = 4;

  HG_INLINE ChainLayout(const Batch& batch, const Numbers& numbers, u32 terms)
      : chains_(batch.groups * numbers.chains_per_group), weave_(numbers.weave), terms_(terms) {
    const u32 even_share = (terms + chains_ - 1) / chains_;
    length_ = even_share > kShortest ? even_share : kShortest;
  }

  HG_INLINE u32 chains() const { return chains_; }
  HG_INLINE u32 length() const { return length_; }

  HG_INLINE bool holds(u32 chain, u32 step) const {
    return step < length_ && chain * length_ + step < terms_;
  }

  HG_INLINE u32 index(u32 chain, u32 step) const {
    return ((chain >> weave_) * length_ + step) << weave_ | (chain & ((1U << weave_) - 1));
  }

 private:
  u32 chains_;
  u32 weave_;
  u32 terms_;
  u32 length_;
};

}  // namespace hg
