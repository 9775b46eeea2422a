// The portable chunk, made of 16-byte vectors.
#pragma once

#include "text/byte_lanes.hpp"

#include <bit>
#include <concepts>
#include <cstddef>

namespace annals::text {

inline constexpr std::size_t chunk_bytes = 64;

/// The bits below `count`, which is at most 64.
constexpr std::uint64_t bits_below(std::size_t count) {
  return count >= chunk_bytes ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Writes `base` plus the index of each set bit, and returns how many bits are set. `out` needs room for 64 items:
/// writing past the last bit is quicker than an unpredictable branch.
inline std::size_t write_places_singly(std::uint64_t bits, std::uint32_t base, std::uint32_t* out) {
  const auto count = static_cast<std::size_t>(std::popcount(bits));
  do {
#pragma GCC unroll 8
    for (unsigned i = 0; i < 8; ++i, bits &= bits - 1) {
      *out++ = base + static_cast<unsigned>(std::countr_zero(bits));
    }
  } while (bits != 0);
  return count;
}

/// Each test gives one bit for each of the 64 bytes. As in the other kinds of chunk, the operands must be ASCII.
struct NarrowChunk {
  const char* bytes;

  /// The bytes that equal any of `wanted`.
  [[nodiscard]] std::uint64_t equal(std::same_as<char> auto... wanted) const {
    return where([=](ByteLanes lanes) { return ((lanes == static_cast<signed char>(wanted)) | ...); });
  }

  /// The bytes that are less than `limit` as signed numbers, which includes all that are not ASCII.
  [[nodiscard]] std::uint64_t below(char limit) const {
    return where([=](ByteLanes lanes) { return lanes < static_cast<signed char>(limit); });
  }

  void copy_to(char* out) const { std::memcpy(out, bytes, chunk_bytes); }

  static constexpr auto write_places = write_places_singly;

private:
  template <typename Test>
  [[nodiscard]] std::uint64_t where(const Test& test) const {
    std::uint64_t bits = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < chunk_bytes; at += sizeof(ByteLanes)) {
      bits |= std::uint64_t{lane_bits(test(load_lanes(bytes + at)))} << at;
    }
    return bits;
  }
};

} // namespace annals::text
