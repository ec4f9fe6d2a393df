// Primes of up to 384 bits.
#include "host/prime_family.h"

extern "C" hg::Entry hg_find_limbs6(const char* name) { return hg::find_in_prime_family<6>(name); }
