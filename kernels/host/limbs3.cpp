// Primes of up to 192 bits.
#include "host/prime_family.h"

extern "C" hg::Entry hg_find_limbs3(const char* name) { return hg::find_in_prime_family<3>(name); }
