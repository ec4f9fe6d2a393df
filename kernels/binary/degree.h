// A binary field's size: data on the CPU, and compiled in on the GPU.
#pragma once

#include "binary/carryless.h"
#include "core/batch.h"

namespace hg::binary {

#ifdef HG_HOST

#define HG_EACH_WORD

// crates/small-fields/src/binary.rs has the same limit, and writes the constants.
constexpr int kCapacity = words_for(4096);

class Degree {
 public:
  explicit Degree(const Batch& batch)
      : bits_(static_cast<int>(static_cast<const u64*>(batch.constants)[0])),
        use_clmul_(static_cast<const u64*>(batch.constants)[1] != 0) {}

  HG_INLINE int bits() const { return bits_; }
  HG_INLINE int words() const { return words_for(bits_); }

  HG_INLINE void add_product(Word* product, const Word* a, const Word* b) const {
#if defined(__x86_64__) || defined(__aarch64__)
    if (use_clmul_) {
      add_product_by_clmul(product, a, b, words());
      return;
    }
#endif
    add_product_portably(product, a, b, words());
  }

 private:
  int bits_;
  [[maybe_unused]] bool use_clmul_;
};

#else

#define HG_EACH_WORD HG_UNROLL

constexpr int kCapacity = padded(words_for(HG_DEGREE));

struct Degree {
  HG_INLINE explicit Degree(const Batch& /*batch*/) {}

  static HG_INLINE constexpr int bits() { return HG_DEGREE; }
  static HG_INLINE constexpr int words() { return kCapacity; }

  static HG_INLINE void add_product(Word* product, const Word* a, const Word* b) {
    binary::add_product<kCapacity>(product, a, b);
  }
};

#endif

}  // namespace hg::binary
