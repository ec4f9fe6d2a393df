// The stages of pairings. Points and Miller values pass between them as limbs.
#pragma once

#include "pairing/codec.h"
#include "pairing/miller.h"
#include "pairing/target.h"

// Whether a GPU keeps the running value of the Miller loop or final exponentiation in shared
// memory.
#ifndef HG_SHARED_VALUE
#define HG_SHARED_VALUE false
#endif

namespace hg {

// The pairs of one Miller loop. crates/algebra/src/ops/pairing.rs has the same limit.
constexpr int kMostPairs = 8;

// Calls `work` with room for a row's running value.
template <int N, class Work>
HG_INLINE void with_running_value(const Work& work) {
#if HG_SHARED_VALUE
  // The padding starts neighbouring threads in different banks.
  struct Padded {
    Fp12<N> value;
    u32 padding[4];
  };
  HG_SHARED Padded values[HG_THREADS];
  work(values[thread_index()].value);
#else
  Fp12<N> value;
  work(value);
#endif
}

template <class Entry>
HG_INLINE auto is_infinity(const Entry& p) {
  return p.x.is_zero() & p.y.is_zero();
}

// cells: every line of the loop, a finite point of G2.
template <int N>
HG_INLINE void build_lines(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    Walk<N> walk;
    walk.start(load_limbs<typename G2<N>::Entry>(batch.cells[1].at(lane.row(item))));
    int count = 0;
    for_each_move<N>([&](Move move) {
      Line<N> line;
      walk.make(move, line);
      store_limbs(batch.cells[0].at(lane.row(item)), count++, line);
    });
  }
}

// One pack of miller_loop. A pair with a point at infinity goes through the same steps, with lines
// whose value the final exponentiation takes to one.
template <int N>
HG_INLINE void miller_pack(const Batch& batch, const Lane& lane, const Pack& pack, Fp12<N>& f) {
  using P = typename Packed<G1<N>>::Entry;
  using Q = typename G2<N>::Entry;
  const auto pairs = static_cast<int>(batch.cells[1].length / sizeof(Unpacked<P>));
  const auto walked = static_cast<int>(mode(batch));
  P points[kMostPairs];
  Walk<N> walks[kMostPairs];
  HG_ROLLED
  for (int pair = 0; pair < pairs; ++pair) {
    points[pair] = load_packed<P>(batch.cells[1], lane, pack, pair);
    if (pair < walked) {
      const Q q = load_tower<N, Q>(batch.cells[2], lane, pack, pair);
      const auto stand_in = G2<N>::generator();
      walks[pair].start(select(is_infinity(q), {stand_in.x, stand_in.y}, q));
      points[pair] = select(is_infinity(q), P{}, points[pair]);
    }
  }
  f = Fp12<N>::one();
  int lines_read = 0;
  bool is_first = true;
  for_each_move<N>([&](Move move) {
    if (move == Move::kDouble && !is_first) {
#ifdef HG_CUDA
      sync_block();  // The loop outgrows the instruction cache, and warps in step share its
                     // fetches.
#endif
      f.square();
    }
    is_first = false;
    HG_ROLLED
    for (int pair = 0; pair < pairs; ++pair) {
      Line<N> line;
      if (pair < walked) {
        walks[pair].make(move, line);
      } else {
        line = load_tower<N, Line<N>>(batch.cells[3], lane, pack, lines_read++);
      }
      const P& p = points[pair];
      line = {line.y_slope * p.y, line.x_slope * p.x,
              select(is_infinity(p), Fp2<N>::one(), line.constant)};
      f.multiply_by_line(line.y_slope, line.x_slope, line.constant);
    }
  });
  HG_ROLLED
  for (int pair = 0; pair < walked; ++pair) {
    pack.deal(walks[pair].base_is_in_subgroup(), [&](int item, Mask is_member) {
      require(batch, lane.row(item), declassify(is_member), Status::kNotInSubgroup);
    });
  }
}

// cells: the product of the Miller values; points of G1; points of the twist for as many of them as
// the mode says, which are checked to be in G2; the other pairs' lines, move by move.
template <int N>
HG_INLINE void miller_loop(const Batch& batch, const Lane& lane) {
  with_running_value<N>([&](Fp12<N>& f) {
    for_each_pack(lane, [&](const Pack& pack) {
      miller_pack(batch, lane, pack, f);
      unpack_tower<N>(pack, f, [&](int item, const auto& value) {
        store_limbs(batch.cells[0].at(lane.row(item)), 0, value);
      });
    });
  });
}

// cells: the product, and two Miller values.
template <int N>
HG_INLINE void multiply_miller_values(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    auto f = load_limbs<Fp12<N>>(batch.cells[1].at(row));
    f.multiply(load_limbs<Fp12<N>>(batch.cells[2].at(row)));
    store_limbs(batch.cells[0].at(row), 0, f);
  }
}

// Twelve big-endian numbers, lowest coefficient first at each level of the tower.
template <int N>
union TargetNumbers {
  using Base = Element<N, kBaseField>;
  static constexpr int kBytes = N * kLimbBytes;

  Stored<N, Fp12<N>> value;
  Uint<N> limbs[12];

  // Returns whether all are below the prime.
  HG_INLINE Mask read(const u8* bytes) {
    Mask in_range = ~Mask{0};
    HG_ROLLED
    for (int i = 0; i < 12; ++i, bytes += kBytes) {
      const Uint<N> number = load_big_endian<N>(bytes, kBytes);
      in_range &= Base::is_reduced(number);
      limbs[i] = Base::reduce(number).limbs;
    }
    return in_range;
  }

  HG_INLINE void write(u8* bytes) const {
    HG_ROLLED
    for (int i = 0; i < 12; ++i, bytes += kBytes) {
      store_big_endian(bytes, kBytes, Base{limbs[i]}.integer());
    }
  }
};

// cells: a Miller value; then, if the mode is 0, its pairing. Any other mode is the status of a
// row whose pairing is not one.
template <int N>
HG_INLINE void final_exponentiation(const Batch& batch, const Lane& lane) {
  with_running_value<N>([&](Fp12<N>& f) {
    for_each_pack(lane, [&](const Pack& pack) {
      f = load_tower<N, Fp12<N>>(batch.cells[0], lane, pack);
      exponentiate_finally(f);
      if (mode(batch) == 0) {
        unpack_tower<N>(pack, f, [&](int item, const auto& value) {
          TargetNumbers<N>{value}.write(batch.cells[1].at(lane.row(item)));
        });
      } else {
        pack.deal(f.equals(Fp12<N>::one()), [&](int item, Mask is_one) {
          require(batch, lane.row(item), declassify(is_one), static_cast<Status>(mode(batch)));
        });
      }
    });
  });
}

// cells: result, exponent, an element of the target group. Constant-time in the exponent.
template <int N>
HG_INLINE void raise_in_target(const Batch& batch, const Lane& lane) {
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    TargetNumbers<N> numbers{};
    const Mask in_range = numbers.read(batch.cells[2].at(row));
    require(batch, row, declassify(in_range & is_in_target(numbers.value)), Status::kNotInTarget);
    const Uint<N> exponent = PairingCodec<G1<N>>::read_scalar(batch, batch.cells[1], row);
    raise(numbers.value, G1<N>::odd_form(exponent));
    numbers.write(batch.cells[0].at(row));
  }
}

}  // namespace hg
