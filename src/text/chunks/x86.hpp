// The chunks of AVX2 (wide) and of AVX-512 with VBMI2 and GFNI (full). On a processor that has both, a first ingest
// takes a tenth less CPU time with full chunks.
#pragma once

#include "text/chunks/kind.hpp"
#include "text/chunks/narrow.hpp"

#ifdef ANNALS_WIDE_CHUNKS
#include <array>
#include <immintrin.h>

#define ANNALS_WIDE gnu::target("avx2,bmi,bmi2,popcnt")
#define ANNALS_FULL gnu::target("avx512bw,avx512vl,avx512vbmi,avx512vbmi2,gfni,bmi,bmi2,popcnt")

namespace annals::text {

/// Each ASCII character, 64 times.
alignas(chunk_bytes) extern const std::array<std::array<char, chunk_bytes>, 128> ascii_vectors;

struct WideChunk {
  const char* bytes;

  [[nodiscard, ANNALS_WIDE]] std::uint64_t equal(std::same_as<char> auto... wanted) const {
    return bits((_mm256_cmpeq_epi8(half(0), broadcast(wanted)) | ...),
                (_mm256_cmpeq_epi8(half(1), broadcast(wanted)) | ...));
  }

  [[nodiscard, ANNALS_WIDE]] std::uint64_t below(char limit) const {
    return bits(_mm256_cmpgt_epi8(broadcast(limit), half(0)), _mm256_cmpgt_epi8(broadcast(limit), half(1)));
  }

  [[ANNALS_WIDE]] void copy_to(char* out) const {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), half(0));
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + sizeof(__m256i)), half(1));
  }

  static constexpr auto write_places = NarrowChunk::write_places;

private:
  /// A vector filled with `byte`. It is loaded from a table, since GCC 12 would rebuild each constant for each chunk.
  [[ANNALS_WIDE]] static __m256i broadcast(int byte) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(ascii_vectors[static_cast<std::size_t>(byte)].data()));
  }

  [[nodiscard, ANNALS_WIDE]] __m256i half(std::size_t which) const {
    return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + (which * sizeof(__m256i))));
  }

  [[ANNALS_WIDE]] static std::uint64_t bits(__m256i first, __m256i second) {
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(first)) |
           (std::uint64_t{static_cast<std::uint32_t>(_mm256_movemask_epi8(second))} << sizeof(__m256i));
  }
};

struct FullChunk {
  const char* bytes;

  [[nodiscard, ANNALS_FULL]] std::uint64_t equal(std::same_as<char> auto... wanted) const {
    return (_mm512_cmpeq_epi8_mask(vector(), broadcast(wanted)) | ...);
  }

  [[nodiscard, ANNALS_FULL]] std::uint64_t below(char limit) const {
    return _mm512_cmplt_epi8_mask(vector(), broadcast(limit));
  }

  [[ANNALS_FULL]] void copy_to(char* out) const { _mm512_storeu_si512(out, vector()); }

  /// As `write_places_singly`, for places of 16 or 32 bits.
  template <typename Place>
  [[ANNALS_FULL]] static std::size_t write_places(std::uint64_t bits, Place base, Place* out) {
    constexpr std::size_t at_once = chunk_bytes / sizeof(Place);
    constexpr std::uint64_t low_bytes = ~std::uint64_t{0} / bits_below(sizeof(Place));
    const auto count = static_cast<std::size_t>(std::popcount(bits));
    const __m512i places = _mm512_maskz_compress_epi8(bits, _mm512_loadu_si512(lane_of_byte<1>.data()));
    __m512i next = _mm512_loadu_si512(lane_of_byte<sizeof(Place)>.data());
    for (std::size_t done = 0;; done += at_once) {
      const __m512i widened = _mm512_maskz_permutexvar_epi8(low_bytes, next, places);
      _mm512_storeu_si512(out + done, sizeof(Place) == 2
                                          ? _mm512_add_epi16(widened, _mm512_set1_epi16(static_cast<short>(base)))
                                          : _mm512_add_epi32(widened, _mm512_set1_epi32(static_cast<int>(base))));
      if (done + at_once >= count) {
        return count;
      }
      next = _mm512_add_epi8(next, broadcast(at_once));
    }
  }

  [[nodiscard, ANNALS_FULL]] __m512i vector() const { return _mm512_loadu_si512(bytes); }

private:
  template <std::size_t LaneBytes>
  static constexpr auto lane_of_byte = [] {
    std::array<char, chunk_bytes> table{};
    for (std::size_t at = 0; at < table.size(); ++at) {
      table[at] = static_cast<char>(at / LaneBytes);
    }
    return table;
  }();

  [[ANNALS_FULL]] static __m512i broadcast(int byte) {
    return _mm512_load_si512(ascii_vectors[static_cast<std::size_t>(byte)].data());
  }
};

} // namespace annals::text
#endif
