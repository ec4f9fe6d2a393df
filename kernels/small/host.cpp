// The CPU's entry points for the small fields. crates/small-fields/src/kernel.rs declares them.
#include "binary/ops.h"
#include "host/entry.h"
#include "ternary/ops.h"

namespace hg {
namespace {

template <Operation Run>
void entry(const Batch* batch) {
  run_lanes<Run>(*batch);
}

template <class Curve>
Entry find_ternary(const char* name) {
  return find_entry(name, {{"ternary_field", entry<ternary::field<Curve>>},
                           {"ternary_chain", entry<ternary::chain<Curve>>},
                           {"eta_points", entry<ternary::points<Curve>>},
                           {"eta_pairing", entry<ternary::pairing<Curve>>}});
}

}  // namespace

extern "C" Entry hg_find_small(const char* name, u32 degree) {
  const Entry found = find_entry(
      name, {{"binary_field", entry<binary::field>}, {"binary_chain", entry<binary::chain>}});
  if (found != nullptr) {
    return found;
  }
  switch (degree) {
    case ternary::Eta97::kDegree:
      return find_ternary<ternary::Eta97>(name);
    case ternary::Eta193::kDegree:
      return find_ternary<ternary::Eta193>(name);
    case ternary::Eta509::kDegree:
      return find_ternary<ternary::Eta509>(name);
    default:
      return nullptr;
  }
}

}  // namespace hg
