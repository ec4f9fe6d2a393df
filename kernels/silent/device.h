// Silent OT on a GPU. A block grows one tree, level by level, and then encodes its leaves.
#pragma once

#include "aes/device.h"
#include "core/items.h"
#include "silent/work.h"

namespace hg::silent {

// Mirrors `SCRATCH_LABELS`.
constexpr u32 kScratchLabels = (1U << kMostDepth) + 16;

template <int Count>
HG_INLINE void encrypt(const AesRounds& aes, const RoundKeys& keys, Label (&blocks)[Count]) {
  HG_UNROLL
  for (Label& block : blocks) {
    block = block ^ keys.rounds[0];
  }
  HG_UNROLL
  for (int round = 1; round <= 10; ++round) {
    HG_UNROLL
    for (Label& block : blocks) {
      block = round < 10 ? aes.apply<false>(block, keys.rounds[round])
                         : aes.apply<true>(block, keys.rounds[round]);
    }
  }
}

HG_INLINE Label hash(const AesRounds& aes, const RoundKeys& keys, const Label& x) {
  Label blocks[1] = {sigma(x)};
  encrypt(aes, keys, blocks);
  return blocks[0] ^ sigma(x);
}

HG_INLINE Label counter(u64 number) {
  return {{static_cast<u32>(number), static_cast<u32>(number >> 32), 0, 0}};
}

// Adds the whole block's `part`s to `sum`, and waits for them.
HG_INLINE void add_up(Label* sum, Label part) {
#ifdef HG_CUDA
  HG_UNROLL
  for (int i = 0; i < 4; ++i) {
    HG_UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
      part.words[i] ^= __shfl_xor_sync(~0U, part.words[i], distance);
    }
    if (threadIdx.x % 32 == 0) {
      atomicXor(&sum->words[i], part.words[i]);
    }
  }
  __syncthreads();
#else
  *sum = *sum ^ part;
#endif
}

// Every thread of a warp must call it, for 32 rows in order.
HG_INLINE void set_bit(u32* plane, u64 row, u32 bit) {
#ifdef HG_CUDA
  const u32 bits = __ballot_sync(~0U, (bit & 1) != 0);
  if (row % 32 == 0) {
    plane[row / 32] = bits;
  }
#else
  plane[row / 32] = (plane[row / 32] & ~(1U << row % 32)) | (bit & 1) << row % 32;
#endif
}

// Passes the first-level cache by, which sees no atomics and is too small for the table.
HG_INLINE Label read_uncached(const Label* place) {
#ifdef HG_CUDA
  const uint4 words = __ldcg(reinterpret_cast<const uint4*>(place));
  return {{words.x, words.y, words.z, words.w}};
#else
  return *place;
#endif
}

// The receiver's path to its hole, and what mends the two children that the path last had.
struct Path {
  u32 place = 0;
  Label mend = {};

  HG_INLINE Label mended(const Label& node, u32 index, u32 parents) const {
    const u32 is_child = static_cast<u32>(((index ^ place) & (parents - 1)) == 0);
    return node ^ if_odd({{is_child, 0, 0, 0}}, mend);
  }
};

HG_INLINE Path grow_tree(const Work& work, const u32* tables, u64 tree, Label* nodes) {
  Label* message = work.message + tree * work.depth;
  Label* sums = nodes + (1U << kMostDepth);
  each_item(work.depth, [&](u32 level, u32) {
    sums[level] = level == 0 && work.is_sender != 0 ? message[0] : Label{};
    if (level == 0) {
      nodes[0] = sums[0];
      nodes[1] = sums[0] ^ work.delta;
    }
  });
  Path path;
  HG_ROLLED
  for (u32 level = 0; level < work.depth; ++level) {
    const u32 count = 1U << level;
    if (level > 0) {
      Label part = {};
      each_item(count, [&](u32 index, u32 thread) {
        const Label parent = path.mended(nodes[index], index, count / 2);
        const Label left = hash(AesRounds(tables, thread), work.tree_key, parent);
        nodes[index] = left;
        nodes[index + count] = left ^ parent;
        part = part ^ left;
      });
      add_up(sums + level, part);
    }
    if (work.is_sender == 0) {
      const Label mask = work.masks[tree * work.depth + level];
      path.mend = read_uncached(sums + level) ^ mask ^ message[level];
      path.place |= (~mask.words[0] & 1) << level;
    }
  }
  each_item(work.is_sender * work.depth, [&](u32 level, u32) {
    message[level] = read_uncached(sums + level) ^ work.masks[tree * work.depth + level];
  });
  return path;
}

HG_INLINE void run_block(const Work& work, u32* tables, u32 tree) {
  each_item(kTableWords, [&](u32 index, u32) { tables[index] = table_word(index); });
  Label* nodes = work.scratch + u64{tree} * kScratchLabels;
  const Path path = grow_tree(work, tables, tree, nodes);
  each_item(1U << work.depth, [&](u32 leaf, u32 thread) {
    const AesRounds aes(tables, thread);
    const u64 row = (u64{tree} << work.depth) + leaf;
    Label places[2] = {counter(2 * (work.first_row + row)),
                       counter(2 * (work.first_row + row) + 1)};
    encrypt(aes, work.code_key, places);
    Label label = path.mended(nodes[leaf], leaf, 1U << (work.depth - 1));
    label.words[0] =
        (label.words[0] & ~1U) | (static_cast<u32>(leaf == path.place) & ~work.is_sender);
    HG_UNROLL
    for (u32 place = 0; place < 2 * kBlockPlaces; ++place) {
      const u32(&words)[4] = places[place / kBlockPlaces].words;
      const u64 low = u64{words[1]} << 32 | words[0];
      const u64 high = u64{words[3]} << 32 | words[2];
      label = label ^ read_uncached(entry(work, low, high, place % kBlockPlaces));
    }
    if (work.labels != nullptr) {
      work.labels[row] = label;
      return;
    }
    const Label tweaked = label ^ counter(work.first_row + row);
    const u32 hashed = hash(aes, work.hash_key, tweaked).words[0];
    u32 first = label.words[0];
    if (work.is_sender != 0) {
      first = hashed ^ hash(aes, work.hash_key, tweaked ^ work.delta).words[0];
    }
    set_bit(work.planes[0], row, first);
    set_bit(work.planes[1], row, hashed);
  });
}

#ifdef HG_CUDA
extern "C" __global__ void __launch_bounds__(HG_THREADS, HG_BLOCKS)
    run(const __grid_constant__ Work work) {
  extern __shared__ u32 tables[];
  run_block(work, tables, blockIdx.x);
}
#endif

}  // namespace hg::silent
