// Checking a group of signatures by one equation: the sum of their own equations, each times a
// random weight of 128 bits (Bellare, Garay and Rabin, "Fast Batch Verification for Modular
// Exponentiation and Digital Signatures", 1998). A signature with R + eP = sG gives two products
// for a multi-scalar multiplication, and its share of the generator's scalar. A row that fails here
// keeps zeros for all three, and is left to the check of single signatures.
#pragma once

#include "curve/codec25519.h"
#include "curve/sec1.h"
#include "msm/terms.h"

namespace hg {

constexpr int kWeightBytes = 16;

template <class G>
HG_INLINE void store_scalar(u8* bytes, const Uint<G::kLimbs>& k) {
  if constexpr (G::kMaySplit) {
    G::S::store(bytes, k);
  } else {
    store_little_endian(bytes, k);
  }
}

// `decode(item, which)` gives R or P. `finish(row, e, s)` fills in the two scalars. cells: two
// points; their scalars; the share; the weight.
template <class G, class Decode, class Finish>
HG_INLINE void weigh_equations(const Batch& batch, const Lane& lane, const Decode& decode,
                               const Finish& finish) {
  using S = typename G::S;
  for_each_pack(lane, [&](const Pack& pack) {
    HG_ROLLED
    for (int which = 0; which < 2; ++which) {
      const auto points = pack.collect_with_roots([&](int item) { return decode(item, which); });
      pack.deal(points, [&](int item, const Decoded<G>& decoded) {
        const u32 row = lane.row(item);
        report(batch, row, decoded.status);
        reinterpret_cast<typename G::Entry*>(batch.cells[0].at(row))[which] =
            G::entry_of(decoded.point, G::F::one());
      });
    }
  });
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    S challenge;
    Uint<G::kLimbs> response;
    finish(row, challenge, response);
    require(batch, row, S::is_reduced(response) != 0, Status::kSignatureRange);
    if (batch.status[row] == 0) {
      // A plain integer times an element is a plain integer.
      const S weight{load_big_endian<G::kLimbs>(batch.cells[3].at(row), kWeightBytes)};
      store_scalar<G>(batch.cells[1].at(row), weight.limbs);
      store_scalar<G>(batch.cells[1].at(row) + 32, (weight * challenge).limbs);
      store_scalar<G>(batch.cells[2].at(row), (weight * S::reduce(response)).limbs);
    }
  }
}

// cells: see weigh_equations; then the key's x, the signature and the challenge of BIP-340.
template <int N>
HG_INLINE void weigh_schnorr(const Batch& batch, const Lane& lane) {
  using G = Weierstrass<N>;
  using S = typename G::S;
  const auto decode = [&](int item, int which) {
    return Sec1<N>::lift_x_var(G::F::load(batch.cells[5 - which].at(lane.row(item))), false);
  };
  weigh_equations<G>(batch, lane, decode, [&](u32 row, S& challenge, Uint<N>& response) {
    challenge = S::reduce(S::load(batch.cells[6].at(row)));
    response = S::load(batch.cells[5].at(row) + 32);
  });
}

// cells: see weigh_equations; then the key, the signature and the challenge's hash. It takes only
// canonical points, and no key of small order.
template <class Codec>
HG_INLINE void weigh_ed25519(const Batch& batch, const Lane& lane) {
  using S = Edwards::S;
  const auto decode = [&](int item, int which) {
    return which == 0 ? Codec::decode_edwards_var(batch.cells[5].at(lane.row(item)))
                      : Codec::decode_var(batch, batch.cells[4], lane.row(item));
  };
  weigh_equations<Edwards>(batch, lane, decode, [&](u32 row, S& challenge, S::Integer& response) {
    challenge = Codec::reduce_wide(batch.cells[6].at(row));
    response = Codec::load(batch.cells[5].at(row) + 32);
  });
}

// cells: the sum modulo the order, doubled as often as the mode says; scalars of 32 bytes.
template <class Codec>
HG_INLINE void add_scalars(const Batch& batch, const Lane& lane) {
  using G = typename Codec::G;
  using S = typename G::S;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    S sum = S::zero();
    for (u32 at = 0; at < batch.cells[1].length; at += 32) {
      const u8* const bytes = batch.cells[1].at(row) + at;
      sum = sum + S{G::kMaySplit ? S::load(bytes) : load_little_endian<G::kLimbs>(bytes)};
    }
    for (u32 doubling = 0; doubling < mode(batch); ++doubling) {
      sum = sum + sum;
    }
    store_scalar<G>(batch.cells[0].at(row), sum.limbs);
  }
}

}  // namespace hg
