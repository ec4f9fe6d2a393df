// Products of public scalars and points, four rows at a time, on a CPU with AVX2.
#pragma once

#include "curve/multiply.h"
#include "field/quad.h"

namespace hg {

// What Multiples::times gives for each of four rows, on a curve whose scalars are not split.
template <class G>
HG_AVX2 HG_CALLED void multiply_four_var(const Multiples<G>& multiples,
                                         const Pack (&rows)[Quad::kSize],
                                         const Uint<Quad::kLimbs> (&k)[Quad::kSize],
                                         typename G::Point* products) {
  using Four = typename G::template Over<Quad>;
  constexpr int kWidth = Multiples<G>::kWidth;
  const Quad::Constants constants;
  Digits<Quad::kLimbs> digits[Quad::kSize];
  for (int row = 0; row < Quad::kSize; ++row) {
    digits[row] = digits_of<G>(k[row]);
  }
  const int top = Digits<Quad::kLimbs>::count(G::scalar_bits(), kWidth) - 1;
  const auto term = [&](int row, int window) {
    const Digit digit = digits[row].at(window, kWidth, window == top);
    return multiples.entry(rows[row], digit.index).negated_if(digit.negative);
  };
  Quad::Single x[Quad::kSize];
  Quad::Single y[Quad::kSize];
  Quad::Single z[Quad::kSize];
  typename Four::Point sum;
  for (int window = top; window > 0; --window) {
    for (int row = 0; row < Quad::kSize; ++row) {
      const auto entry = term(row, window);
      x[row] = entry.x;
      y[row] = entry.y;
    }
    const typename Four::Entry terms{Quad::factor_of(x), Quad::factor_of(y)};
    if (window == top) {
      sum = Four::lift({terms.x * Quad::one(), terms.y * Quad::one()});
    } else {
      sum = Four::add_entry_hot(sum, terms);
    }
    sum = Four::doubled_hot(sum, kWidth);
  }
  // Only the last addition can meet a special case.
  sum.x.get_rows(x);
  sum.y.get_rows(y);
  sum.z.get_rows(z);
  for (int row = 0; row < Quad::kSize; ++row) {
    products[row] =
        multiples.restored(rows[row], G::add_any_entry({x[row], y[row], z[row]}, term(row, 0)));
  }
}

// The products of a lane's first rows, on the curves that gain by taking four at a time.
template <class G>
class QuadProducts {
 public:
  // `scalar(item)` gives a row's scalar.
  template <class Scalar>
  HG_INLINE void compute_var(const Multiples<G>& multiples, const Lane& lane,
                             const Scalar& scalar) {
    if constexpr (kFitsQuads) {
      const bool suits = fact<G::kLimbs>(kBaseField + kUseAdx) != 0 &&
                         fact<G::kLimbs>(kSplitBits) == 0 &&
                         G::scalar_bits() > Multiples<G>::kWidth;
      for (; suits && count_ + kFewestRows <= lane.count(); count_ += Quad::kSize) {
        Pack rows[Quad::kSize];
        Uint<G::kLimbs> k[Quad::kSize];
        for (int row = 0; row < Quad::kSize; ++row) {
          rows[row] = {count_ + row < lane.count() ? count_ + row : count_, lane.count()};
          k[row] = scalar(rows[row].index);
        }
        multiply_four_var(multiples, rows, k, &products_[count_]);
      }
    }
  }

  HG_INLINE bool has(const Pack& row) const { return kFitsQuads && row.index < count_; }
  HG_INLINE const typename G::Point& of(const Pack& row) const { return products_[row.index]; }

 private:
  static constexpr bool kFitsQuads = G::kLimbs == Quad::kLimbs;
  // Four lanes take about as long as this many rows one by one.
  static constexpr int kFewestRows = 3;
  static_assert(kRows % Quad::kSize == 0);

  typename G::Point products_[kFitsQuads ? kRows : 1];
  int count_ = 0;
};

}  // namespace hg
