// Addition of Weierstrass points in affine coordinates: with the inversion
// shared, a sum takes 5M + 1S, where going through Jacobian coordinates would
// take twice that.
#pragma once

#include "curve/weierstrass.h"
#include "ops/points.h"

namespace hg {

// cells: sum, p, q.
template <class Codec>
HG_INLINE void add_points(const Batch& batch, const Lane& lane) {
  using F = typename Codec::F;
  enum Result : u8 { kOnLine, kFirstPoint, kNoPoint };
  struct Line {
    typename Codec::Entry first;
    F x_sum;
    F rise;
  };
  Line lines[kRows];
  Result results[kRows];
  F runs[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    bool p_is_infinite = false;
    bool q_is_infinite = false;
    const auto p = read_point<Codec>(batch, batch.cells[1], lane.row(item), p_is_infinite);
    const auto q = read_point<Codec>(batch, batch.cells[2], lane.row(item), q_is_infinite);
    Line line{{p.x, p.y}, p.x + q.x, q.y - p.y};
    F run = q.x - p.x;
    Result result = kOnLine;
    if (p_is_infinite || q_is_infinite) {
      line.first = select(mask_of_bit(p_is_infinite), {q.x, q.y}, line.first);
      result = p_is_infinite && q_is_infinite ? kNoPoint : kFirstPoint;
    } else if (run.is_zero() != 0) {
      const F xx = p.x.squared();
      line.rise = xx + xx + xx + F::in_slot(kA);
      run = p.y + q.y;
      result = run.is_zero() != 0 ? kNoPoint : kOnLine;
    }
    lines[item] = line;
    runs[item] = run;
    results[item] = result;
  }
  invert_all(runs, lane.count());
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    auto sum = lines[item].first;
    if (results[item] == kOnLine) {
      const F slope = lines[item].rise * runs[item];
      const F x = slope.squared() - lines[item].x_sum;
      sum = {x, slope * (sum.x - x) - sum.y};
    }
    if (results[item] == kNoPoint) {
      Codec::encode_infinity(batch, batch.cells[0].at(lane.row(item)));
    } else {
      Codec::encode(batch, batch.cells[0].at(lane.row(item)), sum);
    }
  }
}

}  // namespace hg
