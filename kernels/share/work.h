// What a kernel on XOR shares receives. Mirrors `crates/share/src/machine/abi.rs`.
//
// Shares lie in matrices: a row of words for each wire, and a bit of each row for each lane. The
// bits past the last lane mean nothing, and never reach a message.
#pragma once

#include "core/target.h"

namespace hg::share {

// Each of `outer` x `rows` rows of the target gets `segments` runs of `length` bits, end to end.
// Steps may wrap round, and so be negative.
struct Copy {
  const u64* source;
  u64* target;
  const u32* row_numbers;                                      // If not null, the source's rows.
  u64 source_start, source_outer, source_row, source_segment;  // In bits.
  u64 target_outer, target_row;                                // In words.
  u64 target_start;                                            // In bits.
  u64 outer, rows, segments, length;
};

// Slots: two that are read, and one that is written.
struct Gate {
  u32 a, b, out;
};

// Gates of one kind, none of which touches a slot that another writes.
struct Level {
  u32 is_and, gates;
};

// Some levels of a tape, of which only the first may be of ANDs.
//
// A plane has one bit for each AND and lane of that level: first each gate's whole words, and then
// each gate's last lanes, packed.
struct Levels {
  u64* slots;
  const Level* levels;
  const Gate* gates;
  const u64* triples;  // The planes a, u, b and v.
  u64* ours;           // The planes d and e, as this side opens them.
  const u64* theirs;
  u64 level_count, lanes, plane_words;
  u64 leader;  // All ones on the side that holds the constant 1.
};

enum class Kind : u64 { kCopy, kOpen, kAdvance };

struct Work {
  Kind kind;
  Copy copy;
  Levels levels;
};

static_assert(sizeof(Work) == 200);

}  // namespace hg::share
