// BLS12-381.
#include "host/pairing_family.h"

extern "C" hg::Entry hg_find_bls_g1(const char* name) { return hg::find_with_g1<6, true>(name); }

extern "C" hg::Entry hg_find_bls_g2(const char* name) {
  return hg::find_in_pairing_group<hg::G2<6>, true>(name);
}
