// Small steps that the hashes share.
#pragma once

#include "limb/bytes.h"

namespace hg {

template <class Word>
HG_INLINE Word rotate_right(Word x, int bits) {
  constexpr int kBits = 8 * sizeof(Word);
  return x >> (bits & (kBits - 1)) | x << (-bits & (kBits - 1));
}

template <class Word>
HG_INLINE Word rotate_left(Word x, int bits) {
  return rotate_right(x, -bits);
}

template <class Word>
HG_INLINE Word majority(Word a, Word b, Word c) {
  return (a & b) ^ (c & (a ^ b));
}

HG_INLINE void copy_bytes(u8* to, const u8* from, u32 length) {
#ifdef HG_HOST
  __builtin_memcpy(to, from, length);
#else
  u32 done = 0;
  if (((reinterpret_cast<u64>(to) | reinterpret_cast<u64>(from)) & 3) == 0) {
    for (; done + 4 <= length; done += 4) {
      *reinterpret_cast<u32*>(&to[done]) = *reinterpret_cast<const u32*>(&from[done]);
    }
  }
  for (; done < length; ++done) {
    to[done] = from[done];
  }
#endif
}

}  // namespace hg
