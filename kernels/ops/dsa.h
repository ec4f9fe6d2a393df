// What ECDSA and SM2's signatures have in common.
#pragma once

#include "curve/sec1.h"

namespace hg {

HG_INLINE bool is_sm2(const Batch& batch) { return has(batch, kSm2Scheme); }

// ECDSA takes the digest's leftmost bits, as many as the order has. SM2 takes
// all of it.
template <class S>
HG_INLINE S read_digest(const Batch& batch, const Cells& cells, u32 row) {
  const u32 length = cells.size(row);
  if (is_sm2(batch) || length < static_cast<u32>(S::bytes())) {
    return S::reduce_bytes(cells.at(row), static_cast<int>(length));
  }
  return S::reduce(shift_right(S::load(cells.at(row)), 8 * S::bytes() - S::bits()));
}

template <class S>
HG_INLINE Mask is_high(const typename S::Integer& s) {
  return is_less(shift_right(S::modulus(), 1), s);
}

// A signature says that of_r * R = of_generator * G + of_key * P, where R's x
// is `x` mod n.
template <class S>
struct Equation {
  S of_r, of_generator, of_key, x;

  // Reads r and s from `signatures` and the digest from `digests`.
  static HG_INLINE Equation read_var(const Batch& batch, const Cells& signatures,
                                     const Cells& digests, u32 row) {
    const auto r_integer = S::load(signatures.at(row));
    const auto s_integer = S::load(signatures.at(row) + S::bytes());
    const S r = S::reduce(r_integer);
    const S s = S::reduce(s_integer);
    const Mask in_range = S::is_reduced(r_integer) & S::is_reduced(s_integer) & ~r.is_zero() &
                          ~s.is_zero() & ~(is_sm2(batch) ? (r + s).is_zero() : 0);
    require(batch, row, in_range != 0, Status::kSignatureRange);
    require(batch, row, !has(batch, kLowS) || is_high<S>(s_integer) == 0, Status::kHighS);
    const S e = read_digest<S>(batch, digests, row);
    return is_sm2(batch) ? Equation{S::one(), s, r + s, r - e} : Equation{s, e, r, r};
  }
};

}  // namespace hg
