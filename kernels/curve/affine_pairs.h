// Sums of pairs of affine points, for one inversion that a whole GPU block shares. Each costs
// 5M + 1S, where adding its second point in Jacobian coordinates would cost 8M + 3S.
#pragma once

#include "curve/group.h"

namespace hg {

template <class G>
struct Chord {
  typename G::Entry start;
  typename G::F run;
  typename G::F scaled_rise;  // The rise, times the runs of the earlier pairs.
};

// A stack: sums come out in the reverse order of their pairs. Its room lies apart, so that the rest
// can stay in registers.
template <class G>
class AffinePairs {
 public:
  using F = typename G::F;
  using Entry = typename G::Entry;

  HG_INLINE explicit AffinePairs(Chord<G>* room) : next_(room) {}

  // The two points must differ in x.
  HG_INLINE void push(const Entry& p, const Entry& q) {
    const F run = q.x - p.x;
    *next_++ = {p, run, runs_ * (q.y - p.y)};
    runs_ = runs_ * run;
  }

  // Call once, between the pushes and the pops, and from every thread. Should a run ever be zero,
  // it spoils no other row.
  HG_INLINE void invert() { runs_ = invert_nonzero(select(runs_.is_zero(), F::one(), runs_)); }

  HG_INLINE Entry pop() {
    const Chord<G> chord = *--next_;
    const F slope = runs_ * chord.scaled_rise;
    runs_ = runs_ * chord.run;
    const F x = slope.squared() - chord.run - chord.start.x - chord.start.x;
    return {x, slope * (chord.start.x - x) - chord.start.y};
  }

 private:
  Chord<G>* next_;
  F runs_ = F::one();  // Their product, and after `invert` its inverse.
};

}  // namespace hg
