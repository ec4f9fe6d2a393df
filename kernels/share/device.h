// The steps on XOR shares, on a GPU. A thread takes one word. Between exchanges, a block takes
// some words of every row through all the levels.
#pragma once

#include "core/items.h"
#include "share/words.h"

namespace hg::share {

// Mirrors `TILE_WORDS`.
constexpr u64 kTileWords = 16;

HG_INLINE void copy_item(const Copy& copy, u64 item) {
  const u64 words = words_of_row(copy);
  const u64 row = item / words;
  if (row < copy.outer * copy.rows) {
    copy_words(copy, row / copy.rows, row % copy.rows, item - row * words, item - row * words + 1);
  }
}

HG_INLINE void open_item(const Levels& work, u64 item) {
  const Layout layout(work);
  if (item < layout.gates * layout.whole) {
    const u64 word = item % layout.whole;
    open_words(work, layout, item / layout.whole, word, word + 1);
  } else if (item < work.plane_words) {
    open_tails(work, layout, item - layout.gates * layout.whole);
  }
}

HG_INLINE void advance_tile(const Levels& work, u64 first) {
  const Layout layout(work);
  const auto width = static_cast<u32>(least(kTileWords, layout.stride - first));
  const Gate* gates = work.gates;
  for (u64 index = 0; index < work.level_count; ++index) {
    const Level level = work.levels[index];
    each_item(level.gates * width, [&](u32 item, u32) {
      const u64 word = first + item % width;
      if (level.is_and != 0) {
        and_words(work, layout, item / width, word, word + 1);
      } else {
        xor_words(work.slots, layout.stride, gates[item / width], word, word + 1);
      }
    });
    gates += level.gates;
  }
}

HG_INLINE void run_block(const Work& work, u64 block) {
  if (work.kind == Kind::kAdvance) {
    advance_tile(work.levels, block * kTileWords);
    return;
  }
  each_item(HG_THREADS, [&](u32 item, u32) {
    if (work.kind == Kind::kCopy) {
      copy_item(work.copy, block * HG_THREADS + item);
    } else {
      open_item(work.levels, block * HG_THREADS + item);
    }
  });
}

#ifdef HG_CUDA
extern "C" __global__ void __launch_bounds__(HG_THREADS) run(const __grid_constant__ Work work) {
  run_block(work, blockIdx.x);
}
#endif

}  // namespace hg::share
