// The bits of Batch::flags. crates/algebra/src/kernel/flags.rs mirrors them.
#pragma once

#include "core/batch.h"

namespace hg {

enum Flag : u32 {
  kSecretData = 1U << 0,   // Erase the stack afterwards.
  kScalarIsKey = 1U << 1,  // Refuse scalars outside [1, n), or clamp them on Curve25519.
  kLowS = 1U << 2,
  kFinite = 1U << 3,  // Refuse the point at infinity.
  kAppendRow = 1U << 4,
  kSm2Scheme = 1U << 5,  // Rather than ECDSA.
  kAnyOrder = 1U << 6,   // On a pairing curve, take points from outside the subgroup too.
};

HG_INLINE bool has(const Batch& batch, Flag flag) { return (batch.flags & flag) != 0; }

// An encoding, an operation or a count, as the kernel defines it.
HG_INLINE u32 mode(const Batch& batch) { return (batch.flags >> 8) & 0xff; }

// The window width that `tables[index]` was built with.
HG_INLINE int table_window(const Batch& batch, int index) {
  return static_cast<int>((batch.flags >> (16 + 8 * index)) & 0xff);
}

}  // namespace hg
