// What every encoding of Weierstrass points shares. `Codec` writes one point, or infinity.
#pragma once

#include "curve/weierstrass.h"

namespace hg {

template <class Codec, class G>
struct WeierstrassCodec {  // NOLINT(bugprone-crtp-*): it is never constructed.
  using F = typename G::F;
  using S = typename G::S;
  using Point = typename G::Point;

  // Writes a lane's points to cells[0]. Every thread must call this.
  static HG_INLINE void encode_all(const Batch& batch, const Lane& lane, const Point* points) {
    F z[kRows];
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      z[item] = points[item].z;
    }
    invert_all(z, lane.count());
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      const u32 row = lane.row(item);
      if (declassify(z[item].is_zero())) {
        require(batch, row, !has(batch, kFinite), Status::kInfinity);
        Codec::encode_infinity(batch, batch.cells[0].at(row));
      } else {
        Codec::encode(batch, batch.cells[0].at(row), G::entry_of(points[item], z[item]));
      }
    }
  }

  // A scalar in [0, n): a key of the order's length, or any number reduced.
  static HG_INLINE Uint<G::kLimbs> read_scalar(const Batch& batch, const Cells& cells, u32 row) {
    if (has(batch, kScalarIsKey)) {
      return checked_secret<S>(batch, row, S::load(cells.at(row)));
    }
    return S::reduce_bytes(cells.at(row), static_cast<int>(cells.size(row))).integer();
  }

  static HG_INLINE Point identity() { return {F::one(), F::one(), F::zero()}; }
};

}  // namespace hg
