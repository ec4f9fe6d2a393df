// Multi-scalar multiplication over primes of up to 256 bits, and the signatures that feed it.
#define HG_OCTETS 4
#include "octet/sums.h"
// The namespace must be named first.
#include "msm/signatures.h"
#include "pairing/groups.h"

extern "C" hg::Entry hg_find_octet_sums4(const char* name, bool is_g2) {
  using namespace hg;
  const Entry weighing =
      find_entry(name, {
                           {"weigh_schnorr", run_octets<weigh_schnorr<4>>},
                           {"weigh_ed25519", run_octets<weigh_ed25519<Codec25519>>},
                       });
  if (weighing != nullptr) {
    return weighing;
  }
  return is_g2 ? find_sum_stage<G2<4>>(name) : find_sum_stage(name);
}
