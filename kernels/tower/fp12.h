// The field Fp6[w]/(w^2 - v), where pairings take their values. An element is too large for
// registers, so operations change it in place. Costs are in products of Fp2 (M) and squares (S).
#pragma once

#include "tower/fp6.h"

namespace hg {

template <int N>
struct Fp12 {
  using F = Fp2<N>;
  using Choice = typename F::Choice;
  using Half = Fp6<N>;

  Half c0, c1;

  static HG_INLINE Fp12 one() { return {{F::one(), {}, {}}, {}}; }

  HG_CALLED Choice equals(const Fp12& other) const {
    return c0.equals(other.c0) & c1.equals(other.c1);
  }

  friend HG_INLINE Fp12 select(Choice take_first, const Fp12& first, const Fp12& second) {
    return {select(take_first, first.c0, second.c0), select(take_first, first.c1, second.c1)};
  }

  // The power p^6, which in the cyclotomic subgroup is the inverse.
  HG_CALLED void conjugate() { c1 = -c1; }

  // 18M. `other` may be this element itself.
  HG_CALLED void multiply(const Fp12& other) {
#ifdef HG_CREW
    const Half left[] = {c0, c1, c0 + c1};
    const Half right[] = {other.c0, other.c1, other.c0 + other.c1};
    join_parts(left[own_part(3)] * right[own_part(3)]);
#else
    const Half crossed = (c0 + c1) * (other.c0 + other.c1);
    const Half low = c0 * other.c0;
    join(low, c1 * other.c1, crossed);
#endif
  }

  // Divides by an element of the cyclotomic subgroup.
  HG_INLINE void divide(const Fp12& other) {
    conjugate();
    multiply(other);
    conjugate();
  }

  // 12M.
  HG_CALLED void square() {
#ifdef HG_CREW
    const Half left[] = {c0 + c1, c0};
    const Half right[] = {c0 + c1.times_v(), c1};
    Half products[2];
    share_parts(left[own_part(2)] * right[own_part(2)], products);
    const auto& [crossed, both] = products;
#else
    const Half crossed = (c0 + c1) * (c0 + c1.times_v());
    const Half both = c0 * c1;
#endif
    c0 = crossed - both - both.times_v();
    c1 = both + both;
  }

  // Times the value of a line, whose terms are in y, in x and constant: 13M. They stand at 1, w and
  // w^3 for a twist of type D, and at w^3, w^2 and 1 for type M.
  HG_CALLED void multiply_by_line(const F& y_term, const F& x_term, const F& constant) {
#ifdef HG_CREW
    const Half halves[] = {c0, c1, c0 + c1};
    const F both = x_term + y_term;
    const F of_bls[][2] = {{constant, x_term}, {{}, y_term}, {constant, both}};
    const F of_bn[][2] = {{y_term, {}}, {x_term, constant}, {both, constant}};
    const auto& linear = (is_bls<N>() ? of_bls : of_bn)[own_part(3)];
    join_parts(halves[own_part(3)].times_linear(linear[0], linear[1]));
#else
    if (is_bls<N>()) {
      const Half crossed = (c0 + c1).times_linear(constant, x_term + y_term);
      const Half low = c0.times_linear(constant, x_term);
      join(low, (c1 * y_term).times_v(), crossed);
    } else {
      const Half crossed = (c0 + c1).times_linear(x_term + y_term, constant);
      const Half high = c1.times_linear(x_term, constant);
      join(c0 * y_term, high, crossed);
    }
#endif
  }

  // Zero stays zero. Every thread must call this.
  HG_CALLED void invert() {
    const Half scale = (c0 * c0 - (c1 * c1).times_v()).inverse();
    c0 = c0 * scale;
    c1 = -(c1 * scale);
  }

  // The power p^times: 5M each.
  HG_CALLED void frobenius(int times) {
    HG_ROLLED
    for (; times > 0; --times) {
      c0 = {c0.c0.conjugate(), moved(c0.c1, 2), moved(c0.c2, 4)};
      c1 = {moved(c1.c0, 1), moved(c1.c1, 3), moved(c1.c2, 5)};
    }
  }

  // Granger and Scott's square, for the cyclotomic subgroup alone: 9S.
  HG_CALLED void square_cyclotomic() {
#ifdef HG_CREW
    // Part k squares the coefficients of w^k and w^(k + 3), and gives those of w^2k and w^(2k + 3).
    const u32 part = own_part(3);
    const auto own = [part](const F& first, const F& second, const F& third) -> const F& {
      const F& later = part == 1 ? second : third;
      return part == 0 ? first : later;  // NOLINT(*-const-ref-from-parameter): all are members.
    };
    const Fp4 square = square_in_fp4(own(c0.c0, c1.c0, c0.c1), own(c1.c1, c0.c2, c1.c2));
    const F wrapped = select(mask_of_zero(part ^ 2), square.c1.times_xi(), square.c1);
    Fp4 parts[3];
    share_parts(Fp4{thrice_less_twice(square.c0, own(c0.c0, c0.c1, c0.c2)),
                    thrice_and_twice(wrapped, own(c1.c1, c1.c2, c1.c0))},
                parts);
    c0 = {parts[0].c0, parts[1].c0, parts[2].c0};
    c1 = {parts[2].c1, parts[0].c1, parts[1].c1};
#elif HG_THREADS_PER_ROW == 2
    const Fp4 first = step_in_fp4(c0.c0, c1.c1, c0.c0, c1.c1, false);
    c0.c0 = first.c0;
    c1.c1 = first.c1;
    const Fp4 second = step_in_fp4(c1.c0, c0.c2, c0.c1, c1.c2, false);
    const Fp4 third = step_in_fp4(c0.c1, c1.c2, c0.c2, c1.c0, true);
    c0.c1 = second.c0;
    c1.c2 = second.c1;
    c0.c2 = third.c0;
    c1.c0 = third.c1;
#else
    const Fp4 first = square_in_fp4(c0.c0, c1.c1);
    c0.c0 = thrice_less_twice(first.c0, c0.c0);
    c1.c1 = thrice_and_twice(first.c1, c1.c1);
    const Fp4 second = square_in_fp4(c1.c0, c0.c2);
    const Fp4 third = square_in_fp4(c0.c1, c1.c2);
    c1.c0 = thrice_and_twice(third.c1.times_xi(), c1.c0);
    c0.c2 = thrice_less_twice(third.c0, c0.c2);
    c0.c1 = thrice_less_twice(second.c0, c0.c1);
    c1.c2 = thrice_and_twice(second.c1, c1.c2);
#endif
  }

 private:
  struct Fp4 {
    F c0, c1;
  };

  // Finishes a product by Karatsuba.
  HG_INLINE void join(const Half& low, const Half& high, const Half& crossed) {
    c1 = crossed - low - high;
    c0 = low + high.times_v();
  }

#ifdef HG_CREW
  HG_CALLED void join_parts(const Half& own) {
    Half parts[3];
    share_parts(own, parts);
    join(parts[0], parts[1], parts[2]);
  }
#endif

  // The coefficient of w^k under the Frobenius map.
  static HG_INLINE F moved(const F& coefficient, int k) {
    return coefficient.conjugate() * F::in_pair(kFrobenius + 2 * (k - 1));
  }

  static HG_CALLED Fp4 square_in_fp4(const F& a, const F& b) {
    const auto aa = a.squared_lazily();
    const auto bb = b.squared_lazily();
    return {F::reduced(aa + bb.times_xi()),
            F::reduced(a.plus_lazily(b).squared_lazily() - aa - bb)};
  }

#if HG_THREADS_PER_ROW == 2
  // With (a + bs)^2 = c + ds, it gives 3c - 2 less, and 3d + 2 plus with d times xi if it wraps.
  static HG_CALLED Fp4 step_in_fp4(In<F> a, In<F> b, In<F> less, In<F> plus, bool wraps) {
    const auto aa = a.squared_lazily();
    const auto bb = b.squared_lazily();
    auto crossed = a.plus_lazily(b).squared_lazily() - aa - bb;
    const F first{
        (aa + bb.times_xi()).thrice_and_twice(difference(F::Base::modulus(), less.own.limbs))};
    if (wraps) {
      crossed = crossed.times_xi();
    }
    return {first, {crossed.thrice_and_twice(plus.own.limbs)}};
  }
#endif

  static HG_INLINE F thrice_less_twice(const F& a, const F& b) {
    const F apart = a - b;
    return apart + apart + a;
  }

  static HG_INLINE F thrice_and_twice(const F& a, const F& b) {
    const F both = a + b;
    return both + both + a;
  }
};

}  // namespace hg
