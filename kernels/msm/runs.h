// Adding up the runs of equal keys in chains of sorted terms. A run that starts its bucket is
// written there. The first run of a chain may go on from the chain before: it becomes a carry.
#pragma once

#include "msm/addition.h"
#include "msm/terms.h"

namespace hg {

// Starts fetching what will soon be needed.
template <class Value>
HG_INLINE void warm(const Value& value) {
  HG_UNROLL
  for (u32 offset = 0; offset < sizeof value; offset += 32) {
    const u8* const address = reinterpret_cast<const u8*>(&value) + offset;
#ifdef HG_CUDA
    asm volatile("prefetch.global.L2 [%0];" : : "l"(address));
#else
    __builtin_prefetch(address);
    // Without this, GCC sees no effect in a caller that only prefetches, and drops the call.
    asm volatile("");
#endif
  }
}

struct RunNumbers {
  ChainLayout::Numbers chains;
  u32 chains_per_item;
};

// cells: the buckets; RunNumbers; the sorted terms; their total; the points; a carry for each
// chain; its key, or kNoKey.
template <class Point>
class Chains {
 public:
  HG_INLINE explicit Chains(const Batch& batch)
      : batch_(batch),
        layout_(batch, numbers_of<RunNumbers>(batch).chains, *array_in<const u32>(batch, 3)) {}

  HG_INLINE const ChainLayout& layout() const { return layout_; }

  // Past a chain's end it has no key, and the first point.
  HG_INLINE Term term(u32 chain, u32 step) const {
#ifdef HG_HOST
    // A CPU follows more chains at once than it can foresee by itself.
    if (layout_.holds(chain, step + 1)) {
      warm(array_in<const Term>(batch_, 2)[layout_.index(chain, step + 1)]);
    }
#endif
    return layout_.holds(chain, step) ? array_in<const Term>(batch_, 2)[layout_.index(chain, step)]
                                      : Term{kNoKey, 0};
  }

  // Says whether the chain has a carry. Call it once for every chain.
  HG_INLINE bool open(u32 chain, u32 first_key) const {
    const bool goes_on =
        chain > 0 && first_key != kNoKey && term(chain - 1, layout_.length() - 1).key == first_key;
    array_in<u32>(batch_, 6)[chain] = goes_on ? first_key : kNoKey;
    return goes_on;
  }

  HG_INLINE Point& place_of_run(u32 chain, u32 key, bool is_carry) const {
    return is_carry ? array_in<Point>(batch_, 5)[chain] : array_in<Point>(batch_, 0)[key];
  }

 private:
  const Batch& batch_;
  ChainLayout layout_;
};

// An item is one chain, which is summed in projective coordinates. cells: see Chains.
template <class Codec>
HG_INLINE void sum_runs(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  const Chains<typename G::Point> chains(batch);
  const auto* const points = points_in<typename G::Entry>(batch, 4);
  for_each_number(batch, lane, [&](u32 chain) {
    Term term = chains.term(chain, 0);
    bool is_carry = chains.open(chain, term.key);
    bool starts = true;
    typename G::Point sum;
    HG_ROLLED
    for (u32 step = 1; term.key != kNoKey; ++step) {
      const Term next = chains.term(chain, step);
      const auto q = points[term.point & ~kNegated].negated_if(mask_of_bit(term.point >> 31));
      sum = starts ? G::lift(q) : add_entry_var<G>(sum, q);
      starts = next.key != term.key;
      if (starts) {
        chains.place_of_run(chain, term.key, is_carry) = sum;
        is_carry = false;
      }
      term = next;
    }
  });
}

struct CarryNumbers {
  u32 chains_per_group;
  u32 chains_per_carry;
  u32 carries_per_item;

  HG_INLINE u32 end_of_item(u32 first, u32 count) const {
    return count - first < carries_per_item ? count : first + carries_per_item;
  }
};

// An item is a few neighbouring carries. Their runs go to the buckets by the same rule, so that one
// item at most adds to each, and what goes on from the item before is a carry of the next level.
// cells: the buckets; CarryNumbers; the carries; their keys; the next carries; their keys.
template <class Codec>
HG_INLINE void sum_carries(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  using Point = typename G::Point;
  const auto numbers = numbers_of<CarryNumbers>(batch);
  const u32 count = (batch.groups * numbers.chains_per_group - 1) / numbers.chains_per_carry + 1;
  const u32* const keys = array_in<const u32>(batch, 3);
  for_each_number(batch, lane, [&](u32 number) {
    const u32 first = number * numbers.carries_per_item;
    const u32 end = numbers.end_of_item(first, count);
    bool is_carry = first > 0 && keys[first - 1] == keys[first];
    array_in<u32>(batch, 5)[number] = is_carry ? keys[first] : kNoKey;
    Point sum;
    HG_ROLLED
    for (u32 at = first; at < end; ++at) {
      const u32 key = keys[at];
      if (key == kNoKey) {
        is_carry = false;
        continue;
      }
      Point& bucket = array_in<Point>(batch, 0)[key];
      if (at == first || keys[at - 1] != key) {
        sum = is_carry ? Codec::identity() : bucket;
      }
      add_var<G>(sum, array_in<const Point>(batch, 2)[at]);
      if (at + 1 == end || keys[at + 1] != key) {
        (is_carry ? array_in<Point>(batch, 4)[number] : bucket) = sum;
        is_carry = false;
      }
    }
  });
}

}  // namespace hg
