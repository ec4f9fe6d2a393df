// Half gates (Zahur, Rosulek and Evans, 2015), hashed as by Guo, Katz, Wang, Weng and Yu (2020):
//
//   H(x, i) = AES(salt ^ i, sigma(x)) ^ sigma(x), where sigma(high, low) = (high ^ low, high).
//
// Gate number n has the tweaks 2n and 2n + 1. `Labels` holds one label or a vector of them, and
// has `^`, `sigma` and `if_odd`. `aes.encrypt(keys, blocks)` encrypts each row under its own key.
#pragma once

#include "core/target.h"

namespace hg::garble {

template <class Aes, class Labels, int Count>
HG_INLINE void hash(const Aes& aes, const Labels (&keys)[2], Labels (&blocks)[2][Count]) {
  Labels masks[2][Count];
  HG_UNROLL
  for (int i = 0; i < 2 * Count; ++i) {
    blocks[i % 2][i / 2] = masks[i % 2][i / 2] = sigma(blocks[i % 2][i / 2]);
  }
  aes.encrypt(keys, blocks);
  HG_UNROLL
  for (int i = 0; i < 2 * Count; ++i) {
    blocks[i % 2][i / 2] = blocks[i % 2][i / 2] ^ masks[i % 2][i / 2];
  }
}

// Takes and gives the labels of zero.
template <class Aes, class Labels>
HG_INLINE Labels garble_and(const Aes& aes, const Labels (&keys)[2], const Labels& delta,
                            const Labels& a, const Labels& b, Labels (&table)[2]) {
  Labels h[2][2] = {{a, a ^ delta}, {b, b ^ delta}};
  hash(aes, keys, h);
  const Labels spread = h[1][0] ^ h[1][1];
  table[0] = h[0][0] ^ h[0][1] ^ if_odd(b, delta);
  table[1] = spread ^ a;
  return h[0][0] ^ if_odd(a, table[0]) ^ h[1][0] ^ if_odd(b, spread);
}

// Takes and gives active labels.
template <class Aes, class Labels>
HG_INLINE Labels evaluate_and(const Aes& aes, const Labels (&keys)[2], const Labels& a,
                              const Labels& b, const Labels (&table)[2]) {
  Labels h[2][1] = {{a}, {b}};
  hash(aes, keys, h);
  return h[0][0] ^ if_odd(a, table[0]) ^ h[1][0] ^ if_odd(b, table[1] ^ a);
}

}  // namespace hg::garble
