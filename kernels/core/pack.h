// The rows of a lane that go through the formulas as one value: eight in the CPU's AVX-512 build,
// which octet/pack.h defines, and otherwise one.
//
//   Many<T>      a T for each row
//   Packed<G>    the group G, over a field whose one element stands for all the rows
//   Unpacked<T>  one row's limbs of a packed value
#pragma once

#include "core/lane.h"
#include "field/element.h"

#ifdef HG_OCTETS
#include "octet/pack.h"
#else

namespace hg {

template <class T>
using Many = T;
template <class G>
using Packed = G;
template <class T>
using Unpacked = T;
template <int N>
using PackedElement = Element<N, kBaseField>;

template <class T, class Map>
HG_INLINE auto each(const T& values, const Map& map) {
  return map(values);
}

template <class T>
HG_INLINE T packed(const T& values) {
  return values;
}

struct Pack {
  static constexpr int kSize = 1;

  int index;
  int lane_rows;

  // What `get(item)` gives for each row.
  template <class Get>
  HG_INLINE auto collect(const Get& get) const {
    return get(index);
  }

  // The same, for a `get` that takes square roots. It must have no side effects.
  template <class Get>
  HG_INLINE auto collect_with_roots(const Get& get) const {
    return get(index);
  }

  // Calls `put(item, value)` for each row.
  template <class T, class Put>
  HG_INLINE void deal(const T& values, const Put& put) const {
    put(index, values);
  }

  // The same for a packed value, whose rows are each a T.
  template <class T, class Put>
  HG_INLINE void unpack(const T& value, const Put& put) const {
    put(index, value);
  }
};

}  // namespace hg

#endif

namespace hg {

constexpr int kPacks = kRows / Pack::kSize;

HG_INLINE int pack_count(const Lane& lane) {
  return (lane.count() + Pack::kSize - 1) / Pack::kSize;
}

template <class Visit>
HG_INLINE void for_each_pack(const Lane& lane, const Visit& visit) {
  HG_ROLLED
  for (int index = 0; index < pack_count(lane); ++index) {
    visit(Pack{index, lane.count()});
  }
}

}  // namespace hg
