// The operations on Weierstrass curves that gain from eight lanes.
#pragma once

#include "octet/entry.h"
// The namespace must be named first.
#include "curve/swu.h"
#include "ops/points.h"
#include "ops/sign.h"
#include "ops/verify.h"

namespace hg {

inline Entry find_in_prime_family(const char* name) {
  constexpr int N = Octet::kLimbs;
  return find_entry(name, {
                              {"recode_points", run_octets<recode_points<Sec1<N>>>},
                              {"map_to_points", run_octets<recode_points<Sec1<N>, Swu<N>>>},
                              {"multiply_points", run_octets<multiply_points<Sec1<N>>>},
                              {"map_and_multiply", run_octets<multiply_points<Sec1<N>, Swu<N>>>},
                              {"multiply_points_var", run_octets<multiply_points_var<Sec1<N>>>},
                              {"multiply_fixed", run_octets<multiply_fixed<Sec1<N>>>},
                              {"sign", run_octets<sign<N>>},
                              {"verify", run_octets<verify<N>>},
                              {"recover", run_octets<recover<N>>},
                          });
}

}  // namespace hg
