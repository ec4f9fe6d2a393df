// Batch arithmetic in a prime field, on big-endian numbers of the modulus's
// length.
#pragma once

#include "core/flags.h"
#include "core/status.h"
#include "field/invert.h"
#include "field/lookup.h"
#include "field/root.h"

namespace hg {

// The mode of field_arithmetic.
enum FieldMode : u8 { kAdd, kSubtract, kMultiply, kSquare, kPower, kInvert, kSquareRoot };

// An unreduced number is reported and becomes zero.
template <class F>
HG_INLINE typename F::Integer read_reduced(const Batch& batch, const Cells& cells, u32 row) {
  const auto value = F::load(cells.at(row));
  const Mask reduced = F::is_reduced(value);
  require(batch, row, declassify(reduced), Status::kUnreduced);
  return masked(value, reduced);
}

// base^exponent, four bits at a time, in constant time.
template <class F>
HG_CALLED F power(In<F> base, const u8* exponent, u32 length) {
  F powers[16];
  powers[0] = F::one();
  HG_ROLLED
  for (int i = 1; i < 16; ++i) {
    powers[i] = powers[i - 1] * base;
  }
  F result = F::one();
  HG_ROLLED
  for (u32 nibble = 0; nibble < 2 * length; ++nibble) {
    const u32 digit = (exponent[nibble / 2] >> (nibble % 2 == 0 ? 4 : 0)) & 15;
    result = result.squared().squared().squared().squared() * scan(powers, 16, digit);
  }
  return result;
}

template <class F>
HG_INLINE typename F::Integer apply_to_row(const Batch& batch, u32 row) {
  const auto a = read_reduced<F>(batch, batch.cells[1], row);
  if (mode(batch) == kSquare) {
    return (F::of(a) * F{a}).limbs;
  }
  if (mode(batch) == kPower) {
    return power<F>(F::of(a), batch.cells[2].at(row), batch.cells[2].length).integer();
  }
  if (mode(batch) == kSquareRoot) {
    const F square = F::of(a);
    const F root = root_candidate(square);
    require(batch, row, declassify(root.squared().equals(square)), Status::kNotSquare);
    return root.negated_if(root.is_odd()).integer();
  }
  // Sums ignore the factor that Montgomery's form carries, and a product needs
  // it only once.
  const F b{read_reduced<F>(batch, batch.cells[2], row)};
  switch (mode(batch)) {
    case kAdd:
      return (F{a} + b).limbs;
    case kSubtract:
      return (F{a} - b).limbs;
    default:
      return (F::of(a) * b).limbs;
  }
}

// cells: result, a, and b unless the operation has one operand. Of two roots it
// gives the even one.
template <int N>
HG_INLINE void field_arithmetic(const Batch& batch, const Lane& lane) {
  using F = Element<N, kBaseField>;
  if (mode(batch) != kInvert) {
    HG_ROLLED
    for (int item = 0; item < lane.count(); ++item) {
      F::store(batch.cells[0].at(lane.row(item)), apply_to_row<F>(batch, lane.row(item)));
    }
    return;
  }
  F values[kRows];
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    values[item] = F::of(read_reduced<F>(batch, batch.cells[1], lane.row(item)));
    require(batch, lane.row(item), !declassify(values[item].is_zero()), Status::kNotInvertible);
  }
  invert_all(values, lane.count());
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    F::store(batch.cells[0].at(lane.row(item)), values[item].integer());
  }
}

// cells: result, a, b. The benchmark of the multiplier alone: 256 * mode
// dependent products, each of the two values before it, so that the result is
// a^f * b^g for Fibonacci numbers f and g.
template <int N>
HG_INLINE void field_chain(const Batch& batch, const Lane& lane) {
  using F = Element<N, kBaseField>;
  HG_ROLLED
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    F a = F::of(read_reduced<F>(batch, batch.cells[1], row));
    F b = F::of(read_reduced<F>(batch, batch.cells[2], row));
    HG_ROLLED
    for (u32 left = 64 * mode(batch); left > 0; --left) {
      HG_UNROLL
      for (int i = 0; i < 2; ++i) {
        a = a.times_hot(b);
        b = b.times_hot(a);
      }
    }
    F::store(batch.cells[0].at(row), b.integer());
  }
}

}  // namespace hg
