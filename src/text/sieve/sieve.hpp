// Finds hundreds of short keywords, for which Vectorscan has no vector path, in three steps. The buckets pass about
// one offset in fifteen, a hash of four bytes drops most of those, and the rest are compared with the keywords. Each
// step fills a list for the next without a branch, since no branch on the text could be predicted.
#pragma once

#include "text/sieve/buckets.hpp"

namespace annals::text::sieve {

class Sieve {
public:
  /// Requires `Buckets::are_supported`.
  explicit Sieve(std::vector<Keyword> keywords);

  /// Appends every occurrence of every keyword, in the order of their ends.
  void find(std::string_view text, std::vector<Hit>& hits) const;

private:
  /// A word is a window and the byte after it. The window chooses a slot, and that byte one of the slot's classes.
  static constexpr unsigned slot_bits = 13;
  static constexpr std::size_t class_count = 32;

  /// A node in a linked list of keywords.
  struct Entry {
    std::uint64_t head;    ///< The keyword's first eight bytes, with the bits of `ignored` set.
    std::uint64_t ignored; ///< The bits that give letter case, or lie past the keyword's end.
    std::uint32_t window_start;
    std::uint32_t next; ///< 0 at the end of the list.
    const Keyword* keyword;
  };
  /// For each class of one slot, the first entry of its list.
  using Lists = std::array<std::uint32_t, class_count>;
  struct Search;

  static std::size_t slot_of(std::uint32_t word);
  static unsigned class_of(std::uint32_t word) { return (word >> 24U) % class_count; }
  void add(const Keyword& keyword, std::size_t start);
  void search_batch(const char* bytes, std::size_t count, std::size_t offset, const Search& search) const;

  std::vector<Keyword> keywords_;
  std::unique_ptr<const Buckets> buckets_;
  std::array<std::uint32_t, std::size_t{1} << slot_bits> classes_{};  ///< A bit for each class that has a list.
  std::array<std::uint16_t, std::size_t{1} << slot_bits> lists_at_{}; ///< An index into `lists_`; 0 for none.
  std::vector<Lists> lists_ = std::vector<Lists>(1);
  std::vector<Entry> entries_ = std::vector<Entry>(1);
};

} // namespace annals::text::sieve
