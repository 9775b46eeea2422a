// Steps over quoted strings in either direction: those of an entry's own JSON, or those written inside one text.
#pragma once

#include "redact/view.hpp"

#include <optional>

namespace annals::redact {

/// A string's span leaves out its quotes, and is in the view's offsets.
class QuotedStrings {
public:
  /// For the strings round `anchor`, which is a quote or punctuation between them, and not before `from`.
  QuotedStrings(const View& view, std::size_t anchor, std::size_t from);

  [[nodiscard]] Span bounds() const { return bounds_; }
  /// The byte at `offset`, or NUL outside the bounds.
  [[nodiscard]] char at(std::size_t offset) const {
    return offset >= bounds_.begin && offset < bounds_.end ? view_.text()[offset] : '\0';
  }
  /// An escaped quote is none; the next layer sees it decoded.
  [[nodiscard]] bool is_quote(std::size_t offset) const {
    return (at(offset) == '"' || at(offset) == '\'') &&
           (are_scopes_ || at(offset - 1) != '\\' || at(offset - 2) == '\\');
  }
  [[nodiscard]] std::string_view text_of(Span span) const { return span.in(view_.text()); }

  /// In text, a string ends on the line on which it begins.
  [[nodiscard]] std::optional<Span> opened_at(std::size_t quote) const;
  [[nodiscard]] std::optional<Span> closed_at(std::size_t quote) const;
  [[nodiscard]] bool is_key(Span string) const;

  /// The first offset from `offset` on that is no blank, line break or tool's prefix of a line.
  [[nodiscard]] std::size_t skip_layout(std::size_t offset) const;

private:
  const View& view_;
  Span bounds_;
  bool are_scopes_;
};

} // namespace annals::redact
