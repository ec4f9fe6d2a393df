// The steps on XOR shares, on one CPU thread.
#include "share/words.h"

namespace hg::share {
namespace {

// Rows are taken this many words at a time, so that a level's results are still in the cache when
// the next reads them.
constexpr u64 kTileWords = 128;

void copy(const Copy work) {
  const u64 words = words_of_row(work);
  for (u64 outer = 0; outer < work.outer; ++outer) {
    for (u64 row = 0; row < work.rows; ++row) {
      copy_words(work, outer, row, 0, words);
    }
  }
}

void open(const Levels work) {
  const Layout layout(work);
  for (u64 gate = 0; layout.whole > 0 && gate < layout.gates; ++gate) {
    open_words(work, layout, gate, 0, layout.whole);
  }
  for (u64 word = 0; 64 * word < layout.gates * layout.tail; ++word) {
    open_tails(work, layout, word);
  }
}

void advance(const Levels work) {
  const Layout layout(work);
  for (u64 first = 0; first < layout.stride; first += kTileWords) {
    const u64 last = least(first + kTileWords, layout.stride);
    const Gate* gates = work.gates;
    for (u64 index = 0; index < work.level_count; ++index) {
      const Level level = work.levels[index];
      for (u64 gate = 0; gate < level.gates; ++gate) {
        if (level.is_and != 0) {
          and_words(work, layout, gate, first, last);
        } else {
          xor_words(work.slots, layout.stride, gates[gate], first, last);
        }
      }
      gates += level.gates;
    }
  }
}

}  // namespace
}  // namespace hg::share

extern "C" void hg_share_host(const hg::share::Work* work) {
  using hg::share::Kind;
  if (work->kind == Kind::kCopy) {
    hg::share::copy(work->copy);
  } else if (work->kind == Kind::kOpen) {
    hg::share::open(work->levels);
  } else {
    hg::share::advance(work->levels);
  }
}
