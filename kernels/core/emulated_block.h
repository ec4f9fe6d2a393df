// A GPU block on the host, for tests: each thread is a fibre, and a barrier
// passes the turn on.
#pragma once

#include <ucontext.h>

#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/batch.h"

#define HG_SHARED static thread_local

#define HG_KERNEL(...)                                                                    \
  extern "C" void run(const hg::Batch* batch) {                                           \
    hg::emulate_grid(*batch, [](const hg::Batch& b) { __VA_ARGS__(b, hg::lane_of(b)); }); \
  }

namespace hg {

struct EmulatedBlock {
  static constexpr size_t kStackBytes = size_t{256} << 10;

  ucontext_t scheduler;
  ucontext_t fibres[HG_THREADS];
  u32 exchanged[HG_THREADS][64];
  const Batch* batch;
  void (*kernel)(const Batch&);
  u32 threads;
  u32 blocks;
  u32 block;
  u32 thread;
  u32 finished;
  alignas(16) char stacks[HG_THREADS][kStackBytes];
};

static thread_local EmulatedBlock* running_block;

inline u32 thread_index() { return running_block->thread; }
inline u32 block_index() { return running_block->block; }
inline u32 block_threads() { return running_block->threads; }

inline void sync_block() {
  swapcontext(&running_block->fibres[thread_index()], &running_block->scheduler);
}

template <int Count>
inline void exchange(u32 (&words)[Count], u32 source) {
  static_assert(sizeof words <= sizeof running_block->exchanged[0]);
  std::memcpy(running_block->exchanged[thread_index()], words, sizeof words);
  sync_block();
  std::memcpy(words, running_block->exchanged[(thread_index() & ~31U) | (source & 31)],
              sizeof words);
  sync_block();
}

inline void run_fibre() {
  running_block->kernel(*running_block->batch);
  ++running_block->finished;
}

inline void start_fibre(EmulatedBlock& block, u32 thread) {
  ucontext_t& fibre = block.fibres[thread];
  getcontext(&fibre);
  fibre.uc_stack.ss_sp = block.stacks[thread];
  fibre.uc_stack.ss_size = EmulatedBlock::kStackBytes;
  fibre.uc_link = &block.scheduler;
  makecontext(&fibre, run_fibre, 0);
}

inline void emulate_grid(const Batch& batch, void (*kernel)(const Batch&)) {
  // NOLINTNEXTLINE(modernize-make-unique): that would zero every stack.
  const std::unique_ptr<EmulatedBlock> block(new EmulatedBlock);
  running_block = block.get();
  block->batch = &batch;
  block->kernel = kernel;
  // As on a card with two multiprocessors.
  const u32 wanted = batch.rows * HG_THREADS_PER_ROW;
  const bool is_small =
      HG_THREADS % 32 == 0 && HG_THREADS > 32 && HG_THREADS_PER_ROW <= 32 && wanted <= 64;
  block->threads = HG_THREADS;
  block->blocks = (batch.rows + kBlockRows - 1) / kBlockRows;
  if (is_small) {
    block->threads = 32;
    block->blocks = (wanted + 31) / 32;
  }
  for (block->block = 0; block->block < block->blocks; ++block->block) {
    for (u32 thread = 0; thread < block->threads; ++thread) {
      start_fibre(*block, thread);
    }
    for (block->finished = 0; block->finished == 0;) {
      for (block->thread = 0; block->thread < block->threads; ++block->thread) {
        swapcontext(&block->scheduler, &block->fibres[block->thread]);
      }
    }
    // A thread that left while others wait at a barrier would hang or corrupt a
    // real GPU.
    if (block->finished != block->threads) {
      std::abort();
    }
  }
  running_block = nullptr;
}

}  // namespace hg
