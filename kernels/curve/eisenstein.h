// k P for public k and P, on a curve with the endomorphism w (x, y) = (beta x, y), where w^2 + w +
// 1 = 0. For a GPU thread, as Multiples is.
//
// 1. Split k into a + b w, with a and b of half its size.
// 2. Write a + b w in base 8. A digit is one of the 64 small numbers c + d w that differ modulo 8.
// 3. The units 1, w, w^2 and their negatives change only x or y, by a constant. They sort the
// digits
//    other than zero into 11 classes, so make a table of 11 multiples.
// 4. From the top digit down, double three times and add the digit's entry.
//
// A 256-bit scalar takes 126 doublings and 42 mixed additions, and no inversion.
#pragma once

#include "curve/split.h"

namespace hg {
namespace eisenstein {

// a + b w.
struct Small {
  int a, b;

  constexpr Small operator-(Small other) const { return {a - other.a, b - other.b}; }
  constexpr bool operator==(Small other) const { return a == other.a && b == other.b; }
  constexpr int residue() const { return (a & 7) | (b & 7) << 3; }

  // Times w^(unit / 2), and negated if `unit` is odd.
  constexpr Small times_unit(int unit) const {
    Small turned = *this;
    for (int i = 0; i < unit / 2; ++i) {
      turned = {-turned.b, turned.a - turned.b};
    }
    return unit % 2 == 0 ? turned : Small{0, 0} - turned;
  }
};

constexpr int kUnits = 6;
constexpr int kClasses = 11;

struct Tables {
  // The digit for a residue, and which unit gives it from which class.
  struct alignas(4) Digit {
    signed char a, b;
    u8 entry, unit;
  } digits[64];
  // What turns the step before each class on the path into the step to it.
  u8 turns[kClasses - 1];
};

constexpr Tables make_tables() {
  // Each of the first ten is a unit from the one before. The last is the last of those steps.
  constexpr Small kPath[kClasses] = {{2, 0}, {2, 1}, {3, 1}, {3, 2}, {3, 3}, {3, 4},
                                     {3, 5}, {2, 4}, {1, 4}, {0, 4}, {-1, 0}};
  Tables tables{};
  Small step{1, 0};
  for (int entry = 0; entry < kClasses; ++entry) {
    const Small last_step = step;
    for (int unit = 0; unit < kUnits; ++unit) {
      const Small digit = kPath[entry].times_unit(unit);
      tables.digits[digit.residue()] = {static_cast<signed char>(digit.a),
                                        static_cast<signed char>(digit.b), static_cast<u8>(entry),
                                        static_cast<u8>(unit)};
      if (entry > 0 && entry < kClasses - 1 &&
          last_step.times_unit(unit) == kPath[entry] - kPath[entry - 1]) {
        tables.turns[entry] = static_cast<u8>(unit);
        step = last_step.times_unit(unit);
      }
    }
  }
  return tables;
}

HG_FOLDED Tables kTables = make_tables();

}  // namespace eisenstein

template <class G>
class EisensteinMultiples {
 public:
  using F = typename G::F;
  using Point = typename G::Point;
  using Entry = typename G::Entry;
  static constexpr int N = G::kLimbs;

  // Additions of points that share their z, which then stands as 1 on an isomorphic curve.
  HG_INLINE void set(const Pack& pack, const Point& p) {
    Class(&table)[kClasses] = classes_[pack.index];
    Point step = G::doubled(p, 1);
    Entry last{step.x, step.y};
    const F yy = p.y.squared();
    step = {p.x * yy, yy.squared(), step.z};
    const F beta = F::in_slot(kBeta);
    HG_ROLLED
    for (int i = 1; i < kClasses - 1; ++i) {
      table[i - 1].x[0] = last.x;
      table[i - 1].y = last.y;
      const u32 unit = eisenstein::kTables.turns[i];
      if (unit >= 2) {
        step.x = step.x * (unit >= 4 ? -(beta + F::one()) : beta);
      }
      step.y = step.y.negated_if(mask_of_bit(unit));
      table[i - 1].x[1] = G::add_sharing_z(last, step);
    }
    scales_[pack.index] = step.z;
    F scale = table[kClasses - 3].x[1];
    HG_ROLLED
    for (int i = kClasses - 1; i >= 0; --i) {
      Entry entry = i == kClasses - 1 ? Entry{step.x, step.y} : last;
      if (i < kClasses - 2) {
        scale = i < kClasses - 3 ? scale * table[i].x[1] : scale;
        entry = G::entry_of({table[i].x[0], table[i].y, {}}, scale);
      }
      const F turned = entry.x * beta;
      table[i] = {{entry.x, turned, -(entry.x + turned)}, entry.y};
    }
  }

  HG_INLINE void finish(const Lane& /*lane*/) {}

  template <bool Secret>
  HG_INLINE Point times(const Pack& pack, const Uint<N>& k) const {
    static_assert(!Secret);
    u8 residues[kMostDigits];
    int place = recode_var(k, residues) - 1;
    const auto term = [&](u8 residue) {
      const auto digit = eisenstein::kTables.digits[residue];
      const Class& own = classes_[pack.index][digit.entry];
      return Entry{own.x[digit.unit / 2], own.y}.negated_if(mask_of_bit(digit.unit));
    };
    Point sum = G::lift(term(residues[place]));
    if (residues[place] == 0) {
      return {F::one(), F::one(), F::zero()};
    }
    // Before the last digit, two points that are added differ, by less than any multiple of n.
    HG_ROLLED
    for (--place; place > 0; --place) {
      const u8 residue = residues[place];
      sum = G::doubled_hot(sum, 3);
      if (residue != 0) {
        sum = G::add_entry_hot(sum, term(residue));
      }
    }
    Point product = sum;
    if (place == 0) {
      product = G::doubled(product, 3);
      if (residues[0] != 0) {
        product = G::add_any_entry(product, term(residues[0]));
      }
    }
    return {product.x, product.y, product.z * scales_[pack.index]};
  }

 private:
  static constexpr int kClasses = eisenstein::kClasses;
  static constexpr int kHalfLimbs = N / 2 + 1;
  static constexpr int kMostDigits = kHalfLimbs * kLimbBits / 3 + 2;

  // The x of an entry, and of its multiples by w and w^2.
  struct alignas(Entry) Class {
    F x[3], y;
  };

  // Writes each digit's residue, from the lowest, and returns their count. Zero has one digit.
  static HG_CALLED int recode_var(In<Uint<N>> k, u8* residues) {
    Uint<kHalfLimbs> halves[2];
    split_nearest_var(k, halves);
    int count = 0;
    HG_ROLLED
    do {
      const auto residue = static_cast<u8>((halves[0].limb[0] & 7) | (halves[1].limb[0] & 7) << 3);
      residues[count++] = residue;
      const auto digit = eisenstein::kTables.digits[residue];
      HG_UNROLL
      for (int j = 0; j < 2; ++j) {
        // No digit reaches 8, so a negative one carries exactly 1.
        const Mask is_negative = mask_of_bit(halves[j].limb[kHalfLimbs - 1] >> (kLimbBits - 1));
        const Limb carry = (j == 0 ? digit.a : digit.b) < 0 ? 1 : 0;
        halves[j] = sum(shift_right(halves[j], 3, is_negative), Uint<kHalfLimbs>{{carry}});
      }
    } while ((is_zero(halves[0]) & is_zero(halves[1])) == 0);
    return count;
  }

  Class classes_[kPacks][kClasses];
  F scales_[kPacks];
};

}  // namespace hg
