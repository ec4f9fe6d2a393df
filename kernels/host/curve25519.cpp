// ristretto255, Ed25519 and X25519.
#define HG_WINDOW 4  // Table entries cost more here, and additions less.

#include "ops/curve25519.h"

#include "host/bind.h"

extern "C" hg::Entry hg_find_curve25519(const char* name) {
  using namespace hg;
  using Codec = Codec25519;
  return find_entry(name, {
                              {"recode_points", kInFields<4, recode_points<Codec>>},
                              {"map_to_points", kInFields<4, recode_points<Codec, Elligator>>},
                              {"multiply_points", kInFields<4, multiply_points<Codec>>},
                              {"map_and_multiply", kInFields<4, multiply_points<Codec, Elligator>>},
                              {"multiply_points_var", kInFields<4, multiply_points_var<Codec>>},
                              {"multiply_fixed", kInFields<4, multiply_fixed<Codec>>},
                              {"build_comb", kInFields<4, build_comb<Codec>>},
                              {"add_points", kInFields<4, add_edwards<Codec>>},
                              {"ed25519_respond", kInFields<4, ed25519_respond<Codec>>},
                              {"ed25519_verify", kInFields<4, ed25519_verify<Codec>>},
                              {"x25519", kInFields<4, x25519<Codec>>},
                          });
}
