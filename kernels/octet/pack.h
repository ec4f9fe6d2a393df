// Packs of eight rows. core/pack.h says what each name is for.
#pragma once

#include <type_traits>

#include "octet/field.h"
#include "octet/roots.h"

namespace hg {

template <class T>
using Many = Eight<T>;
template <class G>
using Packed = typename G::template Over<Octet>;
template <int N>
using PackedElement = std::enable_if_t<N == Octet::kLimbs, Octet>;

template <class T>
constexpr u32 kNumbersIn = sizeof(T) / sizeof(Octet);  // NOLINT(bugprone-sizeof-expression)

// Points and tower elements are nothing but numbers of the base field, so they convert one by one.
template <class T>
struct Unpacked {
  Octet::Single numbers[kNumbersIn<T>];
};

template <class T, class Row>
HG_INLINE T packed(const Eight<Row>& values) {
  static_assert(sizeof(Row) == sizeof(Unpacked<T>));
  T value;
  for (u32 i = 0; i < kNumbersIn<T>; ++i) {
    reinterpret_cast<Octet*>(&value)[i] = Octet::of(each(
        values, [i](const Row& row) { return reinterpret_cast<const Octet::Single*>(&row)[i]; }));
  }
  return value;
}

// Reads every entry and keeps each row's own under a mask.
template <class Entry>
HG_CALLED Entry scan(const Entry* table, u32 entries, const Eight<u32>& indices) {
  const Lanes wanted = lanes_of(indices);
  Entry chosen = table[0];
  for (u32 i = 1; i < entries; ++i) {
    chosen = select(are_equal(wanted, Lanes{} + i), table[i], chosen);
  }
  return chosen;
}

struct Pack {
  static constexpr int kSize = kLanes;

  int index;
  int lane_rows;

  // A pack that is not full repeats its first row.
  template <class Get>
  HG_INLINE auto collect(const Get& get) const {
    Eight<decltype(get(0))> values;
    for (int row = 0; row < kSize; ++row) {
      values.rows[row] = row < rows() ? get(first() + row) : values.rows[0];
    }
    return values;
  }

  template <class Get>
  HG_INLINE auto collect_with_roots(const Get& get) const {
    SharedRoots roots;
    const auto pass = [&]() HG_CALLED {
      return collect([&](int item) {
        roots.turn_to(item - first());
        return get(item);
      });
    };
    const auto values = pass();
    return roots.compute() ? pass() : values;
  }

  template <class T, class Put>
  HG_INLINE void deal(const Eight<T>& values, const Put& put) const {
    for (int row = 0; row < rows(); ++row) {
      put(first() + row, values.rows[row]);
    }
  }

  template <class Put>
  HG_INLINE void deal(const Masks& masks, const Put& put) const {
    for (int row = 0; row < rows(); ++row) {
      put(first() + row, static_cast<Mask>(masks.bits[row]));
    }
  }

  template <class Row, class T, class Put>
  HG_INLINE void unpack(const T& value, const Put& put) const {
    static_assert(sizeof(Row) == sizeof(Unpacked<T>));
    Eight<Row> values;
    for (u32 i = 0; i < kNumbersIn<T>; ++i) {
      const auto numbers = reinterpret_cast<const Octet*>(&value)[i].elements();
      for (int row = 0; row < kSize; ++row) {
        reinterpret_cast<Octet::Single*>(&values.rows[row])[i] = numbers.rows[row];
      }
    }
    deal(values, put);
  }

 private:
  HG_INLINE int first() const { return index * kSize; }
  HG_INLINE int rows() const { return lane_rows - first() < kSize ? lane_rows - first() : kSize; }
};

}  // namespace hg
