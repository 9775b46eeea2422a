// Base64, hex and hex dumps that hold text.
#pragma once

#include "redact/view.hpp"

#include <optional>

namespace annals::text {
class PlaneBatch;
}

namespace annals::redact {

/// Appends, in order, the offsets in the batch's text where `EncodedText::at` is worth trying.
void find_encoded(const text::PlaneBatch& batch, std::vector<std::uint32_t>& places);

class EncodedText {
public:
  /// Nothing unless text is encoded at `at`, a place that `find_encoded` gave. A failure takes bounded time.
  static std::optional<EncodedText> at(std::string_view scope, std::size_t at);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// The span of all the encoded characters, in the scope.
  [[nodiscard]] Span whole() const { return {lines_.front().span.begin, lines_.back().span.end}; }
  /// The characters that encode `span` of the decoded text. In a dump they are whole rows, since a row also shows its
  /// text.
  [[nodiscard]] Span origin(Span span) const;
  [[nodiscard]] bool is_dump() const { return bits_per_character_ == 0; }

private:
  struct Line {
    Span span;
    std::size_t bits_before; ///< Decoded bits in the earlier lines.
  };

  void read_run(std::string_view scope, std::size_t at, unsigned bits_per_character);
  void read_dump(std::string_view scope, std::size_t at);
  [[nodiscard]] const Line& line_of(std::size_t bit) const;

  std::string text_;
  std::vector<Line> lines_;
  unsigned bits_per_character_ = 0;
};

} // namespace annals::redact
