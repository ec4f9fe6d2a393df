// Primes of up to 576 bits.
#include "host/prime_family.h"

extern "C" hg::Entry hg_find_limbs9(const char* name) { return hg::find_in_prime_family<9>(name); }
