// Itoh and Tsujii's chain, which gives inverses, square roots and traces.
#pragma once

#include "core/target.h"

namespace hg {

// Sets `result` to value ∘ φ(value) ∘ … ∘ φ^(count − 1)(value) in at most 2 log₂(count) steps.
// `combine(a, b)` sets a to a ∘ b, and `advance(a, n)` applies φ to a n times.
template <class Value, class Combine, class Advance>
HG_INLINE void combine_conjugates(Value& result, const Value& value, int count, Combine combine,
                                  Advance advance) {
  int bit = 0;
  while ((count >> bit) > 1) {
    ++bit;
  }
  result = value;
  HG_ROLLED
  for (; bit > 0; --bit) {
    Value later = result;
    advance(later, count >> bit);
    combine(result, later);
    if (((count >> (bit - 1)) & 1) != 0) {
      advance(result, 1);
      combine(result, value);
    }
  }
}

}  // namespace hg
