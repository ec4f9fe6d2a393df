// A counting sort that brings equal keys together, in no particular order. A pass counts the terms
// of each bin, reserves a range for each, and places the terms. Wide windows take two passes, the
// first by the keys' high bits, so that a tile of terms always meets few bins.
#pragma once

#include "msm/terms.h"

namespace hg {

// crates/algebra/src/sums/stages.rs has the same sizes.
constexpr u32 kTileTerms = 8192;
constexpr u32 kTileBins = 2048;
constexpr u32 kReservedTogether = 32;

struct SortNumbers {
  u32 terms_per_group;  // Zero in a second pass, whose terms the first has counted.
  u32 key_shift;
  u32 bins_per_group;
};

enum SortMode : u8 { kCount, kPlace };

// The terms that one team holds. It counts the bins from its lowest on by itself, and then asks the
// shared counters once for each. A term of any other bin asks by itself.
class Tile {
 public:
  struct Shared {
    u32 near[kTileBins];
    u32 lowest_key;
    u32 near_terms;
  };

  HG_INLINE Tile(const Batch& batch, Shared& shared, u32 first, u32 end)
      : batch_(batch), shared_(shared), shift_(numbers_of<SortNumbers>(batch).key_shift) {
    for (u32 bin = place_in_team(); bin < kTileBins; bin += kTeamThreads) {
      shared.near[bin] = 0;
    }
    if (place_in_team() == 0) {
      shared.lowest_key = kNoKey;
      shared.near_terms = 0;
    }
    sync_team();
    count_ = end - first;
    u32 least = kNoKey;
    for_each_held([&](u32 i) {
      const u32 index = first + i * kTeamThreads + place_in_team();
      held_[i] = index < end ? array_in<const Term>(batch, 2)[index] : Term{kNoKey, 0};
      least = held_[i].key < least ? held_[i].key : least;
    });
    lower_in_team(shared.lowest_key, least);
    sync_team();
    base_ = shared.lowest_key >> shift_;
  }

  // Counts every term, and places those of far bins if the mode says so.
  HG_INLINE void count() {
    for_each_held([&](u32 i) {
      ranks_[i] = kNoKey;
      if (held_[i].key == kNoKey) {
        return;
      }
      if (near_bin(held_[i]) < kTileBins) {
        ranks_[i] = add_in_team(shared_.near[near_bin(held_[i])], 1);
        return;
      }
      const u32 place = add_atomically(array_in<u32>(batch_, 3)[held_[i].key >> shift_], 1);
      if (mode(batch_) == kPlace) {
        array_in<Term>(batch_, 0)[place] = held_[i];
      }
    });
    sync_team();
    for_each_own_bin([&](u32 own, u32 bin) {
      const u32 terms = shared_.near[bin];
      places_[own] = terms != 0 ? add_atomically(array_in<u32>(batch_, 3)[base_ + bin], terms) : 0;
    });
  }

  // Sorts the tile by itself first, so that neighbouring threads write neighbouring terms.
  HG_INLINE void place_near_terms() {
    u32 own_terms = 0;
    for_each_own_bin([&](u32 /*own*/, u32 bin) { own_terms += shared_.near[bin]; });
    u32 start = own_terms != 0 ? add_in_team(shared_.near_terms, own_terms) : 0;
    for_each_own_bin([&](u32 own, u32 bin) {
      const u32 terms = shared_.near[bin];
      shared_.near[bin] = start;
      places_[own] -= start;
      start += terms;
    });
    sync_team();
    for_each_held([&](u32 i) {
      if (ranks_[i] != kNoKey) {
        ranks_[i] += shared_.near[near_bin(held_[i])];
      }
    });
    sync_team();
    for_each_own_bin([&](u32 own, u32 bin) { shared_.near[bin] = places_[own]; });

    HG_TEAM Term staged[kStaged];
    HG_ROLLED
    for (u32 first = 0; first < shared_.near_terms; first += kStaged) {
      for_each_held([&](u32 i) {
        if (ranks_[i] - first < kStaged) {
          staged[ranks_[i] - first] = held_[i];
        }
      });
      sync_team();
      const u32 left = shared_.near_terms - first;
      for (u32 i = place_in_team(); i < kStaged && i < left; i += kTeamThreads) {
        array_in<Term>(batch_, 0)[shared_.near[near_bin(staged[i])] + first + i] = staged[i];
      }
      sync_team();
    }
  }

 private:
  static constexpr u32 kShare = kTileTerms / kTeamThreads;
  static constexpr u32 kOwnBins = (kTileBins + kTeamThreads - 1) / kTeamThreads;
  // A GPU's block may declare 48 KiB.
  static constexpr u32 kStaged = kTeamThreads == 1 ? kTileTerms : kTileTerms / 2;

  HG_INLINE u32 near_bin(const Term& term) const { return (term.key >> shift_) - base_; }

  template <class Visit>
  HG_INLINE void for_each_held(const Visit& visit) const {
    HG_UNROLL_IN_TEAM
    for (u32 i = 0; i < kShare && (kTeamThreads > 1 || i < count_); ++i) {
      visit(i);
    }
  }

  template <class Visit>
  static HG_INLINE void for_each_own_bin(const Visit& visit) {
    HG_UNROLL_IN_TEAM
    for (u32 own = 0; own < kOwnBins; ++own) {
      const u32 bin = own * kTeamThreads + place_in_team();
      if (bin < kTileBins) {
        visit(own, bin);
      }
    }
  }

  const Batch& batch_;
  Shared& shared_;
  u32 shift_;
  u32 count_;
  u32 base_;
  Term held_[kShare];
  u32 ranks_[kShare];     // Among the terms of its bin, and then among all the near ones.
  u32 places_[kOwnBins];  // Of a bin's first term, and then less that term's rank.
};

// An item is a tile, which a team takes. cells: the sorted terms; SortNumbers; the terms; each
// bin's count or next place; the total of the pass before.
HG_INLINE void sort_tiles(const Batch& batch, const Lane& lane) {
  const auto numbers = numbers_of<SortNumbers>(batch);
  const u32 terms = numbers.terms_per_group != 0 ? batch.groups * numbers.terms_per_group
                                                 : *array_in<const u32>(batch, 4);
  for (int item = 0; item < lane.count(); ++item) {
    const u32 first = item_number(batch, lane, item) * kTileTerms;
    if (first < terms) {
      HG_TEAM Tile::Shared shared;
      Tile tile(batch, shared, first, terms);
      tile.count();
      if (mode(batch) == kPlace) {
        tile.place_near_terms();
      }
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

// An item is a chain. cells: the terms as ChainLayout has them; its numbers; the sorted terms;
// their total.
HG_INLINE void weave_chains(const Batch& batch, const Lane& lane) {
  constexpr u32 kAtOnce = 8;
  const ChainLayout layout(batch, numbers_of<ChainLayout::Numbers>(batch),
                           *array_in<const u32>(batch, 3));
  for_each_number(batch, lane, [&](u32 chain) {
    for (u32 first = 0; layout.holds(chain, first); first += kAtOnce) {
      Term terms[kAtOnce];
      HG_UNROLL
      for (u32 i = 0; i < kAtOnce; ++i) {
        const u32 step = layout.holds(chain, first + i) ? first + i : first;
        terms[i] = array_in<const Term>(batch, 2)[chain * layout.length() + step];
      }
      HG_UNROLL
      for (u32 i = 0; i < kAtOnce; ++i) {
        if (layout.holds(chain, first + i)) {
          array_in<Term>(batch, 0)[layout.index(chain, first + i)] = terms[i];
        }
      }
    }
  });
}

}  // namespace hg
