// Pages through a transcript backwards. Later versions may add members.
#pragma once

#include <annals/history.hpp>

namespace annals {

/// With neither `before` nor `before_marker`, it asks for the first page: the transcript's tail.
struct PageRequest {
  std::uint64_t limit = 120;
  /// A page's `cursor`.
  std::string before;
  /// In place of a cursor, an entry's marker. With the entry's offset too, the page is found at once and exactly.
  std::string before_marker;
  std::optional<std::uint64_t> before_offset;
  /// For a first page. In a transcript file it costs a pass over all bytes.
  bool count_total = false;
};

/// A line that holds JSON other than `null`.
struct PageEntry {
  std::string line; ///< Byte for byte, with its newline if it has one.
  std::uint64_t offset = 0;
  std::string marker;
};

struct Page {
  std::vector<PageEntry> entries; ///< Oldest first.
  bool has_more = false;
  std::optional<std::uint64_t> total_entries;
  std::string cursor; ///< Asks for the page before this one. Empty unless `has_more`.
  std::string anchor; ///< How the page's end was found: "tail", "offset" or "marker".
  std::uint64_t parse_errors = 0;
  std::uint64_t bytes_read = 0;
  std::vector<std::string> notices;
  std::vector<std::string> damage; ///< A message for each part of a record that had to be passed over.
};

/// Throws Error("usage") if `before` is no cursor.
Page read_page(const Target& target, const PageRequest& request = {});

} // namespace annals
