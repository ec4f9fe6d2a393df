// The stages that hash.
#include "host/entry.h"
#include "ops/rfc6979.h"

namespace hg {
namespace {

template <class Hash>
Entry find_for_hash(const char* name) {
  return find_entry(name, {
                              {"digest", run_chunk<bind_nothing, digest<Hash>>},
                              {"expand_message", run_chunk<bind_nothing, expand_message<Hash>>},
                              {"rfc6979", run_chunk<bind_nothing, rfc6979<Hash>>},
                          });
}

}  // namespace
}  // namespace hg

extern "C" hg::Entry hg_find_hashing(const char* name, const char* hash) {
  using namespace hg;
  return find_entry(hash, {
                              {"Sha224", find_for_hash<Sha224>(name)},
                              {"Sha256", find_for_hash<Sha256>(name)},
                              {"Sha384", find_for_hash<Sha384>(name)},
                              {"Sha512", find_for_hash<Sha512>(name)},
                              {"Sm3", find_for_hash<Sm3>(name)},
                              {"Keccak256", find_for_hash<Keccak256>(name)},
                          });
}
