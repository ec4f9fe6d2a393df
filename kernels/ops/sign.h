// ECDSA and SM2 signatures, constant-time in the key and the nonce.
#pragma once

#include "curve/multiply.h"
#include "ops/dsa.h"

namespace hg {

// cells: signature, secret, digest, nonce. tables: the generator's comb. A
// signature cell with room after r and s also gets the recovery id, plus the
// mode.
template <int N>
HG_INLINE void sign(const Batch& batch, const Lane& lane) {
  using G = Weierstrass<N>;
  using S = typename G::S;
  S keys[kRows];
  S nonces[kRows];
  S inverses[kRows];
  typename G::Point points[kRows];
  typename G::F z[kRows];
  const auto read_secrets = [&](int item) {
    const u32 row = lane.row(item);
    keys[item] = S::reduce(checked_secret<S>(batch, row, S::load(batch.cells[1].at(row))));
    nonces[item] = S::reduce_bytes(batch.cells[3].at(row), static_cast<int>(batch.cells[3].length));
    inverses[item] = is_sm2(batch) ? keys[item] + S::one() : nonces[item];
    require(batch, row, !declassify(inverses[item].is_zero()),
            is_sm2(batch) ? Status::kSecretRange : Status::kUnluckyNonce);
    return nonces[item].integer();
  };
  for_each_pack(lane, [&](const Pack& pack) {
    const auto k = pack.collect(read_secrets);
    pack.unpack<typename G::Point>(
        multiply_comb<G, true>(batch.tables[0], table_window(batch, 0), k),
        [&](int item, const auto& point) {
          points[item] = point;
          z[item] = point.z;
        });
  });
  invert_all(z, lane.count());
  invert_all(inverses, lane.count());
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const S e = read_digest<S>(batch, batch.cells[2], row);
    const auto point = G::entry_of(points[item], z[item]);
    const Uint<N> x = point.x.integer();
    const S r = is_sm2(batch) ? S::reduce(x) + e : S::reduce(x);
    const S rd = r * keys[item];
    const S s = inverses[item] * (is_sm2(batch) ? nonces[item] - rd : e + rd);
    const Mask unlucky =
        z[item].is_zero() | r.is_zero() | s.is_zero() | (is_sm2(batch) ? (r + s).is_zero() : 0);
    require(batch, row, !declassify(unlucky), Status::kUnluckyNonce);

    const Uint<N> s_integer = s.integer();
    const Mask flip = has(batch, kLowS) ? is_high<S>(s_integer) : 0;
    u8* const signature = batch.cells[0].at(row);
    S::store(signature, r.integer());
    S::store(&signature[S::bytes()], select(flip, difference(S::modulus(), s_integer), s_integer));
    if (batch.cells[0].length > 2 * static_cast<u32>(S::bytes())) {
      const Limb id = ((point.y.is_odd() ^ flip) & 1) | (~S::is_reduced(x) & 2);
      signature[2 * S::bytes()] = static_cast<u8>(id + mode(batch));
    }
  }
}

}  // namespace hg
