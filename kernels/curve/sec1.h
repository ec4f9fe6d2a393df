// SEC 1's encodings of Weierstrass points and scalars, with full validation.
#pragma once

#include "curve/codec.h"
#include "field/root.h"

namespace hg {

// The mode of a kernel that writes points. Infinity is written as zeros.
enum Sec1Mode : u8 { kUncompressed, kCompressed, kXOnly };

template <int N>
struct Sec1 : WeierstrassCodec<Sec1<N>, Weierstrass<N>> {
  using G = Weierstrass<N>;
  using F = typename G::F;
  using S = typename G::S;
  using Point = typename G::Point;
  using Entry = typename G::Entry;

  static HG_INLINE Decoded<G> refuse(Status status) { return {G::generator(), status}; }

  // The point with this x, and y of this parity.
  static HG_CALLED Decoded<G> lift_x_var(In<Uint<N>> x_integer, bool odd) {
    if (F::is_reduced(x_integer) == 0) {
      return refuse(Status::kNotOnCurve);
    }
    const F x = F::of(x_integer);
    const F y_squared = G::y_squared(x);
    const F y = root_candidate(y_squared);
    if (y.squared().equals(y_squared) == 0 || (odd && y.is_zero() != 0)) {
      return refuse(Status::kNotOnCurve);
    }
    return in_subgroup_var({x, y.negated_if(y.is_odd() ^ mask_of_bit(odd ? 1 : 0)), F::one()});
  }

  // Reads 00, a compressed point, an uncompressed one or bare x, y. The length
  // decides which. The point comes back with z = 1.
  static HG_INLINE Decoded<G> decode_var(const Batch& /*batch*/, const Cells& cells, u32 row) {
    const u8* bytes = cells.at(row);
    const u32 length = cells.size(row);
    const auto width = static_cast<u32>(F::bytes());
    if (length == 2 * width || (length == 2 * width + 1 && bytes[0] == 4)) {
      return check_var(F::load(&bytes[length - 2 * width]), F::load(&bytes[length - width]));
    }
    if (length == width + 1 && (bytes[0] | 1) == 3) {
      return lift_x_var(F::load(&bytes[1]), bytes[0] == 3);
    }
    return refuse(length == 1 && bytes[0] == 0 ? Status::kInfinity : Status::kPointEncoding);
  }

  static HG_INLINE void encode(const Batch& batch, u8* bytes, const Entry& p) {
    if (mode(batch) == kXOnly) {
      F::store(bytes, p.x.integer());
      return;
    }
    F::store(&bytes[1], p.x.integer());
    const Uint<N> y = p.y.integer();
    if (mode(batch) == kCompressed) {
      bytes[0] = static_cast<u8>(2 | (y.limb[0] & 1));
    } else {
      bytes[0] = 4;
      F::store(&bytes[1 + F::bytes()], y);
    }
  }

  static HG_INLINE void encode_infinity(const Batch& /*batch*/, u8* /*bytes*/) {}

 private:
  static HG_INLINE Decoded<G> check_var(const Uint<N>& x, const Uint<N>& y) {
    if ((F::is_reduced(x) & F::is_reduced(y)) == 0) {
      return refuse(Status::kNotOnCurve);
    }
    const Point p{F::of(x), F::of(y), F::one()};
    if (p.y.squared().equals(G::y_squared(p.x)) == 0) {
      return refuse(Status::kNotOnCurve);
    }
    return in_subgroup_var(p);
  }

  static HG_INLINE Decoded<G> in_subgroup_var(const Point& p) {
    if (G::has_cofactor() && multiply_slowly_var<G>(p, S::modulus(), S::bits()).z.is_zero() == 0) {
      return refuse(Status::kNotInSubgroup);
    }
    return {p, Status::kOk};
  }
};

}  // namespace hg
