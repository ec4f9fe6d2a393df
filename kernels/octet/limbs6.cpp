// Primes of up to 384 bits.
#define HG_OCTETS 6
#include "octet/prime_family.h"

extern "C" hg::Entry hg_find_octets6(const char* name) { return hg::find_in_prime_family(name); }
