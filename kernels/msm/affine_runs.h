// The runs of msm/runs.h in affine coordinates, at 5M + 1S a term in place of 8M + 3S.
//
// An item has many chains, and takes one step in all of them for one shared inversion. A sweep over
// its chains finishes each one's last addition and prepares the next. Montgomery's trick gives the
// inverses in reverse order, so sweeps go up and down by turns.
#pragma once

#include "curve/affine_pairs.h"
#include "curve/weierstrass.h"
#include "msm/runs.h"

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

template <class P>
struct Pending {
  Chord<P> chord;
  RunState states[Pack::kSize];
};

#ifdef HG_HOST

// What a lane's chains keep between sweeps.
template <class P>
class PendingStore {
 public:
  // crates/algebra/src/sums/pace.rs has the same limit.
  static constexpr u32 kMostChains = 64;

  HG_INLINE PendingStore(const Batch& /*batch*/, const Lane& /*lane*/, u32 /*chains*/) {}

  HG_INLINE Pending<P>& take(const Pack& pack, u32 own, u32 /*step*/) {
    return kept_[pack.index][own];
  }
  HG_INLINE void keep(u32 /*own*/, const Pending<P>& /*pending*/) {}

 private:
  Pending<P> kept_[kPacks][kMostChains];
};

#else

// A thread's chains take more memory than a driver should set aside for every thread that could
// run, so they lie in cells[7]. Threads alternate every 16 bytes, and the states follow the chords.
// A chunk has fewer than 2^32 pieces, and a GPU indexes them faster in 32 bits.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)
template <class P>
class PendingStore {
 public:
  HG_INLINE PendingStore(const Batch& batch, const Lane& lane, u32 chains)
      : pieces_(array_in<Piece>(batch, 7) + lane.first),
        states_(array_in<RunState>(batch, 7) + u64{4 * kPieces * chains} * batch.rows + lane.first),
        threads_(batch.rows) {}

  HG_INLINE Pending<P> take(const Pack& /*pack*/, u32 own, u32 step) const {
    Pieces pieces{};
    RunState state{};
    if (step > 0) {
      state = states_[own * threads_];
      HG_UNROLL
      for (u32 i = 0; i < kPieces; ++i) {
        pieces.piece[i] = pieces_[(own * kPieces + i) * threads_];
      }
    }
    return {pieces.chord, {state}};
  }

  HG_INLINE void keep(u32 own, const Pending<P>& pending) const {
    const Pieces pieces{pending.chord};
    states_[own * threads_] = pending.states[0];
    HG_UNROLL
    for (u32 i = 0; i < kPieces; ++i) {
      pieces_[(own * kPieces + i) * threads_] = pieces.piece[i];
    }
  }

 private:
  struct alignas(16) Piece {
    u32 words[4];
  };
  static constexpr u32 kPieces = sizeof(Chord<P>) / sizeof(Piece);
  union Pieces {
    Chord<P> chord;
    Piece piece[kPieces];
  };

  Piece* pieces_;
  RunState* states_;
  u32 threads_;
};
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

#endif

// A GPU has the registers to read a small point while it finishes the last addition.
template <class Entry>
constexpr bool kReadsEarly = kTeamThreads > 1 && sizeof(Entry) <= 64;

// One sweep of a pack of items. `P` is the group over a field whose element holds the whole pack.
template <class P>
class Sweep {
 public:
  using F = typename P::F;
  using Entry = typename P::Entry;
  using Stored = Unpacked<typename P::Point>;
  using States = RunState[Pack::kSize];

  // NOLINTNEXTLINE(modernize-pass-by-value): kernels have no std::move.
  HG_INLINE Sweep(const Chains<Stored>& chains, const Pack& pack, const F& inverse)
      : chains_(chains), pack_(pack), inverse_(inverse) {}

  // The product of the divisors of the additions that it has prepared.
  HG_INLINE const F& product() const { return product_; }

  // Takes `next`, term number `step` of one chain in each item, which `chain(item)` names.
  template <class Chain>
  HG_INLINE void advance(const Unpacked<Entry>* points, const Chain& chain, u32 step,
                         const Many<Term>& next, Pending<P>& pending) {
    auto& [chord, states] = pending;
    const auto read_points = [&] {
      return packed<Entry>(each(next, [&](Term term) { return points[term.point & ~kNegated]; }));
    };
    const Entry early = kReadsEarly<Entry> ? read_points() : Entry{};
    const Entry sum = step > 1 ? finished(chord, states) : chord.start;
    if (step > 0) {
      write_ended_runs(chain, sum, states, next);
    }
    pack_.deal(next, [&](int item, Term term) {
      RunState& state = pending.states[slot_of(item)];
      const bool goes_on = step > 0 && state.key() == term.key && term.key != kNoKey;
      const bool adds = goes_on && state.kind() != RunState::kInfinity;
      const bool is_carry =
          step == 0 ? chains_.open(chain(item), term.key) : goes_on && state.is_carry();
      state = RunState::of(term.key, is_carry, adds ? RunState::kChord : RunState::kStart);
    });
    const Entry q = kReadsEarly<Entry> ? early : read_points();
    chord.start = q.negated_if(each(next, [](Term term) { return mask_of_bit(term.point >> 31); }));
    if (step > 0 && step < chains_.layout().length()) {
      prepare(chord, states, sum);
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

  HG_INLINE Entry finished(const Chord<P>& chord, const States& states) {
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
  HG_INLINE void prepare(Chord<P>& chord, States& states, const Entry& sum) {
    const Entry& q = chord.start;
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

// An item is several chains. cells: see Chains and PendingStore. No point has y = 0, since the
// order is odd.
template <class P>
HG_INLINE void sum_affine_runs(const Batch& batch, const Lane& lane) {
  const Chains<typename Sweep<P>::Stored> chains(batch);
  const auto* const points = points_in<Unpacked<typename P::Entry>>(batch, 4);
  const u32 per_item = numbers_of<RunNumbers>(batch).chains_per_item;
  const u32 items = chains.layout().chains() / per_item;
  const u32 turns = is_spare(lane) ? 0 : per_item;
  PendingStore<P> store(batch, lane, per_item);
  typename P::F inverses[kPacks] = {};
  HG_ROLLED
  for (u32 step = 0; step <= chains.layout().length(); ++step) {
    if (step > 1) {
      invert_all(inverses, pack_count(lane));
    }
    for_each_pack(lane, [&](const Pack& pack) {
      const auto own_at = [&](u32 turn) { return step % 2 == 0 ? turn : per_item - 1 - turn; };
      const auto chain_at = [&](u32 turn) {
        return
            [&, turn](int item) { return own_at(turn) * items + item_number(batch, lane, item); };
      };
      const auto terms_at = [&](u32 turn) {
        return pack.collect([&](int item) { return chains.term(chain_at(turn)(item), step); });
      };
      Sweep<P> sweep(chains, pack, inverses[pack.index]);
      // Terms are read a turn ahead, as a point's address must wait for them.
      Many<Term> coming = terms_at(0);
      HG_ROLLED
      for (u32 turn = 0; turn < turns; ++turn) {
        const Many<Term> next = coming;
        coming = terms_at(turn + 1 < turns ? turn + 1 : turn);
        auto&& pending = store.take(pack, own_at(turn), step);
        if constexpr (!kReadsEarly<typename P::Entry>) {
          // A GPU's turn is long, and a CPU's is short.
          pack.deal(kTeamThreads > 1 ? next : coming,
                    [&](int /*item*/, Term term) { warm(points[term.point & ~kNegated]); });
        }
        sweep.advance(points, chain_at(turn), step, next, pending);
        store.keep(own_at(turn), pending);
      }
      inverses[pack.index] = sweep.product();
    });
  }
}

}  // namespace hg
