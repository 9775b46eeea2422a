// The backslash escapes of a chunk of JSON, found and decoded all at once.
#pragma once

#include "text/chunks.hpp"

#include <bit>

namespace annals::text {

/// The bits of `backslashes` that begin an escape: the first, third and so on of each run.
constexpr std::uint64_t escape_starts(std::uint64_t backslashes) {
  // Adding a run's first bit clears the run, which picks out the runs that begin at an even offset.
  constexpr std::uint64_t even = 0x5555555555555555;
  const std::uint64_t firsts = backslashes & ~(backslashes << 1U);
  const std::uint64_t from_even = backslashes & ~(backslashes + (firsts & even));
  return (from_even & even) | (backslashes & ~from_even & ~even);
}

/// The bits of `starts` whose escape ends inside the chunk and is `\n`, `\t`, `\"` or `\\`.
template <typename Chunk>
std::uint64_t common_escapes(Chunk chunk, std::uint64_t starts) {
  return starts & (chunk.equal('n', 't', '"', '\\') >> 1U);
}

/// What each common escape stands for, by the low four bits of its second byte.
inline constexpr std::array<char, 16> escape_meanings = [] {
  std::array<char, 16> table{};
  for (const char* pair : {"n\n", "t\t", "\"\"", "\\\\"}) {
    table.at(static_cast<std::size_t>(pair[0]) % table.size()) = pair[1];
  }
  return table;
}();

/// Copies the chunk with the common escapes at `starts` decoded. `out` has room for a whole chunk.
inline void unescape(NarrowChunk chunk, std::uint64_t starts, char* out) {
  std::size_t copied = 0;
  for (; starts != 0; starts &= starts - 1) {
    const auto start = static_cast<std::size_t>(std::countr_zero(starts));
    std::memcpy(out, chunk.bytes + copied, start - copied);
    out += start - copied;
    *out++ = escape_meanings[static_cast<std::size_t>(chunk.bytes[start + 1]) % escape_meanings.size()];
    copied = start + 2;
  }
  std::memcpy(out, chunk.bytes + copied, chunk_bytes - copied);
}

#ifdef ANNALS_WIDE_CHUNKS
/// Shuffle masks, indexed by a bit mask of the bytes to drop from eight: the offsets of the bytes that are kept.
inline constexpr std::array<std::uint64_t, 256> kept_places = [] {
  std::array<std::uint64_t, 256> table{};
  for (std::size_t dropped = 0; dropped < table.size(); ++dropped) {
    for (std::uint64_t place = 8; place-- > 0;) {
      table.at(dropped) = ((dropped >> place) & 1U) != 0 ? table.at(dropped) : (table.at(dropped) << 8U) | place;
    }
  }
  return table;
}();

[[ANNALS_WIDE]] inline void unescape(WideChunk chunk, std::uint64_t starts, char* out) {
  constexpr std::int64_t ones = 0x0101010101010101;
  const __m256i byte_of_bit = _mm256_setr_epi64x(0, ones, 2 * ones, 3 * ones);
  const __m256i bit_in_byte = _mm256_set1_epi64x(static_cast<std::int64_t>(0x8040201008040201));
  const __m256i meanings =
      _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(escape_meanings.data())));
  alignas(sizeof(__m256i)) std::array<char, chunk_bytes> decoded;
#pragma GCC unroll 2
  for (std::size_t at = 0; at < chunk_bytes; at += sizeof(__m256i)) {
    const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(chunk.bytes + at));
    const __m256i bits = _mm256_shuffle_epi8(_mm256_set1_epi32(static_cast<int>((starts << 1U) >> at)), byte_of_bit);
    const __m256i escaped = _mm256_cmpeq_epi8(_mm256_and_si256(bits, bit_in_byte), bit_in_byte);
    _mm256_store_si256(reinterpret_cast<__m256i*>(&decoded[at]),
                       _mm256_blendv_epi8(bytes, _mm256_shuffle_epi8(meanings, bytes), escaped));
  }
#pragma GCC unroll 8
  for (std::size_t at = 0; at < chunk_bytes; at += 8) {
    const auto dropped = static_cast<std::uint8_t>(starts >> at);
    _mm_storeu_si64(out, _mm_shuffle_epi8(_mm_loadu_si64(&decoded[at]), _mm_loadu_si64(&kept_places[dropped])));
    out += 8 - std::popcount(dropped);
  }
}

[[ANNALS_FULL]] inline void unescape(FullChunk chunk, std::uint64_t starts, char* out) {
  const __m512i meanings =
      _mm512_maskz_broadcast_i32x4(0xFFFF, _mm_loadu_si128(reinterpret_cast<const __m128i*>(escape_meanings.data())));
  const __m512i decoded = _mm512_mask_shuffle_epi8(chunk.vector(), starts << 1U, meanings, chunk.vector());
  _mm512_storeu_si512(out, _mm512_maskz_compress_epi8(~starts, decoded));
}
#endif

} // namespace annals::text
