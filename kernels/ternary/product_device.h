// The GPU's polynomial products: three ways to lay the same comb over the threads of a warp.
// Pass r of the comb adds b × t^r once for each word of a, as bit r of that word says.
#pragma once

#include "core/block.h"
#include "ternary/planes.h"

namespace hg::ternary {

// Coefficients in the form that multiplies cheaply. A sign means nothing where there is a zero.
template <int Words>
struct Signed {
  Word nonzero[Words];
  Word negative[Words];
};

template <int Words>
HG_INLINE Signed<Words> signed_form(const Planes<Words>& value) {
  Signed<Words> result;
  HG_UNROLL
  for (int i = 0; i < Words; ++i) {
    result.nonzero[i] = value.plus[i] | value.minus[i];
    result.negative[i] = value.minus[i];
  }
  return result;
}

// value × t^places, for 0 to 31 places.
template <int Span, int Words>
HG_INLINE Signed<Span> raised(const Signed<Words>& value, u32 places) {
  const auto shifted = [places](const Word* words, int i) {
    const u64 pair = (u64{i < Words ? words[i] : 0} << kWordBits) | (i > 0 ? words[i - 1] : 0);
    return static_cast<Word>((pair << places) >> kWordBits);
  };
  Signed<Span> result;
  HG_UNROLL
  for (int i = 0; i < Span; ++i) {
    result.nonzero[i] = shifted(value.nonzero, i);
    result.negative[i] = shifted(value.negative, i);
  }
  return result;
}

// a × b + c, hidden from the optimiser, which would turn a product by 0 or ±1 back into logic.
HG_INLINE Word multiply_add(Word a, Word b, Word c) {
#ifdef HG_CUDA
  Word result;
  asm("mad.lo.u32 %0, %1, %2, %3;" : "=r"(result) : "r"(a), "r"(b), "r"(c));
  return result;
#else
  return a * b + c;
#endif
}

// Adds b, times the coefficient in the top bits of `nonzero` and `negative`, from word `first` on.
// The integer multiplier masks and negates b, which leaves the logic unit three gates a word.
template <int Words, int Span>
HG_INLINE void add_multiple(Planes<Words>& sum, int first, const Signed<Span>& b, Word nonzero,
                            Word negative) {
  const Word keep = nonzero >> (kWordBits - 1);
  const Word flip = static_cast<Word>(static_cast<i32>(negative) >> (kWordBits - 1));
  const Word sign = multiply_add(flip, 2, 1);
  HG_UNROLL
  for (int i = 0; i < Span; ++i) {
    sum.step(first + i, multiply_add(b.nonzero[i], keep, 0),
             multiply_add(b.negative[i], sign, flip));
  }
}

// The words of b × t^31.
HG_INLINE constexpr int span_of(int degree) { return words_for(degree + kWordBits - 1); }

// The words of a that need every pass. A top word of one coefficient needs only pass 0.
HG_INLINE constexpr int combed_words(int degree) { return words_for(degree - 1); }

// A thread for each pairing: it makes all 32 passes, in registers.
struct ThreadLayout {
  template <int Degree, int Words>
  static HG_INLINE void multiply(Planes<2 * Words>& product, const Planes<Words>& a,
                                 const Planes<Words>& b) {
    constexpr int kSpan = span_of(Degree);
    constexpr int kCombed = combed_words(Degree);
    Signed<Words> teeth = signed_form(a);
    Signed<kSpan> row = raised<kSpan>(signed_form(b), kWordBits - 1);
    product = {};
    if constexpr (kCombed < Words) {
      add_multiple(product, kCombed, signed_form(b), teeth.nonzero[kCombed] << (kWordBits - 1),
                   teeth.negative[kCombed] << (kWordBits - 1));
    }
    HG_ROLLED
    for (int pass = 0; pass < kWordBits; ++pass) {
      HG_UNROLL
      for (int word = 0; word < kCombed; ++word) {
        add_multiple(product, word, row, teeth.nonzero[word], teeth.negative[word]);
        teeth.nonzero[word] <<= 1;
        teeth.negative[word] <<= 1;
      }
      HG_UNROLL
      for (int i = 0; i < kSpan; ++i) {
        row.nonzero[i] = word_at(row.nonzero, kSpan, i * kWordBits + 1);
        row.negative[i] = word_at(row.negative, kSpan, i * kWordBits + 1);
      }
    }
  }
};

// A warp for each pairing: every thread holds the operands, makes one pass, and gets the sum.
struct WarpLayout {
  template <int Degree, int Words>
  static HG_INLINE void multiply(Planes<2 * Words>& product, const Planes<Words>& a,
                                 const Planes<Words>& b) {
    const u32 lane = thread_index() % kWarpThreads;
    const Signed<Words> teeth = signed_form(a);
    const auto row = raised<span_of(Degree)>(signed_form(b), lane);
    product = {};
    HG_UNROLL
    for (int word = 0; word < Words; ++word) {
      add_multiple(product, word, row, teeth.nonzero[word] << (kWordBits - 1 - lane),
                   teeth.negative[word] << (kWordBits - 1 - lane));
    }
    HG_ROLLED
    for (u32 distance = 1; distance < kWarpThreads; distance *= 2) {
      Planes<2 * Words> other = product;
      exchange(other.plus, lane ^ distance);
      exchange(other.minus, lane ^ distance);
      HG_UNROLL
      for (int i = 0; i < 2 * Words; ++i) {
        product.add(i, other.plus[i], other.minus[i]);
      }
    }
  }
};

// Bit-sliced across the 32 pairings of a block of one warp: a word holds one coefficient of each,
// and thread i works out coefficients i, i + 32 and so on of all 32 products.
struct SlicedLayout {
  template <int Degree, int Words>
  static HG_INLINE void multiply(Planes<2 * Words>& product, const Planes<Words>& a,
                                 const Planes<Words>& b) {
    static_assert(HG_THREADS == kWarpThreads || Degree == 0, "the slices belong to one warp");
    constexpr int kSpan = span_of(Degree);
    constexpr int kCombed = combed_words(Degree);
    // b has a word of zeros on each side, so that a pass can read past its ends.
    HG_SHARED Signed<kWordBits * Words> teeth;
    HG_SHARED Signed<kWordBits*(Words + 2)> row;
    const int lane = static_cast<int>(thread_index());

    Planes<2 * Words> slices;
    HG_UNROLL
    for (int i = 0; i < Words; ++i) {
      slices.plus[i] = a.plus[i];
      slices.minus[i] = a.minus[i];
      slices.plus[Words + i] = b.plus[i];
      slices.minus[Words + i] = b.minus[i];
    }
    transpose(slices);
    const Signed<2 * Words> operands = signed_form(slices);
    sync_block();
    HG_UNROLL
    for (int i = 0; i < Words + 2; ++i) {
      const int at = i * kWordBits + lane;
      const bool is_inside = i > 0 && i <= Words;
      row.nonzero[at] = is_inside ? operands.nonzero[Words + i - 1] : 0;
      row.negative[at] = is_inside ? operands.negative[Words + i - 1] : 0;
      if (i < Words) {
        teeth.nonzero[at] = operands.nonzero[i];
        teeth.negative[at] = operands.negative[i];
      }
    }
    sync_block();

    const auto add_word = [&](int word, int pass) {
      const int tooth = word * kWordBits + pass;
      HG_UNROLL
      for (int i = 0; i < kSpan; ++i) {
        const int at = (i + 1) * kWordBits + lane - pass;
        product.step(word + i, teeth.nonzero[tooth] & row.nonzero[at],
                     teeth.negative[tooth] ^ row.negative[at]);
      }
    };
    product = {};
    if constexpr (kCombed < Words) {
      add_word(kCombed, 0);
    }
    HG_ROLLED
    for (int pass = 0; pass < kWordBits; ++pass) {
      HG_UNROLL
      for (int word = 0; word < kCombed; ++word) {
        add_word(word, pass);
      }
    }
    transpose(product);
  }

  // In every word, swaps bit j of thread i with bit i of thread j.
  template <int Words>
  static HG_INLINE void transpose(Planes<Words>& value) {
    const u32 lane = thread_index();
    Word low = 0xffff;
    HG_ROLLED
    for (u32 distance = kWarpThreads / 2; distance > 0; distance /= 2, low ^= low << distance) {
      const bool is_upper = (lane & distance) != 0;
      const Word kept = is_upper ? ~low : low;
      const int turn = static_cast<int>(is_upper ? distance : kWordBits - distance);
      const auto merge = [&](Word own, Word other) {
        return (own & kept) | (straddle(other, other, turn) & ~kept);
      };
      Planes<Words> other = value;
      exchange(other.plus, lane ^ distance);
      exchange(other.minus, lane ^ distance);
      HG_UNROLL
      for (int i = 0; i < Words; ++i) {
        value.plus[i] = merge(value.plus[i], other.plus[i]);
        value.minus[i] = merge(value.minus[i], other.minus[i]);
      }
    }
  }
};

}  // namespace hg::ternary
