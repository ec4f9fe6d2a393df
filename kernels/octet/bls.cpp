// BLS12-381.
#define HG_OCTETS 6
#include "octet/pairing_family.h"

extern "C" hg::Entry hg_find_octets_bls(const char* name) {
  return hg::find_in_pairing_family(name);
}
