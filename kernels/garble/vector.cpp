// Garbles and evaluates on one CPU thread. Compiled once for each vector width, as HG_ENTRY.
#include "garble/half_gates.h"
#include "garble/places.h"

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
  const u32 whole = group.lanes / kRegisterLabels * kRegisterLabels;
  for (const Gate* gate = gates; gate != gates + count; ++gate) {
    Label* a = group.slot(gate->a);
    Label* b = group.slot(gate->b);
    Label* out = group.slot(gate->out);
    for (u32 lane = 0; lane < whole; lane += kRegisterLabels) {
      store(out + lane, load(a + lane) ^ load(b + lane));
    }
    for (u32 lane = whole; lane < group.lanes; ++lane) {
      as_register(out + lane) = as_register(a + lane) ^ as_register(b + lane);
    }
  }
}

// The ANDs of a level, in the lanes from `first` to `end`. Vectors are filled across lanes and
// gates alike, so a single lane runs at full width too.
template <bool IsGarbler, class Layout>
void and_lanes(const Work& work, const Group group, const Gate* gates, u32 count, u32 first,
               u32 end) {
  using Labels = typename Layout::Vector;
  constexpr u32 kPlaces = Layout::kPlaces;
  constexpr u32 kRegisters = sizeof(Labels) / sizeof(Register);
  const Labels delta = broadcast<kRegisters>(work.delta);
  const Labels salt = broadcast<kRegisters>(work.salt);
  const Labels one = broadcast<kRegisters>({{1, 0, 0, 0}});
  u32 gate = 0;
  u32 lane = first;
  for (u32 left = count * (end - first) / Layout::kSpan; left > 0;) {
    Label* a[kPlaces];
    Label* b[kPlaces];
    Label* out[kPlaces];
    Label* rows[kPlaces];
    u64 ordinals[kPlaces];
    HG_UNROLL
    for (u32 i = 0; i < kPlaces; ++i) {
      const u64 item = u64{gate} * group.lanes + lane;
      a[i] = group.slot(gates[gate].a) + lane;
      b[i] = group.slot(gates[gate].b) + lane;
      out[i] = group.slot(gates[gate].out) + lane;
      rows[i] = group.tables + 2 * item;
      ordinals[i] = group.ordinal + item;
      // A last vector that is not full repeats its last gate, and stores the same results again.
      left -= left > 0 ? 1 : 0;
      if (left > 0) {
        lane += Layout::kSpan;
        if (lane == end) {
          lane = first;
          ++gate;
        }
      }
    }
    const Labels key = salt ^ Layout::tweaks(ordinals);
    const Labels keys[2] = {key, key ^ one};
    Labels table[2];
    if constexpr (IsGarbler) {
      Layout::write(out, garble_and(Aes{}, keys, delta, Layout::read(a), Layout::read(b), table));
      Layout::write_rows(rows, table);
    } else {
      Layout::read_rows(rows, table);
      Layout::write(out, evaluate_and(Aes{}, keys, Layout::read(a), Layout::read(b), table));
    }
  }
}

template <bool IsGarbler, template <u32> class Layout>
void and_lanes(const Work& work, const Group& group, const Gate* gates, u32 count, u32 first,
               u32 end) {
  // A key schedule is one long chain, so two registers run side by side if the level fills them.
  if (count * (end - first) > kRegisterLabels) {
    and_lanes<IsGarbler, Layout<2>>(work, group, gates, count, first, end);
  } else if (first < end) {
    and_lanes<IsGarbler, Layout<1>>(work, group, gates, count, first, end);
  }
}

template <bool IsGarbler>
void and_level(const Work& work, const Group& group, const Gate* gates, u32 count) {
  const u32 whole = group.lanes / kRegisterLabels * kRegisterLabels;
  and_lanes<IsGarbler, Adjacent>(work, group, gates, count, 0, whole);
  and_lanes<IsGarbler, Scattered>(work, group, gates, count, whole, group.lanes);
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
      (work.is_garbler != 0 ? and_level<true> : and_level<false>)(work, group, gates, level->gates);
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
