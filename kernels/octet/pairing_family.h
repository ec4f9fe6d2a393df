// The stages of a pairing that gain from eight lanes.
#pragma once

#include "octet/entry.h"
// The namespace must be named first.
#include "ops/pairing.h"

namespace hg {

inline Entry find_in_pairing_family(const char* name) {
  constexpr int N = Octet::kLimbs;
  return find_entry(name, {
                              {"miller_loop", run_octets<miller_loop<N>>},
                              {"final_exponentiation", run_octets<final_exponentiation<N>>},
                          });
}

}  // namespace hg
