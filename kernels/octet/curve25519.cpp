// ristretto255, Ed25519 and X25519.
#define HG_OCTETS 4
#include "octet/entry.h"
// The namespace must be named first.
#include "ops/curve25519.h"

extern "C" hg::Entry hg_find_octets25519(const char* name) {
  using namespace hg;
  using Codec = Codec25519;
  return find_entry(name, {
                              {"recode_points", run_octets<recode_points<Codec>>},
                              {"map_to_points", run_octets<recode_points<Codec, Elligator>>},
                              {"multiply_points", run_octets<multiply_points<Codec>>},
                              {"map_and_multiply", run_octets<multiply_points<Codec, Elligator>>},
                              {"multiply_points_var", run_octets<multiply_points_var<Codec>>},
                              {"multiply_fixed", run_octets<multiply_fixed<Codec>>},
                              {"ed25519_verify", run_octets<ed25519_verify<Codec>>},
                              {"x25519", run_octets<x25519<Codec>>},
                          });
}
