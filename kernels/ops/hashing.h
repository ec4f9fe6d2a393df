// Stages that hash. Schemes chain them for digests, nonces and challenges.
#pragma once

#include "core/flags.h"
#include "core/lane.h"
#include "hash/keccak.h"
#include "hash/sha2.h"
#include "hash/sm3.h"

namespace hg {

// cells: the digest, cut to the cell's length; then as many parts as the mode
// says, to be hashed end to end. kAppendRow adds the row's number.
template <class Hash>
HG_INLINE void digest(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    Hash hash;
    for (u32 part = 1; part <= mode(batch); ++part) {
      hash.update(batch.cells[part].at(row), batch.cells[part].size(row));
    }
    if (has(batch, kAppendRow)) {
      const u64 number = batch.first_row + row;
      hash.update(reinterpret_cast<const u8*>(&number), sizeof number);
    }
    hash.finish(batch.cells[0].at(row), batch.cells[0].length);
  }
}

// RFC 9380's expand_message_xmd. cells: uniform bytes, message, the tag
// followed by its length, and if the mode is 1 a prefix to the message.
template <class Hash>
HG_INLINE void expand_message(const Batch& batch, const Lane& lane) {
  constexpr u32 kSize = Hash::kDigestBytes;
  const u32 length = batch.cells[0].length;
  const Cells& tag = batch.cells[2];
  alignas(4) const u8 zeros[Hash::kBlockBytes] = {};
  Hash padded;
  padded.update(zeros, sizeof zeros);
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    alignas(4) u8 seed[kSize];
    const u8 suffix[3] = {static_cast<u8>(length >> 8), static_cast<u8>(length), 0};
    Hash first = padded;
    if (mode(batch) == 1) {
      first.update(batch.cells[3].at(row), batch.cells[3].size(row));
    }
    first.update(batch.cells[1].at(row), batch.cells[1].size(row));
    first.update(suffix, sizeof suffix);
    first.update(tag.data, tag.length);
    first.finish(seed);
    alignas(4) u8 block[kSize + 1] = {};  // The last digest, and the counter.
    for (u32 done = 0; done < length; done += kSize) {
      for (u32 i = 0; i < kSize; ++i) {
        block[i] ^= seed[i];
      }
      ++block[kSize];
      Hash next;
      next.update(block, sizeof block);
      next.update(tag.data, tag.length);
      next.finish(block);
      copy_bytes(batch.cells[0].at(row) + done, block,
                 length - done < kSize ? length - done : kSize);
    }
  }
}

}  // namespace hg
