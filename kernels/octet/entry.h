// Starts a unit that is compiled for AVX-512 IFMA, after it has set HG_OCTETS to its limb count.
#pragma once

// A namespace of its own keeps the linker from giving these instructions to the other units.
#define HG_JOINED(a, b) a##b
#define HG_JOIN(a, b) HG_JOINED(a, b)
#define hg HG_JOIN(hg_octets, HG_OCTETS)

#define HG_WINDOW 4    // Every look-up scans its table.
#define HG_LAZINESS 0  // Sums cost little beside products.

#include "core/pack.h"
#include "host/bind.h"

namespace hg {

template <Operation Run>
void run_octets(const Batch* batch) {
  bind_fields<Octet::kLimbs>(*batch);
  const Octet::Constants constants;
  run_bound<Run>(*batch);
}

}  // namespace hg
