// From buckets to sums.
#pragma once

#include "msm/addition.h"
#include "msm/terms.h"

namespace hg {

// 2^k neighbouring buckets B_1, B_2, ...
template <class Point>
struct Span {
  Point weighed;  // B_1 + 2 B_2 + ...
  Point scaled;   // 2^k (B_1 + B_2 + ...), which it gains by lying one span further on.
};

struct WeighNumbers {
  u32 bits;  // An item joins 2^bits parts.
  u32 is_last;
};

// An item joins neighbouring buckets, or spans, by running sums from the top down. cells: the
// spans; WeighNumbers; the parts; and if those are buckets, how many terms each had.
template <class Codec>
HG_INLINE void weigh_buckets(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  using Point = typename G::Point;
  const auto numbers = numbers_of<WeighNumbers>(batch);
  const bool of_buckets = batch.cells[3].data != nullptr;
  for_each_number(batch, lane, [&](u32 number) {
    Point running = Codec::identity();
    Point weighed = running;
    HG_ROLLED
    for (u32 part = 1U << numbers.bits; part-- > 0;) {
      const u32 at = number << numbers.bits | part;
      if (!of_buckets) {
        const auto& span = array_in<const Span<Point>>(batch, 2)[at];
        add_var<G>(weighed, span.weighed);
        if (part > 0 || numbers.is_last == 0) {
          add_var<G>(running, span.scaled);
        }
      } else if (array_in<const u32>(batch, 3)[at] != 0) {
        add_var<G>(running, array_in<const Point>(batch, 2)[at]);
      }
      if (of_buckets || part > 0) {
        add_var<G>(weighed, running);
      }
    }
    const auto doublings = static_cast<int>(numbers.is_last == 0 ? numbers.bits : 0);
    array_in<Span<Point>>(batch, 0)[number] = {weighed, G::doubled(running, doublings)};
  });
}

struct JoinNumbers {
  u32 windows;
  u32 width;
  u32 last_doublings;
};

// An item is one sum, by Horner's rule. cells: the sum, as the mode spells it; JoinNumbers; a span
// for each window.
template <class Codec>
HG_INLINE void join_windows(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  using Point = typename G::Point;
  const auto numbers = numbers_of<JoinNumbers>(batch);
  Point sums[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 first = item_number(batch, lane, item) * numbers.windows;
    sums[item] = Codec::identity();
    HG_ROLLED
    for (u32 window = numbers.windows; window-- > 0;) {
      add_var<G>(sums[item], array_in<const Span<Point>>(batch, 2)[first + window].weighed);
      const u32 doublings = window > 0 ? numbers.width : numbers.last_doublings;
      sums[item] = G::doubled(sums[item], static_cast<int>(doublings));
    }
  }
  Codec::encode_all(batch, lane, sums);
}

}  // namespace hg
