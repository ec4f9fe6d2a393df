// Verification of ECDSA and SM2 signatures, and recovery of the key. All inputs
// are public.
#pragma once

#include "ops/dsa.h"
#include "ops/public_sums.h"

namespace hg {

// Whether p is finite and its x is `expected` mod n. Without a cofactor x is
// one of two integers, and each can be compared in Jacobian coordinates with no
// inversion.
template <class G>
HG_INLINE bool has_x_var(const typename G::Point& p, const typename G::S& expected) {
  using F = typename G::F;
  using S = typename G::S;
  if (p.z.is_zero() != 0) {
    return false;
  }
  const F zz = p.z.squared();
  if (G::has_cofactor()) {
    return S::reduce((p.x * invert<F>(zz)).integer()).equals(expected) != 0;
  }
  auto x = expected.integer();
  const auto matches = [&] { return F::is_reduced(x) != 0 && (F::of(x) * zz).equals(p.x) != 0; };
  return matches() || (add_to(x, S::modulus()) == 0 && matches());
}

// cells: key, signature, digest. tables: see PublicSums.
template <int N>
HG_INLINE void verify(const Batch& batch, const Lane& lane) {
  using G = Weierstrass<N>;
  using S = typename G::S;
  PublicSums<G> sums;
  sums.set_keys(batch, lane, [&](int item) {
    return Sec1<N>::decode_var(batch, batch.cells[0], lane.row(item));
  });
  Equation<S> equations[kRows];
  S divisors[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    equations[item] = Equation<S>::read_var(batch, batch.cells[1], batch.cells[2], lane.row(item));
    divisors[item] = equations[item].of_r;
  }
  if (!is_sm2(batch)) {
    invert_all(divisors, lane.count());
  }
  const auto factors = [&](int item) {
    return Factors<N>{(equations[item].of_generator * divisors[item]).integer(),
                      (equations[item].of_key * divisors[item]).integer()};
  };
  sums.prepare_var(batch, lane, factors);
  for_each_pack(lane, [&](const Pack& pack) {
    sums.sum_var(batch, pack, factors, [&](int item, const auto& r) {
      require(batch, lane.row(item), has_x_var<G>(r, equations[item].x), Status::kMismatch);
    });
  });
}

// The point R that a recovery id names: bit 0 is the parity of y, and bit 1
// says that x passed n.
template <int N>
HG_INLINE Decoded<Weierstrass<N>> nonce_point_var(const typename Sec1<N>::S& x_mod_n, u32 v) {
  const u32 id = v >= 27 ? v - 27 : v;
  if (id > 3) {
    return Sec1<N>::refuse(Status::kRecoveryId);
  }
  Uint<N> x = x_mod_n.integer();
  if (id >= 2 && add_to(x, Sec1<N>::S::modulus()) != 0) {
    return Sec1<N>::refuse(Status::kMismatch);
  }
  const auto point = Sec1<N>::lift_x_var(x, (id & 1) != 0);
  return point.status == Status::kOk ? point : Sec1<N>::refuse(Status::kMismatch);
}

// cells: key, signature with its recovery id, digest. tables: the generator's
// comb.
template <int N>
HG_INLINE void recover(const Batch& batch, const Lane& lane) {
  using G = Weierstrass<N>;
  using S = typename G::S;
  PublicSums<G> sums;
  Equation<S> equations[kRows];
  S divisors[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    equations[item] = Equation<S>::read_var(batch, batch.cells[1], batch.cells[2], row);
    divisors[item] = equations[item].of_key;
  }
  sums.set_keys(batch, lane, [&](int item) {
    return nonce_point_var<N>(equations[item].x, batch.cells[1].at(lane.row(item))[2 * S::bytes()]);
  });
  invert_all(divisors, lane.count());
  typename G::Point keys[kRows];
  const auto factors = [&](int item) {
    return Factors<N>{(-equations[item].of_generator * divisors[item]).integer(),
                      (equations[item].of_r * divisors[item]).integer()};
  };
  sums.prepare_var(batch, lane, factors);
  for_each_pack(lane, [&](const Pack& pack) {
    sums.sum_var(batch, pack, factors, [&](int item, const auto& key) { keys[item] = key; });
  });
  Sec1<N>::encode_all(batch, lane, keys);
}

}  // namespace hg
