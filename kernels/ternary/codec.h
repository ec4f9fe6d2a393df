// Elements as big-endian numbers whose digits in base 3 are the coefficients, and SEC 1 points.
#pragma once

#include "core/status.h"
#include "ternary/curve.h"

namespace hg::ternary {

// Conversions move this many digits at a time, between planes and a number in bytes.
constexpr int kChunkDigits = 8;
constexpr u32 kChunkBase = 6561;

template <class Curve>
struct Codec {
  using F = Element<Curve>;
  static constexpr int kBytes = Curve::kBytes;
  static constexpr int kChunks = (Curve::kDegree + kChunkDigits - 1) / kChunkDigits;
  static constexpr int kHalves = (kBytes + 1) / 2;
  static_assert(kBytes * 505 / 100 < kChunks * kChunkDigits, "any number must fit the chunks");

  // Reads any number, and says whether it is below 3^m.
  static HG_CALLED bool read(Planes<Curve::kWords>& digits, const u8* bytes) {
    u32 halves[kHalves] = {};
    HG_UNROLL
    for (int i = 0; i < kBytes; ++i) {
      halves[i / 2] |= u32{bytes[kBytes - 1 - i]} << (8 * (i % 2));
    }
    digits = {};
    HG_ROLLED
    for (int first = 0; first < kChunks * kChunkDigits; first += kChunkDigits) {
      u32 rest = 0;
      HG_UNROLL
      for (int i = kHalves - 1; i >= 0; --i) {
        const u32 dividend = (rest << 16) | halves[i];
        halves[i] = dividend / kChunkBase;
        rest = dividend % kChunkBase;
      }
      Word plus = 0;
      Word minus = 0;
      for (int i = 0; i < kChunkDigits; ++i, rest /= 3) {
        plus |= (rest % 3 & 1) << i;
        minus |= (rest % 3 >> 1) << i;
      }
      digits.plus[first / kWordBits] |= plus << (first % kWordBits);
      digits.minus[first / kWordBits] |= minus << (first % kWordBits);
    }
    return digits.is_zero_from(Curve::kDegree);
  }

  static HG_CALLED void write(u8* bytes, const Planes<Curve::kWords>& digits) {
    u32 halves[kHalves] = {};
    HG_ROLLED
    for (int first = (kChunks - 1) * kChunkDigits; first >= 0; first -= kChunkDigits) {
      u32 carry = 0;
      for (int i = kChunkDigits - 1; i >= 0; --i) {
        carry = 3 * carry + digits.coefficient(first + i);
      }
      HG_UNROLL
      for (int i = 0; i < kHalves; ++i) {
        carry += halves[i] * kChunkBase;
        halves[i] = carry & 0xffff;
        carry >>= 16;
      }
    }
    HG_UNROLL
    for (int i = 0; i < kBytes; ++i) {
      bytes[kBytes - 1 - i] = static_cast<u8>(halves[i / 2] >> (8 * (i % 2)));
    }
  }

  // Reads a point of the subgroup. A bad one is reported, and infinity stands in.
  template <class Layout>
  static HG_INLINE void read_point(Point<Element<Curve, Layout>>& point, const Batch& batch,
                                   int cell, u32 row) {
    const u8* bytes = batch.cells[cell].at(row);
    const u32 size = batch.cells[cell].size(row);
    point.set_infinity();
    if (!is_infinity(bytes, size)) {
      F x;
      F y;
      const Status status = read_affine(x, y, bytes, size);
      report(batch, row, status);
      if (status == Status::kOk) {
        point = {{x.planes}, {y.planes}, {F::constant(1).planes}};
      }
    }
    require(batch, row, point.is_in_subgroup(), Status::kNotInSubgroup);
  }

  // Infinity is all zeros.
  static HG_INLINE void write_point(u8* bytes, const Point<F>& point) {
    const F scale = point.z.inverse();
    bytes[0] = point.is_infinity() ? 0 : 4;
    write(bytes + 1, (point.x * scale).planes);
    write(bytes + 1 + kBytes, (point.y * scale).planes);
  }

 private:
  static HG_INLINE bool is_infinity(const u8* bytes, u32 size) {
    bool zeros = size == 1 || size == 1 + 2 * kBytes;
    HG_ROLLED
    for (u32 i = 0; zeros && i < size; ++i) {
      zeros = bytes[i] == 0;
    }
    return zeros;
  }

  // The first byte of a compressed point is one more than y's lowest nonzero coefficient.
  static HG_INLINE u32 prefix_of(const F& y) {
    int index = 0;
    while (index < Curve::kDegree - 1 && y.planes.coefficient(index) == 0) {
      ++index;
    }
    return 1 + y.planes.coefficient(index);
  }

  // Rows take different paths here, so each thread multiplies alone, whatever the layout.
  static HG_CALLED Status read_affine(F& x, F& y, const u8* bytes, u32 size) {
    const bool is_bare = size == 2 * kBytes;
    const bool is_compressed = size == 1 + kBytes && (bytes[0] == 2 || bytes[0] == 3);
    if (!is_bare && !is_compressed && (size != 1 + 2 * kBytes || bytes[0] != 4)) {
      return Status::kPointEncoding;
    }
    const u8* coordinates = is_bare ? bytes : bytes + 1;
    if (!read(x.planes, coordinates)) {
      return Status::kNotOnCurve;
    }
    const F square = x.cubed() - x + F::constant(Curve::kB);
    if (is_compressed) {
      y = square.square_root();
      if (prefix_of(y) != bytes[0]) {
        y = -y;
      }
    } else if (!read(y.planes, coordinates + kBytes)) {
      return Status::kNotOnCurve;
    }
    return (y * y - square).is_zero() ? Status::kOk : Status::kNotOnCurve;
  }
};

}  // namespace hg::ternary
