// Operations that only Curve25519's groups have: Ed25519's arithmetic, X25519,
// and addition.
#pragma once

#include "curve/codec25519.h"
#include "ops/points.h"
#include "ops/public_sums.h"

namespace hg {

// cells: sum, p, q.
template <class Codec>
HG_INLINE void add_edwards(const Batch& batch, const Lane& lane) {
  typename Codec::Point sums[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    bool infinite = false;
    const auto p = read_point<Codec>(batch, batch.cells[1], lane.row(item), infinite);
    const auto q = read_point<Codec>(batch, batch.cells[2], lane.row(item), infinite);
    sums[item] = Edwards::add(p, q);
  }
  Codec::encode_all(batch, lane, sums);
}

// cells: S, the key's scalar before clamping, the nonce's hash, the challenge's
// hash.
template <class Codec>
HG_INLINE void ed25519_respond(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const auto key = Codec::S::reduce(Codec::clamped(Codec::load(batch.cells[1].at(row))));
    const auto s = Codec::reduce_wide(batch.cells[2].at(row)) +
                   Codec::reduce_wide(batch.cells[3].at(row)) * key;
    store_little_endian(batch.cells[0].at(row), s.integer());
  }
}

// cells: key, signature, the challenge's hash. tables: see PublicSums.
// S must be reduced. With D = k A + R - S B, each mode demands:
//   kEdwardsY     8 D = 0, and canonical A and R
//   kStrictRules  D = 0, and a canonical R that is not of small order
//   kZip215Rules  8 D = 0
// kFinite also refuses an A of small order.
template <class Codec>
HG_INLINE void ed25519_verify(const Batch& batch, const Lane& lane) {
  PublicSums<Edwards> sums;
  sums.set_keys(batch, lane,
                [&](int item) { return Codec::decode_var(batch, batch.cells[0], lane.row(item)); });
  const auto signature = [&](int item) { return batch.cells[1].at(lane.row(item)); };
  const auto factors = [&](int item) {
    const auto s = Codec::load(signature(item) + 32);
    require(batch, lane.row(item), Codec::S::is_reduced(s) != 0, Status::kSignatureRange);
    // Negating k instead would change the part of A that lies outside the subgroup.
    const auto k = Codec::reduce_wide(batch.cells[2].at(lane.row(item)));
    return Factors<Edwards::kLimbs>{difference(Codec::S::modulus(), s), k.integer()};
  };
  for_each_pack(lane, [&](const Pack& pack) {
    Edwards::Point found[Pack::kSize];
    sums.sum_var(batch, pack, factors,
                 [&](int item, const auto& sum) { found[item % Pack::kSize] = sum; });
    const auto decode = [&](int item) {
      return Codec::decode_edwards_var(signature(item), mode(batch) == kZip215Rules);
    };
    pack.deal(pack.collect_with_roots(decode), [&](int item, const auto& r) {
      const auto rest = Edwards::add(found[item % Pack::kSize], r.point);
      require(batch, lane.row(item), r.status == Status::kOk, Status::kSignatureEncoding);
      const bool is_strict = mode(batch) == kStrictRules;
      const bool is_small = Edwards::has_small_order(is_strict ? r.point : rest) != 0;
      require(batch, lane.row(item), !(is_strict && is_small), Status::kSmallOrder);
      require(batch, lane.row(item), is_strict ? rest.y.equals(rest.z) != 0 : is_small,
              Status::kMismatch);
    });
  });
}

template <class F>
struct Fraction {
  F above, below;
};

// RFC 7748's ladder, at 6M + 4S a bit.
template <class F>
HG_CALLED Fraction<F> climb_ladder(In<F> u, const Many<Uint<F::kLimbs>>& k) {
  using Choice = typename F::Choice;
  Fraction<F> low{F::one(), F::zero()};
  Fraction<F> high{u, F::one()};
  Choice swapped{Mask{0}};
  HG_ROLLED
  for (int bit = 254; bit >= 0; --bit) {
    const Choice set = each(k, [bit](const auto& k) { return mask_of_bit(bit_at(k, bit)); });
    const F low_sum = low.above + low.below;
    const F low_gap = low.above - low.below;
    const F high_sum = high.above + high.below;
    const F high_gap = high.above - high.below;
    // The sum is symmetric in the two points, so only the one to double needs
    // choosing.
    const F sum2 = select(set ^ swapped, high_sum, low_sum).squared_hot();
    const F gap2 = select(set ^ swapped, high_gap, low_gap).squared_hot();
    swapped = set;
    const F left = high_gap.times_hot(low_sum);
    const F right = high_sum.times_hot(low_gap);
    high = {(left + right).squared_hot(), u.times_hot((left - right).squared_hot())};
    const F spread = sum2 - gap2;
    low = {sum2.times_hot(gap2),
           spread.times_hot(sum2 + spread.times_hot(F::in_slot(kLadderStep)))};
  }
  return low;  // The last bit of a clamped scalar is clear.
}

// cells: result, scalar, u. A result of zero, from a point of small order, is
// refused.
template <class Codec>
HG_INLINE void x25519(const Batch& batch, const Lane& lane) {
  using F = typename Codec::F;
  F above[kRows];
  F below[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    using P = PackedElement<F::kLimbs>;
    const P u = packed<P>(pack.collect([&](int item) {
      auto bits = Codec::load(batch.cells[2].at(lane.row(item)));
      bits.limb[Codec::kLast] &= ~Codec::kTopBit;
      return F::reduce(bits);
    }));
    const auto k = pack.collect(
        [&](int item) { return Codec::clamped(Codec::load(batch.cells[1].at(lane.row(item)))); });
    pack.unpack<Fraction<F>>(climb_ladder<P>(u, k), [&](int item, const auto& product) {
      above[item] = product.above;
      below[item] = product.below;
    });
  });
  invert_all(below, lane.count());
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const F u = above[item] * below[item];
    require(batch, lane.row(item), !declassify(u.is_zero()), Status::kSmallOrder);
    store_little_endian(batch.cells[0].at(lane.row(item)), u.integer());
  }
}

}  // namespace hg
