// The buffering and padding that SHA-2 and SM3 share. `Core` is the compression
// function.
#pragma once

#include "hash/words.h"

namespace hg {

template <class Core>
class MerkleDamgard {
 public:
  using Word = typename Core::Word;
  static constexpr int kDigestBytes = Core::kDigestBytes;
  static constexpr int kBlockBytes = 16 * sizeof(Word);

  HG_INLINE MerkleDamgard() {
    HG_UNROLL
    for (int i = 0; i < 8; ++i) {
      state_[i] = Core::initial(i);
    }
  }

  HG_CALLED void update(const u8* bytes, u32 length) {
    while (length > 0) {
      const u32 used = total_ % kBlockBytes;
      const u32 taken = length < kBlockBytes - used ? length : kBlockBytes - used;
      copy_bytes(&block_[used], bytes, taken);
      total_ += taken;
      bytes += taken;
      length -= taken;
      if (used + taken == kBlockBytes) {
        compress();
      }
    }
  }

  // Writes the first `length` bytes of the digest.
  HG_CALLED void finish(u8* digest, u32 length = kDigestBytes) {
    const u32 used = total_ % kBlockBytes;
    block_[used] = 0x80;
    if (used >= kBlockBytes - 2 * sizeof(Word)) {
      compress();
    }
    *reinterpret_cast<u64*>(&block_[kBlockBytes - 8]) = swap_bytes(8 * total_);
    compress();
    HG_UNROLL
    for (Word& word : state_) {
      word = swap_bytes(word);
    }
    copy_bytes(digest, reinterpret_cast<const u8*>(state_), length);
  }

 private:
  // Leaves the block zero, which is most of the padding.
  HG_CALLED void compress() {
    Word w[16];
    HG_UNROLL
    for (int i = 0; i < 16; ++i) {
      Word& word = reinterpret_cast<Word*>(block_)[i];
      w[i] = swap_bytes(word);
      word = 0;
    }
    Core::compress(state_, w);
  }

  Word state_[8];
  alignas(16) u8 block_[kBlockBytes] = {};
  u64 total_ = 0;
};

}  // namespace hg
