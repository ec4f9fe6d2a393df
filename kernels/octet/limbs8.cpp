// Primes of up to 512 bits.
#define HG_OCTETS 8
#include "octet/prime_family.h"

extern "C" hg::Entry hg_find_octets8(const char* name) { return hg::find_in_prime_family(name); }
