// ristretto255 (RFC 9496) over edwards25519, in constant time.
#pragma once

#include "curve/edwards.h"
#include "field/root.h"

namespace hg {

struct Ristretto {
  using G = Edwards;
  using F = G::F;
  using Point = G::Point;

  struct Root {
    F value;
    Mask exists;
  };

  static HG_INLINE F absolute(const F& a) { return a.negated_if(a.is_odd()); }

  // The even root of u/v, or of iu/v when u/v has none.
  static HG_CALLED Root root_of_ratio(In<F> u, In<F> v) {
    const F i = F::in_slot(kRootOfMinusOne);
    const F v3 = v.squared() * v;
    const F uv3 = u * v3;
    const F root = uv3 * root_power<F>(uv3 * v3 * v);
    const F check = v * root.squared();
    const Mask flipped = check.equals(-u);
    const Mask turn = flipped | check.equals(-u * i);
    return {absolute(select(turn, root * i, root)), check.equals(u) | flipped};
  }

  static HG_INLINE Mask decode(const Uint<G::kLimbs>& encoding, Point& point) {
    const F s = F::reduce(encoding);
    const F ss = s.squared();
    const F u1 = F::one() - ss;
    const F u2 = F::one() + ss;
    const F u2u2 = u2.squared();
    const F v = -(F::in_slot(kD) * u1.squared()) - u2u2;
    const Root inverse = root_of_ratio(F::one(), v * u2u2);
    const F x_scale = inverse.value * u2;
    point = G::affine(absolute((s + s) * x_scale), u1 * inverse.value * x_scale * v);
    return F::is_reduced(encoding) & ~is_odd(encoding) & inverse.exists &
           ~(point.x * point.y).is_odd() & ~point.y.is_zero();
  }

  static HG_CALLED Uint<G::kLimbs> encode(In<Point> p) {
    const F i = F::in_slot(kRootOfMinusOne);
    const F t = p.t_left * p.t_right;
    const F u1 = (p.z + p.y) * (p.z - p.y);
    const F u2 = p.x * p.y;
    const F inverse = root_of_ratio(F::one(), u1 * u2.squared()).value;
    const F scale1 = inverse * u1;
    const F scale2 = inverse * u2;
    const F z_inverse = scale1 * scale2 * t;
    const Mask rotate = (t * z_inverse).is_odd();
    const F x = select(rotate, p.y * i, p.x);
    const F y = select(rotate, p.x * i, p.y).negated_if((x * z_inverse).is_odd());
    const F scale = select(rotate, scale1 * F::in_slot(kInverseRootOfAMinusD), scale2);
    return absolute(scale * (p.z - y)).integer();
  }

  // Twice a point is encoded with an inverse, which many rows can share, in place of a square root.
  class Doubling {
   public:
    Doubling() = default;

    // Twice p is (e/f, g/h).
    static HG_CALLED Doubling of(In<Point> p) {
      const F xy = p.x * p.y;
      const F zz = p.z.squared();
      const F dtt = F::in_slot(kD) * (p.t_left * p.t_right).squared();
      return {xy + xy, zz + dtt, p.x.squared() + p.y.squared(), zz - dtt};
    }

    // It is zero for the identity, whose inverse must then be given as zero.
    HG_INLINE F divisor() const { return (e_ * g_) * (f_ * h_); }

    HG_CALLED Uint<G::kLimbs> encode(In<F> inverse) const {
      const F i = F::in_slot(kRootOfMinusOne);
      const F eg = e_ * g_;
      const F z_inverse = eg * inverse;
      const Mask rotate = (eg * z_inverse).is_odd();
      const F e = select(rotate, g_, e_);
      const F h = select(rotate, f_ * i, h_);
      const F g = select(rotate, -e_, g_).negated_if((h * e * z_inverse).is_odd());
      const F scale = select(rotate, i, F::in_slot(kInverseRootOfAMinusD));
      return absolute((h - g) * scale * g * f_ * h_ * inverse).integer();
    }

   private:
    HG_INLINE Doubling(const F& e, const F& f, const F& g, const F& h)
        : e_(e), f_(f), g_(g), h_(h) {}

    F e_, f_, g_, h_;
  };

  // Elligator, on 32 bytes whose top bit is ignored.
  static HG_CALLED Point map(const u8* bytes) {
    auto bits = load_little_endian<G::kLimbs>(bytes);
    bits.limb[G::kLimbs - 1] &= ~Limb{0} >> 1;
    const F t = F::reduce(bits);
    const F one = F::one();
    const F d = F::in_slot(kD);
    const F r = F::in_slot(kRootOfMinusOne) * t.squared();
    const F v = (-one - r * d) * (r + d);
    const Root root = root_of_ratio((r + one) * (one - d.squared()), v);
    const F s = select(root.exists, root.value, -absolute(root.value * t));
    const F n = select(root.exists, -one, r) * (r - one) * (d - one).squared() - v;
    const F w0 = (s + s) * v;
    const F w1 = n * F::in_slot(kRootOfAdMinusOne);
    const F ss = s.squared();
    const F w2 = one - ss;
    const F w3 = one + ss;
    return {w0 * w3, w2 * w1, w1 * w3, w0, w2};
  }
};

// The element that 64 uniform bytes derive.
struct Elligator {
  static HG_INLINE Decoded<Edwards> decode_var(const Batch& /*batch*/, const Cells& cells,
                                               u32 row) {
    return {Edwards::add(Ristretto::map(cells.at(row)), Ristretto::map(cells.at(row) + 32)),
            Status::kOk};
  }
};

}  // namespace hg
