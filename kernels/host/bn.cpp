// The BN curves of 254 bits.
#include "host/pairing_family.h"

extern "C" hg::Entry hg_find_bn_g1(const char* name) { return hg::find_with_g1<4, false>(name); }

extern "C" hg::Entry hg_find_bn_g2(const char* name) {
  return hg::find_in_pairing_group<hg::G2<4>, false>(name);
}
