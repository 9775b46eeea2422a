// The lines of one transcript that are some sub-agents' own.
#pragma once

#include "corpus/shelf.hpp"
#include "stream/agent/cursor.hpp"

namespace annals::stream {

struct Strand {
  struct Line {
    const std::string& label;
    std::string_view text;
    io::Json entry; ///< Absent if it is damaged.
    Position after;
  };

  std::size_t thread = 0; ///< On the shelf.
  std::string key;        ///< Its name in a cursor.
  transcript::Opening opening;
  /// The label of all its lines but a replay; or, for sidechains, those of some lines.
  std::string label;
  std::map<std::uint64_t, std::string> sidechain_labels;

  /// Visits the lines after `from` while `visit` returns true. A last line that is not whole yet is left for later.
  /// Tells the shelf of whatever goes wrong.
  void read(corpus::Shelf& shelf, Position from, const std::function<bool(const Line&)>& visit) const;
};

} // namespace annals::stream
