// A row's verdict. crates/algebra/src/status.rs mirrors these numbers.
#pragma once

#include "core/batch.h"

namespace hg {

enum class Status : u8 {
  kOk = 0,
  kMismatch = 1,
  kSignatureEncoding = 2,
  kSignatureRange = 3,
  kHighS = 4,
  kPointEncoding = 5,
  kNotOnCurve = 6,
  kNotInSubgroup = 7,
  kInfinity = 8,
  kSecretRange = 9,
  kScalarRange = 10,
  kDigestLength = 11,
  kRecoveryId = 12,
  kUnreduced = 13,
  kNotInvertible = 14,
  kNotSquare = 15,
  kSmallOrder = 16,
  kUnluckyNonce = 17,
  kNotOne = 18,
  kNotInTarget = 19,
};

// Keeps the row's first failure. The runtime erases the outputs of a row that
// failed.
HG_INLINE void report(const Batch& batch, u32 row, Status status) {
  if (status != Status::kOk && batch.status[row] == 0) {
    batch.status[row] = static_cast<u8>(status);
  }
}

HG_INLINE void require(const Batch& batch, u32 row, bool holds, Status otherwise) {
  if (!holds) {
    report(batch, row, otherwise);
  }
}

}  // namespace hg
