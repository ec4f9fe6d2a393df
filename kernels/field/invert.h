// Inversion, shared by Montgomery's trick among a thread's rows and then across
// a GPU block.
#pragma once

#include "core/lane.h"
#include "field/divsteps.h"
#include "field/element.h"

#ifndef HG_HOST
#include "core/block.h"
#endif

namespace hg {

// 1/a, and 0 for 0.
template <class F>
HG_CALLED F invert(In<F> a) {
  const auto inverse =
      invert_by_divsteps(a.limbs, F::modulus(), F::bits(), static_cast<u32>(F::neg_inverse()));
  return F{inverse} * F::own(kInverseFix);
}

#ifdef HG_HOST

template <class F>
HG_INLINE F invert_together(const F& nonzero) {
  return invert<F>(nonzero);
}

#else

// One warp inverts for all: its 32 threads cost the same as one. Every thread
// must call this.
template <class F>
HG_CALLED F invert_together(In<F> nonzero) {
  HG_SHARED Limb values[F::kLimbs][HG_THREADS];
  const auto read = [&](u32 thread) {
    F value;
    HG_UNROLL
    for (int i = 0; i < F::kLimbs; ++i) {
      value.limbs.limb[i] = values[i][thread];
    }
    return value;
  };
  const auto write = [&](u32 thread, const F& value) {
    HG_UNROLL
    for (int i = 0; i < F::kLimbs; ++i) {
      values[i][thread] = value.limbs.limb[i];
    }
  };
  write(thread_index(), nonzero);
  sync_block();
  // Blocks choose different warps, which spreads the work over a
  // multiprocessor's schedulers.
  const u32 warps = block_threads() / kWarpThreads;
  if (thread_index() / kWarpThreads == block_index() % warps) {
    const u32 column = thread_index() % kWarpThreads;
    F before[kWarps];
    F running = read(column);
    HG_ROLLED
    for (u32 warp = 1; warp < warps; ++warp) {
      before[warp] = running;
      running = running * read(warp * kWarpThreads + column);
    }
    running = invert<F>(running);
    HG_ROLLED
    for (u32 warp = warps - 1; warp > 0; --warp) {
      const F value = read(warp * kWarpThreads + column);
      write(warp * kWarpThreads + column, running * before[warp]);
      running = running * value;
    }
    write(column, running);
  }
  sync_block();
  return read(thread_index());
}

#endif

// Extension fields overload this.
template <int N, int Field>
HG_INLINE Element<N, Field> invert_nonzero(const Element<N, Field>& value) {
  return invert_together<Element<N, Field>>(value);
}

// Inverts the first `count` values for three products each. A zero stays zero,
// and counts as one in the shared product, so that it cannot spoil its
// neighbours.
template <class F, int Capacity>
HG_INLINE void invert_all(F (&values)[Capacity], int count) {
  const auto nonzero = [](const F& value) { return select(value.is_zero(), F::one(), value); };
  F before[Capacity];
  F running = nonzero(values[0]);
  HG_ROLLED
  for (int i = 1; i < count; ++i) {
    before[i] = running;
    running = running * nonzero(values[i]);
  }
  running = invert_nonzero(running);
  HG_ROLLED
  for (int i = count - 1; i > 0; --i) {
    const F value = values[i];
    values[i] = select(value.is_zero(), F::zero(), running * before[i]);
    running = running * nonzero(value);
  }
  values[0] = select(values[0].is_zero(), F::zero(), running);
}

}  // namespace hg
