// The stages of multi-scalar multiplication in one group.
#pragma once

#include "host/bind.h"
#include "msm/affine_runs.h"
#include "msm/buckets.h"
#include "msm/cut.h"

namespace hg {

template <class Codec>
Entry find_sum_stage(const char* name) {
  using G = typename Codec::G;
  constexpr int N = G::kLimbs;
  if constexpr (G::kMaySplit) {
    if (const Entry affine =
            find_entry(name, {{"sum_affine_runs", kInFields<N, sum_affine_runs<G>>}})) {
      return affine;
    }
  }
  return find_entry(name, {
                              {"load_points", kInFields<N, load_points<Codec>>},
                              {"cut_scalars", kInFields<N, cut_scalars<Codec>>},
                              {"sum_runs", kInFields<N, sum_runs<Codec>>},
                              {"sum_carries", kInFields<N, sum_carries<Codec>>},
                              {"weigh_buckets", kInFields<N, weigh_buckets<Codec>>},
                              {"join_windows", kInFields<N, join_windows<Codec>>},
                          });
}

}  // namespace hg
