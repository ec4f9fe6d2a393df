// The point that a scalar multiplication keeps doubling and adding to.
#pragma once

#include "curve/group.h"

namespace hg {

// The copies keep the running sum's address to itself, so that the GPU can hold it in registers.
template <class G>
HG_INLINE typename G::Point add_with_care(typename G::Point sum, typename G::Entry term) {
  return G::add_any_entry(sum, term);
}

template <class G>
class RunningSum {
 public:
  using Point = typename G::Point;

  // NOLINTNEXTLINE(modernize-pass-by-value): kernels have no std::move.
  HG_INLINE explicit RunningSum(const Point& start) : sum_(start) {}

  // Doubles, and then adds the entry that `term()` gives. Unless `may_coincide`, the two points
  // must be finite and differ in x.
  template <class Term>
  HG_INLINE void double_and_add(int doublings, const Term& term, bool may_coincide) {
    if (doublings > 0) {
      sum_ = G::doubled_hot(sum_, doublings);
    }
    const typename G::Entry entry = term();
    if (may_coincide) {
      sum_ = add_with_care<G>(sum_, entry);
    } else {
      sum_ = G::add_entry_hot(sum_, entry);
    }
  }

  HG_INLINE Point point() const { return sum_; }

 private:
  Point sum_;
};

}  // namespace hg

#if HG_FLOATING
#include "curve/floating_sum.h"
#elif HG_THREADS_PER_ROW == 4
#include "curve/crew_sum.h"
#endif
