// Integers to and from byte strings. Lengths are public, and at most the
// integer's size.
#pragma once

#include "limb/uint.h"

namespace hg {

HG_INLINE u32 swap_bytes(u32 word) {
#ifdef HG_CUDA
  return __byte_perm(word, 0, 0x0123);
#else
  return __builtin_bswap32(word);
#endif
}

HG_INLINE u64 swap_bytes(u64 word) {
  return u64{swap_bytes(static_cast<u32>(word))} << 32 | swap_bytes(static_cast<u32>(word >> 32));
}

// The bytes at the front of a big-endian string that do not fill a limb.
HG_INLINE Limb load_partial_limb(const u8* bytes, int length) {
  Limb partial = 0;
  HG_UNROLL
  for (int i = 0; i < kLimbBytes - 1; ++i) {
    if (i < length % kLimbBytes) {
      partial = partial << 8 | bytes[i];
    }
  }
  return partial;
}

#ifdef HG_HOST

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "big-endian hosts are not supported");

template <int N>
HG_CALLED Uint<N> load_big_endian(const u8* bytes, int length) {
  Uint<N> value{};
  const int whole = length / kLimbBytes;
  for (int i = 0; i < whole; ++i) {
    Limb word = 0;
    __builtin_memcpy(&word, &bytes[length - kLimbBytes * (i + 1)], kLimbBytes);
    value.limb[i] = __builtin_bswap64(word);
  }
  if (whole < N) {
    value.limb[whole] = load_partial_limb(bytes, length);
  }
  return value;
}

template <int N>
HG_CALLED void store_big_endian(u8* bytes, int length, const Uint<N>& value) {
  const int whole = length / kLimbBytes;
  for (int i = 0; i < whole; ++i) {
    const Limb word = __builtin_bswap64(value.limb[i]);
    __builtin_memcpy(&bytes[length - kLimbBytes * (i + 1)], &word, kLimbBytes);
  }
  for (int i = 0; i < length % kLimbBytes; ++i) {
    bytes[length % kLimbBytes - 1 - i] = static_cast<u8>(value.limb[whole] >> (8 * i));
  }
}

#else

// Cells lie at any address, and a byte access costs the GPU as much as a word,
// so these go through aligned words. Loads may touch the slack that the runtime
// leaves after each column.
template <int N>
HG_INLINE Uint<N> load_big_endian(const u8* bytes, int length) {
  const int skew = static_cast<int>(reinterpret_cast<u64>(bytes + length) & 3);
  const u32* end = reinterpret_cast<const u32*>(bytes + length - skew);
  const Limb partial = load_partial_limb(bytes, length);
  Uint<N> value;
  u32 later = *end;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    if (i < length / 4) {
      const u32 earlier = end[-1 - i];
      value.limb[i] = swap_bytes(funnel_right(earlier, later, 8 * skew));
      later = earlier;
    } else {
      value.limb[i] = i == length / 4 ? partial : 0;
    }
  }
  return value;
}

template <int N>
HG_INLINE void store_big_endian(u8* bytes, int length, const Uint<N>& value) {
  const int skew = static_cast<int>(reinterpret_cast<u64>(bytes + length) & 3);
  HG_UNROLL
  for (int i = 0; i < 3; ++i) {
    if (i < skew && i < length) {
      bytes[length - 1 - i] = static_cast<u8>(value.limb[0] >> (8 * i));
    }
  }
  const Uint<N> rest = shift_right(value, 8 * skew);
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    const int left = length - skew - 4 * i;
    if (length - 4 * i >= 7 || left >= 4) {
      *reinterpret_cast<u32*>(&bytes[left - 4]) = swap_bytes(rest.limb[i]);
    } else {
      HG_UNROLL
      for (int j = 0; j < 3; ++j) {
        if (j < left) {
          bytes[left - 1 - j] = static_cast<u8>(rest.limb[i] >> (8 * j));
        }
      }
    }
  }
}

#endif

template <int N>
HG_INLINE Uint<N> reverse_bytes(const Uint<N>& value) {
  Uint<N> reversed;
  HG_UNROLL
  for (int i = 0; i < N; ++i) {
    reversed.limb[i] = swap_bytes(value.limb[N - 1 - i]);
  }
  return reversed;
}

template <int N>
HG_INLINE Uint<N> load_little_endian(const u8* bytes) {
  return reverse_bytes(load_big_endian<N>(bytes, N * kLimbBytes));
}

template <int N>
HG_INLINE void store_little_endian(u8* bytes, const Uint<N>& value) {
  store_big_endian(bytes, N * kLimbBytes, reverse_bytes(value));
}

}  // namespace hg
