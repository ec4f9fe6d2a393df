// A counting sort that brings equal keys together, in no particular order. A pass counts the terms
// of each bin, reserves a range for each, and places the terms. Wide windows take two passes, the
// first by the keys' high bits, so that a tile of terms always meets few bins.
#pragma once

#include "msm/terms.h"

namespace hg {

// crates/algebra/src/sums/stages.rs has the same sizes.
constexpr u32 kTileTerms = 8192;
constexpr u32 kTileBins = 4096;
constexpr u32 kReservedTogether = 32;

struct SortNumbers {
  u32 terms_per_group;  // Zero in a second pass, whose terms the first has counted.
  u32 key_shift;
  u32 bins_per_group;
  ChainLayout::Numbers chains;
};

enum SortMode : u8 { kCount, kPlace };

// An item is a tile, which a team takes. cells: the sorted terms; SortNumbers; the terms; each
// bin's count or next place; this pass's total; the total of the pass before.
HG_INLINE void sort_tile(const Batch& batch, const SortNumbers& numbers, u32 first, u32 end) {
  constexpr u32 kShare = kTileTerms / kTeamThreads;
  // The team counts the bins from its lowest on by itself, and then asks once for each.
  HG_TEAM u32 near[kTileBins];
  HG_TEAM u32 lowest;
  u32* const counters = array_in<u32>(batch, 3);
  const bool places = mode(batch) == kPlace;
  for (u32 bin = place_in_team(); bin < kTileBins; bin += kTeamThreads) {
    near[bin] = 0;
  }
  if (place_in_team() == 0) {
    lowest = kNoKey;
  }
  sync_team();

  Term held[kShare];
  const auto for_each_held = [&](const auto& visit) {
#ifdef HG_CUDA
    HG_UNROLL
#endif
    for (u32 i = 0; i < kShare && (kTeamThreads > 1 || first + i < end); ++i) {
      visit(held[i], first + i * kTeamThreads + place_in_team());
    }
  };
  u32 least = kNoKey;
  for_each_held([&](Term& term, u32 index) {
    term = index < end ? array_in<const Term>(batch, 2)[index] : Term{kNoKey, 0};
    least = term.key < least ? term.key : least;
  });
  lower_in_team(lowest, least);
  sync_team();

  const u32 base = lowest >> numbers.key_shift;
  const auto count = [&](u32 key, bool also_far) -> u32 {
    const u32 bin = key >> numbers.key_shift;
    if (bin - base < kTileBins) {
      return count_in_team(near[bin - base]);
    }
    return also_far ? add_atomically(counters[bin], 1) : 0;
  };
  for_each_held([&](const Term& term, u32 /*index*/) {
    if (term.key != kNoKey) {
      count(term.key, !places);
    }
  });
  sync_team();
  for (u32 bin = place_in_team(); bin < kTileBins; bin += kTeamThreads) {
    if (near[bin] != 0) {
      near[bin] = add_atomically(counters[base + bin], near[bin]);
    }
  }
  sync_team();

  if (places) {
    const ChainLayout layout(batch, numbers.chains, *array_in<const u32>(batch, 4));
    for_each_held([&](const Term& term, u32 /*index*/) {
      if (term.key != kNoKey) {
        array_in<Term>(batch, 0)[layout.index(count(term.key, true))] = term;
      }
    });
  }
}

HG_INLINE void sort_tiles(const Batch& batch, const Lane& lane) {
  const auto numbers = numbers_of<SortNumbers>(batch);
  const u32 terms = numbers.terms_per_group != 0 ? batch.groups * numbers.terms_per_group
                                                 : *array_in<const u32>(batch, 5);
  for (int item = 0; item < lane.count(); ++item) {
    const u32 first = item_number(batch, lane, item) * kTileTerms;
    if (first < terms) {
      sort_tile(batch, numbers, first, terms);
    }
  }
}

// An item is a few bins. cells: each bin's first place; SortNumbers; the counts; the total.
HG_INLINE void reserve_ranges(const Batch& batch, const Lane& lane) {
  const u32 bins = batch.groups * numbers_of<SortNumbers>(batch).bins_per_group;
  const u32* const counts = array_in<const u32>(batch, 2);
  for_each_number(batch, lane, [&](u32 number) {
    const u32 first = number * kReservedTogether;
    const u32 end = bins - first < kReservedTogether ? bins : first + kReservedTogether;
    u32 terms = 0;
    for (u32 bin = first; bin < end; ++bin) {
      terms += counts[bin];
    }
    u32 place = terms != 0 ? add_atomically(*array_in<u32>(batch, 3), terms) : 0;
    for (u32 bin = first; bin < end; ++bin) {
      array_in<u32>(batch, 0)[bin] = place;
      place += counts[bin];
    }
  });
}

}  // namespace hg
