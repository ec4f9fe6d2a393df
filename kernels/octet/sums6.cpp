// Multi-scalar multiplication over primes of up to 384 bits.
#define HG_OCTETS 6
#include "octet/sums.h"
// The namespace must be named first.
#include "pairing/groups.h"

extern "C" hg::Entry hg_find_octet_sums6(const char* name, bool is_g2) {
  return is_g2 ? hg::find_sum_stage<hg::G2<6>>(name) : hg::find_sum_stage(name);
}
