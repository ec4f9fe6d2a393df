// Turns an operation on a lane into a function that Rust can call once a chunk,
// found by name.
#pragma once

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "core/flags.h"
#include "core/lane.h"

namespace hg {

using Entry = void (*)(const Batch*);
using Operation = void (*)(const Batch&, const Lane&);

struct NamedEntry {
  const char* name;
  Entry entry;
};

inline Entry find_entry(const char* name, std::initializer_list<NamedEntry> entries) {
  for (const NamedEntry& named : entries) {
    if (std::strcmp(named.name, name) == 0) {
      return named.entry;
    }
  }
  return nullptr;
}

// Overwrites the stack that an operation has left. None uses as much as this.
HG_CALLED inline void erase_stack() {
#ifdef HG_OCTETS
  char area[size_t{256} << 10];
#else
  char area[size_t{192} << 10];
#endif
  std::memset(area, 0, sizeof area);
  asm volatile("" : : "r"(area) : "memory");
}

template <Operation Run>
HG_CALLED void run_lanes(const Batch& batch) {
  for (u32 first = 0; first < batch.rows; first += kRows) {
    Run(batch, Lane{first, static_cast<int>(std::min<u32>(batch.rows - first, kRows))});
  }
}

template <Operation Run>
void run_bound(const Batch& batch) {
  run_lanes<Run>(batch);
  if (has(batch, kSecretData)) {
    erase_stack();
  }
}

inline void bind_nothing(const Batch& /*batch*/) {}

// `Bind` points this thread at the batch's constants.
template <void (*Bind)(const Batch&), Operation Run>
void run_chunk(const Batch* batch) {
  Bind(*batch);
  run_bound<Run>(*batch);
}

}  // namespace hg
