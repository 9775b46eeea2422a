#include "io/sieve/sieve.hpp"

#include "io/chunks.hpp"
#include "io/text.hpp"

#include <bit>
#include <utility>

namespace annals::io::sieve {

#ifdef ANNALS_WIDE_CHUNKS
namespace {

/// A window and the byte after it, the first lowest.
using Word = std::uint32_t;

constexpr unsigned slot_bits = 12;
constexpr std::size_t batch_bytes = 64 * chunk_bytes;
/// How many bytes past a chunk are read for its last place.
constexpr std::size_t overhang = sizeof(Word) - 1;

Word word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The first eight bytes of `text`, or as many as it has.
std::uint64_t head_of(std::string_view text) {
  std::uint64_t head = 0;
  if (text.size() >= sizeof head) [[likely]] {
    std::memcpy(&head, text.data(), sizeof head);
  } else {
    std::ranges::copy(text, reinterpret_cast<char*>(&head));
  }
  return head;
}

/// A hash of the window, the same in any letter case. The multiplier's low zeros drop the fourth byte.
std::size_t slot_of(Word word) {
  return ((word | 0x202020U) * 0x85EBCB00U) >> (32 - slot_bits);
}

/// One of 32 classes, the same in any letter case.
unsigned class_of_follower(Word word) {
  return (word >> 24U) % 32;
}

/// For eight buckets, a bit each: which of them have each value of four bits.
struct NibbleTable {
  alignas(
      sizeof(__m256i)) std::array<std::uint8_t, sizeof(__m256i)> buckets{}; ///< Twice, for the two halves of a vector.

  void add(std::size_t bucket, unsigned nibbles) {
    for (std::size_t at = 0; at < buckets.size(); ++at) {
      buckets[at] |= static_cast<std::uint8_t>(((nibbles >> (at % 16)) & 1U) << bucket);
    }
  }

  [[nodiscard, gnu::target("avx2")]] __m256i look_up(__m256i nibbles) const {
    return _mm256_shuffle_epi8(_mm256_load_si256(reinterpret_cast<const __m256i*>(buckets.data())), nibbles);
  }
};

class WideSieve final : public Sieve {
public:
  explicit WideSieve(std::vector<Keyword> keywords) : keywords_(std::move(keywords)) {
    const Plan plan = plan_for(keywords_);
    for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) {
      for (std::size_t at = 0; at < window_bytes; ++at) {
        tables_[at][bucket / 8].low.add(bucket % 8, plan.buckets[bucket][at].low);
        tables_[at][bucket / 8].high.add(bucket % 8, plan.buckets[bucket][at].high);
      }
    }
    for (std::size_t index = 0; index < keywords_.size(); ++index) {
      add(keywords_[index], plan.window_starts[index]);
    }
  }

  void find(std::string_view text, std::vector<Hit>& hits) const override {
    const Search search{text, hits, hits.size()};
    std::size_t at = 0;
    while (text.size() - at >= chunk_bytes + overhang) {
      const std::size_t count = std::min(batch_bytes, (text.size() - at - overhang) / chunk_bytes * chunk_bytes);
      sift(&text[at], count, at, search);
      at += count;
    }
    std::array<char, (2 * chunk_bytes) + overhang> tail{};
    std::ranges::copy(text.substr(at), tail.begin());
    sift(tail.data(), text.size() - at, at, search);
  }

private:
  struct Tables {
    NibbleTable low, high;
  };
  /// A keyword in the list of a slot.
  struct Entry {
    std::uint64_t head;  ///< Its first bytes, with the bits of `loose` set.
    std::uint64_t loose; ///< The bits that tell letter case, or lie past its end.
    std::uint32_t window_start;
    std::uint32_t next; ///< 0 at the end of the list.
    const Keyword* keyword;
  };
  struct Search {
    std::string_view text;
    std::vector<Hit>& hits;
    std::size_t first_hit;
  };

  void add(const Keyword& keyword, std::size_t start) {
    const std::string_view known = std::string_view(keyword.text).substr(start, sizeof(Word));
    const auto word = static_cast<Word>(head_of(known));
    Entry entry{.head = head_of(keyword.text),
                .loose = ~bits_below(8 * keyword.text.size()),
                .window_start = static_cast<std::uint32_t>(start),
                .keyword = &keyword};
    for (std::size_t at = 0; keyword.caseless && at < std::min(keyword.text.size(), sizeof entry.head); ++at) {
      entry.loose |= is_alpha(keyword.text[at]) ? std::uint64_t{0x20} << (8 * at) : 0;
    }
    entry.head |= entry.loose;
    // A keyword that is shorter than a window lies in the slot of each way to go on.
    for (std::uint64_t rest = 0; rest < std::uint64_t{1} << 24U; rest += std::uint64_t{1} << (8 * known.size())) {
      const std::size_t slot = slot_of(word | static_cast<Word>(rest));
      followers_[slot] |= known.size() < sizeof(Word) ? ~Word{0} : Word{1} << class_of_follower(word);
      if (entries_[lists_[slot]].keyword != &keyword) {
        entry.next = std::exchange(lists_[slot], static_cast<std::uint32_t>(entries_.size()));
        entries_.push_back(entry);
      }
    }
  }

  /// A bit for each of 32 places that no bucket passes.
  [[nodiscard, gnu::target("avx2")]] std::uint32_t ruled_out(const char* bytes) const {
    static_assert(bucket_count == 16);
    const __m256i nibble = _mm256_set1_epi8(0x0F);
    __m256i first = _mm256_set1_epi8(-1);
    __m256i second = first;
#pragma GCC unroll 3
    for (std::size_t at = 0; at < window_bytes; ++at) {
      const __m256i vector = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + at));
      const __m256i low = vector & nibble;
      const __m256i high = _mm256_srli_epi16(vector, 4) & nibble;
      first &= tables_[at][0].low.look_up(low) & tables_[at][0].high.look_up(high);
      second &= tables_[at][1].low.look_up(low) & tables_[at][1].high.look_up(high);
    }
    return static_cast<std::uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(first | second, _mm256_setzero_si256())));
  }

  /// Looks at `count` places, rounded up to whole chunks, whose first is `offset` in the text. The first two steps
  /// write without asking whether they should, which is quicker than a branch that cannot be foreseen.
  [[gnu::target("avx2,bmi,bmi2,popcnt")]] void sift(const char* bytes, std::size_t count, std::size_t offset,
                                                    const Search& search) const {
    constexpr std::size_t at_once = 6;
    std::array<std::uint16_t, batch_bytes + at_once> passed;
    std::size_t passed_count = 0;
    for (std::size_t at = 0; at < count; at += chunk_bytes) {
      std::uint64_t bits = ~(ruled_out(bytes + at) | (std::uint64_t{ruled_out(bytes + at + 32)} << 32U));
      std::uint16_t* slot = &passed[passed_count];
      passed_count += static_cast<std::size_t>(std::popcount(bits));
      do {
#pragma GCC unroll 6
        for (std::size_t i = 0; i < at_once; ++i, bits &= bits - 1) {
          *slot++ = static_cast<std::uint16_t>(at + static_cast<std::size_t>(std::countr_zero(bits)));
        }
      } while (bits != 0);
    }

    std::array<std::uint16_t, batch_bytes> likely;
    std::size_t likely_count = 0;
    for (const std::uint16_t at : std::span(passed.data(), passed_count)) {
      const Word word = word_at(bytes + at);
      likely[likely_count] = at;
      likely_count += (followers_[slot_of(word)] >> class_of_follower(word)) & 1U;
    }

    const std::string_view text = search.text;
    for (const std::uint16_t at : std::span(likely.data(), likely_count)) {
      for (std::uint32_t index = lists_[slot_of(word_at(bytes + at))]; index != 0; index = entries_[index].next) {
        const Entry& entry = entries_[index];
        if (const std::size_t begin = offset + at - entry.window_start; // Wraps round before the text's start.
            begin < text.size() && (head_of(text.substr(begin)) | entry.loose) == entry.head) {
          confirm(*entry.keyword, begin, search);
        }
      }
    }
  }

  static void confirm(const Keyword& keyword, std::size_t begin, const Search& search) {
    const std::size_t end = begin + keyword.text.size();
    if (end > search.text.size()) {
      return;
    }
    const std::string_view found(&search.text[begin], keyword.text.size());
    if (found.size() > sizeof(Entry::head) &&
        !(keyword.caseless ? equal_caseless(found, keyword.text) : found == keyword.text)) {
      return;
    }
    std::vector<Hit>& hits = search.hits;
    hits.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), keyword.label});
    for (std::size_t at = hits.size() - 1; at > search.first_hit && hits[at - 1].end > end; --at) {
      std::swap(hits[at - 1], hits[at]);
    }
  }

  std::array<std::array<Tables, bucket_count / 8>, window_bytes> tables_;
  std::array<Word, std::size_t{1} << slot_bits> followers_{}; ///< A bit for each class of fourth byte.
  std::array<std::uint32_t, std::size_t{1} << slot_bits> lists_{};
  std::vector<Entry> entries_ = std::vector<Entry>(1);
  std::vector<Keyword> keywords_;
};

} // namespace

std::shared_ptr<const Sieve> Sieve::of(std::vector<Keyword> keywords) {
  return has_wide_chunks() ? std::make_shared<WideSieve>(std::move(keywords)) : nullptr;
}
#else
std::shared_ptr<const Sieve> Sieve::of(std::vector<Keyword> /*keywords*/) {
  return nullptr;
}
#endif

} // namespace annals::io::sieve
