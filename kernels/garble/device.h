// Garbles and evaluates on a GPU. A block takes one group of lanes at a time, and its threads
// share out the gates and lanes of each level.
#pragma once

#include "core/items.h"
#include "garble/aes_device.h"
#include "garble/half_gates.h"

namespace hg::garble {

// Tables are used once, and should not push the slots out of the cache.
HG_INLINE void store_once(Label* place, const Label& x) {
#ifdef HG_CUDA
  __stcs(reinterpret_cast<uint4*>(place),
         make_uint4(x.words[0], x.words[1], x.words[2], x.words[3]));
#else
  *place = x;
#endif
}

// Offsets within a group fit 32 bits, which the GPU multiplies faster.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
template <bool IsGarbler>
HG_INLINE void run_group(const Work& work, const u32* aes_tables, Label* slots, u32 first_lane,
                         u32 lanes) {
  // A multiplication replaces each division by `lanes`. It is exact for items below 2^27.
  const u32 reciprocal = (0x80000000U + lanes - 1) / lanes;
  const auto row_of = [&](u32 item) { return static_cast<u32>(u64{item} * reciprocal >> 31); };

  each_item((2 + work.input_count) * lanes, [&](u32 item, u32) {
    const u32 slot = row_of(item);
    const u64 lane = first_lane + item - slot * lanes;
    if (slot >= 2) {
      slots[item] = work.inputs[lane * work.input_count + slot - 2];
    } else {
      slots[item] = if_odd({{slot, 0, 0, 0}}, work.delta);
    }
  });
  const Gate* gates = work.gates;
  u64 earlier = u64{first_lane} * work.and_count;
  for (u32 index = 0; index < work.level_count; ++index) {
    const Level level = work.levels[index];
    each_item(level.gates * lanes, [&](u32 item, u32 thread) {
      const Gate gate = gates[row_of(item)];
      Label* lane = slots + (item - row_of(item) * lanes);
      const Label a = lane[gate.a * lanes];
      const Label b = lane[gate.b * lanes];
      if (level.is_and == 0) {
        lane[gate.out * lanes] = a ^ b;
        return;
      }
      const u64 tweak = 2 * (work.first_ordinal + earlier + item);
      const Label key =
          work.salt ^ Label{{static_cast<u32>(tweak), static_cast<u32>(tweak >> 32), 0, 0}};
      const Label keys[2] = {key, key ^ Label{{1, 0, 0, 0}}};
      const Aes aes(aes_tables, thread);
      Label* rows = work.tables + 2 * (earlier + item);
      if constexpr (IsGarbler) {
        Label table[2];
        lane[gate.out * lanes] = garble_and(aes, keys, work.delta, a, b, table);
        store_once(rows, table[0]);
        store_once(rows + 1, table[1]);
      } else {
        const Label table[2] = {rows[0], rows[1]};
        lane[gate.out * lanes] = evaluate_and(aes, keys, a, b, table);
      }
    });
    gates += level.gates;
    earlier += level.is_and * level.gates * lanes;
  }
  each_item(work.output_count * lanes, [&](u32 item, u32) {
    const u32 output = row_of(item);
    const u32 lane = item - output * lanes;
    work.outputs[u64{first_lane + lane} * work.output_count + output] =
        slots[work.output_slots[output] * lanes + lane];
  });
}
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

HG_INLINE void run_block(const Work& work, u32* aes_tables, u32 block) {
  each_item(kTableWords, [&](u32 index, u32) { aes_tables[index] = table_word(index); });
  Label* slots = work.slots + u64{block} * work.slot_count * kGroupLanes;
  for (u32 first = block * kGroupLanes; first < work.lanes; first += work.blocks * kGroupLanes) {
    const u32 lanes = work.lanes - first < kGroupLanes ? work.lanes - first : kGroupLanes;
    if (work.is_garbler != 0) {
      run_group<true>(work, aes_tables, slots, first, lanes);
    } else {
      run_group<false>(work, aes_tables, slots, first, lanes);
    }
  }
}

#ifdef HG_CUDA
extern "C" __global__ void __launch_bounds__(HG_THREADS, HG_BLOCKS)
    run(const __grid_constant__ Work work) {
  extern __shared__ u32 aes_tables[];
  run_block(work, aes_tables, blockIdx.x);
}
#endif

}  // namespace hg::garble
