// The field Fp[i]/(i^2 + 1).
#pragma once

// How high in the tower reduction is put off: 0 nowhere, 1 in Fp2, 2 in Fp6 too. Threads that
// share a row always put it off to Fp6.
#ifndef HG_LAZINESS
#define HG_LAZINESS 2
#endif
#ifndef HG_INLINE_SUMS
#define HG_INLINE_SUMS false
#endif

#if HG_THREADS_PER_ROW == 8
#include "tower/crew.h"
#endif
#if HG_THREADS_PER_ROW >= 2
#include "tower/fp2_split.h"
#else
#include "tower/fp2_whole.h"
#endif

namespace hg {

// Every thread must call this.
template <int N>
HG_INLINE Fp2<N> invert_nonzero(const Fp2<N>& value) {
  return value.conjugate() * invert_nonzero(value.norm());
}

}  // namespace hg
