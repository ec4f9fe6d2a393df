// Scalar multiplication in fixed windows of w bits, by the regular recoding of Joye and Tunstall,
// "Exponent Recoding and Regular Exponentiation Algorithms" (2009). For k P, with k of b bits:
//
// 1. Make the scalar odd. Where the curve has an endomorphism, split it instead into two odd halves
//    of about b/2 bits, after Gallant, Lambert and Vanstone, "Faster Point Multiplication on
//    Elliptic Curves with Efficient Endomorphisms" (2001).
// 2. Write it in signed odd digits. None is zero, so every window costs the same.
// 3. Make a table of P, 3P, ..., (2^w - 1)P, in affine form.
// 4. From the top window down, double w times, and add the entry of each digit, or its negative.
// 5. Take back what step 1 added, where the group makes scalars odd that way.
//
// That is 2^(w - 1) additions for the table, then b/w mixed additions and b doublings, or b/2
// doublings with the split. A point that serves many rows gets a table for every window instead
// (multiply_comb), which leaves the b/w additions alone. With `Secret`, a look-up reads its whole
// table, so no branch or address depends on the scalar.
//
// Only the last window needs an addition that copes with equal or opposite points. Before it, the
// sum so far is an even multiple of P and the digit's term an odd one, so the multiples differ, and
// both are too small to meet modulo the order (or, for split scalars, modulo the lattice).
#pragma once

#include "curve/affine_pairs.h"
#include "curve/digits.h"
#include "curve/running_sum.h"
#include "curve/split.h"
#include "field/lookup.h"

#ifndef HG_WINDOW
#define HG_WINDOW 5
#endif

namespace hg {

// Table entries a row of a comb's table holds.
constexpr int kCombSegment = 16;

template <class G>
HG_INLINE Many<Digits<G::kLimbs>> digits_of(const Many<Uint<G::kLimbs>>& k) {
  return each(k, [](const auto& k) { return Digits<G::kLimbs>(G::odd_form(k)); });
}

template <int N>
HG_INLINE Many<Mask> parities(const Many<Uint<N>>& k) {
  return each(k, [](const auto& k) { return is_odd(k); });
}

// k * B from a comb: for each window i, the odd multiples of 2^(width * i) B. No doublings.
template <class G, bool Secret, class P = Packed<G>>
HG_CALLED typename P::Point multiply_comb(const void* table, int width,
                                          In<Many<Uint<G::kLimbs>>> k) {
  using Entry = typename P::Entry;
  const auto* const first = static_cast<const typename G::Entry*>(table);
  const u32 entries = 1U << (width - 1);
  const auto digits = digits_of<G>(k);
  const int top = Digits<G::kLimbs>::count(G::scalar_bits(), width) - 1;
  const auto term = [&](int window) {
    const auto* const multiples = &first[static_cast<u64>(window) * entries];
    const auto digit =
        each(digits, [&](const auto& k) { return k.at(window, width, window == top); });
    const auto fetch = [&](const Digit& digit) {
      return Secret ? scan_common(multiples, entries, digit.index) : multiples[digit.index];
    };
    return packed<Entry>(each(digit, fetch)).negated_if(signs(digit));
  };
  RunningSum<P> sum(P::lift(term(0)));
  HG_ROLLED
  for (int window = 1; window <= top; ++window) {
    sum.double_and_add(0, [&] { return term(window); }, window == top);
  }
  const auto base = packed<Entry>(each(k, [&](const auto& /*k*/) { return first[0]; }));
  return P::correct(sum.point(), base, parities<G::kLimbs>(k));
}

// The odd multiples of each row's point. They are made affine, so that every later addition is the
// cheap kind. That takes one shared inversion, or none where the group can rescale its curve.
template <class G, int Width = HG_WINDOW>
class Multiples {
 public:
  using P = Packed<G>;
  using Point = typename P::Point;
  using Entry = typename P::Entry;
  static constexpr int kLimbs = G::kLimbs;
  static constexpr int kWidth = Width;
  static constexpr int kEntries = 1 << (kWidth - 1);

  HG_INLINE void set(const Pack& pack, const Many<typename G::Point>& points) {
    const int at = pack.index;
    scales_[at] = P::start_multiples(entries_[at], links_[at], kEntries, packed<Point>(points));
  }

  // Call once, after `set` for every pack, and from every thread.
  HG_INLINE void finish(const Lane& lane) {
    if (!P::can_rescale()) {
      invert_all(scales_, pack_count(lane));
    }
    HG_ROLLED
    for (int at = 0; at < pack_count(lane); ++at) {
      P::finish_multiples(entries_[at], links_[at], kEntries,
                          P::can_rescale() ? P::F::one() : scales_[at]);
    }
  }

  // The point that a sum of entries stands for.
  HG_INLINE Point restored(const Pack& pack, Point sum) const {
    if (P::can_rescale()) {
      sum.z = sum.z * scales_[pack.index];
    }
    return sum;
  }

  HG_INLINE const Entry& entry(const Pack& pack, u32 index) const {
    return entries_[pack.index][index];
  }

  // Every thread must call this.
  template <bool Secret>
  HG_INLINE Point times(const Pack& pack, const Many<Uint<kLimbs>>& k) const {
    Many<Digits<kLimbs>> parts[2];
    int part_count = 1;
    int bits = G::scalar_bits();
    parts[0] = digits_of<G>(k);
    if constexpr (G::kMaySplit) {
      if (fact<kLimbs>(kSplitBits) != 0) {
        const auto halves = each(k, [](const auto& k) { return split_scalar<kLimbs>(k); });
        parts[0] = each(halves, [](const auto& k) { return Digits<kLimbs>(k.half[0]); });
        parts[1] = each(halves, [](const auto& k) { return Digits<kLimbs>(k.half[1]); });
        part_count = 2;
        bits = fact<kLimbs>(kSplitBits);
      }
    }
    const int top = Digits<kLimbs>::count(bits, kWidth) - 1;
    const int lowest_width = kNarrowsLowest && part_count == 1 ? bits - top * kWidth : kWidth;
    const auto term = [&](int window, int part) {
      const auto digit_of = [&](const auto& k) {
        return k.from_bit(window == 0 ? 0 : lowest_width + (window - 1) * kWidth,
                          window == 0 ? lowest_width : kWidth, window == top);
      };
      return look_up<Secret>(pack, each(parts[part], digit_of), part);
    };
    Point product;
    if constexpr (paired_windows() > 0) {
      product = sum_in_pairs(term);
    } else {
      product = sum_in_turn(term, top, part_count, lowest_width);
    }
    return restored(pack, P::correct(product, entry(pack, 0), parities<kLimbs>(k)));
  }

 private:
  // Bits that fill no whole window go to the lowest one, where they need fewer doublings. A CPU
  // learns its curve at run time, and loses more than that when the widths are not constants.
#ifdef HG_HOST
  static constexpr bool kNarrowsLowest = false;
#else
  static constexpr bool kNarrowsLowest = true;
#endif

  // On a GPU, the two terms of each window of a split scalar are first added to each other. Over
  // Fp2 that would take too much memory, and a row with several threads gains more without it.
  static constexpr int paired_windows() {
#ifndef HG_HOST
    if constexpr (G::kMaySplit && G::F::kDegree == 1 && HG_THREADS_PER_ROW == 1) {
      return static_cast<int>(kConstants[u64{kSplitBits} * kLimbs] + kWidth - 1) / kWidth;
    }
#endif
    return 0;
  }

  template <class Term>
  static HG_INLINE Point sum_in_turn(const Term& term, int top, int parts, int lowest_width) {
    RunningSum<P> sum(P::lift(term(top, 0)));
    HG_ROLLED
    for (int step = 1; step < (top + 1) * parts; ++step) {
      const int window = top - step / parts;
      const int part = step % parts;
      const int width = window == 0 ? lowest_width : kWidth;
      sum.double_and_add(part == 0 ? width : 0, [&] { return term(window, part); }, window == 0);
    }
    return sum.point();
  }

  // Two digits are too small to be a vector of the lattice, so their terms differ in x.
  template <class Term>
  static HG_INLINE Point sum_in_pairs(const Term& term) {
    Chord<P> room[paired_windows()];
    AffinePairs<P> pairs(room);
    HG_ROLLED
    for (int window = 0; window < paired_windows(); ++window) {
      pairs.push(term(window, 0), term(window, 1));
    }
    pairs.invert();
    RunningSum<P> sum(P::lift(pairs.pop()));
    HG_ROLLED
    for (int window = paired_windows() - 2; window >= 0; --window) {
      sum.double_and_add(kWidth, [&] { return pairs.pop(); }, window == 0);
    }
    return sum.point();
  }

  template <bool Secret>
  HG_INLINE Entry look_up(const Pack& pack, const Many<Digit>& digit, int part) const {
    Entry term;
    // The rows of a pack want different entries.
    if constexpr (Secret || Pack::kSize > 1) {
      term = scan(entries_[pack.index], kEntries, indices(digit));
    } else {
      term = entry(pack, indices(digit));
    }
    if constexpr (G::kMaySplit) {
      if (part == 1) {
        term = times_lambda(term);
      }
    }
    return term.negated_if(signs(digit));
  }

  Entry entries_[kPacks][kEntries];
  typename P::F links_[kPacks][kEntries];
  typename P::F scales_[kPacks];
};

}  // namespace hg
