// Primes of up to 256 bits.
#define HG_OCTETS 4
#include "octet/prime_family.h"
#include "ops/schnorr.h"

extern "C" hg::Entry hg_find_octets4(const char* name) {
  using namespace hg;
  const Entry schnorr = find_entry(name, {{"schnorr_verify", run_octets<schnorr_verify<4>>}});
  return schnorr != nullptr ? schnorr : find_in_prime_family(name);
}
