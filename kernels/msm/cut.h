// From points and scalars to terms.
#pragma once

#include "curve/group.h"
#include "msm/terms.h"

namespace hg {

// cells: entries for the point times 1, 2^width, 2^(2 width) and so on; a point that has been
// validated. The two table windows are the width and the number of entries. A cell that names no
// finite point gives zeros.
template <class Codec>
HG_INLINE void load_points(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  const auto entries = [&](int item) {
    return reinterpret_cast<typename G::Entry*>(batch.cells[0].at(lane.row(item)));
  };
  const auto shifts = static_cast<u32>(table_window(batch, 1));
  typename G::Point points[kRows];
  typename G::F z[kRows];
  bool is_finite[kRows];
  HG_ROLLED
  for (u32 shift = 0; shift < shifts; ++shift) {
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      if (shift == 0) {
        const auto decoded = Codec::decode_var(batch, batch.cells[1], lane.row(item));
        points[item] = decoded.point;
        is_finite[item] = decoded.status == Status::kOk;
      } else {
        points[item] = G::doubled(points[item], table_window(batch, 0));
      }
      z[item] = points[item].z;
    }
    if (shift > 0) {
      invert_all(z, lane.count());
    }
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      entries(item)[shift] =
          is_finite[item] ? G::entry_of(points[item], z[item]) : typename G::Entry{};
    }
  }
}

struct CutNumbers {
  u32 products;      // In each sum.
  u32 scalar_bytes;  // With none, every scalar is one.
  u32 width;
  u32 windows;
  u32 shifts;          // Entries for each point: one, or one for each window.
  u32 first_point;     // Of the first sum.
  u32 points_per_sum;  // Zero if all sums take the same points.
};

// On Weierstrass curves a scalar is reduced, and then negated if that makes it smaller. On
// edwards25519 it stays as it is, which keeps sums right outside the prime-order subgroup too.
template <class G>
HG_INLINE Uint<G::kLimbs> read_magnitude_var(const u8* bytes, u32 length, u32& sign,
                                             bool& was_reduced) {
  using S = typename G::S;
  constexpr int N = G::kLimbs;
  if constexpr (G::kMaySplit) {
    Uint<N> k{};
    was_reduced = length <= N * kLimbBytes;
    if (was_reduced) {
      k = length == N * kLimbBytes ? load_big_endian<N>(bytes, N * kLimbBytes)
                                   : load_big_endian<N>(bytes, static_cast<int>(length));
      was_reduced = S::is_reduced(k) != 0;
    }
    if (!was_reduced) {
      k = S::reduce_bytes(bytes, static_cast<int>(length)).integer();
    }
    const Uint<N> opposite = difference(S::modulus(), k);
    const Mask is_upper = is_less(opposite, k);
    sign = static_cast<u32>(is_upper) & kNegated;
    return select(is_upper, opposite, k);
  } else {
    const Uint<N> k = load_little_endian<N>(bytes);
    was_reduced = S::is_reduced(k) != 0;
    return k;
  }
}

// An item is one product. cells: the terms, by sum and then by window; CutNumbers; the scalars; the
// points; and unless it is empty, the index of each product's point, or all ones for none. With
// kScalarIsKey, a scalar that is not below the order fails its sum.
template <class Codec>
HG_INLINE void cut_scalars(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  const auto numbers = numbers_of<CutNumbers>(batch);
  const u32 buckets = 1U << (numbers.width - 1);
  const u32 sets = numbers.windows / numbers.shifts;
  for_each_number(batch, lane, [&](u32 number) {
    const u32 sum = number / numbers.products;
    const u32 product = number % numbers.products;
    u32 point = batch.cells[4].length != 0
                    ? array_in<const u32>(batch, 4)[number]
                    : numbers.first_point + sum * numbers.points_per_sum + product;
    bool counts = point != ~0U;
    point *= numbers.shifts;
    if constexpr (G::kMaySplit) {
      counts = counts && points_in<typename G::Entry>(batch, 3)[point].y.is_zero() == 0;
    }
    Uint<G::kLimbs> k{{1}};
    u32 sign = 0;
    if (numbers.scalar_bytes != 0) {
      bool was_reduced = false;
      const u8* const scalar = &batch.cells[2].data[u64{number} * numbers.scalar_bytes];
      k = read_magnitude_var<G>(scalar, numbers.scalar_bytes, sign, was_reduced);
      require(batch, sum, was_reduced || !has(batch, kScalarIsKey), Status::kUnreduced);
    }
    const u32 first_term = sum * numbers.windows * numbers.products;
    Term* const terms = &array_in<Term>(batch, 0)[first_term];
    u32 carry = 0;
    HG_ROLLED
    for (u32 window = 0; window < numbers.windows; ++window) {
      const u32 digit = (static_cast<u32>(k.limb[0]) & (2 * buckets - 1)) + carry;
      k = shift_right(k, static_cast<int>(numbers.width));
      carry = static_cast<u32>(digit > buckets);
      const u32 magnitude = carry != 0 ? 2 * buckets - digit : digit;
      const u32 set = sum * sets + (sets > 1 ? window : 0);
      terms[window * numbers.products + product] = {
          counts && magnitude != 0 ? set * buckets + magnitude - 1 : kNoKey,
          (sets > 1 ? point : point + window) | (sign ^ (carry * kNegated))};
    }
  });
}

}  // namespace hg
