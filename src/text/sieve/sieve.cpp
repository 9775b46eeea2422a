#include "text/sieve/sieve.hpp"

#include "text/text.hpp"

#include <utility>

namespace annals::text::sieve {
namespace {

/// The first byte is lowest: every processor that supports buckets is little-endian.
template <typename Word>
Word word_at(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// The first eight bytes of `text`, or as many as it has.
std::uint64_t head_of(std::string_view text) {
  std::uint64_t head = 0;
  text.copy(reinterpret_cast<char*>(&head), sizeof head);
  return head;
}

/// An entry that is to be compared with the text, and where its window lies in the batch.
struct Candidate {
  std::uint32_t entry;
  std::uint32_t at;
};

using Candidates = std::array<Candidate, batch_bytes + 1>;

/// Hits are nearly in order, so they are sorted by insertion until that has taken too many steps.
void sort_by_end(std::span<Hit> hits) {
  constexpr std::size_t max_steps_a_hit = 16;
  for (std::size_t sorted = 1, steps = 0; sorted < hits.size(); ++sorted) {
    const Hit hit = hits[sorted];
    std::size_t at = sorted;
    for (; at > 0 && hit.end < hits[at - 1].end; --at) {
      hits[at] = hits[at - 1];
    }
    hits[at] = hit;
    if (steps += sorted - at; steps > max_steps_a_hit * hits.size()) {
      std::ranges::stable_sort(hits, {}, &Hit::end);
      return;
    }
  }
}

} // namespace

struct Sieve::Search {
  std::string_view text;
  const char* heads;     ///< The text, or a padded copy of one that is shorter than a head.
  std::size_t last_head; ///< The last offset at which a whole head can be read.
  std::vector<Hit>& hits;

  /// Whether the entry's head is at `begin`, or cannot be read there.
  [[nodiscard]] bool may_have(const Entry& entry, std::size_t begin) const {
    const auto head = word_at<std::uint64_t>(heads + std::min(begin, last_head));
    return static_cast<bool>(static_cast<int>((head | entry.ignored) == entry.head) |
                             static_cast<int>(begin > last_head));
  }

  /// Adds a hit if the whole keyword is at `begin`, which has passed `may_have`.
  void confirm(const Keyword& keyword, std::size_t begin) const {
    const std::size_t size = keyword.text.size();
    if (begin >= text.size() || size > text.size() - begin) {
      return;
    }
    if (const std::string_view found(&text[begin], size);
        (size > sizeof(Entry::head) || begin > last_head) &&
        !(keyword.caseless ? equal_caseless(found, keyword.text) : found == keyword.text)) {
      return;
    }
    hits.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(begin + size), keyword.label});
  }
};

Sieve::Sieve(std::vector<Keyword> keywords) : keywords_(std::move(keywords)) {
  const std::vector<Placement> plan = plan_for(keywords_);
  buckets_ = Buckets::of(keywords_, plan);
  lists_.reserve(keywords_.size() + 1);
  // Keywords that end with their window go first, so that they are the common end of all of a slot's lists.
  for (const bool adds_short : {true, false}) {
    for (std::size_t index = 0; index < keywords_.size(); ++index) {
      if ((keywords_[index].text.size() <= plan[index].window_start + window_bytes) == adds_short) {
        add(keywords_[index], plan[index].window_start);
      }
    }
  }
}

/// A hash of the window, the same in any letter case. The multiplier's low zeros drop the fourth byte. Only six bits
/// of the third count, so that a keyword of two bytes fills few slots.
std::size_t Sieve::slot_of(std::uint32_t word) {
  return ((word | 0xA02020U) * 0x85EBCB00U) >> (32 - slot_bits);
}

void Sieve::add(const Keyword& keyword, std::size_t start) {
  const std::string_view known = std::string_view(keyword.text).substr(start, window_bytes + 1);
  const auto word = static_cast<std::uint32_t>(head_of(known));
  Entry entry{.head = head_of(keyword.text),
              .ignored = ~bits_below(8 * keyword.text.size()),
              .window_start = static_cast<std::uint32_t>(start),
              .keyword = &keyword};
  for (std::size_t at = 0; keyword.caseless && at < std::min(keyword.text.size(), sizeof entry.head); ++at) {
    entry.ignored |= is_alpha(keyword.text[at]) ? std::uint64_t{0x20} << (8 * at) : 0;
  }
  entry.head |= entry.ignored;
  // A keyword that is shorter than a window goes into the list of every window that begins with it.
  for (std::uint64_t rest = 0; rest < std::uint64_t{1} << 24U; rest += std::uint64_t{1} << (8 * known.size())) {
    const std::size_t slot = slot_of(word | static_cast<std::uint32_t>(rest));
    if (lists_at_[slot] == 0) {
      lists_at_[slot] = static_cast<std::uint16_t>(lists_.size());
      lists_.emplace_back();
    }
    Lists& lists = lists_[lists_at_[slot]];
    if (std::uint32_t& first = lists[class_of(word)]; entries_[first].keyword != &keyword) {
      entry.next = std::exchange(first, static_cast<std::uint32_t>(entries_.size()));
      entries_.push_back(entry);
      classes_[slot] |= known.size() <= window_bytes ? ~0U : 1U << class_of(word);
      if (known.size() <= window_bytes) {
        lists.fill(first);
      }
    }
  }
}

void Sieve::find(std::string_view text, std::vector<Hit>& hits) const {
  constexpr std::size_t head_bytes = sizeof(Entry::head);
  std::array<char, (2 * chunk_bytes) + window_bytes> tail;
  const Search search{text, text.size() < head_bytes ? tail.data() : text.data(),
                      std::max(text.size(), head_bytes) - head_bytes, hits};
  const std::size_t first_hit = hits.size();
  std::size_t at = 0;
  while (text.size() - at >= chunk_bytes + window_bytes) {
    const std::size_t count = std::min(batch_bytes, (text.size() - at - window_bytes) / chunk_bytes * chunk_bytes);
    search_batch(&text[at], count, at, search);
    at += count;
  }
  std::fill(std::ranges::copy(text.substr(at), tail.begin()).out, tail.end(), '\0');
  search_batch(tail.data(), text.size() - at, at, search);
  sort_by_end(std::span(hits).subspan(first_hit));
}

/// Tests `count` offsets of `bytes`, which begins at `offset` in the text.
void Sieve::search_batch(const char* bytes, std::size_t count, std::size_t offset, const Search& search) const {
  Offsets passed;
  std::size_t left = 0;
#pragma GCC unroll 2
  for (const std::uint16_t at : std::span(passed.data(), buckets_->pass(bytes, count, passed))) {
    const auto word = word_at<std::uint32_t>(bytes + at);
    passed[left] = at;
    left += (classes_[slot_of(word)] >> class_of(word)) & 1U;
  }
  Candidates open;
  for (std::size_t index = 0; index < left; ++index) {
    const auto word = word_at<std::uint32_t>(bytes + passed[index]);
    open[index] = {lists_[lists_at_[slot_of(word)]][class_of(word)], passed[index]};
  }
  // Each round takes one entry from every list that has one left. A `begin` wraps round before the text's start.
  while (left > 0) {
    Candidates likely;
    std::size_t likely_count = 0;
    for (const Candidate candidate : std::span(open.data(), std::exchange(left, 0))) {
      const Entry& entry = entries_[candidate.entry];
      likely[likely_count] = candidate;
      likely_count += static_cast<std::size_t>(search.may_have(entry, offset + candidate.at - entry.window_start));
      open[left] = {entry.next, candidate.at};
      left += static_cast<std::size_t>(entry.next != 0);
    }
    for (const Candidate candidate : std::span(likely.data(), likely_count)) {
      const Entry& entry = entries_[candidate.entry];
      search.confirm(*entry.keyword, offset + candidate.at - entry.window_start);
    }
  }
}

} // namespace annals::text::sieve
