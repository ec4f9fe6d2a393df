// The runs of msm/runs.h in affine coordinates, at 5M + 1S a term in place of 8M + 3S.
//
// An item has many chains, and takes one step in all of them for one shared inversion. A sweep over
// its chains finishes each one's last addition and prepares the next. Montgomery's trick gives the
// inverses in reverse order, so sweeps go up and down by turns.
#pragma once

#include "curve/affine_pairs.h"
#include "curve/weierstrass.h"
#include "msm/runs.h"

#ifndef HG_CHAINS
#define HG_CHAINS 32
#endif

namespace hg {

// What a chain keeps between sweeps, besides its chord.
struct RunState {
  // What the run's sum is: the third point of the chord or of the tangent, the chord's start, or
  // infinity.
  enum Kind : u8 { kChord, kTangent, kStart, kInfinity };

  u32 bits;

  static HG_INLINE RunState of(u32 key, bool is_carry, Kind kind) {
    return {key | (is_carry ? 1U << 29 : 0) | u32{kind} << 30};
  }
  HG_INLINE u32 key() const { return bits & kNoKey; }
  HG_INLINE bool is_carry() const { return (bits >> 29 & 1) != 0; }
  HG_INLINE Kind kind() const { return static_cast<Kind>(bits >> 30); }
};

// One sweep of a pack of items. `P` is the group over a field whose element holds the whole pack.
template <class P>
class Sweep {
 public:
  using F = typename P::F;
  using Entry = typename P::Entry;
  using Stored = Unpacked<typename P::Point>;
  using States = RunState[Pack::kSize];

  HG_INLINE Sweep(const Chains<Stored>& chains, const Pack& pack, const F& inverse)
      : chains_(chains), pack_(pack), inverse_(inverse) {}

  // The product of the divisors of the additions that it has prepared.
  HG_INLINE const F& product() const { return product_; }

  // Takes term number `step` of one chain in each item, which `chain(item)` names.
  template <class Chain>
  HG_INLINE void advance(const Unpacked<Entry>* points, const Chain& chain, u32 step,
                         Chord<P>& chord, States& states) {
    const auto next = pack_.collect([&](int item) { return chains_.term(chain(item), step); });
    Entry q = packed<Entry>(each(next, [&](Term term) { return points[term.point & ~kNegated]; }));
    States now;
    Entry sum = q;
    if (step > 0) {
      pack_.deal(next, [&](int item, Term) { now[slot_of(item)] = states[slot_of(item)]; });
      sum = step > 1 ? finished(chord, now) : chord.start;
      write_ended_runs(chain, sum, now, next);
    }
    q = q.negated_if(each(next, [](Term term) { return mask_of_bit(term.point >> 31); }));
    pack_.deal(next, [&](int item, Term term) {
      RunState& state = now[slot_of(item)];
      const bool goes_on = step > 0 && state.key() == term.key && term.key != kNoKey;
      const bool adds = goes_on && state.kind() != RunState::kInfinity;
      const bool is_carry =
          step == 0 ? chains_.open(chain(item), term.key) : goes_on && state.is_carry();
      state = RunState::of(term.key, is_carry, adds ? RunState::kChord : RunState::kStart);
    });
    if (step < chains_.layout().length()) {
      chord.start = q;
      if (step > 0) {
        prepare(chord, now, sum, q);
      }
      pack_.deal(next, [&](int item, Term) { states[slot_of(item)] = now[slot_of(item)]; });
    }
  }

 private:
  using Choice = typename F::Choice;

  static HG_INLINE int slot_of(int item) { return item % Pack::kSize; }

  HG_INLINE Choice where(const States& states, RunState::Kind first, RunState::Kind last) const {
    return pack_.collect([&](int item) {
      const RunState::Kind kind = states[slot_of(item)].kind();
      return kind >= first && kind <= last ? ~Mask{0} : Mask{0};
    });
  }

  HG_INLINE Entry finished(const Chord<P> chord, const States& states) {
    const F slope = inverse_.times_hot(chord.scaled_rise);
    inverse_ = inverse_.times_hot(chord.run);
    const F run = select(where(states, RunState::kChord, RunState::kChord), chord.run, F::zero());
    const F x = slope.squared_hot() + run - chord.start.x - chord.start.x;
    return select(where(states, RunState::kChord, RunState::kTangent),
                  Entry{x, slope.times_hot(chord.start.x - x) - chord.start.y}, chord.start);
  }

  template <class Chain>
  HG_INLINE void write_ended_runs(const Chain& chain, const Entry& sum, const States& states,
                                  const Many<Term>& next) const {
    bool ends[Pack::kSize];
    bool any_ends = false;
    pack_.deal(next, [&](int item, Term term) {
      const u32 key = states[slot_of(item)].key();
      any_ends |= ends[slot_of(item)] = key != term.key;
    });
    if (any_ends) {
      const F z = select(where(states, RunState::kChord, RunState::kStart), F::one(), F::zero());
      pack_.unpack<Stored>(typename P::Point{sum.x, sum.y, z}, [&](int item, const Stored& point) {
        const RunState state = states[slot_of(item)];
        if (ends[slot_of(item)]) {
          chains_.place_of_run(chain(item), state.key(), state.is_carry()) = point;
        }
      });
    }
  }

  // A chain with nothing to add divides by one.
  HG_INLINE void prepare(Chord<P>& chord, States& states, const Entry& sum, const Entry& q) {
    F run = select(where(states, RunState::kChord, RunState::kChord), q.x - sum.x, F::one());
    F rise = q.y - sum.y;
    const Choice same_x = run.is_zero();
    bool any_same_x = false;
    pack_.deal(same_x, [&](int /*item*/, Mask is_same) { any_same_x |= is_same != 0; });
    if (any_same_x) {
      const Choice doubles = same_x & rise.is_zero();
      const auto mark = [&](const Choice& rows, RunState::Kind kind) {
        pack_.deal(rows, [&](int item, Mask is_marked) {
          RunState& state = states[slot_of(item)];
          state = is_marked != 0 ? RunState::of(state.key(), state.is_carry(), kind) : state;
        });
      };
      mark(same_x, RunState::kInfinity);
      mark(doubles, RunState::kTangent);
      const F xx = q.x.squared();
      rise = select(same_x, xx + xx + xx + F::in_slot(kA), rise);
      run = select(same_x, q.y + q.y, run);
    }
    chord.run = run;
    chord.scaled_rise = product_.times_hot(rise);
    product_ = product_.times_hot(run);
  }

  const Chains<Stored>& chains_;
  Pack pack_;
  F inverse_;
  F product_ = F::one();
};

// An item is up to HG_CHAINS chains. cells: see Chains. No point has y = 0, since the order is odd.
template <class P>
HG_INLINE void sum_affine_runs(const Batch& batch, const Lane& lane) {
  const Chains<typename Sweep<P>::Stored> chains(batch);
  const auto* const points = points_in<Unpacked<typename P::Entry>>(batch, 4);
  const u32 own_chains = numbers_of<RunNumbers>(batch).chains_per_item;
  const u32 items = chains.layout().chains() / own_chains;
  Chord<P> chords[kPacks][HG_CHAINS];
  typename Sweep<P>::States states[kPacks][HG_CHAINS];
  typename P::F inverses[kPacks] = {};
  HG_ROLLED
  for (u32 step = 0; step <= chains.layout().length(); ++step) {
    if (step > 1) {
      invert_all(inverses, pack_count(lane));
    }
    for_each_pack(lane, [&](const Pack& pack) {
      Sweep<P> sweep(chains, pack, inverses[pack.index]);
      HG_ROLLED
      for (u32 turn = 0; turn < own_chains; ++turn) {
        const u32 own = step % 2 == 0 ? turn : own_chains - 1 - turn;
        const auto chain = [&](int item) { return own * items + item_number(batch, lane, item); };
        sweep.advance(points, chain, step, chords[pack.index][own], states[pack.index][own]);
      }
      inverses[pack.index] = sweep.product();
    });
  }
}

}  // namespace hg
