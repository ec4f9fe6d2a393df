// How numbers and points are passed to functions that are not inlined.
#pragma once

#include "core/target.h"

namespace hg {

template <class T, bool ByValue>
struct Argument {
  using Type = const T&;
};
template <class T>
struct Argument<T, true> {
  using Type = const T;
};

// The GPU passes one number in registers. Points go by
// address, because NVRTC 13.0 miscompiles some calls that pass them by value.
#ifdef HG_HOST
template <class T>
using In = const T&;
#else
template <class T>
using In = typename Argument<T, sizeof(T) <= HG_NUMBER_BYTES>::Type;
#endif

}  // namespace hg
