// Products on the GPU. IMAD.WIDE adds into an aligned pair of registers, so
// products at even and odd positions go to two separate sums, each a single
// carry chain, and meet at the end.
#pragma once

#include "limb/uint.h"

namespace hg {

template <int N>
struct SplitSum {
  Uint<2 * N> by_parity[2];

  // Adds a[j] * b at position row + j, for j = first, first + 2, and so on.
  // Rows come in rising order, so the two sums together stay below position row + N + 1: the chain
  // ends with no carry, and the next can continue it. That keeps the assembler from opening more
  // chains than it has predicate registers for.
  HG_INLINE void add_alternate(Chain& chain, const Uint<N>& a, Limb b, int row, int first) {
    Uint<2 * N>& sum = by_parity[(row + first) & 1];
    HG_UNROLL
    for (int j = 0; j < N; ++j) {
      if (j >= first && (j - first) % 2 == 0) {
        chain.multiply_add(sum.limb[row + j], sum.limb[row + j + 1], a.limb[j], b);
      }
    }
    if (first < N && (N - first) % 2 == 0) {
      // In the other sum the carry joins a limb that exists, and this sum's next pair stays zero.
      Limb& top = by_parity[~(row + first) & 1].limb[row + N];
      top = chain.add(top, 0);
    }
  }

  // Adds a[j] * b at position row + j, for every j from `first` on.
  HG_INLINE void add_row(Chain& chain, const Uint<N>& a, Limb b, int row, int first) {
    const int with_top = (N - 1 - first) & 1;

    add_alternate(chain, a, b, row, first + with_top);
    chain = Chain{};
    add_alternate(chain, a, b, row, first + 1 - with_top);
  }

  // The first row lands on zeros, so it needs no carries.
  HG_INLINE SplitSum(const Uint<N>& a, Limb b, int first) : by_parity{} {
    HG_UNROLL
    for (int j = 0; j < N; ++j) {
      if (j >= first) {
        const u64 product = u64{a.limb[j]} * b;
        by_parity[j & 1].limb[j] = static_cast<Limb>(product);
        by_parity[j & 1].limb[j + 1] = static_cast<Limb>(product >> 32);
      }
    }
  }

  HG_INLINE explicit SplitSum(const Uint<N>& start) : by_parity{slice<0, 2 * N>(start), {}} {}

  // The odd sum has nothing at position 0.
  HG_INLINE Uint<2 * N> total() const {
    Uint<2 * N> sum = by_parity[0];
    Chain chain;
    HG_UNROLL
    for (int i = 1; i < 2 * N; ++i) {
      sum.limb[i] = chain.add(sum.limb[i], by_parity[1].limb[i]);
    }
    return sum;
  }
};

template <int N>
HG_INLINE Uint<2 * N> product(const Uint<N>& a, const Uint<N>& b) {
  SplitSum<N> sum(a, b.limb[0], 0);
  Chain chain;
  HG_UNROLL
  for (int row = 1; row < N; ++row) {
    sum.add_row(chain, a, b.limb[row], row, 0);
  }
  return sum.total();
}

// scanned[0] * whole[0] + scanned[1] * whole[1]. The `whole` factors must add up to less than
// 2^(32N).
template <int N>
HG_INLINE Uint<2 * N> two_products(const Uint<N> (&scanned)[2], const Uint<N> (&whole)[2]) {
  SplitSum<N> sum(whole[0], scanned[0].limb[0], 0);
  Chain chain;
  HG_UNROLL
  for (int step = 1; step < 2 * N; ++step) {
    sum.add_row(chain, whole[step % 2], scanned[step % 2].limb[step / 2], step / 2, 0);
  }
  return sum.total();
}

// N(N + 1)/2 limb products: those off the diagonal once, doubled.
template <int N>
HG_INLINE Uint<2 * N> square(const Uint<N>& a) {
  SplitSum<N> sum(a, a.limb[0], 1);
  Chain rows;
  HG_UNROLL
  for (int row = 1; row < N - 1; ++row) {
    sum.add_row(rows, a, a.limb[row], row, row + 1);
  }
  // The even sum starts at position 2, and the total stays below position 2N - 1.
  Uint<2 * N - 3> merged = slice<2, 2 * N - 3>(sum.by_parity[0]);
  add_to(merged, slice<2, 2 * N - 3>(sum.by_parity[1]));
  Uint<2 * N> shifted_half = slice<-3, 2 * N>(merged);
  shifted_half.limb[2] = sum.by_parity[1].limb[1];
  Uint<2 * N> result = shift_right(shifted_half, kLimbBits - 1);
  // In the chain, the assembler would split this product, and repeat its low half for each use.
  const u64 lowest = u64{a.limb[0]} * a.limb[0];
  Chain chain;
  result.limb[0] = static_cast<Limb>(lowest);
  result.limb[1] = chain.add(result.limb[1], static_cast<Limb>(lowest >> 32));
  HG_UNROLL
  for (int i = 1; i < N; ++i) {
    chain.multiply_add(result.limb[2 * i], result.limb[2 * i + 1], a.limb[i], a.limb[i]);
  }
  return result;
}

// sum += a * b. Returns the limb that overflows.
template <int N>
HG_INLINE Limb add_multiple(Uint<N>& sum, const Uint<N>& a, Limb b) {
  SplitSum<N> split(sum);
  Chain chain;
  split.add_row(chain, a, b, 0, 0);
  const Uint<2 * N> total = split.total();
  sum = slice<0, N>(total);
  return total.limb[N];
}

// Montgomery's reduction, a row at a time. Before each row is cleared, `add_terms(row, add_row)`
// may add products to it. `neg_inverse` is -1/m mod 2^32.
template <int N, class AddTerms>
HG_INLINE Uint<N> reduce_rows(SplitSum<N> sum, const Uint<N>& m, Limb neg_inverse,
                              const AddTerms& add_terms) {
  HG_UNROLL
  for (int row = 0; row < N; ++row) {
    Limb& lowest = sum.by_parity[row & 1].limb[row];
    Chain chain;
    if (row > 0) {
      lowest = chain.add(lowest, sum.by_parity[~row & 1].limb[row]);
    }
    const auto add_row = [&](const Uint<N>& a, Limb b) {
      sum.add_alternate(chain, a, b, row, 1);
      chain = Chain{};
      sum.add_alternate(chain, a, b, row, 0);
      chain = Chain{};
    };
    add_terms(row, add_row);
    add_row(m, lowest * neg_inverse);
  }
  Uint<N> result = slice<N, N>(sum.by_parity[0]);
  add_to(result, slice<N, N>(sum.by_parity[1]));
  return result;
}

// low / 2^(32N) mod m, as a value of at most m.
template <int N>
HG_INLINE Uint<N> divide_by_radix(const Uint<N>& low, const Uint<N>& m, Limb neg_inverse) {
  return reduce_rows(SplitSum<N>(low), m, neg_inverse, [](int, const auto&) {});
}

// The sum of scanned[i] * whole[i], over 2^(32N), mod m. Reducing row by row spares the merges that
// separate products need. The `whole` factors and m must add up to less than 2^(32N); the result is
// below m + sum / 2^(32N).
template <int N, int Terms>
HG_INLINE Uint<N> montgomery_sum(const Uint<N> (&scanned)[Terms], const Uint<N> (&whole)[Terms],
                                 const Uint<N>& m, Limb neg_inverse) {
  const auto add_terms = [&](int row, const auto& add_row) {
    HG_UNROLL
    for (int i = row == 0 ? 1 : 0; i < Terms; ++i) {
      add_row(whole[i], scanned[i].limb[row]);
    }
  };
  return reduce_rows(SplitSum<N>(whole[0], scanned[0].limb[0], 0), m, neg_inverse, add_terms);
}

}  // namespace hg
