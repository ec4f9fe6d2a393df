// The cells that one stage of a pairing leaves for the next, which hold limbs as they are.
#pragma once

#include "tower/fp2.h"

namespace hg {

// The GPU's cells are aligned.
template <class T>
HG_INLINE T load_limbs(const u8* bytes, int index = 0) {
#ifdef HG_HOST
  T value;
  __builtin_memcpy(static_cast<void*>(&value), bytes + index * sizeof(T), sizeof(T));
  return value;
#else
  return reinterpret_cast<const T*>(bytes)[index];
#endif
}

template <class T>
HG_INLINE void store_limbs(u8* bytes, int index, const T& value) {
#ifdef HG_HOST
  __builtin_memcpy(bytes + index * sizeof(T), &value, sizeof(T));
#else
  reinterpret_cast<T*>(bytes)[index] = value;
#endif
}

// Value number `index` of each row's cell.
template <class T>
HG_INLINE T load_packed(const Cells& cells, const Lane& lane, const Pack& pack, int index = 0) {
  return packed<T>(pack.collect(
      [&](int item) { return load_limbs<Unpacked<T>>(cells.at(lane.row(item)), index); }));
}

// For a T that is made of elements of Fp2, Stored is one row's limbs of it.
#if HG_THREADS_PER_ROW >= 2

template <int N, class T>
struct Stored {
  static constexpr int kElements = sizeof(T) / sizeof(Fp2<N>);

  Fp2<N> parts[kElements][2];
};

template <int N, class T>
HG_INLINE T load_tower(const Cells& cells, const Lane& lane, const Pack& pack, int index = 0) {
  const auto& stored = reinterpret_cast<const Stored<N, T>*>(cells.at(lane.row(pack.index)))[index];
  union {
    Fp2<N> elements[Stored<N, T>::kElements];
    T value;
  } own;
  HG_ROLLED
  for (int i = 0; i < Stored<N, T>::kElements; ++i) {
    own.elements[i] = stored.parts[i][thread_index() % 2];
  }
  return own.value;
}

// Both threads put the same.
template <int N, class T, class Put>
HG_INLINE void unpack_tower(const Pack& pack, const T& value, const Put& put) {
  const union {
    T value;
    Fp2<N> elements[Stored<N, T>::kElements];
  } own{value};
  Stored<N, T> stored;
  HG_ROLLED
  for (int i = 0; i < Stored<N, T>::kElements; ++i) {
    stored.parts[i][thread_index() % 2] = own.elements[i];
    stored.parts[i][1 - thread_index() % 2] = {{from_partner(own.elements[i].own.limbs)}};
  }
  put(pack.index, stored);
}

#else

template <int N, class T>
using Stored = Unpacked<T>;

template <int N, class T>
HG_INLINE T load_tower(const Cells& cells, const Lane& lane, const Pack& pack, int index = 0) {
  return load_packed<T>(cells, lane, pack, index);
}

template <int N, class T, class Put>
HG_INLINE void unpack_tower(const Pack& pack, const T& value, const Put& put) {
  pack.unpack<Unpacked<T>>(value, put);
}

#endif

}  // namespace hg
