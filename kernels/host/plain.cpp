// The stages that know no curve.
#include "host/entry.h"
#include "msm/sort.h"
#include "msm/verdicts.h"

extern "C" hg::Entry hg_find_plain(const char* name) {
  using namespace hg;
  return find_entry(name,
                    {
                        {"sort_tiles", run_chunk<bind_nothing, sort_tiles>},
                        {"reserve_ranges", run_chunk<bind_nothing, reserve_ranges>},
                        {"weave_chains", run_chunk<bind_nothing, weave_chains>},
                        {"require_groups_equal", run_chunk<bind_nothing, require_groups_equal>},
                    });
}
