// Base64, hex and hex dumps that hold text.
#pragma once

#include "redact/view.hpp"

#include <optional>

namespace annals::redact {

/// Appends the places in `text`, which is padded as a View's, where `EncodedText::at` is worth a try. In order.
void find_encoded(std::string_view text, std::vector<std::uint32_t>& places);

class EncodedText {
public:
  /// Nothing unless text is encoded at `at`, a place that `find_encoded` gave. A failure takes bounded time.
  static std::optional<EncodedText> at(std::string_view scope, std::size_t at);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// All of it, in the scope.
  [[nodiscard]] Span whole() const { return {lines_.front().span.begin, lines_.back().span.end}; }
  /// The characters that hold `span` of the text. In a dump those are whole rows, which also spell the text out.
  [[nodiscard]] Span origin(Span span) const;
  [[nodiscard]] bool is_dump() const { return bits_a_character_ == 0; }

private:
  struct Line {
    Span span;
    std::size_t bits_before; ///< Of the text.
  };

  void read_run(std::string_view scope, std::size_t at, unsigned bits_a_character);
  void read_dump(std::string_view scope, std::size_t at);
  [[nodiscard]] const Line& line_of(std::size_t bit) const;

  std::string text_;
  std::vector<Line> lines_;
  unsigned bits_a_character_ = 0;
};

} // namespace annals::redact
