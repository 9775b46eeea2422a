// Collecting the entries before an anchor.
#pragma once

#include "history/cursor.hpp"

namespace annals::history {

struct Paging {
  /// The entries that count and are returned. By default, all.
  std::function<bool(io::Json)> selects = [](io::Json) { return true; };
  /// Where a first page ends.
  std::uint64_t tail = io::to_the_end;
  std::size_t block_bytes = io::LineBlocks::default_block_bytes;
};

/// As `read_page`. It parses back to the first selected entry beyond the limit, and no further.
Page page_of(const corpus::Transcript& transcript, const PageRequest& request, const Paging& paging = {});

} // namespace annals::history
