// GF(2^m) in a type-II optimal normal basis. With β of order p = 2m + 1, let γ_i = β^i + β^−i.
// In the reordered basis, bit i − 1 is the coefficient of γ_i. In the normal basis, bit m − 1 − i
// is that of γ_1^(2^i), which is γ_(2^i): one is a permutation of the other.
#pragma once

#include "binary/degree.h"
#include "small/conjugates.h"

namespace hg::binary {

HG_INLINE Word reversed(Word word) {
#ifdef HG_CUDA
  return __brev(word);
#else
  u64 bits = __builtin_bswap64(word);
  bits = ((bits >> 4) & 0x0f0f0f0f0f0f0f0fULL) | ((bits & 0x0f0f0f0f0f0f0f0fULL) << 4);
  bits = ((bits >> 2) & 0x3333333333333333ULL) | ((bits & 0x3333333333333333ULL) << 2);
  bits = ((bits >> 1) & 0x5555555555555555ULL) | ((bits & 0x5555555555555555ULL) << 1);
  return static_cast<Word>(bits >> (64 - kWordBits));
#endif
}

// Only the field's own words count, and in them the bits from m on are zero.
struct Element {
  Word words[kCapacity];
};

// NOLINTBEGIN(readability-convert-member-functions-to-static): the degree is data on the CPU.
class Field : public Degree {
 public:
  HG_INLINE explicit Field(const Batch& batch) : Degree(batch) {}

  // Reads a big-endian number, and says whether it is below 2^m.
  HG_INLINE bool read(Element& value, const u8* bytes) const {
    clear(value.words, words());
    HG_EACH_WORD
    for (int i = 0; i < length(); ++i) {
      value.words[8 * i / kWordBits] |= Word{bytes[length() - 1 - i]} << (8 * i % kWordBits);
    }
    return bytes[0] >> (bits() - 8 * (length() - 1)) == 0;
  }

  HG_INLINE void write(u8* bytes, const Element& value) const {
    HG_EACH_WORD
    for (int i = 0; i < length(); ++i) {
      bytes[length() - 1 - i] =
          static_cast<u8>(value.words[8 * i / kWordBits] >> (8 * i % kWordBits));
    }
  }

  HG_INLINE bool is_zero(const Element& value) const {
    Word any = 0;
    HG_EACH_WORD
    for (int i = 0; i < words(); ++i) {
      any |= value.words[i];
    }
    return any == 0;
  }

  // In either basis.
  HG_INLINE void add(Element& a, const Element& b) const {
    HG_EACH_WORD
    for (int i = 0; i < words(); ++i) {
      a.words[i] ^= b.words[i];
    }
  }

  // In the reordered basis. As γ_i γ_j = γ_(i+j) + γ_(i−j), the product is two polynomial products,
  // by b for the sums and by b reversed for the differences, folded by γ_−i = γ_(p−i) = γ_i.
  HG_INLINE void multiply(Element& a, const Element& b) const {
    Word sums[2 * kCapacity];
    Word differences[2 * kCapacity];
    Element factor;
    copy(factor.words, b.words, words());
    clear(differences, 2 * words());
    // One copy of the product's code fits the GPU's instruction cache, and two do not.
    HG_ROLLED
    for (int pass = 0; pass < 2; ++pass) {
      copy(sums, differences, 2 * words());
      clear(differences, 2 * words());
      add_product(differences, a.words, factor.words);
      HG_EACH_WORD
      for (int i = 0; i < words(); ++i) {
        factor.words[i] = reversed_word(b, i);
      }
    }
    const auto wide = [this](const Word* product, int first, int i) {
      return word_at(product, 2 * words(), first + i * kWordBits) & bits_below(bits(), i);
    };
    Element mirrored;
    HG_EACH_WORD
    for (int i = 0; i < words(); ++i) {
      mirrored.words[i] = wide(sums, bits() - 1, i) ^ wide(differences, -1, i);
    }
    HG_EACH_WORD
    for (int i = 0; i < words(); ++i) {
      a.words[i] = wide(sums, -1, i) ^ wide(differences, bits(), i) ^ reversed_word(mirrored, i);
    }
  }

  HG_CALLED void multiply_called(Element& a, const Element& b) const { multiply(a, b); }

  // In the normal basis, squaring is a rotation.
  HG_INLINE void square_normal(Element& value) const {
    const Word lowest = value.words[0] & 1;
    HG_EACH_WORD
    for (int i = 0; i < words(); ++i) {
      value.words[i] = word_at(value.words, words(), i * kWordBits + 1);
    }
    value.words[(bits() - 1) / kWordBits] |= lowest << ((bits() - 1) % kWordBits);
  }

  // In the reordered basis, n squarings move γ_i to γ_(i 2^n).
  HG_CALLED void square_reordered(Element& value, int times) const {
    int stride = 1;
    HG_ROLLED
    for (; times > 0; --times) {
      stride = folded(2 * stride);
    }
    int index = 0;
    permute(value, [&](int bit) {
      index += index + stride > 2 * bits() ? stride - (2 * bits() + 1) : stride;
      return Move{bit, folded(index) - 1};
    });
  }

  // In the reordered basis: a^(2^m − 2). Zero gives zero.
  HG_INLINE void invert(Element& element) const {
    Element square = element;
    square_reordered(square, 1);
    combine_conjugates(
        element, square, bits() - 1,
        [this](Element& a, const Element& b) { multiply_called(a, b); },
        [this](Element& a, int times) { square_reordered(a, times); });
  }

  template <bool ToReordered>
  HG_CALLED void convert(Element& value) const {
    int index = 1;
    permute(value, [&](int power) {
      const int normal = bits() - 1 - power;
      const int reordered = index - 1;
      index = folded(2 * index);
      return ToReordered ? Move{normal, reordered} : Move{reordered, normal};
    });
  }

 private:
  struct Move {
    int from;
    int to;
  };

  HG_INLINE int length() const { return (bits() + 7) / 8; }

  // The index from 1 to m of γ_index, for an index from 1 to 2m.
  HG_INLINE int folded(int index) const { return index > bits() ? 2 * bits() + 1 - index : index; }

  // Word i of the m bits in reverse order.
  HG_INLINE Word reversed_word(const Element& value, int i) const {
    const int first = bits() - (i + 1) * kWordBits;
    return first > -kWordBits ? reversed(word_at(value.words, words(), first)) : 0;
  }

  // Makes the moves that `next` gives for 0 to m − 1, in that order.
  template <class Next>
  HG_INLINE void permute(Element& value, Next next) const {
    Element moved;
    clear(moved.words, words());
    HG_ROLLED
    for (int i = 0; i < bits(); ++i) {
      const Move move = next(i);
      const auto to = static_cast<u32>(move.to);
      moved.words[to / kWordBits] |= Word{bit_at(value.words, move.from)} << (to % kWordBits);
    }
    copy(value.words, moved.words, words());
  }

  static HG_INLINE void clear(Word* words, int count) {
    HG_EACH_WORD
    for (int i = 0; i < count; ++i) {
      words[i] = 0;
    }
  }

  static HG_INLINE void copy(Word* to, const Word* from, int count) {
    HG_EACH_WORD
    for (int i = 0; i < count; ++i) {
      to[i] = from[i];
    }
  }
};
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace hg::binary
