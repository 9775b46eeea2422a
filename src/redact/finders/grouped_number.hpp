// A number as people write those of phones and accounts: digits in groups, perhaps after a plus.
#pragma once

#include "redact/view.hpp"

namespace annals::redact {

struct GroupedNumber {
  Span span; ///< Empty if there is no number, or it goes on as a word, a time or a longer number.
  std::string digits;
  std::size_t groups = 0;

  /// Whether its digits count up or repeat, as those of a form's hint do.
  [[nodiscard]] bool is_example() const;
};

/// Groups are set apart by a space, dash, dot, slash or brackets. It takes bounded time.
GroupedNumber grouped_number_at(std::string_view text, std::size_t begin);

} // namespace annals::redact
