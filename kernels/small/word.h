// Bit vectors in machine words, which the fields of characteristic 2 and 3 are made of.
#pragma once

#include "core/target.h"

namespace hg {

#ifdef HG_HOST
using Word = u64;
#else
using Word = u32;
#endif

constexpr int kWordBits = 8 * sizeof(Word);

HG_INLINE constexpr int words_for(int bits) { return (bits + kWordBits - 1) / kWordBits; }

// The word that starts `shift` bits into the pair, for a shift below the word size.
HG_INLINE Word straddle(Word low, Word high, int shift) {
#ifdef HG_CUDA
  return __funnelshift_r(low, high, shift);
#else
  return (low >> shift) | ((high << 1) << (kWordBits - 1 - shift));
#endif
}

// The word that starts at bit `first` of `count` words, with zeros on both sides of them.
// `first` is at least minus the word size.
HG_INLINE Word word_at(const Word* words, int count, int first) {
  const int index = (first + kWordBits) / kWordBits - 1;
  const Word low = index >= 0 && index < count ? words[index] : 0;
  const Word high = index + 1 < count ? words[index + 1] : 0;
  return straddle(low, high, (first + kWordBits) % kWordBits);
}

HG_INLINE u32 bit_at(const Word* words, int index) {
  return static_cast<u32>(words[index / kWordBits] >> (index % kWordBits)) & 1;
}

// The bits of word `index` that lie below bit `end` of the vector.
HG_INLINE constexpr Word bits_below(int end, int index) {
  const int count = end - index * kWordBits;
  if (count <= 0) {
    return 0;
  }
  return count >= kWordBits ? ~Word{0} : (Word{1} << count) - 1;
}

}  // namespace hg
