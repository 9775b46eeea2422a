#include "text/sieve/buckets.hpp"

#include "text/text.hpp"

#include <stdexcept>

namespace annals::text::sieve {

#ifdef ANNALS_WIDE_CHUNKS
namespace {

/// A table's entry has a bit for each of eight buckets.
constexpr std::size_t table_count = bucket_count / 8;

/// Calls `add(table, bit, byte)` for each byte that a keyword may have `at` bytes into its window.
template <typename Add>
void for_each_byte(std::span<const Keyword> keywords, std::span<const Placement> plan, std::size_t at, const Add& add) {
  for (std::size_t index = 0; index < keywords.size(); ++index) {
    const Keyword& keyword = keywords[index];
    const auto [start, bucket] = plan[index];
    const auto bit = static_cast<std::uint8_t>(1U << (bucket % 8));
    if (start + at >= keyword.text.size()) {
      for (unsigned byte = 0; byte <= UINT8_MAX; ++byte) {
        add(bucket / 8, bit, byte);
      }
      continue;
    }
    const char c = keyword.text[start + at];
    const unsigned byte = static_cast<unsigned char>(c);
    add(bucket / 8, bit, byte);
    add(bucket / 8, bit, keyword.caseless && is_alpha(c) ? byte ^ 0x20U : byte);
  }
}

/// The indices of the bits that are set in each byte.
alignas(16) constexpr auto set_bits = [] {
  std::array<std::array<std::uint16_t, 8>, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, count = 0; bits != 0; bits &= bits - 1) {
      table.at(byte).at(count++) = static_cast<std::uint16_t>(std::countr_zero(bits));
    }
  }
  return table;
}();

/// AVX2 looks up a nibble at a time, so a bucket also passes a byte that mixes the nibbles of two of its own bytes.
class NibbleBuckets final : public Buckets {
public:
  NibbleBuckets(std::span<const Keyword> keywords, std::span<const Placement> plan) {
    for (std::size_t at = 0; at < window_bytes; ++at) {
      for_each_byte(keywords, plan, at, [&](std::size_t table, std::uint8_t bit, unsigned byte) {
        low_[at][table].add(bit, low_nibble(byte));
        high_[at][table].add(bit, high_nibble(byte));
      });
    }
  }

  [[ANNALS_WIDE]] std::size_t pass(const char* bytes, std::size_t count, Offsets& passed) const override {
    std::size_t total = 0;
    for (std::size_t at = 0; at < count; at += sizeof(__m256i)) {
      total += write_places(~ruled_out(bytes + at), static_cast<std::uint16_t>(at), &passed[total]);
    }
    return total;
  }

private:
  struct Table {
    alignas(32) std::array<std::uint8_t, 32> buckets{}; ///< The 16 entries, once for each half of a vector.

    void add(std::uint8_t bit, unsigned nibble) { buckets[nibble + 16] = buckets[nibble] |= bit; }

    [[nodiscard, ANNALS_WIDE]] __m256i look_up(__m256i nibbles) const {
      return _mm256_shuffle_epi8(_mm256_load_si256(reinterpret_cast<const __m256i*>(buckets.data())), nibbles);
    }
  };

  /// As `write_places_singly`, but by table: so many bits are set that a loop over them would be unpredictable.
  [[ANNALS_WIDE]] static std::size_t write_places(std::uint32_t bits, std::uint16_t base, std::uint16_t* out) {
    __m128i bases = _mm_set1_epi16(static_cast<short>(base));
    std::size_t count = 0;
#pragma GCC unroll 4
    for (unsigned at = 0; at < 32; at += 8) {
      const auto eight = static_cast<std::uint8_t>(bits >> at);
      const __m128i places = _mm_load_si128(reinterpret_cast<const __m128i*>(set_bits[eight].data()));
      _mm_storeu_si128(reinterpret_cast<__m128i*>(out + count), _mm_add_epi16(places, bases));
      bases = _mm_add_epi16(bases, _mm_set1_epi16(8));
      count += static_cast<std::size_t>(std::popcount(eight));
    }
    return count;
  }

  /// A bit for each of 32 offsets that no bucket passes.
  [[nodiscard, ANNALS_WIDE]] std::uint32_t ruled_out(const char* bytes) const {
    static_assert(table_count == 2);
    const __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i first = _mm256_set1_epi8(-1);
    __m256i second = first;
#pragma GCC unroll 3
    for (std::size_t at = 0; at < window_bytes; ++at) {
      const __m256i vector = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + at));
      const __m256i low = vector & nibble;
      const __m256i high = _mm256_srli_epi16(vector, 3) & nibble;
      first &= low_[at][0].look_up(low) & high_[at][0].look_up(high);
      second &= low_[at][1].look_up(low) & high_[at][1].look_up(high);
    }
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(first | second, _mm256_setzero_si256())));
  }

  std::array<std::array<Table, table_count>, window_bytes> low_, high_;
};

/// AVX-512 looks up seven bits at a time, and is fast enough to test the byte after a window too.
class ByteBuckets final : public Buckets {
public:
  ByteBuckets(std::span<const Keyword> keywords, std::span<const Placement> plan) {
    for (std::size_t at = 0; at < tables_.size(); ++at) {
      for_each_byte(keywords, plan, at, [&](std::size_t table, std::uint8_t bit, unsigned byte) {
        tables_[at][table].buckets[byte % 128] |= bit;
      });
    }
  }

  [[ANNALS_FULL]] std::size_t pass(const char* bytes, std::size_t count, Offsets& passed) const override {
    std::size_t total = 0;
    for (std::size_t at = 0; at < count; at += chunk_bytes) {
      total += FullChunk::write_places(passed_at(bytes + at), static_cast<std::uint16_t>(at), &passed[total]);
    }
    return total;
  }

private:
  struct Table {
    alignas(chunk_bytes) std::array<std::uint8_t, 128> buckets{};

    [[nodiscard, ANNALS_FULL]] __m512i look_up(__m512i bytes) const {
      return _mm512_permutex2var_epi8(_mm512_load_si512(buckets.data()), bytes,
                                      _mm512_load_si512(&buckets[chunk_bytes]));
    }
  };

  [[nodiscard, ANNALS_FULL]] std::uint64_t passed_at(const char* bytes) const {
    static_assert(table_count == 2);
    __m512i first = _mm512_set1_epi8(-1);
    __m512i second = first;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < tables_.size(); ++at) {
      const __m512i vector = _mm512_loadu_si512(bytes + at);
      first &= tables_[at][0].look_up(vector);
      second &= tables_[at][1].look_up(vector);
    }
    return _mm512_test_epi8_mask(first | second, first | second);
  }

  std::array<std::array<Table, table_count>, window_bytes + 1> tables_;
};

} // namespace

std::unique_ptr<const Buckets> Buckets::of(std::span<const Keyword> keywords, std::span<const Placement> plan) {
  if (chunk_kind() == ChunkKind::full) {
    return std::make_unique<ByteBuckets>(keywords, plan);
  }
  return std::make_unique<NibbleBuckets>(keywords, plan);
}
#else
std::unique_ptr<const Buckets> Buckets::of(std::span<const Keyword> /*keywords*/, std::span<const Placement> /*plan*/) {
  throw std::logic_error("this build has no buckets");
}
#endif

} // namespace annals::text::sieve
