// A list or an object, written out again in the spelling that the rules know.
//
// A rule reads one string at a time, so it sees no command in `["mysql", "-pX"]`. Respelled, that is `mysql -pX`.
#pragma once

#include "redact/view.hpp"

#include <algorithm>
#include <optional>

namespace annals::redact {

class Respelled {
public:
  /// Stands for a value that is unknown or cannot be written out. Every rule takes it for a variable.
  static constexpr std::string_view unknown_value = "$VALUE";

  /// Appends text in which nothing will be masked.
  void add(std::string_view filler) { text_ += filler; }

  /// Appends `span` of `view`.
  void copy(const View& view, Span span) {
    copies_.push_back({text_.size(), span});
    text_ += span.in(view.text());
  }

  [[nodiscard]] const std::string& text() const { return text_; }

  /// Where in the view `span` of the text begins, up to the end of that copy. Empty if `span` begins in filler.
  [[nodiscard]] Span origin(Span span) const {
    const auto after = std::ranges::upper_bound(copies_, span.begin, {}, &Copy::at);
    if (after == copies_.begin()) {
      return {};
    }
    const Copy& held = *std::prev(after);
    const std::size_t begin = held.source.begin + (span.begin - held.at);
    return {begin, std::min(begin + span.size(), held.source.end)};
  }

  /// Where the list or object ends in the view.
  std::size_t end = 0;

private:
  struct Copy {
    std::size_t at;
    Span source;
  };

  std::string text_;
  std::vector<Copy> copies_;
};

/// Respells what holds the keyword at `hit`, if it is of the right kind. Reads nothing before `from`, so that a pass
/// over all hits takes linear time.
using Respeller = std::optional<Respelled> (*)(const View& view, Span hit, std::size_t from);

/// A list of arguments in JSON, code or YAML, as a command line. The keyword opens a flag, or ends an argument.
std::optional<Respelled> respell_arguments(const View& view, Span hit, std::size_t from);

/// An object in JSON or code, as indented JSON. The keyword ends one of its keys or values.
std::optional<Respelled> respell_object(const View& view, Span hit, std::size_t from);

} // namespace annals::redact
