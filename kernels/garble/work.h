// What a garbling kernel receives. Mirrors `crates/garble/src/processor/abi.rs`.
#pragma once

#include "aes/label.h"

namespace hg::garble {

// Lanes are taken in groups of this many, and the last group may be smaller. A group's tables are
// contiguous, ordered by gate and then by lane, on every device.
constexpr u32 kGroupLanes = 16;

// Slots: two that are read, and one that is written.
struct Gate {
  u32 a, b, out;
};

// Gates of one kind, none of which touches a slot that another writes.
struct Level {
  u32 is_and, gates;
};

// One tape of gates, run across lanes. Slots 0 and 1 are the constants, and the inputs follow.
struct Work {
  Label delta;  // The label of the constant 1: the garbler's offset, and zero for the evaluator.
  Label salt;
  const Level* levels;
  const Gate* gates;
  const u32* output_slots;
  const Label* inputs;  // Lane by lane, as are the outputs.
  Label* outputs;
  Label* tables;  // Two labels an AND.
  Label* slots;   // For each block, room for one group.
  u64 first_ordinal;
  u32 level_count, input_count, output_count, slot_count, and_count;
  u32 lanes, blocks, is_garbler;
};

static_assert(sizeof(Work) == 128);

}  // namespace hg::garble
