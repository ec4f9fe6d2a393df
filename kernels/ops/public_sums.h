// a * G + b * P for public scalars: the work of every verification.
#pragma once

#include "curve/multiply.h"

namespace hg {

// tables[0] is the generator's comb. When all rows share one key, tables[1] is
// that key's comb.
template <class G>
class PublicSums {
 public:
  static HG_INLINE bool shares_key(const Batch& batch) { return batch.tables[1] != nullptr; }

  // `decode` reads the row's P, unless the comb stands for it.
  template <class Decode>
  HG_INLINE void set(const Batch& batch, const Lane& lane, int item, const Decode& decode) {
    // A signer checks its own work too. Its key, signature and digest are what it will publish.
    for (int i = 0; i < 3 && has(batch, kSecretData); ++i) {
      publish(batch.cells[i].at(lane.row(item)), batch.cells[i].size(lane.row(item)));
    }
    if (!shares_key(batch)) {
      const Decoded<G> key = decode();
      report(batch, lane.row(item), key.status);
      multiples_.set(item, key.point);
    }
  }

  // Call once, after `set` for every item, and from every thread.
  HG_INLINE void finish(const Batch& batch, const Lane& lane) {
    if (!shares_key(batch)) {
      multiples_.finish(lane.count());
    }
  }

  // The two products meet in a complete addition, so a forger gains nothing by
  // making them equal.
  HG_INLINE typename G::Point sum_var(const Batch& batch, int item, const Uint<G::kLimbs>& a,
                                      const Uint<G::kLimbs>& b) const {
    const auto of_key = shares_key(batch)
                            ? multiply_comb<G, false>(batch.tables[1], table_window(batch, 1), b)
                            : multiples_.template times<false>(item, b);
    return G::add(of_key, multiply_comb<G, false>(batch.tables[0], table_window(batch, 0), a));
  }

 private:
  Multiples<G> multiples_;
};

}  // namespace hg
