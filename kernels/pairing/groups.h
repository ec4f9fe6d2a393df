// G1 and G2 of a pairing curve: the endomorphisms that test for membership and clear cofactors.
#pragma once

#include "curve/split.h"
#include "curve/swu.h"
#include "tower/root.h"

namespace hg {

template <int N>
using G1 = Weierstrass<N>;
template <int N>
using G2 = Weierstrass<N, Fp2<N>>;

// Untwists, applies the Frobenius map, and twists again. On G2 that multiplies by p.
template <int N>
HG_CALLED typename G2<N>::Point psi(const typename G2<N>::Point& q) {
  return {q.x.conjugate() * Fp2<N>::in_pair(kPsiX), q.y.conjugate() * Fp2<N>::in_pair(kPsiY),
          q.z.conjugate()};
}

template <class G>
HG_INLINE typename G::Point negative_of(const typename G::Point& p) {
  return {p.x, -p.y, p.z};
}

// Any point of the curve times the length of the Miller loop.
template <class G>
HG_CALLED typename G::Point times_loop(const typename G::Point& p) {
  const PublicDigits<G::kLimbs> digits{kLoopDigits};
  const auto negative = negative_of<G>(p);
  auto total = digits[0] < 0 ? negative : p;
  int doublings = 0;
  HG_ROLLED
  for (int i = 1; i < digits.count(); ++i) {
    ++doublings;
    if (digits[i] != 0) {
      total = G::add(G::doubled(total, doublings), digits[i] < 0 ? negative : p);
      doublings = 0;
    }
  }
  return G::doubled(total, doublings);
}

// Whether a finite point of the curve has the prime order. Each test is a short relation that an
// endomorphism satisfies on the subgroup and nowhere else.
template <class G>
HG_CALLED Mask is_in_subgroup(const typename G::Point& p) {
  constexpr int N = G::kLimbs;
  using F = typename G::F;
  if constexpr (F::kDegree == 1) {
    if (!is_bls<N>()) {
      return ~Mask{0};
    }
    // u^2 p = -(beta x, y).
    const auto multiple = times_loop<G>(times_loop<G>(p));
    return G::add(multiple, {p.x * F::in_slot(kSubgroupBeta), p.y, p.z}).z.is_zero();
  } else {
    auto image = psi<N>(p);
    if (is_bls<N>()) {
      return G::add(times_loop<G>(p), negative_of<G>(image)).z.is_zero();
    }
    // 6u + 2 + psi - psi^2 + psi^3 = 0.
    auto total = times_loop<G>(p);
    HG_ROLLED
    for (int i = 0; i < 3; ++i) {
      total = G::add(total, image);
      image = negative_of<G>(psi<N>(image));
    }
    return total.z.is_zero();
  }
}

// RFC 9380's map onto the subgroups of BLS12-381.
template <class G>
struct SubgroupMap {
  static constexpr int N = G::kLimbs;
  using Point = typename G::Point;

  static HG_INLINE Decoded<G> decode_var(const Batch& batch, const Cells& cells, u32 row) {
    const Decoded<G> mapped = Swu<N, typename G::F>::decode_var(batch, cells, row);
    const Point cleared = clear_cofactor(mapped.point);
    if (mapped.status != Status::kOk || declassify(cleared.z.is_zero())) {
      return {G::generator(), Status::kInfinity};
    }
    return {cleared, Status::kOk};
  }

 private:
  // 1 - u on G1, and on G2 Budroni and Pintore's (u - 1)(u + psi) - 1 + 2 psi^2.
  static HG_CALLED Point clear_cofactor(const Point& p) {
    if constexpr (G::F::kDegree == 1) {
      return G::add(p, negative_of<G>(times_loop<G>(p)));
    } else {
      const Point image = psi<N>(p);
      const Point inner = G::add(times_loop<G>(p), image);
      const Point rest = G::add(G::doubled(psi<N>(image), 1), negative_of<G>(G::add(inner, p)));
      return G::add(times_loop<G>(inner), rest);
    }
  }
};

}  // namespace hg
