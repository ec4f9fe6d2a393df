// RFC 9380's simplified SWU map, for primes that are 3 mod 4. It clears no cofactor.
#pragma once

#include "curve/weierstrass.h"
#include "field/root.h"

namespace hg {

template <int N, class Field = Element<N, kBaseField>>
struct Swu {
  using G = Weierstrass<N, Field>;
  using F = typename G::F;
  using Point = typename G::Point;

  // The sum of the images of the two field elements that the cell's halves
  // give.
  static HG_INLINE Decoded<G> decode_var(const Batch& /*batch*/, const Cells& cells, u32 row) {
    const auto half = static_cast<int>(cells.length / 2);
    const Point sum = G::add(map(F::reduce_bytes(cells.at(row), half)),
                             map(F::reduce_bytes(cells.at(row) + half, half)));
    if (declassify(sum.z.is_zero())) {
      return {G::generator(), Status::kInfinity};
    }
    return {sum, Status::kOk};
  }

 private:
  // Constant-time, with one power and no inversion: x stays a fraction.
  static HG_CALLED Point map(In<F> u) {
    const F a = F::in_slot(kMapA);
    const F b = F::in_slot(kMapB);
    const F zuu = F::in_slot(kMapZ) * u.squared();
    const F sum = zuu.squared() + zuu;
    F above = b * (sum + F::one());
    const F below = a * select(sum.is_zero(), F::in_slot(kMapZ), -sum);

    // g(x) = g_above / below^3.
    const F below2 = below.squared();
    const F below3 = below2 * below;
    const F g_above = (above.squared() + a * below2) * above + b * below3;
    const RatioRoot<F> found = root_of_ratio(g_above, below3, kMapZ, kMapRootOfMinusZ);

    above = select(found.is_square, above, zuu * above);
    F y = select(found.is_square, found.root, found.root * zuu * u);
    y = y.negated_if(y.is_odd() ^ u.is_odd());

    // Velu's isogeny adds a fraction for each point of its kernel. Scaling its image then gives
    // the curve itself.
    Point image{above * below, below3, below};
    HG_ROLLED
    for (int point = 0; point < F::fact_in_slot(kIsogenyPoints); ++point) {
      const int first = kIsogenyKernel + 3 * point;
      const F t = above - F::in_slot(first) * below;
      const F tt = t.squared();
      const F u_term = F::in_slot(first + 2) * below;
      const F terms = F::in_slot(first + 1) * t + u_term;
      const F scale = image.z.squared() * below;
      image.x = image.x * tt + scale * terms;
      image.y = image.y * tt * t - scale * image.z * below * (terms + u_term);
      image.z = image.z * t;
    }
    return {image.x, image.y * y, image.z * F::in_slot(kIsogenyScale)};
  }
};

}  // namespace hg
