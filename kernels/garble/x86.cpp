// Garbles and evaluates on one CPU thread. Compiled once for each vector width, as HG_ENTRY.
#include "garble/aes_x86.h"
#include "garble/half_gates.h"

namespace hg::garble {
namespace {

struct Group {
  Label* slots;
  Label* tables;  // Of the next level.
  u64 ordinal;    // Of its first AND.
  u32 lanes;

  Label* slot(u32 index) const { return slots + u64{index} * lanes; }
};

void xor_level(const Group& group, const Gate* gates, u32 count) {
  using Unaligned [[gnu::aligned(alignof(Label))]] = Register;
  const u32 whole = group.lanes / kRegisterLabels * kRegisterLabels;
  for (const Gate* gate = gates; gate != gates + count; ++gate) {
    Label* a = group.slot(gate->a);
    Label* b = group.slot(gate->b);
    Label* out = group.slot(gate->out);
    for (u32 lane = 0; lane < whole; lane += kRegisterLabels) {
      *reinterpret_cast<Unaligned*>(out + lane) =
          *reinterpret_cast<Unaligned*>(a + lane) ^ *reinterpret_cast<Unaligned*>(b + lane);
    }
    for (u32 lane = whole; lane < group.lanes; ++lane) {
      as_register(out + lane) = as_register(a + lane) ^ as_register(b + lane);
    }
  }
}

// Vectors are filled across lanes and gates alike, so a single lane runs at full width too.
template <bool IsGarbler, u32 Registers>
void and_level(const Work& work, const Group group, const Gate* gate, u32 items) {
  using Labels = Labels<Registers>;
  constexpr u32 kWidth = Registers * kRegisterLabels;
  const Labels delta = broadcast<Registers>(work.delta);
  const Labels salt = broadcast<Registers>(work.salt);
  const Labels one = broadcast<Registers>({{1, 0, 0, 0}});
  u32 lane = 0;
  u32 item = 0;
  for (u32 done = 0; done < items; done += kWidth) {
    Label* a[kWidth];
    Label* b[kWidth];
    Label* out[kWidth];
    Label* rows[kWidth];
    __m128i tweaks[kWidth];
    HG_UNROLL
    for (u32 i = 0; i < kWidth; ++i) {
      a[i] = group.slot(gate->a) + lane;
      b[i] = group.slot(gate->b) + lane;
      out[i] = group.slot(gate->out) + lane;
      rows[i] = group.tables + 2 * u64{item};
      tweaks[i] = _mm_cvtsi64_si128(static_cast<i64>(2 * (group.ordinal + item)));
      // A last vector that is not full repeats its last gate, and stores the same results again.
      if (item + 1 < items) {
        ++item;
        if (++lane == group.lanes) {
          lane = 0;
          ++gate;
        }
      }
    }
    const Labels key = salt ^ join<Registers>([&](u32 i) HG_ALWAYS { return tweaks[i]; });
    const Labels keys[2] = {key, key ^ one};
    if constexpr (IsGarbler) {
      Labels table[2];
      scatter(garble_and(Aes{}, keys, delta, gather(a), gather(b), table), out);
      scatter(table[0], rows);
      scatter(table[1], rows, 1);
    } else {
      const Labels table[2] = {gather(rows), gather(rows, 1)};
      scatter(evaluate_and(Aes{}, keys, gather(a), gather(b), table), out);
    }
  }
}

void run_group(const Work& work, u32 first_lane, u32 lanes) {
  const u64 earlier = u64{first_lane} * work.and_count;
  Group group{work.slots, work.tables + 2 * earlier, work.first_ordinal + earlier, lanes};
  for (u32 lane = 0; lane < lanes; ++lane) {
    const Label* inputs = work.inputs + u64{first_lane + lane} * work.input_count;
    group.slot(0)[lane] = {};
    group.slot(1)[lane] = work.delta;
    for (u32 i = 0; i < work.input_count; ++i) {
      group.slot(2 + i)[lane] = inputs[i];
    }
  }
  const Gate* gates = work.gates;
  for (const Level* level = work.levels; level != work.levels + work.level_count; ++level) {
    if (level->is_and != 0) {
      const u32 items = level->gates * lanes;
      // A key schedule is one long chain, so two registers run side by side if the level fills
      // them.
      const auto narrow = work.is_garbler != 0 ? and_level<true, 1> : and_level<false, 1>;
      const auto wide = work.is_garbler != 0 ? and_level<true, 2> : and_level<false, 2>;
      (items <= kRegisterLabels ? narrow : wide)(work, group, gates, items);
      group.tables += 2 * u64{items};
      group.ordinal += items;
    } else {
      xor_level(group, gates, level->gates);
    }
    gates += level->gates;
  }
  for (u32 lane = 0; lane < lanes; ++lane) {
    Label* outputs = work.outputs + u64{first_lane + lane} * work.output_count;
    for (u32 i = 0; i < work.output_count; ++i) {
      outputs[i] = group.slot(work.output_slots[i])[lane];
    }
  }
}

}  // namespace

extern "C" void HG_ENTRY(const Work* work) {
  for (u32 first = 0; first < work->lanes; first += kGroupLanes) {
    const u32 left = work->lanes - first;
    run_group(*work, first, left < kGroupLanes ? left : kGroupLanes);
  }
}

}  // namespace hg::garble
