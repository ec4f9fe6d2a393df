// The stage of multi-scalar multiplication that gains from eight lanes.
#pragma once

#include "octet/entry.h"
// The namespace must be named first.
#include "msm/affine_runs.h"

namespace hg {

// `P` is the group over packs.
template <class P = Packed<Weierstrass<Octet::kLimbs>>>
Entry find_sum_stage(const char* name) {
  return find_entry(name, {{"sum_affine_runs", run_octets<sum_affine_runs<P>>}});
}

}  // namespace hg
