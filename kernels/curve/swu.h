// RFC 9380's simplified SWU map, for primes that are 3 mod 4 and curves of
// prime order.
#pragma once

#include "curve/weierstrass.h"
#include "field/root.h"

namespace hg {

template <int N>
struct Swu {
  using G = Weierstrass<N>;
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

    // g(x) = g_above / below^3. `root` is the root of that, or of its negative.
    const F below2 = below.squared();
    const F below3 = below2 * below;
    const F g_above = (above.squared() + a * below2) * above + b * below3;
    const F both = g_above * below3;
    const F root = root_power<F>(both * below3.squared()) * both;
    const Mask is_square = (root.squared() * below3).equals(g_above);

    above = select(is_square, above, zuu * above);
    F y = select(is_square, root, root * F::in_slot(kMapRootOfMinusZ) * zuu * u);
    y = y.negated_if(y.is_odd() ^ u.is_odd());
    if (fact<N>(kHasIsogeny) == 0) {
      return {above * below, y * below3, below};
    }

    // Velu's isogeny of degree 3, whose image is scaled by 1/3 to give the
    // curve itself.
    const F t = above - F::in_slot(kIsogenyX) * below;
    const F tt = t.squared();
    const F v_term = F::in_slot(kIsogenyV) * below2 * t;
    const F u_term = F::in_slot(kIsogenyU) * below3;
    const F z = t * below;
    return {below * (above * tt + v_term + u_term),
            y * below3 * (tt * t - v_term - u_term - u_term), z + z + z};
  }
};

}  // namespace hg
