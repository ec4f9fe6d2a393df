// Primes of up to 512 bits.
#include "host/prime_family.h"

extern "C" hg::Entry hg_find_limbs8(const char* name) { return hg::find_in_prime_family<8>(name); }
