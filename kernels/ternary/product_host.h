// The CPU's polynomial product.
#pragma once

#include "ternary/planes.h"

namespace hg::ternary {

// A comb over four coefficients at a time. The table holds the multiples of b by polynomials of
// zeros and ones: a's plus plane picks one to add, and its minus plane one to subtract.
struct ThreadLayout {
  template <int Degree, int Words>
  static HG_INLINE void multiply(Planes<2 * Words>& product, const Planes<Words>& a,
                                 const Planes<Words>& b) {
    static_assert(Degree + 3 <= Words * kWordBits, "a multiple must fit the words of b");
    Planes<Words> table[16];
    table[0] = {};
    table[1] = b;
    for (int entry = 2; entry < 16; entry += 2) {
      table[entry] = table[entry / 2];
      shift_up<1>(table[entry]);
      table[entry + 1] = table[entry];
      HG_UNROLL
      for (int i = 0; i < Words; ++i) {
        table[entry + 1].add(i, b.plus[i], b.minus[i]);
      }
    }
    product = {};
    for (int shift = kWordBits - 4; shift >= 0; shift -= 4) {
      shift_up<4>(product);
      HG_UNROLL
      for (int word = 0; word < Words; ++word) {
        if (word * kWordBits + shift >= Degree) {
          break;
        }
        const Planes<Words>& added = table[(a.plus[word] >> shift) & 15];
        const Planes<Words>& taken = table[(a.minus[word] >> shift) & 15];
        HG_UNROLL
        for (int i = 0; i < Words; ++i) {
          product.add(word + i, added.plus[i], added.minus[i]);
          product.add(word + i, taken.minus[i], taken.plus[i]);
        }
      }
    }
  }

  template <int Places, int Words>
  static HG_INLINE void shift_up(Planes<Words>& value) {
    HG_UNROLL
    for (int i = Words - 1; i >= 0; --i) {
      value.plus[i] = word_at(value.plus, Words, i * kWordBits - Places);
      value.minus[i] = word_at(value.minus, Words, i * kWordBits - Places);
    }
  }
};

}  // namespace hg::ternary
