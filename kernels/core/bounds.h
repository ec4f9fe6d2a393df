// HG_BOUND(condition) states a bound that the arithmetic relies on. Debug builds and GPU emulation
// check it on every call, and stop at the first that fails. No other build has code for it.
// A condition on secret values must come through `declassify`.
#pragma once

#if defined(HG_CHECK_BOUNDS) || defined(HG_EMULATED)
#include <cassert>
#define HG_CHECKED 1
#define HG_BOUND(condition) assert(condition)
#else
#define HG_BOUND(condition)
#endif
