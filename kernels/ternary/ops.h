// Entry points in characteristic 3. Elements and scalars are Curve::kBytes long.
#pragma once

#include "core/flags.h"
#include "core/lane.h"
#include "ternary/codec.h"
#include "ternary/pairing.h"
#include "ternary/parameters.h"

namespace hg::ternary {

// crates/small-fields/src/ternary.rs mirrors these.
enum FieldMode : u32 { kAdd, kSubtract, kMultiply, kSquare, kCube, kInvert };

// Cells: result, a, and b for the first three modes.
template <class Curve>
HG_INLINE void field(const Batch& batch, const Lane& lane) {
  using F = Element<Curve>;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    F a;
    F b;
    const bool is_reduced =
        Codec<Curve>::read(a.planes, batch.cells[1].at(row)) &&
        Codec<Curve>::read(b.planes, batch.cells[mode(batch) <= kMultiply ? 2 : 1].at(row));
    if (!is_reduced) {
      report(batch, row, Status::kUnreduced);
      continue;
    }
    switch (mode(batch)) {
      case kAdd:
        a = a + b;
        break;
      case kSubtract:
        a = a - b;
        break;
      case kCube:
        a = a.cubed();
        break;
      case kInvert:
        require(batch, row, !a.is_zero(), Status::kNotInvertible);
        a = a.inverse();
        break;
      default:
        a = a * b;
    }
    Codec<Curve>::write(batch.cells[0].at(row), a.planes);
  }
}

// For timing. Cells: result, a, b. (a, b) becomes (b, ab), as often as the mode says.
template <class Curve>
HG_INLINE void chain(const Batch& batch, const Lane& lane) {
  using F = Element<Curve>;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    F a;
    F b;
    if (!Codec<Curve>::read(a.planes, batch.cells[1].at(row)) ||
        !Codec<Curve>::read(b.planes, batch.cells[2].at(row))) {
      report(batch, row, Status::kUnreduced);
      continue;
    }
    HG_ROLLED
    for (u32 step = 0; step < mode(batch); ++step) {
      const F product = a * b;
      a = b;
      b = product;
    }
    Codec<Curve>::write(batch.cells[0].at(row), b.planes);
  }
}

// crates/small-fields/src/eta.rs mirrors these.
enum PointMode : u32 { kSum, kMultiple };

// Cells: result, a point, and another point or a scalar.
template <class Curve>
HG_INLINE void points(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    Point<Element<Curve>> point;
    Codec<Curve>::read_point(point, batch, 1, row);
    if (mode(batch) == kSum) {
      Point<Element<Curve>> other;
      Codec<Curve>::read_point(other, batch, 2, row);
      point.add(other);
    } else {
      Planes<Curve::kWords> scalar;
      Codec<Curve>::read(scalar, batch.cells[2].at(row));
      point.multiply_var(scalar);
    }
    Codec<Curve>::write_point(batch.cells[0].at(row), point);
  }
}

// Cells: the coefficients of 1, σ, ρ, σρ, ρ² and σρ² in the result; and two points.
template <class Curve, class Layout = ThreadLayout>
HG_INLINE void pairing(const Batch& batch, const Lane& lane) {
  using F = Element<Curve, Layout>;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    Point<F> p;
    Point<F> q;
    Codec<Curve>::read_point(p, batch, 1, row);
    Codec<Curve>::read_point(q, batch, 2, row);
    Sextic<F> value;
    eta_t(value, p, q);
    u8* bytes = batch.cells[0].at(row);
    HG_ROLLED
    for (int i = 0; i < 3; ++i, bytes += 2 * Curve::kBytes) {
      Codec<Curve>::write(bytes, value.c[i].real.planes);
      Codec<Curve>::write(bytes + Curve::kBytes, value.c[i].imaginary.planes);
    }
  }
}

}  // namespace hg::ternary
