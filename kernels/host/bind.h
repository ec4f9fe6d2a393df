// Chooses a batch's constants and multipliers for the calling thread.
#pragma once

#include "field/element.h"
#include "host/entry.h"

namespace hg {

template <int N>
void bind_fields(const Batch& batch) {
  bound_constants = static_cast<const Limb*>(batch.constants);
  Multiplier<N, kBaseField>::bind();
  Multiplier<N, kScalarField>::bind();
}

template <int N, Operation Run>
constexpr Entry kInFields = run_chunk<bind_fields<N>, Run>;

}  // namespace hg
