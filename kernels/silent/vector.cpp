// Silent OT on one CPU thread. Compiled once for each vector width, as HG_ENTRY.
#include "aes/vector.h"

#include "silent/work.h"

namespace hg::silent {
namespace {

// Enough independent blocks to hide the latency of a round.
constexpr u32 kRegisters = kRegisterLabels == 4 ? 4 : 8;
constexpr u32 kBatch = kRegisters * kRegisterLabels;
// The rows whose bits make one word of a plane.
constexpr u32 kGroup = 32;

using Batch = Labels<kRegisters>;
using Numbers = int __attribute__((vector_size(sizeof(Register))));

HG_INLINE Register everywhere(Label label) { return broadcast<1>(label).bits[0]; }

HG_INLINE Batch load_batch(const Label* place) {
  return each_register<kRegisters>([&](u64 i)
                                       HG_ALWAYS { return load(place + i * kRegisterLabels); });
}

HG_INLINE void store_batch(Label* place, const Batch& batch) {
  HG_UNROLL
  for (u64 i = 0; i < kRegisters; ++i) {
    store(place + i * kRegisterLabels, batch.bits[i]);
  }
}

// The number of each label of a batch's register, in each of its four words.
HG_INLINE Numbers numbers(u32 first, u32 index) {
  Numbers own;
  HG_UNROLL
  for (u32 word = 0; word < 4 * kRegisterLabels; ++word) {
    own[word] = static_cast<int>(word / 4);
  }
  return own + static_cast<int>(first + index * kRegisterLabels);
}

// The blocks 0, 1, 2 and so on, plus `first`.
HG_INLINE Batch counters(u64 first) {
  const Register start =
      everywhere({{static_cast<u32>(first), static_cast<u32>(first >> 32), 0, 0}});
  const Register low_word = everywhere({{~0U, 0, 0, 0}});
  return each_register<kRegisters>(
      [&](u32 i) HG_ALWAYS { return start + (Register(numbers(0, i)) & low_word); });
}

class Cipher {
 public:
  HG_INLINE explicit Cipher(const RoundKeys& keys) {
    for (int round = 0; round <= 10; ++round) {
      keys_[round] = everywhere(keys.rounds[round]);
    }
  }

  HG_INLINE Batch encrypt(Batch blocks) const {
    HG_UNROLL
    for (int round = 0; round <= 10; ++round) {
      HG_UNROLL
      for (Register& block : blocks.bits) {
        if (round == 0) {
          block ^= keys_[0];
        } else {
          block = round < 10 ? aes_round(block, keys_[round]) : last_round(block, keys_[round]);
        }
      }
    }
    return blocks;
  }

  HG_INLINE Batch hash(const Batch& blocks) const {
    const Batch mixed = sigma(blocks);
    return encrypt(mixed) ^ mixed;
  }

 private:
  Register keys_[11];
};

// The receiver's path to its hole, and what mends the two children that the path last had.
struct Path {
  u32 place = 0;
  Label mend = {};

  // The batch from `first`, of a level whose parents number `parents`.
  HG_INLINE Batch mended(const Batch& nodes, u32 first, u32 parents) const {
    const int mask = static_cast<int>(parents - 1);
    const int parent = static_cast<int>(place) & mask;
    return each_register<kRegisters>([&](u32 i) HG_ALWAYS {
      return nodes.bits[i] ^ (Register((numbers(first, i) & mask) == parent) & everywhere(mend));
    });
  }
};

// Grows `count` nodes into twice as many, and gives the sum of the left ones.
template <bool IsSender>
HG_INLINE Label grow(const Cipher& cipher, Label* nodes, u32 count, const Path& path) {
  Register sums{};
  for (u32 first = 0; first < count; first += kBatch) {
    Batch parents = load_batch(nodes + first);
    if constexpr (!IsSender) {
      parents = path.mended(parents, first, count / 2);
    }
    const Batch left = cipher.hash(parents);
    store_batch(nodes + first, left);
    store_batch(nodes + first + count, left ^ parents);
    HG_UNROLL
    for (u32 i = 0; i < kRegisters; ++i) {
      // A level near the root does not fill its batch.
      sums ^= count < kBatch ? left.bits[i] & Register(numbers(0, i) < static_cast<int>(count))
                             : left.bits[i];
    }
  }
  Label parts[kRegisterLabels];
  store(parts, sums);
  for (u32 i = 1; i < kRegisterLabels; ++i) {
    as_register(parts) ^= as_register(parts + i);
  }
  return parts[0];
}

// Leaves a tree's leaves in `nodes`, each with its choice in its low bit.
template <bool IsSender>
void grow_tree(const Work& work, const Cipher& cipher, u64 tree, Label* nodes) {
  Label* message = work.message + tree * work.depth;
  Label delta = work.delta;
  Path path;
  Label sum = nodes[0] = IsSender ? message[0] : Label{};
  as_register(nodes + 1) = as_register(nodes) ^ as_register(&delta);
  for (u32 level = 0; level < work.depth; ++level) {
    if (level > 0) {
      sum = grow<IsSender>(cipher, nodes, 1U << level, path);
    }
    Label mask = work.masks[tree * work.depth + level];
    const OneLabel masked = as_register(&sum) ^ as_register(&mask);
    if constexpr (IsSender) {
      as_register(message + level) = masked;
    } else {
      as_register(&path.mend) = masked ^ as_register(message + level);
      path.place |= (~mask.words[0] & 1) << level;
    }
  }
  const Register low_bit = everywhere({{1, 0, 0, 0}});
  for (u32 first = 0; first < 1U << work.depth; first += kBatch) {
    Batch leaves = load_batch(nodes + first);
    if constexpr (!IsSender) {
      leaves = path.mended(leaves, first, 1U << (work.depth - 1));
    }
    HG_UNROLL
    for (u32 i = 0; i < kRegisters; ++i) {
      leaves.bits[i] &= ~low_bit;
      if constexpr (!IsSender) {
        leaves.bits[i] |= Register(numbers(first, i) == static_cast<int>(path.place)) & low_bit;
      }
    }
    store_batch(nodes + first, leaves);
  }
}

// Adds to each of a group of leaves its ten entries of the table.
HG_INLINE void encode(const Work& work, const Cipher& code, u64 first_row, const Label* leaves,
                      Label* labels) {
  union {
    Label blocks[2 * kGroup];
    u64 halves[4 * kGroup];
  } places;
  for (u32 first = 0; first < 2 * kGroup; first += kBatch) {
    store_batch(places.blocks + first, code.encrypt(counters(2 * first_row + first)));
  }
  for (u64 row = 0; row < kGroup; ++row) {
    OneLabel sum = as_register(leaves + row);
    HG_UNROLL
    for (u64 place = 0; place < u64{2} * kBlockPlaces; ++place) {
      const u64* halves = places.halves + 4 * row + 2 * (place / kBlockPlaces);
      sum ^= as_register(entry(work, halves[0], halves[1], place % kBlockPlaces));
    }
    as_register(labels + row) = sum;
  }
}

HG_INLINE u32 low_bits(const Batch& batch) {
  u32 bits = 0;
  HG_UNROLL
  for (u32 i = 0; i < kRegisters; ++i) {
    bits |= low_bits_of_halves(batch.bits[i]) << 2 * i * kRegisterLabels;
  }
  // Only the low half of each label counts.
  bits &= 0x55555555;
  bits = (bits | bits >> 1) & 0x33333333;
  bits = (bits | bits >> 2) & 0x0f0f0f0f;
  bits = (bits | bits >> 4) & 0x00ff00ff;
  return (bits | bits >> 8) & 0xffff;
}

template <bool IsSender>
HG_INLINE void hash_group(const Work& work, const Cipher& cipher, u64 row, const Label* labels) {
  u32 planes[2] = {};
  for (u32 first = 0; first < kGroup; first += kBatch) {
    const Batch own = load_batch(labels + first);
    const Batch tweaked = own ^ counters(work.first_row + row + first);
    const u32 hashed = low_bits(cipher.hash(tweaked));
    if constexpr (IsSender) {
      planes[0] |= (hashed ^ low_bits(cipher.hash(tweaked ^ broadcast<kRegisters>(work.delta))))
                   << first;
    } else {
      planes[0] |= low_bits(own) << first;
    }
    planes[1] |= hashed << first;
  }
  work.planes[0][row / kGroup] = planes[0];
  work.planes[1][row / kGroup] = planes[1];
}

template <bool IsSender>
void run(const Work work) {
  const Cipher tree_cipher(work.tree_key);
  const Cipher code(work.code_key);
  const Cipher hash(work.hash_key);
  for (u64 tree = 0; tree < work.trees; ++tree) {
    grow_tree<IsSender>(work, tree_cipher, tree, work.scratch);
    const u64 first = tree << work.depth;
    Label* labels = work.labels != nullptr ? work.labels + first : work.scratch;
    for (u32 leaf = 0; leaf < 1U << work.depth; leaf += kGroup) {
      encode(work, code, work.first_row + first + leaf, work.scratch + leaf, labels + leaf);
    }
    for (u32 leaf = 0; work.labels == nullptr && leaf < 1U << work.depth; leaf += kGroup) {
      hash_group<IsSender>(work, hash, first + leaf, labels + leaf);
    }
  }
}

}  // namespace
}  // namespace hg::silent

#ifndef HG_ENTRY
#define HG_ENTRY hg_silent_vector
#endif

extern "C" void HG_ENTRY(const hg::silent::Work* work) {
  if (work->is_sender != 0) {
    hg::silent::run<true>(*work);
  } else {
    hg::silent::run<false>(*work);
  }
}
