// Moving labels between vector registers and memory.
#pragma once

#include "garble/aes_vector.h"

namespace hg::garble {
inline namespace HG_WIDTH {

// Each label has a place of its own. A row of a table is two labels.
template <u32 Registers>
struct Scattered {
  static constexpr u32 kSpan = 1;
  static constexpr u32 kPlaces = Registers * kRegisterLabels;
  using Vector = Labels<Registers>;
  using Places = Label* const[kPlaces];

  HG_INLINE static Vector read(Places& places, u32 offset = 0) {
    return join<Registers>([&](u32 i) HG_ALWAYS { return as_register(places[i] + offset); });
  }

  HG_INLINE static void write(Places& places, const Vector& labels, u32 offset = 0) {
    HG_UNROLL
    for (u32 i = 0; i < kPlaces; ++i) {
      const Register bits = labels.bits[i / kRegisterLabels];
      const u32 low = 2 * (i % kRegisterLabels);
      as_register(places[i] + offset) = OneLabel{bits[low], bits[low + 1]};
    }
  }

  HG_INLINE static void read_rows(Places& rows, Vector (&table)[2]) {
    table[0] = read(rows);
    table[1] = read(rows, 1);
  }

  HG_INLINE static void write_rows(Places& rows, const Vector (&table)[2]) {
    write(rows, table[0]);
    write(rows, table[1], 1);
  }

  HG_INLINE static Vector tweaks(const u64 (&ordinals)[kPlaces]) {
    return join<Registers>(
        [&](u32 i) HG_ALWAYS { return in_low_half(static_cast<i64>(2 * ordinals[i])); });
  }
};

// The labels of each register lie side by side, which spares most of the shuffling.
template <u32 Registers>
struct Adjacent {
  static constexpr u32 kSpan = kRegisterLabels;
  static constexpr u32 kPlaces = Registers;
  using Vector = Labels<Registers>;
  using Places = Label* const[kPlaces];

  HG_INLINE static Vector read(Places& places) {
    return each_register<Registers>([&](u32 i) HG_ALWAYS { return load(places[i]); });
  }

  HG_INLINE static void write(Places& places, const Vector& labels) {
    HG_UNROLL
    for (u32 i = 0; i < kPlaces; ++i) {
      store(places[i], labels.bits[i]);
    }
  }

  HG_INLINE static void read_rows(Places& rows, Vector (&table)[2]) {
    HG_UNROLL
    for (u32 i = 0; i < 2 * kPlaces; ++i) {
      const Label* const first = rows[i / 2];
      table[i % 2].bits[i / 2] = every_other(load(first), load(first + kSpan), i % 2);
    }
  }

  HG_INLINE static void write_rows(Places& rows, const Vector (&table)[2]) {
    HG_UNROLL
    for (u32 i = 0; i < 2 * kPlaces; ++i) {
      const Register mixed = in_turns(table[0].bits[i / 2], table[1].bits[i / 2], i % 2);
      store(rows[i / 2] + u64{i % 2} * kSpan, mixed);
    }
  }

  HG_INLINE static Vector tweaks(const u64 (&ordinals)[kPlaces]) {
    const auto steps = join<1>([](u32 i) HG_ALWAYS { return in_low_half(i64{2} * i); });
    const auto low = join<1>([](u32) HG_ALWAYS { return in_low_half(-1); });
    return each_register<Registers>([&](u32 i) HG_ALWAYS {
      return (steps.bits[0] + static_cast<i64>(2 * ordinals[i])) & low.bits[0];
    });
  }

 private:
  // The labels of `a` and then `b` whose positions have this parity.
  HG_INLINE static Register every_other(Register a, Register b, u32 parity) {
#ifdef __AVX512BW__
    return parity == 0 ? _mm512_shuffle_i64x2(a, b, 0x88) : _mm512_shuffle_i64x2(a, b, 0xdd);
#else
    return in_turns(a, b, parity);
#endif
  }

  // The labels of one half of `a` and of `b`, in turns.
  HG_INLINE static Register in_turns(Register a, Register b, u32 half) {
#ifdef __AVX512BW__
    return _mm512_permutex2var_epi64(a, Register{0, 1, 8, 9, 2, 3, 10, 11} + i64{4} * half, b);
#elif defined(__VAES__)
    return half == 0 ? _mm256_permute2x128_si256(a, b, 0x20)
                     : _mm256_permute2x128_si256(a, b, 0x31);
#else
    return half == 0 ? a : b;
#endif
  }
};

}  // namespace HG_WIDTH
}  // namespace hg::garble
