// Entry points for binary fields. Every cell has the ⌈m / 8⌉ bytes of an element.
#pragma once

#include "binary/field.h"
#include "core/flags.h"
#include "core/lane.h"
#include "core/status.h"

namespace hg::binary {

// crates/small-fields/src/binary.rs mirrors these. A mode is an operation, plus kReordered when the
// operands are in that basis.
enum Mode : u32 { kAdd, kMultiply, kSquare, kInvert, kConvert, kReordered = 8 };

HG_INLINE void compute(const Field& field, u32 operation, bool is_normal, Element& a, Element& b) {
  if (operation == kAdd) {
    field.add(a, b);
    return;
  }
  if (operation == kSquare && is_normal) {
    field.square_normal(a);
    return;
  }
  if (is_normal) {
    field.convert<true>(a);
  }
  if (operation == kMultiply) {
    if (is_normal) {
      field.convert<true>(b);
    }
    field.multiply_called(a, b);
  } else if (operation == kSquare) {
    field.square_reordered(a, 1);
  } else if (operation == kInvert) {
    field.invert(a);
  }
  if (is_normal != (operation == kConvert)) {
    field.convert<false>(a);
  }
}

// Cells: result, a, and b to add or multiply.
HG_INLINE void field(const Batch& batch, const Lane& lane) {
  const Field field(batch);
  const u32 operation = mode(batch) % kReordered;
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    Element a;
    Element b;
    if (!field.read(a, batch.cells[1].at(row)) ||
        (operation <= kMultiply && !field.read(b, batch.cells[2].at(row)))) {
      report(batch, row, Status::kUnreduced);
      continue;
    }
    require(batch, row, operation != kInvert || !field.is_zero(a), Status::kNotInvertible);
    compute(field, operation, mode(batch) < kReordered, a, b);
    field.write(batch.cells[0].at(row), a);
  }
}

// For timing. Cells: result, a, b, in the reordered basis. Each product feeds both factors of the
// next two, so that no work can be shared: (a, b) becomes (b, ab), as often as the mode says.
HG_INLINE void chain(const Batch& batch, const Lane& lane) {
  const Field field(batch);
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    Element a;
    Element b;
    if (!field.read(a, batch.cells[1].at(row)) || !field.read(b, batch.cells[2].at(row))) {
      report(batch, row, Status::kUnreduced);
      continue;
    }
    HG_ROLLED
    for (u32 step = 0; step < mode(batch); ++step) {
      field.multiply(a, b);
      HG_EACH_WORD
      for (int i = 0; i < field.words(); ++i) {
        const Word product = a.words[i];
        a.words[i] = b.words[i];
        b.words[i] = product;
      }
    }
    field.write(batch.cells[0].at(row), b);
  }
}

}  // namespace hg::binary
