// RFC 6979's deterministic nonces, for any order of up to 528 bits.
#pragma once

#include "ops/hashing.h"

namespace hg {

// HMAC_DRBG, as far as the RFC uses it.
template <class Hash>
class Drbg {
 public:
  static constexpr u32 kSize = Hash::kDigestBytes;

  HG_INLINE Drbg() {
    for (u8& byte : value_) {
      byte = 1;
    }
  }

  // Makes a new key from the value, a separator, two strings of `length` bytes,
  // and extra data.
  HG_CALLED void reseed(u8 separator, const u8* first, const u8* second, u32 length,
                        const u8* extra, u32 extra_length) {
    Hash inner = keyed(0x36);
    inner.update(value_, kSize);
    inner.update(&separator, 1);
    inner.update(first, length);
    inner.update(second, length);
    inner.update(extra, extra_length);
    finish(inner, key_);
    step();
  }

  HG_INLINE void generate(u8* bytes, u32 length) {
    for (u32 done = 0; done < length; done += kSize) {
      step();
      copy_bytes(&bytes[done], value_, length - done < kSize ? length - done : kSize);
    }
  }

 private:
  HG_CALLED Hash keyed(u8 pad) const {
    alignas(4) u8 block[Hash::kBlockBytes];
    for (u32 i = 0; i < sizeof block; ++i) {
      block[i] = i < kSize ? key_[i] ^ pad : pad;
    }
    Hash hash;
    hash.update(block, sizeof block);
    return hash;
  }

  HG_CALLED void finish(Hash& inner, u8* mac) const {
    alignas(4) u8 inner_digest[kSize];
    inner.finish(inner_digest);
    Hash outer = keyed(0x5c);
    outer.update(inner_digest, kSize);
    outer.finish(mac);
  }

  HG_CALLED void step() {
    Hash inner = keyed(0x36);
    inner.update(value_, kSize);
    finish(inner, value_);
  }

  alignas(4) u8 key_[kSize] = {};
  alignas(4) u8 value_[kSize];
};

// cells: nonce, secret, digest, the order. The mode is the number of unused
// bits in the order's first byte. Only the count of rejected candidates shows
// in the timing, and they are independent of the nonce.
template <class Hash>
HG_INLINE void rfc6979(const Batch& batch, const Lane& lane) {
  constexpr int kWide = 576 / kLimbBits;
  const u32 length = batch.cells[3].length;
  const auto bytes = static_cast<int>(length);
  const auto unused = static_cast<int>(mode(batch));
  const auto order = load_big_endian<kWide>(batch.cells[3].data, bytes);
  for (int item = 0; item < lane.count(); ++item) {
    const u32 row = lane.row(item);
    const bool is_short = batch.cells[2].size(row) < length;
    const auto digest_bits = load_big_endian<kWide>(
        batch.cells[2].at(row), is_short ? static_cast<int>(batch.cells[2].size(row)) : bytes);
    alignas(4) u8 buffer[kWide * kLimbBytes] = {};
    store_big_endian(buffer, bytes,
                     reduce_once(shift_right(digest_bits, is_short ? 0 : unused), 0, order));
    Drbg<Hash> drbg;
    // SM2 signs the bits that the RFC cuts off, so the nonce must depend on
    // them too.
    const bool is_cut = 8 * batch.cells[2].size(row) > 8 * length - mode(batch);
    const u32 extra = has(batch, kSm2Scheme) && is_cut ? batch.cells[2].size(row) : 0;
    drbg.reseed(0, batch.cells[1].at(row), buffer, length, batch.cells[2].at(row), extra);
    drbg.reseed(1, batch.cells[1].at(row), buffer, length, batch.cells[2].at(row), extra);
    for (;;) {
      drbg.generate(buffer, length);
      const auto nonce = shift_right(load_big_endian<kWide>(buffer, bytes), unused);
      if (declassify(is_less(nonce, order) & ~is_zero(nonce))) {
        store_big_endian(batch.cells[0].at(row), bytes, nonce);
        break;
      }
      drbg.reseed(0, buffer, buffer, 0, buffer, 0);
    }
  }
}

}  // namespace hg
