// Sixty-four bytes classified at once, a bit for each, with the widest vectors that the processor has.
#pragma once

#include "io/byte_lanes.hpp"

#include <array>
#include <cstddef>

#if defined(__x86_64__) && !defined(ANNALS_PORTABLE)
#define ANNALS_WIDE_CHUNKS
#include <immintrin.h>
#endif

namespace annals::io {

inline constexpr std::size_t chunk_bytes = 64;

/// The bits below `count`, which is at most 64.
constexpr std::uint64_t bits_below(std::size_t count) {
  return count >= chunk_bytes ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

/// Like WideChunk, it takes only ASCII characters to compare with.
struct NarrowChunk {
  const char* bytes;

  [[nodiscard]] std::uint64_t equal(char c) const {
    return where([c](ByteLanes lanes) { return lanes == static_cast<signed char>(c); });
  }

  /// The bits of `fold` are set in each byte first.
  [[nodiscard]] std::uint64_t within(signed char low, signed char high, signed char fold = 0) const {
    return where([=](ByteLanes lanes) { return ((lanes | fold) >= low) & ((lanes | fold) <= high); });
  }

  void copy_to(char* out) const { std::memcpy(out, bytes, chunk_bytes); }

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

#ifdef ANNALS_WIDE_CHUNKS
/// Each ASCII character, 32 times.
alignas(32) extern const std::array<std::array<char, 32>, 128> ascii_vectors;

struct WideChunk {
  const char* bytes;

  [[nodiscard, gnu::target("avx2")]] std::uint64_t equal(char c) const {
    const __m256i wanted = all(c);
    return bits(_mm256_cmpeq_epi8(half(0), wanted), _mm256_cmpeq_epi8(half(1), wanted));
  }

  [[nodiscard, gnu::target("avx2")]] std::uint64_t within(signed char low, signed char high,
                                                          signed char fold = 0) const {
    // With `high` moved to the largest signed byte, one comparison does.
    const __m256i folds = all(fold);
    const __m256i shift = all(127 - high);
    const __m256i below = all(126 - high + low);
    return bits(_mm256_cmpgt_epi8(_mm256_add_epi8(_mm256_or_si256(half(0), folds), shift), below),
                _mm256_cmpgt_epi8(_mm256_add_epi8(_mm256_or_si256(half(1), folds), shift), below));
  }

  [[gnu::target("avx2")]] void copy_to(char* out) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), half(0));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + sizeof(__m256i)), half(1));
  }

private:
  /// From a table, or GCC 12 builds each constant anew for each chunk.
  [[gnu::target("avx2")]] static __m256i all(int byte) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(ascii_vectors[static_cast<std::size_t>(byte)].data()));
  }

  [[nodiscard, gnu::target("avx2")]] __m256i half(std::size_t which) const {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + (which * sizeof(__m256i))));
  }

  [[gnu::target("avx2")]] static std::uint64_t bits(__m256i first, __m256i second) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(first)) |
           (std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(second))} << sizeof(__m256i));
  }
};

inline bool has_wide_chunks() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

template <typename Work>
[[gnu::target("avx2,bmi,bmi2,popcnt"), gnu::flatten]] auto with_wide_chunks(const Work& work) {
  return work.template operator()<WideChunk>();
}
#endif

/// Calls `work<Chunk>()` with the best kind of chunk. All that it calls is compiled into it, so keep that small.
template <typename Work>
auto with_chunks(const Work& work) {
#ifdef ANNALS_WIDE_CHUNKS
  if (has_wide_chunks()) {
    return with_wide_chunks(work);
  }
#endif
  return work.template operator()<NarrowChunk>();
}

} // namespace annals::io
