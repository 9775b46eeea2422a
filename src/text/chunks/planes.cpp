#include "text/chunks/planes.hpp"

namespace annals::text {
namespace {

/// Eight vectors of 64-bit words. Each 16 bytes of a vector, together with the same 16 of the others, take two chunks.
template <typename Words>
using Octet = Words[8]; // NOLINT(modernize-avoid-c-arrays): a template's argument would lose the vector's attributes

using TwoWords = std::uint64_t __attribute__((vector_size(16)));

void load(TwoWords& vector, const char* const* chunks, std::size_t at) {
  std::memcpy(&vector, chunks[0] + at, sizeof vector);
}

/// Takes bytes from `a` and `b` in turn.
void interleave(const TwoWords& a, const TwoWords& b, TwoWords& low, TwoWords& high) {
  const auto x = reinterpret_cast<ByteLanes>(a);
  const auto y = reinterpret_cast<ByteLanes>(b);
  low =
      reinterpret_cast<TwoWords>(__builtin_shufflevector(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23));
  high = reinterpret_cast<TwoWords>(
      __builtin_shufflevector(x, y, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31));
}

#ifdef ANNALS_WIDE_CHUNKS
using FourWords = std::uint64_t __attribute__((vector_size(32)));

[[ANNALS_WIDE]] void load(FourWords& vector, const char* const* chunks, std::size_t at) {
  vector = reinterpret_cast<FourWords>(_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(chunks[2] + at),
                                                           reinterpret_cast<const __m128i*>(chunks[0] + at)));
}

[[ANNALS_WIDE]] void interleave(const FourWords& a, const FourWords& b, FourWords& low, FourWords& high) {
  low = reinterpret_cast<FourWords>(_mm256_unpacklo_epi8(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
  high = reinterpret_cast<FourWords>(_mm256_unpackhi_epi8(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
}
#else
using FourWords = TwoWords;
#endif

/// Leaves in vector j, for each chunk, a word of the bytes j, 8 + j, 16 + j and so on.
template <typename Words>
void transpose_bytes(Octet<Words>& vectors) {
#pragma GCC unroll 2
  for (int round = 0; round < 2; ++round) {
    Octet<Words> mixed;
#pragma GCC unroll 4
    for (std::size_t index = 0; index < 4; ++index) {
      interleave(vectors[index], vectors[index + 4], mixed[2 * index], mixed[(2 * index) + 1]);
    }
#pragma GCC unroll 4
    for (std::size_t index = 0; index < 4; ++index) {
      interleave(mixed[index], mixed[index + 4], vectors[2 * index], vectors[(2 * index) + 1]);
    }
  }
}

/// In each byte, exchanges bit k of vector j with bit j of vector k.
template <typename Words>
void transpose_bits(Octet<Words>& vectors) {
#pragma GCC unroll 3
  for (unsigned step = 1; step < 8; step *= 2) {
    const std::uint64_t lower_bits = ~std::uint64_t{0} / ((1U << step) + 1); // 0x55…, 0x33…, 0x0F…
#pragma GCC unroll 8
    for (unsigned index = 0; index < 8; ++index) {
      if ((index & step) == 0) {
        const Words differing = ((vectors[index] >> step) ^ vectors[index + step]) & lower_bits;
        vectors[index + step] ^= differing;
        vectors[index] ^= differing << step;
      }
    }
  }
}

#ifdef ANNALS_WIDE_CHUNKS
using EightWords = std::uint64_t __attribute__((vector_size(64)));

/// A vector of 64 bytes, each a function of its place.
constexpr std::array<char, chunk_bytes> bytes_by_place(std::size_t (*value_at)(std::size_t)) {
  std::array<char, chunk_bytes> bytes{};
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    bytes[at] = static_cast<char>(value_at(at));
  }
  return bytes;
}

/// The eight planes of one chunk. This takes half the time of the steps above.
[[ANNALS_FULL]] EightWords planes_of(const char* chunk) {
  static constexpr auto reversed = bytes_by_place([](std::size_t at) { return at ^ 7U; });
  static constexpr auto single_bits = bytes_by_place([](std::size_t at) { return std::size_t{1} << (at % 8); });
  static constexpr auto transposed = bytes_by_place([](std::size_t at) { return (at % 8 * 8) + (at / 8); });
  // Eight bytes, the last first, are a matrix of bits. Its product with a single bit is that bit of each byte.
  const __m512i matrices = _mm512_shuffle_epi8(_mm512_loadu_si512(chunk), _mm512_loadu_si512(reversed.data()));
  const __m512i columns = _mm512_gf2p8affine_epi64_epi8(_mm512_loadu_si512(single_bits.data()), matrices, 0);
  return reinterpret_cast<EightWords>(
      _mm512_maskz_permutexvar_epi8(~std::uint64_t{0}, _mm512_loadu_si512(transposed.data()), columns));
}

/// Exchanges word k of vector j with word j of vector k.
[[ANNALS_FULL]] void transpose_words(Octet<EightWords>& vectors) {
#pragma GCC unroll 3
  for (int round = 0; round < 3; ++round) {
    Octet<EightWords> mixed;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < 4; ++at) {
      mixed[2 * at] = __builtin_shufflevector(vectors[at], vectors[at + 4], 0, 8, 1, 9, 2, 10, 3, 11);
      mixed[(2 * at) + 1] = __builtin_shufflevector(vectors[at], vectors[at + 4], 4, 12, 5, 13, 6, 14, 7, 15);
    }
#pragma GCC unroll 8
    for (std::size_t at = 0; at < 8; ++at) {
      vectors[at] = mixed[at];
    }
  }
}
#endif

} // namespace

#ifdef ANNALS_WIDE_CHUNKS
template <>
[[ANNALS_FULL]] void PlaneBatch::fill<FullChunk>() {
  const char* const first = text_.data() + begin_;
  for (std::size_t index = 0, count = count_; index < count; index += 8) {
    Octet<EightWords> vectors;
#pragma GCC unroll 8
    for (std::size_t which = 0; which < 8; ++which) {
      vectors[which] = planes_of(first + (std::min(index + which, count - 1) * stride));
    }
    transpose_words(vectors);
#pragma GCC unroll 8
    for (std::size_t bit = 0; bit < 8; ++bit) {
      std::memcpy(&planes_[bit][index], &vectors[bit], sizeof(EightWords));
    }
  }
}
#endif

template <typename Chunk>
void PlaneBatch::fill() {
  using Words = std::conditional_t<std::same_as<Chunk, NarrowChunk>, TwoWords, FourWords>;
  constexpr std::size_t at_a_time = sizeof(Words) / sizeof(std::uint64_t);
  const char* const first = text_.data() + begin_;
  for (std::size_t index = 0, count = count_, end = rounded_count(); index < end; index += at_a_time) {
    std::array<const char*, at_a_time> chunks{};
#pragma GCC unroll 4
    for (std::size_t which = 0; which < at_a_time; ++which) {
      chunks[which] = first + (std::min(index + which, count - 1) * stride);
    }
    Octet<Words> vectors;
    for (std::size_t piece = 0; piece < 8; ++piece) {
      load(vectors[piece], &chunks[piece / 4], piece % 4 * sizeof(TwoWords));
    }
    transpose_bytes<Words>(vectors);
    transpose_bits<Words>(vectors);
#pragma GCC unroll 8
    for (std::size_t bit = 0; bit < 8; ++bit) {
      std::memcpy(&planes_[bit][index], &vectors[bit], sizeof(Words));
    }
  }
}

bool PlaneBatch::next() {
  begin_ += count_ * stride;
  if ((count_ > 0 ? begin_ + overlap : 0) >= text_.size()) {
    return false;
  }
  const std::size_t left = text_.size() - begin_;
  count_ = std::min(max_chunks, left > overlap ? (left - overlap + stride - 1) / stride : 1);
  with_chunks([this]<typename Chunk>() { fill<Chunk>(); });
  return true;
}

} // namespace annals::text
