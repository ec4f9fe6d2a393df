// Scalar multiplication. With `Secret`, no branch or address depends on the
// scalar; without it, tables are indexed directly.
//
// add_entry is safe before the last window: there the sum so far and the
// digit's term differ in parity, and are too small to meet modulo the order
// (or, for split scalars, modulo the lattice).
#pragma once

#include "curve/digits.h"
#include "curve/split.h"
#include "field/lookup.h"

#ifndef HG_WINDOW
#define HG_WINDOW 5
#endif

namespace hg {

// Table entries a row of a comb's table holds.
constexpr int kCombSegment = 16;

// The copies keep the running sum's address to itself, so that the GPU can hold it in registers.
template <class G>
HG_INLINE typename G::Point add_with_care(typename G::Point sum, typename G::Entry term) {
  return G::add_any_entry(sum, term);
}

// k * B from a comb: for each window i, the odd multiples of 2^(width * i) B.
// No doublings.
template <class G, bool Secret>
HG_CALLED typename G::Point multiply_comb(const void* table, int width, In<Uint<G::kLimbs>> k) {
  const auto* const first = static_cast<const typename G::Entry*>(table);
  const u32 entries = 1U << (width - 1);
  const Digits<G::kLimbs> digits(G::odd_form(k));
  const int top = digits.count(G::scalar_bits(), width) - 1;
  typename G::Point sum;
  HG_ROLLED
  for (int window = 0; window <= top; ++window) {
    const Digit digit = digits.at(window, width, window == top);
    const auto* const multiples = &first[static_cast<u64>(window) * entries];
    const auto term =
        (Secret ? scan_common(multiples, entries, digit.index) : multiples[digit.index])
            .negated_if(digit.negative);
    if (window == 0) {
      sum = G::lift(term);
    } else if (window < top) {
      sum = G::add_entry_hot(sum, term);
    } else {
      sum = add_with_care<G>(sum, term);
    }
  }
  return G::correct(typename G::Point(sum), first[0], k);
}

// The odd multiples of each row's point. They are made affine with one shared
// inversion, so that every later addition is the cheap kind.
template <class G, int Width = HG_WINDOW>
class Multiples {
 public:
  using Point = typename G::Point;
  using Entry = typename G::Entry;
  static constexpr int kLimbs = G::kLimbs;
  static constexpr int kWidth = Width;
  static constexpr int kEntries = 1 << (kWidth - 1);

  HG_INLINE void set(int item, const Point& point) {
    scales_[item] = G::start_multiples(entries_[item], links_[item], kEntries, point);
  }

  // Call once, after `set` for every item, and from every thread.
  HG_INLINE void finish(int count) {
    invert_all(scales_, count);
    HG_ROLLED
    for (int item = 0; item < count; ++item) {
      G::finish_multiples(entries_[item], links_[item], kEntries, scales_[item]);
    }
  }

  HG_INLINE const Entry& entry(int item, u32 index) const { return entries_[item][index]; }

  template <bool Secret>
  HG_INLINE Point times(int item, const Uint<kLimbs>& k) const {
    Digits<kLimbs> parts[2];
    int part_count = 1;
    int bits = G::scalar_bits();
    parts[0] = Digits<kLimbs>(G::odd_form(k));
    if constexpr (G::kMaySplit) {
      if (fact<kLimbs>(kSplitBits) != 0) {
        const Halves<kLimbs> halves = split_scalar<kLimbs>(k);
        parts[0] = Digits<kLimbs>(halves.half[0]);
        parts[1] = Digits<kLimbs>(halves.half[1]);
        part_count = 2;
        bits = fact<kLimbs>(kSplitBits);
      }
    }
    const int top = Digits<kLimbs>::count(bits, kWidth) - 1;
    Point sum;
    HG_ROLLED
    for (int window = top; window >= 0; --window) {
      if (window < top) {
        sum = G::doubled_hot(sum, kWidth);
      }
      HG_ROLLED
      for (int part = 0; part < part_count; ++part) {
        const Entry term =
            look_up<Secret>(item, parts[part].at(window, kWidth, window == top), part);
        if (window == top && part == 0) {
          sum = G::lift(term);
        } else if (window > 0) {
          sum = G::add_entry_hot(sum, term);
        } else {
          sum = add_with_care<G>(sum, term);
        }
      }
    }
    return G::correct(Point(sum), entry(item, 0), k);
  }

 private:
  template <bool Secret>
  HG_INLINE Entry look_up(int item, const Digit& digit, int part) const {
    Entry term = Secret ? scan(entries_[item], kEntries, digit.index) : entry(item, digit.index);
    if constexpr (G::kMaySplit) {
      if (part == 1) {
        term = times_lambda(term);
      }
    }
    return term.negated_if(digit.negative);
  }

  Entry entries_[kRows][kEntries];
  typename G::F links_[kRows][kEntries];
  typename G::F scales_[kRows];
};

}  // namespace hg
