// Measures what a card's multipliers can do, since cards with one chip differ in it.
#pragma once

#include "core/block.h"

namespace hg {

template <class Number, class Step>
HG_INLINE u64 cycles_of(Number seed, Number& sink, const Step& step) {
  constexpr int kChains = 8;
  Number chains[kChains];
  HG_UNROLL
  for (int i = 0; i < kChains; ++i) {
    chains[i] = seed + static_cast<Number>(i);
  }
  sync_block();
  const i64 start = clock64();
  _Pragma("unroll 8") for (int round = 0; round < 256; ++round) {
    HG_UNROLL
    for (int i = 0; i < kChains; ++i) {
      chains[i] = step(chains[i]);
    }
  }
  HG_UNROLL
  for (int i = 0; i < kChains; ++i) {
    sink += chains[i];
  }
  sync_block();
  return static_cast<u64>(clock64() - start);
}

// One block takes a row. cells: the cycles of some wide integer multiply-adds, and of as many in
// double precision; room for their results, which keeps them from being optimised away.
HG_INLINE void time_multipliers(const Batch& batch, const Lane& /*lane*/) {
  const u32 factor = thread_index() + batch.flags;
  u64 integers = 0;
  double doubles = 0;
  const u64 cycles[] = {
      cycles_of<u64>(factor, integers,
                     [&](u64 x) { return u64{static_cast<u32>(x)} * factor + x; }),
      cycles_of<double>(factor, doubles, [&](double x) { return __fma_rn(x, 0.5, x); })};
  batch.cells[1].data[thread_index()] = static_cast<u8>(integers + (doubles > 1 ? 1 : 0));
  if (thread_index() < 2) {
    reinterpret_cast<u64*>(batch.cells[0].data)[thread_index()] = cycles[thread_index()];
  }
}

}  // namespace hg
