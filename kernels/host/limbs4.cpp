// Primes of up to 256 bits.
#include "host/prime_family.h"
#include "ops/schnorr.h"

extern "C" hg::Entry hg_find_limbs4(const char* name) {
  using namespace hg;
  const Entry schnorr = find_entry(name, {
                                             {"schnorr_mask", kInFields<4, schnorr_mask<4>>},
                                             {"schnorr_respond", kInFields<4, schnorr_respond<4>>},
                                             {"schnorr_verify", kInFields<4, schnorr_verify<4>>},
                                         });
  return schnorr != nullptr ? schnorr : find_in_prime_family<4>(name);
}
