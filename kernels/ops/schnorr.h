// The arithmetic of BIP-340. Its hashes and its two fixed-base products are
// stages of their own.
#pragma once

#include "curve/sec1.h"
#include "ops/public_sums.h"

namespace hg {

// The scalar of a compressed point, negated if need be so that the point's y is
// even.
template <class S>
HG_INLINE S with_even_y(const u8* scalar, const u8* compressed_point) {
  return S::reduce(S::load(scalar)).negated_if(mask_of_bit(compressed_point[0]));
}

// cells: the key masked for the nonce hash, secret, compressed key, mask.
template <int N>
HG_INLINE void schnorr_mask(const Batch& batch, const Lane& lane) {
  using S = typename Sec1<N>::S;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    auto key = with_even_y<S>(batch.cells[1].at(row), batch.cells[2].at(row)).integer();
    const auto mask = S::load(batch.cells[3].at(row));
    HG_UNROLL
    for (int i = 0; i < N; ++i) {
      key.limb[i] ^= mask.limb[i];
    }
    S::store(batch.cells[0].at(row), key);
  }
}

// cells: signature, secret, compressed key, nonce, compressed R, challenge.
template <int N>
HG_INLINE void schnorr_respond(const Batch& batch, const Lane& lane) {
  using S = typename Sec1<N>::S;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const S key = with_even_y<S>(batch.cells[1].at(row), batch.cells[2].at(row));
    const S nonce = with_even_y<S>(batch.cells[3].at(row), batch.cells[4].at(row));
    const S challenge = S::reduce(S::load(batch.cells[5].at(row)));
    u8* const signature = batch.cells[0].at(row);
    S::store(signature, S::load(batch.cells[4].at(row) + 1));
    S::store(&signature[S::bytes()], (nonce + challenge * key).integer());
  }
}

// cells: the key's x, signature, challenge. tables: see PublicSums.
template <int N>
HG_INLINE void schnorr_verify(const Batch& batch, const Lane& lane) {
  using G = Weierstrass<N>;
  using F = typename G::F;
  using S = typename G::S;
  PublicSums<G> sums;
  sums.set_keys(batch, lane, [&](int item) {
    return Sec1<N>::lift_x_var(F::load(batch.cells[0].at(lane.row(item))), false);
  });
  const auto factors = [&](int item) {
    const u32 row = lane.row(item);
    const auto s = S::load(batch.cells[1].at(row) + F::bytes());
    const Mask in_range = F::is_reduced(F::load(batch.cells[1].at(row))) & S::is_reduced(s);
    require(batch, row, in_range != 0, Status::kSignatureRange);
    const S challenge = S::reduce(S::load(batch.cells[2].at(row)));
    return Factors<N>{masked(s, in_range), (-challenge).integer()};
  };
  typename G::Point points[kRows];
  F z[kRows];
  for_each_pack(lane, [&](const Pack& pack) {
    sums.sum_var(batch, pack, factors, [&](int item, const auto& sum) {
      points[item] = sum;
      z[item] = sum.z;
    });
  });
  invert_all(z, lane.count());
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const auto r = G::entry_of(points[item], z[item]);
    const Mask valid = ~z[item].is_zero() & ~r.y.is_odd() &
                       is_equal(r.x.integer(), F::load(batch.cells[1].at(row)));
    require(batch, row, valid != 0, Status::kMismatch);
  }
}

}  // namespace hg
