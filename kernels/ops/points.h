// Operations on points of any group. `Codec` reads and writes the group's
// encodings, and `Source` turns an input cell into a point, by decoding it or
// by mapping uniform bytes.
#pragma once

#include "curve/multiply.h"

namespace hg {

// Infinity, where the batch allows it, is no failure: it comes back as the generator with
// `infinite` set.
template <class G>
HG_INLINE auto accept_point(const Batch& batch, u32 row, const Decoded<G>& decoded,
                            bool& infinite) {
  infinite = decoded.status == Status::kInfinity && !has(batch, kFinite);
  if (!infinite) {
    report(batch, row, decoded.status);
  }
  return decoded.point;
}

template <class Source>
HG_INLINE auto read_point(const Batch& batch, const Cells& cells, u32 row, bool& infinite) {
  return accept_point(batch, row, Source::decode_var(batch, cells, row), infinite);
}

template <class Source>
HG_INLINE auto read_points(const Batch& batch, const Cells& cells, const Lane& lane,
                           const Pack& pack, bool (&infinite)[kRows]) {
  const auto decoded = pack.collect_with_roots(
      [&](int item) { return Source::decode_var(batch, cells, lane.row(item)); });
  pack.deal(decoded, [&](int item, const auto& point) {
    accept_point(batch, lane.row(item), point, infinite[item]);
  });
  return each(decoded, [](const auto& found) { return found.point; });
}

// cells: result, point.
template <class Codec, class Source = Codec>
HG_INLINE void recode_points(const Batch& batch, const Lane& lane) {
  typename Codec::Point points[kRows];
  bool infinite[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    pack.deal(read_points<Source>(batch, batch.cells[1], lane, pack, infinite),
              [&](int item, const auto& point) {
                points[item] = infinite[item] ? Codec::identity() : point;
              });
  });
  Codec::encode_all(batch, lane, points);
}

// Multiplies each row's point in cells[2] as `multiply(multiples, pack)` says, into cells[0].
template <class Codec, class Source, int Width = HG_WINDOW, class Multiply>
HG_INLINE void multiply_each(const Batch& batch, const Lane& lane, const Multiply& multiply) {
  using Point = typename Codec::Point;
  Multiples<typename Codec::G, Width> multiples;
  bool infinite[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    multiples.set(pack, read_points<Source>(batch, batch.cells[2], lane, pack, infinite));
  });
  multiples.finish(lane);
  Point products[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    pack.unpack<Point>(multiply(multiples, pack), [&](int item, const Point& product) {
      products[item] = infinite[item] ? Codec::identity() : product;
    });
  });
  Codec::encode_all(batch, lane, products);
}

// The scalars in cells[1].
template <class Codec>
HG_INLINE auto read_scalars(const Batch& batch, const Lane& lane, const Pack& pack) {
  return pack.collect(
      [&](int item) { return Codec::read_scalar(batch, batch.cells[1], lane.row(item)); });
}

// cells: result, scalar, point. Constant-time in the scalar.
template <class Codec, class Source = Codec>
HG_INLINE void multiply_points(const Batch& batch, const Lane& lane) {
  using Products = typename ForProducts<Codec>::Type;
  multiply_each<Products, Source>(batch, lane, [&](const auto& multiples, const Pack& pack) {
    return multiples.template times<true>(pack, read_scalars<Products>(batch, lane, pack));
  });
}

// One step of a schedule that crates/algebra/src/ops/schedule.rs made from a
// public scalar: add a table entry, and then double.
struct ScheduleStep {
  enum Option : u8 { kNegate = 1, kTimesLambda = 2, kMayCoincide = 4 };
  static constexpr int kWidth = 4;

  u8 index;
  u8 options;
  u8 doublings[2];  // Little-endian.
};

// cells: result, schedule, point. All rows share one public scalar, so all
// threads can follow its sparse digits in step, with no table scans.
template <class Codec>
HG_INLINE void multiply_points_var(const Batch& batch, const Lane& lane) {
  using G = Packed<typename Codec::G>;
  const auto* const steps = reinterpret_cast<const ScheduleStep*>(batch.cells[1].data);
  multiply_each<Codec, Codec, ScheduleStep::kWidth>(
      batch, lane, [&](const auto& multiples, const Pack& pack) {
        RunningSum<G> sum(
            packed<typename G::Point>(pack.collect([](int) { return Codec::identity(); })));
        int doublings = 0;
        HG_ROLLED
        for (u32 i = 0; i < batch.cells[1].length / sizeof(ScheduleStep); ++i) {
          const ScheduleStep step = steps[i];
          const auto term = [&] {
            auto entry = multiples.entry(pack, step.index).negated_if(mask_of_bit(step.options));
            if constexpr (G::kMaySplit) {
              if ((step.options & ScheduleStep::kTimesLambda) != 0) {
                entry = times_lambda(entry);
              }
            }
            return entry;
          };
          sum.double_and_add(doublings, term, (step.options & ScheduleStep::kMayCoincide) != 0);
          doublings = step.doublings[0] | step.doublings[1] << 8;
        }
        return multiples.restored(pack, G::doubled(sum.point(), doublings));
      });
}

// cells: result, scalar. tables: the comb of the point. Constant-time in the
// scalar.
template <class Codec>
HG_INLINE void multiply_fixed(const Batch& batch, const Lane& lane) {
  using Products = typename ForProducts<Codec>::Type;
  using Point = typename Codec::Point;
  Point products[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    const auto k = read_scalars<Products>(batch, lane, pack);
    pack.unpack<Point>(
        multiply_comb<typename Codec::G, true>(batch.tables[0], table_window(batch, 0), k),
        [&](int item, const Point& product) { products[item] = product; });
  });
  Products::encode_all(batch, lane, products);
}

// cells: a segment of the comb, the point. Row r holds entries from r *
// kCombSegment on.
template <class Codec>
HG_INLINE void build_comb(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  const int width = table_window(batch, 0);
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const auto decoded = Codec::decode_var(batch, batch.cells[1], row);
    report(batch, row, decoded.status);
    const auto first = static_cast<u32>((batch.first_row + row) * kCombSegment);
    const auto base = G::doubled(decoded.point, static_cast<int>(first >> (width - 1)) * width);
    const auto step = G::doubled(base, 1);
    const Uint<1> multiple{{(2 * first + 1) & ((1U << width) - 1)}};
    int bits = 1;
    while ((multiple.limb[0] >> bits) != 0) {
      ++bits;
    }
    typename G::Point points[kCombSegment];
    typename G::F z[kCombSegment];
    HG_ROLLED
    for (int i = 0; i < kCombSegment; ++i) {
      points[i] =
          i == 0 ? multiply_slowly_var<G>(base, multiple, bits) : G::add(points[i - 1], step);
      z[i] = points[i].z;
    }
    invert_all(z, kCombSegment);
    HG_ROLLED
    for (int i = 0; i < kCombSegment; ++i) {
      reinterpret_cast<typename G::Entry*>(batch.cells[0].at(row))[i] =
          G::entry_of(points[i], z[i]);
    }
  }
}

}  // namespace hg
