#include "redact/respell/quoted_strings.hpp"

#include "redact/line_prefix.hpp"
#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {

QuotedStrings::QuotedStrings(const View& view, std::size_t anchor, std::size_t from)
    : view_(view), bounds_(view.scope_at(anchor)), are_scopes_(view.is_json() && bounds_.empty()) {
  if (are_scopes_) {
    bounds_ = {0, view.text().size()};
  }
  bounds_.begin = std::max(bounds_.begin, from);
}

std::optional<Span> QuotedStrings::opened_at(std::size_t quote) const {
  if (!is_quote(quote)) {
    return std::nullopt;
  }
  if (are_scopes_) {
    return Span{quote + 1, std::max(quote + 1, view_.scope_at(quote + 1).end)};
  }
  for (std::size_t end = quote + 1; end < bounds_.end && at(end) != '\n'; ++end) {
    if (at(end) == at(quote) && is_quote(end)) {
      return Span{quote + 1, end};
    }
  }
  return std::nullopt;
}

std::optional<Span> QuotedStrings::closed_at(std::size_t quote) const {
  if (!is_quote(quote)) {
    return std::nullopt;
  }
  if (are_scopes_) {
    const Span string{quote - view_.scope_at(quote - 1).size(), quote};
    return string.begin > bounds_.begin ? std::optional(string) : std::nullopt;
  }
  for (std::size_t begin = quote; begin > bounds_.begin && at(begin - 1) != '\n'; --begin) {
    if (at(begin - 1) == at(quote) && is_quote(begin - 1)) {
      return Span{begin, quote};
    }
  }
  return std::nullopt;
}

bool QuotedStrings::is_key(Span string) const {
  return at(string.end + (at(string.end + 1) == ' ' ? 2 : 1)) == ':';
}

std::size_t QuotedStrings::skip_layout(std::size_t offset) const {
  while (text::is_space(at(offset))) {
    const bool ends_line = !are_scopes_ && at(offset) == '\n';
    offset += 1 + (ends_line ? line_prefix_length(text_of({offset + 1, bounds_.end})) : 0);
  }
  return offset;
}

} // namespace annals::redact
