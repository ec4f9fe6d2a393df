// The 32-byte encodings of points and scalars on Curve25519's three groups.
#pragma once

#include "curve/ristretto.h"

namespace hg {

// The mode of a kernel on edwards25519. kMontgomeryU reads Edwards points and
// writes X25519's u. The last two are Ed25519's other rules of verification,
// which read a key however it is spelt.
enum Mode25519 : u8 { kEdwardsY, kRistretto, kMontgomeryU, kStrictRules, kZip215Rules };

struct Codec25519 {
  using G = Edwards;
  using F = G::F;
  using S = G::S;
  using Point = G::Point;
  using Integer = F::Integer;
  static constexpr int kLast = G::kLimbs - 1;
  static constexpr Limb kTopBit = Limb{1} << (kLimbBits - 1);

  static HG_INLINE Integer load(const u8* bytes) { return load_little_endian<G::kLimbs>(bytes); }

  // RFC 8032's decoding refuses every encoding but the canonical one. A lenient
  // one also takes a y that is not reduced, and a sign on an x of zero.
  static HG_CALLED Decoded<G> decode_edwards_var(const u8* bytes, bool is_lenient = false) {
    Integer y_integer = load(bytes);
    const Mask x_is_odd = mask_of_bit(y_integer.limb[kLast] >> (kLimbBits - 1));
    y_integer.limb[kLast] &= ~kTopBit;
    const F y = F::reduce(y_integer);
    const F yy = y.squared();
    const auto x = Ristretto::root_of_ratio(yy - F::one(), F::in_slot(kD) * yy + F::one());
    const Mask is_canonical = F::is_reduced(y_integer) & ~(x.value.is_zero() & x_is_odd);
    if (x.exists == 0 || (is_canonical == 0 && !is_lenient)) {
      return {G::generator(), Status::kNotOnCurve};
    }
    return {G::affine(x.value.negated_if(x_is_odd), y), Status::kOk};
  }

  // With kFinite, refuses the points that no key has: the identity, and those
  // of small order.
  static HG_INLINE Decoded<G> decode_var(const Batch& batch, const Cells& cells, u32 row) {
    if (cells.size(row) != 32) {
      return {G::generator(), Status::kPointEncoding};
    }
    if (mode(batch) != kRistretto) {
      const Decoded<G> decoded = decode_edwards_var(cells.at(row), mode(batch) >= kStrictRules);
      if (has(batch, kFinite) && G::has_small_order(decoded.point) != 0) {
        return {G::generator(), Status::kSmallOrder};
      }
      return decoded;
    }
    const Integer encoding = load(cells.at(row));
    Point point;
    if (Ristretto::decode(encoding, point) == 0) {
      return {G::generator(), Status::kNotOnCurve};
    }
    if (has(batch, kFinite) && is_zero(encoding) != 0) {
      return {G::generator(), Status::kInfinity};
    }
    return {point, Status::kOk};
  }

  // Writes a lane's points to cells[0]. Every thread must call this.
  static HG_INLINE void encode_all(const Batch& batch, const Lane& lane, const Point* points) {
    if (mode(batch) != kRistretto) {
      encode_coordinates(batch, lane, points);
      return;
    }
    const auto encode = [&](int item) { return Ristretto::encode(points[item]); };
    for_each_pack(lane, [&](const Pack& pack) {
      pack.deal(pack.collect_with_roots(encode), [&](int item, const Integer& encoding) {
        store_little_endian(batch.cells[0].at(lane.row(item)), encoding);
      });
    });
  }

  // The same, for Ed25519's y or X25519's u.
  static HG_INLINE void encode_coordinates(const Batch& batch, const Lane& lane,
                                           const Point* points) {
    const bool as_u = mode(batch) == kMontgomeryU;
    F inverses[kRows];
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      inverses[item] = as_u ? points[item].z - points[item].y : points[item].z;
    }
    invert_all(inverses, lane.count());
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      const Point& p = points[item];
      Integer encoding = ((as_u ? p.z + p.y : p.y) * inverses[item]).integer();
      if (!as_u) {
        encoding.limb[kLast] |= (p.x * inverses[item]).is_odd() & kTopBit;
      }
      store_little_endian(batch.cells[0].at(lane.row(item)), encoding);
    }
  }

  static HG_INLINE Integer clamped(Integer k) {
    k.limb[0] &= ~Limb{7};
    k.limb[kLast] = (k.limb[kLast] & ~kTopBit) | kTopBit >> 1;
    return k;
  }

  static HG_INLINE S reduce_wide(const u8* bytes) {
    return S::reduce(load(&bytes[32])) * S::own(kRadix) + S::reduce(load(bytes));
  }

  // A key, a number of 32 bytes as it stands, or one of 64 bytes reduced.
  static HG_INLINE Integer read_scalar(const Batch& batch, const Cells& cells, u32 row) {
    if (cells.length == 64) {
      return reduce_wide(cells.at(row)).integer();
    }
    const Integer k = load(cells.at(row));
    if (!has(batch, kScalarIsKey)) {
      return k;
    }
    return mode(batch) == kRistretto ? checked_secret<S>(batch, row, k) : clamped(k);
  }

  static HG_INLINE Point identity() { return G::affine(F::zero(), F::one()); }
};

// On ristretto255, halves each scalar and encodes twice each product, which spares a square root.
struct HalvingCodec25519 : Codec25519 {
  static HG_INLINE Integer read_scalar(const Batch& batch, const Cells& cells, u32 row) {
    Integer k = Codec25519::read_scalar(batch, cells, row);
    if (mode(batch) != kRistretto) {
      return k;
    }
    const Limb carry = add_to(k, masked(S::modulus(), is_odd(k)));
    return shift_right(k, 1, carry);
  }

  static HG_INLINE void encode_all(const Batch& batch, const Lane& lane, const Point* points) {
    if (mode(batch) != kRistretto) {
      encode_coordinates(batch, lane, points);
      return;
    }
    Ristretto::Doubling doublings[kRows];
    F inverses[kRows];
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      doublings[item] = Ristretto::Doubling::of(points[item]);
      inverses[item] = doublings[item].divisor();
    }
    invert_all(inverses, lane.count());
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      store_little_endian(batch.cells[0].at(lane.row(item)),
                          doublings[item].encode(inverses[item]));
    }
  }
};

template <>
struct ForProducts<Codec25519> {
  using Type = HalvingCodec25519;
};

}  // namespace hg
