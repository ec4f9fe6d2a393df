// Every operation on prime fields and Weierstrass curves of N limbs.
#pragma once

#include "curve/swu.h"
#include "host/bind.h"
#include "ops/add.h"
#include "ops/field.h"
#include "ops/sign.h"
#include "ops/verify.h"

namespace hg {

template <int N>
Entry find_in_prime_family(const char* name) {
  return find_entry(name, {
                              {"field_arithmetic", kInFields<N, field_arithmetic<N>>},
                              {"field_chain", kInFields<N, field_chain<N>>},
                              {"recode_points", kInFields<N, recode_points<Sec1<N>>>},
                              {"map_to_points", kInFields<N, recode_points<Sec1<N>, Swu<N>>>},
                              {"multiply_points", kInFields<N, multiply_points<Sec1<N>>>},
                              {"map_and_multiply", kInFields<N, multiply_points<Sec1<N>, Swu<N>>>},
                              {"multiply_points_var", kInFields<N, multiply_points_var<Sec1<N>>>},
                              {"multiply_fixed", kInFields<N, multiply_fixed<Sec1<N>>>},
                              {"build_comb", kInFields<N, build_comb<Sec1<N>>>},
                              {"add_points", kInFields<N, add_points<Sec1<N>>>},
                              {"sign", kInFields<N, sign<N>>},
                              {"verify", kInFields<N, verify<N>>},
                              {"recover", kInFields<N, recover<N>>},
                          });
}

}  // namespace hg
