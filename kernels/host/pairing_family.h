// Every operation on a pairing curve of N limbs.
#pragma once

#define HG_WINDOW 4  // Keeps G2's tables within the stack that is erased.

#include "host/bind.h"
#include "ops/add.h"
#include "ops/pairing.h"

namespace hg {

template <class G, bool HasMap>
Entry find_in_pairing_group(const char* name) {
  constexpr int N = G::kLimbs;
  using Codec = PairingCodec<G>;
  if constexpr (HasMap) {
    using Map = SubgroupMap<G>;
    const Entry mapping =
        find_entry(name, {
                             {"map_to_points", kInFields<N, recode_points<Codec, Map>>},
                             {"map_and_multiply", kInFields<N, multiply_points<Codec, Map>>},
                         });
    if (mapping != nullptr) {
      return mapping;
    }
  }
  return find_entry(name, {
                              {"recode_points", kInFields<N, recode_points<Codec>>},
                              {"multiply_points", kInFields<N, multiply_points<Codec>>},
                              {"multiply_fixed", kInFields<N, multiply_fixed<Codec>>},
                              {"build_comb", kInFields<N, build_comb<Codec>>},
                              {"add_points", kInFields<N, add_points<Codec>>},
                          });
}

// The pairing's own stages go with G1.
template <int N, bool HasMap>
Entry find_with_g1(const char* name) {
  const Entry stage =
      find_entry(name, {
                           {"build_lines", kInFields<N, build_lines<N>>},
                           {"miller_loop", kInFields<N, miller_loop<N>>},
                           {"multiply_miller_values", kInFields<N, multiply_miller_values<N>>},
                           {"final_exponentiation", kInFields<N, final_exponentiation<N>>},
                           {"raise_in_target", kInFields<N, raise_in_target<N>>},
                       });
  return stage != nullptr ? stage : find_in_pairing_group<G1<N>, HasMap>(name);
}

}  // namespace hg
