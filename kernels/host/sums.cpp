// Multi-scalar multiplication on every curve.
#include "host/sums.h"

#include "msm/signatures.h"
#include "pairing/codec.h"

extern "C" hg::Entry hg_find_sums(const char* name, const char* family) {
  using namespace hg;
  const auto or_else = [](Entry first, Entry second) { return first != nullptr ? first : second; };
  const Entry schnorr = find_entry(name, {
                                             {"weigh_schnorr", kInFields<4, weigh_schnorr<4>>},
                                             {"add_scalars", kInFields<4, add_scalars<Sec1<4>>>},
                                         });
  const Entry ed25519 =
      find_entry(name, {
                           {"weigh_ed25519", kInFields<4, weigh_ed25519<Codec25519>>},
                           {"add_scalars", kInFields<4, add_scalars<Codec25519>>},
                       });
  return find_entry(family, {
                                {"limbs3", find_sum_stage<Sec1<3>>(name)},
                                {"limbs4", or_else(schnorr, find_sum_stage<Sec1<4>>(name))},
                                {"limbs6", find_sum_stage<Sec1<6>>(name)},
                                {"limbs8", find_sum_stage<Sec1<8>>(name)},
                                {"limbs9", find_sum_stage<Sec1<9>>(name)},
                                {"curve25519", or_else(ed25519, find_sum_stage<Codec25519>(name))},
                                {"bn_g1", find_sum_stage<PairingCodec<G1<4>>>(name)},
                                {"bn_g2", find_sum_stage<PairingCodec<G2<4>>>(name)},
                                {"bls_g1", find_sum_stage<PairingCodec<G1<6>>>(name)},
                                {"bls_g2", find_sum_stage<PairingCodec<G2<6>>>(name)},
                            });
}
