// The steps on XOR shares, for a range of words each. A CPU takes whole rows, and a GPU thread
// one word.
#pragma once

#include "share/work.h"

namespace hg::share {

HG_INLINE u64 least(u64 a, u64 b) { return a < b ? a : b; }

HG_INLINE u64 low_mask(u64 count) { return ~u64{0} >> (64 - count); }

// From 1 to 64 bits. It reads no word that holds none of them.
HG_INLINE u64 read_bits(const u64* words, u64 first, u64 count) {
  const u64 shift = first % 64;
  u64 bits = words[first / 64] >> shift;
  if (shift + count > 64) {
    bits |= words[first / 64 + 1] << (64 - shift);
  }
  return bits & low_mask(count);
}

HG_INLINE u64 words_of_row(const Copy& copy) {
  return (copy.target_start % 64 + copy.segments * copy.length + 63) / 64;
}

// Words `first` to `last` of those that one row's segments touch.
HG_INLINE void copy_words(const Copy& copy, u64 outer, u64 row, u64 first, u64 last) {
  const u64 lead = copy.target_start % 64;
  const u64 number = copy.row_numbers != nullptr ? copy.row_numbers[row] : row;
  u64* target =
      copy.target + outer * copy.target_outer + row * copy.target_row + copy.target_start / 64;
  u64 at = first == 0 ? lead : 64 * first;
  const u64 end = least(64 * last, lead + copy.segments * copy.length);
  const u64 segment = copy.segments == 1 ? 0 : (at - lead) / copy.length;
  u64 offset = at - lead - segment * copy.length;
  u64 start = copy.source_start + outer * copy.source_outer + number * copy.source_row +
              segment * copy.source_segment;
  while (at < end) {
    u64 count = least(copy.length - offset, end - at);
    if (at % 64 == 0 && count >= 64) {
      const u64* from = copy.source + (start + offset) / 64;
      const u64 shift = (start + offset) % 64;
      u64* to = target + at / 64;
      for (u64 word = 0; word < count / 64; ++word) {
        to[word] = shift == 0 ? from[word] : from[word] >> shift | from[word + 1] << (64 - shift);
      }
      count -= count % 64;
    } else {
      count = least(count, 64 - at % 64);
      const u64 kept = target[at / 64] & ~(low_mask(count) << at % 64);
      target[at / 64] = kept | read_bits(copy.source, start + offset, count) << at % 64;
    }
    at += count;
    offset += count;
    if (offset == copy.length) {
      offset = 0;
      start += copy.source_segment;
    }
  }
}

// Where a level's gates lie in the slots and in a plane.
struct Layout {
  u64 stride, whole, tail, gates;

  HG_INLINE explicit Layout(const Levels& work)
      : stride((work.lanes + 63) / 64),
        whole(work.lanes / 64),
        tail(work.lanes % 64),
        gates(work.levels[0].gates) {}
};

// d = x ^ a and e = y ^ b, for some whole words of one gate.
HG_INLINE void open_words(const Levels& work, const Layout& layout, u64 index, u64 first,
                          u64 last) {
  const Gate gate = work.gates[index];
  for (u64 operand = 0; operand < 2; ++operand) {
    const u64* share = work.slots + (operand == 0 ? gate.a : gate.b) * layout.stride;
    const u64* mask = work.triples + 2 * operand * work.plane_words + index * layout.whole;
    u64* opened = work.ours + operand * work.plane_words + index * layout.whole;
    for (u64 word = first; word < last; ++word) {
      opened[word] = share[word] ^ mask[word];
    }
  }
}

// The same for one word of the packed last lanes.
HG_INLINE void open_tails(const Levels& work, const Layout& layout, u64 word) {
  const u64 bits = least(64, layout.gates * layout.tail - 64 * word);
  u64 index = 64 * word / layout.tail;
  u64 offset = 64 * word - index * layout.tail;
  u64 x = 0;
  u64 y = 0;
  for (u64 at = 0; at < bits; ++index) {
    const u64 count = least(layout.tail - offset, 64 - at);
    const Gate gate = work.gates[index];
    x |= read_bits(work.slots + gate.a * layout.stride + layout.whole, offset, count) << at;
    y |= read_bits(work.slots + gate.b * layout.stride + layout.whole, offset, count) << at;
    at += count;
    offset = 0;
  }
  const u64 place = layout.gates * layout.whole + word;
  work.ours[place] = (x ^ work.triples[place]) & low_mask(bits);
  work.ours[work.plane_words + place] =
      (y ^ work.triples[2 * work.plane_words + place]) & low_mask(bits);
}

// z = c ^ db ^ ea, and de on the leader's side, where c = ab ^ u ^ v.
HG_INLINE u64 product(const Levels& work, u64 place) {
  const u64 plane = work.plane_words;
  const u64 a = work.triples[place];
  const u64 b = work.triples[2 * plane + place];
  const u64 c = (a & b) ^ work.triples[plane + place] ^ work.triples[3 * plane + place];
  const u64 d = work.ours[place] ^ work.theirs[place];
  const u64 e = work.ours[plane + place] ^ work.theirs[plane + place];
  return c ^ (d & b) ^ (e & a) ^ (d & e & work.leader);
}

HG_INLINE void and_words(const Levels& work, const Layout& layout, u64 index, u64 first, u64 last) {
  u64* __restrict__ out = work.slots + work.gates[index].out * layout.stride;
  for (u64 word = first; word < least(last, layout.whole); ++word) {
    out[word] = product(work, index * layout.whole + word);
  }
  if (last > layout.whole) {
    const u64 place = layout.gates * layout.whole + index * layout.tail / 64;
    const u64 shift = index * layout.tail % 64;
    const u64 both[2] = {product(work, place),
                         shift + layout.tail > 64 ? product(work, place + 1) : 0};
    out[layout.whole] = read_bits(both, shift, layout.tail);
  }
}

HG_INLINE void xor_words(u64* slots, u64 stride, const Gate& gate, u64 first, u64 last) {
  const u64* a = slots + gate.a * stride;
  const u64* b = slots + gate.b * stride;
  u64* __restrict__ out = slots + gate.out * stride;
  for (u64 word = first; word < last; ++word) {
    out[word] = a[word] ^ b[word];
  }
}

}  // namespace hg::share
