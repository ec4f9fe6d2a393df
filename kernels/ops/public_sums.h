// a * G + b * P for public scalars: the work of every verification.
#pragma once

#include "curve/multiply.h"

#if defined(HG_HOST) && defined(__x86_64__) && !defined(HG_OCTETS)
#define HG_QUADS 1
#include "curve/quads.h"
#endif

#if HG_PUBLIC_DATA && HG_THREADS_PER_ROW == 1
#define HG_EISENSTEIN 1
#include "curve/eisenstein.h"
#endif

namespace hg {

// The table of a key's multiples that suits public scalars.
template <class G, bool Splits>
struct PublicMultiples {
  using Type = Multiples<G>;
};

#ifdef HG_EISENSTEIN
template <class G>
struct PublicMultiples<G, true> {
  using Type = EisensteinMultiples<G>;
};
template <class G>
constexpr bool kSplits = G::kMaySplit && kConstants[u64{kSplitBits} * G::kLimbs] != 0;
#else
template <class G>
constexpr bool kSplits = false;
#endif

template <int N>
struct Factors {
  Uint<N> of_generator, of_key;
};

// A signer checks its own work too. Its key, signature and digest are what it will publish.
HG_INLINE void publish_signed(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count() && has(batch, kSecretData); ++item) {
    for (int i = 0; i < 3; ++i) {
      publish(batch.cells[i].at(lane.row(item)), batch.cells[i].size(lane.row(item)));
    }
  }
}

// tables[0] is the generator's comb. When all rows share one key, tables[1] is that key's comb.
template <class G>
class PublicSums {
 public:
  // `decode(item)` reads a row's P, unless the comb stands for it, and has no side effects. Every
  // thread must call this.
  template <class Decode>
  HG_INLINE void set_keys(const Batch& batch, const Lane& lane, const Decode& decode) {
    publish_signed(batch, lane);
    if (shares_key(batch)) {
      return;
    }
    for_each_pack(lane, [&](const Pack& pack) {
      const auto keys = pack.collect_with_roots(decode);
      pack.deal(keys,
                [&](int item, const auto& key) { report(batch, lane.row(item), key.status); });
      multiples_.set(pack, each(keys, [](const auto& key) { return key.point; }));
    });
    multiples_.finish(lane);
  }

  // Lets a CPU work ahead on several rows at once. `get` is that of `sum_var`, and has no side
  // effects.
  template <class Get>
  HG_INLINE void prepare_var([[maybe_unused]] const Batch& batch, [[maybe_unused]] const Lane& lane,
                             [[maybe_unused]] const Get& get) {
#ifdef HG_QUADS
    if (!shares_key(batch)) {
      prepared_.compute_var(multiples_, lane, [&](int item) { return get(item).of_key; });
    }
#endif
  }

  // Calls `put(item, sum)` with the sum for the Factors that `get(item)` gives. The two products
  // meet in a complete addition, so a forger gains nothing by making them equal. Every thread must
  // call this.
  template <class Get, class Put>
  HG_INLINE void sum_var(const Batch& batch, const Pack& pack, const Get& get,
                         const Put& put) const {
    const auto factors = pack.collect(get);
    const auto a = each(factors, [](const auto& both) { return both.of_generator; });
    const auto b = each(factors, [](const auto& both) { return both.of_key; });
    const auto of_key = shares_key(batch)
                            ? multiply_comb<G, false>(batch.tables[1], table_window(batch, 1), b)
                            : times_key_var(pack, b);
    const auto of_generator = multiply_comb<G, false>(batch.tables[0], table_window(batch, 0), a);
    pack.unpack<typename G::Point>(Packed<G>::add(of_key, of_generator), put);
  }

 private:
  static HG_INLINE bool shares_key(const Batch& batch) { return batch.tables[1] != nullptr; }

  HG_INLINE typename Packed<G>::Point times_key_var(const Pack& pack,
                                                    const Many<Uint<G::kLimbs>>& k) const {
#ifdef HG_QUADS
    if (prepared_.has(pack)) {
      return prepared_.of(pack);
    }
#endif
    return multiples_.template times<false>(pack, k);
  }

  typename PublicMultiples<G, kSplits<G>>::Type multiples_;
#ifdef HG_QUADS
  QuadProducts<G> prepared_;
#endif
};

}  // namespace hg
