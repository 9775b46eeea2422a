#include "text/sieve/buckets.hpp"

#include "text/text.hpp"

#include <stdexcept>

namespace annals::text::sieve {

#if defined(ANNALS_WIDE_CHUNKS) || defined(__AARCH64EL__)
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

/// AVX2 and NEON look up a nibble at a time, so a bucket also passes a byte that mixes the nibbles of two of its own.
struct NibbleTables {
  NibbleTables(std::span<const Keyword> keywords, std::span<const Placement> plan) {
    for (std::size_t at = 0; at < window_bytes; ++at) {
      for_each_byte(keywords, plan, at, [&](std::size_t table, std::uint8_t bit, unsigned byte) {
        low[at][table].add(bit, low_nibble(byte));
        high[at][table].add(bit, high_nibble(byte));
      });
    }
  }

  struct Table {
    alignas(32) std::array<std::uint8_t, 32> buckets{}; ///< The 16 entries, once for each half of an AVX2 vector.

    void add(std::uint8_t bit, unsigned nibble) { buckets[nibble + 16] = buckets[nibble] |= bit; }
  };

  static_assert(table_count == 2);
  std::array<std::array<Table, table_count>, window_bytes> low, high;
};

/// Sets `passed` to the offsets, of `count` rounded up, for which `test(offset)` gives a bit. `test` gives a word for
/// as many offsets as that has bits. The offsets are written by table, since a loop over so many bits would be
/// unpredictable, and in a loop of their own, which the processor gets through in three quarters of the time.
template <typename Test>
[[gnu::always_inline]] inline std::size_t write_passed(std::size_t count, Offsets& passed, const Test& test) {
  using Word = decltype(test(count));
  constexpr std::size_t word_bits = 8 * sizeof(Word);
  const std::size_t word_count = (count + word_bits - 1) / word_bits;
  std::array<Word, batch_bytes / word_bits> words;
  for (std::size_t index = 0; index < word_count; ++index) {
    words[index] = test(index * word_bits);
  }
  using Places = std::uint16_t __attribute__((vector_size(16)));
  Places bases{};
  std::uint16_t* out = passed.data();
  for (const Word& word : std::span(words).first(word_count)) {
#pragma GCC unroll 4
    for (const std::byte byte : std::as_bytes(std::span<const Word, 1>(&word, 1))) {
      const auto eight = std::to_integer<unsigned>(byte);
      const Places places = std::bit_cast<Places>(set_bits[eight]) + bases;
      std::memcpy(out, &places, sizeof places);
      bases += 8;
      out += std::popcount(eight);
    }
  }
  return static_cast<std::size_t>(out - passed.data());
}

} // namespace
#endif

#ifdef ANNALS_WIDE_CHUNKS
namespace {

class NibbleBuckets final : public Buckets {
public:
  NibbleBuckets(std::span<const Keyword> keywords, std::span<const Placement> plan) : tables_(keywords, plan) {}

  [[ANNALS_WIDE, gnu::flatten]] std::size_t pass(const char* bytes, std::size_t count, Offsets& passed) const override {
    return write_passed(count, passed, [&](std::size_t at) { return ~ruled_out(bytes + at); });
  }

private:
  [[ANNALS_WIDE]] static __m256i look_up(const NibbleTables::Table& table, __m256i nibbles) {
    return _mm256_shuffle_epi8(_mm256_load_si256(reinterpret_cast<const __m256i*>(table.buckets.data())), nibbles);
  }

  /// A bit for each of 32 offsets that no bucket passes.
  [[nodiscard, ANNALS_WIDE]] std::uint32_t ruled_out(const char* bytes) const {
    const __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i first = _mm256_set1_epi8(-1);
    __m256i second = first;
#pragma GCC unroll 3
    for (std::size_t at = 0; at < window_bytes; ++at) {
      const __m256i vector = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + at));
      const __m256i low = vector & nibble;
      const __m256i high = _mm256_srli_epi16(vector, 3) & nibble;
      first &= look_up(tables_.low[at][0], low) & look_up(tables_.high[at][0], high);
      second &= look_up(tables_.low[at][1], low) & look_up(tables_.high[at][1], high);
    }
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(first | second, _mm256_setzero_si256())));
  }

  NibbleTables tables_;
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
    Tables tables; // A copy, which no write to `passed` can change, stays in registers.
#pragma GCC unroll 4
    for (std::size_t at = 0; at < tables.size(); ++at) {
      tables[at][0].load(tables_[at][0]);
      tables[at][1].load(tables_[at][1]);
    }
    std::size_t total = 0;
    for (std::size_t at = 0; at < count; at += chunk_bytes) {
      total += FullChunk::write_places(passed_at(tables, bytes + at), static_cast<std::uint16_t>(at), &passed[total]);
    }
    return total;
  }

private:
  struct Table {
    alignas(chunk_bytes) std::array<std::uint8_t, 128> buckets{};
  };

  struct LoadedTable {
    __m512i low;
    __m512i high;

    [[ANNALS_FULL]] void load(const Table& table) {
      low = _mm512_load_si512(table.buckets.data());
      high = _mm512_load_si512(&table.buckets[chunk_bytes]);
    }
    [[nodiscard, ANNALS_FULL]] __m512i look_up(__m512i bytes) const {
      return _mm512_permutex2var_epi8(low, bytes, high);
    }
  };
  using Tables = std::array<std::array<LoadedTable, table_count>, window_bytes + 1>;

  [[nodiscard, ANNALS_FULL]] static std::uint64_t passed_at(const Tables& tables, const char* bytes) {
    static_assert(table_count == 2);
    __m512i first = _mm512_set1_epi8(-1);
    __m512i second = first;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < tables.size(); ++at) {
      const __m512i vector = _mm512_loadu_si512(bytes + at);
      first &= tables[at][0].look_up(vector);
      second &= tables[at][1].look_up(vector);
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
#elif defined(__AARCH64EL__)
namespace {

class NeonBuckets final : public Buckets {
public:
  NeonBuckets(std::span<const Keyword> keywords, std::span<const Placement> plan) : tables_(keywords, plan) {}

  std::size_t pass(const char* bytes, std::size_t count, Offsets& passed) const override {
    return write_passed(count, passed,
                        [&](std::size_t at) { return static_cast<std::uint16_t>(passed_at(bytes + at)); });
  }

private:
  static uint8x16_t look_up(const NibbleTables::Table& table, uint8x16_t nibbles) {
    return vqtbl1q_u8(vld1q_u8(table.buckets.data()), nibbles);
  }

  /// A bit for each of 16 offsets that some bucket passes.
  [[nodiscard]] std::uint32_t passed_at(const char* bytes) const {
    const uint8x16_t nibble = vdupq_n_u8(0x0F);
    uint8x16_t first = vdupq_n_u8(0xFF);
    uint8x16_t second = first;
#pragma GCC unroll 3
    for (std::size_t at = 0; at < window_bytes; ++at) {
      const auto vector = reinterpret_cast<uint8x16_t>(load_lanes(bytes + at));
      const uint8x16_t low = vector & nibble;
      const uint8x16_t high = vshrq_n_u8(vector, 3) & nibble;
      first &= look_up(tables_.low[at][0], low) & look_up(tables_.high[at][0], high);
      second &= look_up(tables_.low[at][1], low) & look_up(tables_.high[at][1], high);
    }
    return lane_bits(reinterpret_cast<ByteLanes>(vtstq_u8(first | second, first | second)));
  }

  NibbleTables tables_;
};

} // namespace

std::unique_ptr<const Buckets> Buckets::of(std::span<const Keyword> keywords, std::span<const Placement> plan) {
  return std::make_unique<NeonBuckets>(keywords, plan);
}
#else
std::unique_ptr<const Buckets> Buckets::of(std::span<const Keyword> /*keywords*/, std::span<const Placement> /*plan*/) {
  throw std::logic_error("this build has no buckets");
}
#endif

} // namespace annals::text::sieve
