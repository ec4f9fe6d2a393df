// The BN curves of 254 bits.
#define HG_OCTETS 4
#include "octet/pairing_family.h"

extern "C" hg::Entry hg_find_octets_bn(const char* name) {
  return hg::find_in_pairing_family(name);
}
