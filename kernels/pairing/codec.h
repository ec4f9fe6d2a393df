// The encodings of a pairing curve's points. Nothing but a point's form and validity steers a
// branch, so the point itself may be secret.
#pragma once

#include "curve/codec.h"
#include "pairing/cells.h"
#include "pairing/groups.h"

namespace hg {

// The mode of a kernel that writes points. kAsLimbs is for the next stage, and has zeros for
// infinity.
enum PairingMode : u8 { kWithPrefix, kBare, kZcashCompressed, kZcashPlain, kAsLimbs };

template <class Group>
struct PairingCodec : WeierstrassCodec<PairingCodec<Group>, Group> {
  using G = Group;
  using F = typename G::F;
  using Point = typename G::Point;
  using Entry = typename G::Entry;

  // The length decides the form. The point comes back with z = 1.
  static HG_CALLED Decoded<G> decode_var(const Batch& batch, const Cells& cells, u32 row) {
    const u8* bytes = cells.at(row);
    const u32 length = cells.size(row);
    const Spelling spelling = is_bls<N>() ? spell_zcash(bytes, length) : spell_sec1(bytes, length);
    if (spelling.status != Status::kOk) {
      return {G::generator(), spelling.status};
    }
    Point p{F::zero(), F::zero(), F::one()};
    Mask in_range = read(p.x, spelling, 0, spelling.flag_bits);
    if (!spelling.is_compressed) {
      in_range &= read(p.y, spelling, 1, 0);
    }
    const bool is_zero = declassify(in_range & p.x.is_zero() & p.y.is_zero());
    if (spelling.infinity == kByFlag || (spelling.infinity == kByZeros && is_zero)) {
      const bool is_plain = is_zero && !declassify(spelling.sign);
      return {G::generator(), is_plain ? Status::kInfinity : Status::kPointEncoding};
    }
    const F y_squared = G::y_squared(p.x);
    if (spelling.is_compressed) {
      p.y = root_candidate(y_squared);
      p.y = p.y.negated_if(spelling.sign ^ (is_bls<N>() ? is_upper(p.y) : p.y.is_odd()));
    }
    if (!declassify(in_range & p.y.squared().equals(y_squared))) {
      return {G::generator(), Status::kNotOnCurve};
    }
    if (!has(batch, kAnyOrder) && !declassify(is_in_subgroup<G>(p))) {
      return {G::generator(), Status::kNotInSubgroup};
    }
    return {p, Status::kOk};
  }

  static HG_CALLED void encode(const Batch& batch, u8* bytes, const Entry& p) {
    if (mode(batch) == kAsLimbs) {
      store_limbs(bytes, 0, p);
    } else if (mode(batch) == kZcashCompressed) {
      write(bytes, p.x, 0x80 | (0x20 & is_upper(p.y)));
    } else {
      if (mode(batch) == kWithPrefix) {
        *bytes++ = 4;
      }
      write(bytes, p.x, 0);
      write(bytes + kWidth, p.y, 0);
    }
  }

  static HG_INLINE void encode_infinity(const Batch& batch, u8* bytes) {
    if (mode(batch) == kAsLimbs) {
      store_limbs(bytes, 0, Entry{});
    } else if (mode(batch) == kZcashCompressed || mode(batch) == kZcashPlain) {
      bytes[0] = mode(batch) == kZcashCompressed ? 0xc0 : 0x40;
    }
  }

 private:
  static constexpr int N = G::kLimbs;
  using Base = Element<N, kBaseField>;
  static constexpr u32 kNumber = N * kLimbBytes;
  static constexpr u32 kWidth = F::kDegree * kNumber;
  static constexpr u32 kPaddedNumber = 64;

  enum Infinity : u8 { kNever, kByZeros, kByFlag };

  // Where a cell's numbers lie. In Fp2 the imaginary part comes first, unless numbers are padded.
  struct Spelling {
    Status status;
    const u8* numbers = nullptr;
    bool is_padded = false;
    bool is_compressed = false;
    Infinity infinity = kNever;
    int flag_bits = 0;
    Mask sign = 0;
  };

  // Zcash's two forms, and EIP-2537's.
  static HG_INLINE Spelling spell_zcash(const u8* bytes, u32 length) {
    if (length == 2 * F::kDegree * kPaddedNumber) {
      return {Status::kOk, bytes, true, false, kByZeros, 0, 0};
    }
    if (length != kWidth && length != 2 * kWidth) {
      return {Status::kPointEncoding};
    }
    const bool is_compressed = declassify(mask_of_bit(bytes[0] >> 7));
    const Infinity infinity = declassify(mask_of_bit(bytes[0] >> 6)) ? kByFlag : kNever;
    const Mask sign = mask_of_bit(bytes[0] >> 5);
    if (is_compressed != (length == kWidth) || (!is_compressed && declassify(sign))) {
      return {Status::kPointEncoding};
    }
    return {Status::kOk, bytes, false, is_compressed, infinity, 3, sign};
  }

  // EIP-196's bare coordinates, and SEC 1's forms.
  static HG_INLINE Spelling spell_sec1(const u8* bytes, u32 length) {
    if (length == 2 * kWidth) {
      return {Status::kOk, bytes, false, false, kByZeros, 0, 0};
    }
    if (length == 2 * kWidth + 1 && bytes[0] == 4) {
      return {Status::kOk, bytes + 1, false, false, kNever, 0, 0};
    }
    if (F::kDegree == 1 && length == kWidth + 1 && (bytes[0] | 1) == 3) {
      return {Status::kOk, bytes + 1, false, true, kNever, 0, mask_of_bit(bytes[0])};
    }
    return {length == 1 && bytes[0] == 0 ? Status::kInfinity : Status::kPointEncoding};
  }

  // Returns whether the number is below the prime.
  static HG_CALLED Mask read_number(Base& value, const Spelling& spelling, u32 index,
                                    int flag_bits) {
    const u32 padding = spelling.is_padded ? kPaddedNumber - kNumber : 0;
    const u8* bytes = &spelling.numbers[u64{index} * (padding + kNumber)];
    Limb stray = 0;
    HG_ROLLED
    for (u32 i = 0; i < padding; ++i) {
      stray |= bytes[i];
    }
    Uint<N> number = load_big_endian<N>(bytes + padding, kNumber);
    number.limb[N - 1] &= ~Limb{0} >> flag_bits;
    value = Base::reduce(number);
    return Base::is_reduced(number) & mask_of_zero(stray);
  }

  static HG_INLINE Mask read(F& value, const Spelling& spelling, u32 index, int flag_bits) {
    if constexpr (F::kDegree == 1) {
      return read_number(value, spelling, index, flag_bits);
    } else {
      return read_number(spelling.is_padded ? value.c0 : value.c1, spelling, 2 * index, flag_bits) &
             read_number(spelling.is_padded ? value.c1 : value.c0, spelling, 2 * index + 1, 0);
    }
  }

  static HG_CALLED void write_number(u8* bytes, In<Base> value, Limb flags) {
    Uint<N> number = value.integer();
    number.limb[N - 1] |= flags << (kLimbBits - 8);
    store_big_endian(bytes, kNumber, number);
  }

  static HG_INLINE void write(u8* bytes, const F& value, Limb flags) {
    if constexpr (F::kDegree == 1) {
      write_number(bytes, value, flags);
    } else {
      write_number(bytes, value.c1, flags);
      write_number(bytes + kNumber, value.c0, 0);
    }
  }

  // Zcash's sign: whether a value exceeds its negative. Doubling such a number wraps it to an odd
  // one.
  static HG_INLINE Mask is_upper(const F& value) {
    if constexpr (F::kDegree == 1) {
      return (value + value).is_odd();
    } else {
      return F{value.c1 + value.c1, value.c0 + value.c0}.is_odd();
    }
  }
};

}  // namespace hg
