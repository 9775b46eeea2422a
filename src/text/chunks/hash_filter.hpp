// A Bloom filter that tests the hashes of a text's offsets eight at a time. Each hash has two bits in one word.
#pragma once

#include "text/chunks.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>
#include <vector>

namespace annals::text {

/// It fits the processor's nearest cache, and with 40,000 hashes passes 7% of all others. Safe to share between
/// threads.
class HashFilter {
public:
  void add(std::uint32_t hash) { words_[index_of(hash)] |= bits_of(hash); }

  /// Calls `on_pass(offset, hash)`, in order, for each `Step`th offset of `text` whose `hash_at(pointer)` passes. Up to
  /// seven steps past the end are hashed too.
  template <std::size_t Step, typename Hash, typename OnPass>
  void find(std::string_view text, const Hash& hash_at, const OnPass& on_pass) const {
    constexpr std::size_t batch = 512;
    constexpr std::size_t group = 64;
    with_chunks([&, text, hash_at, words = words_.data()]<typename Chunk>() {
      std::array<std::uint32_t, batch> hashes;
      std::array<std::uint64_t, batch / group> passed;
      for (std::size_t at = 0; at < text.size(); at += batch * Step) {
        const std::size_t count = std::min(batch, (text.size() - at + Step - 1) / Step);
        for (std::size_t index = 0; index < (count + 7) / 8 * 8; ++index) {
          hashes[index] = hash_at(text.data() + at + (index * Step));
        }
        // No branch here depends on a hash, since such a branch would be unpredictable.
        for (std::size_t begin = 0; begin < count; begin += group) {
          std::uint64_t bits = 0;
          for (std::size_t index = begin; index < std::min(count, begin + group); index += 8) {
            bits |= pass_eight(Chunk{}, words, &hashes[index]) << (index % group);
          }
          passed[begin / group] = bits & bits_below(count - begin);
        }
        for (std::size_t begin = 0; begin < count; begin += group) {
          for (std::uint64_t bits = passed[begin / group]; bits != 0; bits &= bits - 1) {
            const std::size_t index = begin + static_cast<std::size_t>(std::countr_zero(bits));
            on_pass(at + (index * Step), hashes[index]);
          }
        }
      }
    });
  }

private:
  using Word = std::atomic<std::uint32_t>;

  static constexpr unsigned word_bits = 32;
  static constexpr unsigned index_bits = 13;
  /// Where in a hash the numbers of its two bits lie.
  static constexpr unsigned first_number_at = 9;
  static constexpr unsigned second_number_at = 14;

  static std::uint32_t index_of(std::uint32_t hash) { return hash >> (word_bits - index_bits); }

  /// Bits are numbered from the top, where a vector's lanes have their signs.
  static std::uint32_t bits_of(std::uint32_t hash) {
    constexpr std::uint32_t top = 1U << (word_bits - 1);
    return (top >> ((hash >> first_number_at) % word_bits)) | (top >> ((hash >> second_number_at) % word_bits));
  }

  /// A bit for each of eight hashes that passes.
  static std::uint64_t pass_eight(NarrowChunk /*kind*/, const Word* words, const std::uint32_t* hashes) {
    std::uint64_t passed = 0;
#pragma GCC unroll 8
    for (unsigned index = 0; index < 8; ++index) {
      const std::uint32_t word = words[index_of(hashes[index])].load(std::memory_order_relaxed);
      passed |= static_cast<std::uint64_t>((~word & bits_of(hashes[index])) == 0) << index;
    }
    return passed;
  }

#ifdef ANNALS_WIDE_CHUNKS
  /// On x86, a gather reads each aligned word as a relaxed atomic load does.
  template <typename Chunk>
  [[ANNALS_WIDE]] static std::uint64_t pass_eight(Chunk /*kind*/, const Word* words, const std::uint32_t* hashes) {
    const __m256i eight = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(hashes));
    const __m256i found = _mm256_i32gather_epi32(reinterpret_cast<const int*>(words),
                                                 _mm256_srli_epi32(eight, word_bits - index_bits), sizeof(Word));
    const __m256i number = _mm256_set1_epi32(word_bits - 1);
    const __m256i signs = _mm256_sllv_epi32(found, _mm256_srli_epi32(eight, first_number_at) & number) &
                          _mm256_sllv_epi32(found, _mm256_srli_epi32(eight, second_number_at) & number);
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(signs)));
  }
#endif

  std::vector<Word> words_ = std::vector<Word>(std::size_t{1} << index_bits);
};

} // namespace annals::text
