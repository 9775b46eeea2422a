// Objects whose secret is known by another member, as a web key's is by "kty": in JSON, Python or JavaScript.
#include "redact/respell/quoted_strings.hpp"
#include "redact/respell/respelled.hpp"
#include "text/text.hpp"

namespace annals::redact {
namespace {

/// Twice the most that Kubernetes lets a Secret hold. A brace that is never closed must not copy all of a huge line.
constexpr std::size_t max_respelled_bytes = std::size_t{2} << 20;

/// Deeper members get no further indentation, so that the respelled text stays linear in size.
constexpr std::string_view deepest_line_start = "\n            ";

/// Whether the keyword at `hit`, which ends in a quote or a colon, is a whole key or a whole value.
bool is_key_or_value(const QuotedStrings& strings, Span hit) {
  if (!strings.is_quote(hit.end - 1)) {
    return !text::is_word(strings.at(hit.begin - 1));
  }
  const std::size_t lead = hit.begin - (strings.at(hit.begin - 2) == ' ' ? 3 : 2);
  return strings.is_quote(hit.begin - 1) && (strings.is_key({hit.begin, hit.end - 1}) || strings.at(lead) == ':');
}

/// The brace that opens the object which holds the bytes before `end`.
std::optional<std::size_t> opening_brace(const QuotedStrings& strings, std::size_t end) {
  std::size_t depth = 0;
  for (std::size_t at = end; at > strings.bounds().begin;) {
    --at;
    if (const std::optional<Span> string = strings.closed_at(at)) {
      at = string->begin - 1;
    } else if (strings.at(at) == '}') {
      ++depth;
    } else if (strings.at(at) == '{') {
      if (depth == 0) {
        return at;
      }
      --depth;
    }
  }
  return std::nullopt;
}

class IndentedObject {
public:
  IndentedObject(const View& view, const QuotedStrings& strings) : view_(view), strings_(strings) {}

  /// Reads from the brace at `at` to its partner, or to the end of a text that was cut off.
  Respelled read(std::size_t at) && {
    const std::size_t limit = std::min(strings_.bounds().end, at + max_respelled_bytes);
    do {
      at = strings_.skip_layout(add_token(at));
    } while (depth_ > 0 && at < limit);
    object_.end = at;
    return std::move(object_);
  }

private:
  /// Returns where the token ends.
  std::size_t add_token(std::size_t at) {
    if (const std::optional<Span> string = strings_.opened_at(at)) {
      add_string(*string);
      return string->end + 1;
    }
    if (text::is_word(strings_.at(at))) {
      return add_word(at);
    }
    const std::string_view sign = strings_.text_of({at, at + 1});
    if (sign == "}") {
      --depth_;
      break_line();
    }
    object_.add(sign == ":" ? ": " : sign);
    if (sign == "{" || sign == ",") {
      depth_ += sign == "{" ? 1U : 0U;
      break_line();
    }
    return at + 1;
  }

  void add_string(Span string) {
    const std::string_view text = strings_.text_of(string);
    const std::string_view quote = text::contains(text, "\"") ? "'" : "\"";
    object_.add(quote);
    if (text::contains(text, "\n")) {
      object_.add(Respelled::unknown_value);
    } else {
      object_.copy(view_, string);
    }
    object_.add(quote);
  }

  /// A bare word is a key, which gets quotes, or code. Returns where it ends.
  std::size_t add_word(std::size_t at) {
    Span word{at, at};
    while (text::is_word(strings_.at(word.end))) {
      ++word.end;
    }
    const std::string_view quote = strings_.at(word.end) == ':' ? "\"" : "";
    object_.add(quote);
    object_.add(strings_.text_of(word));
    object_.add(quote);
    return word.end;
  }

  void break_line() { object_.add(deepest_line_start.substr(0, 1 + (2 * depth_))); }

  const View& view_;
  const QuotedStrings& strings_;
  Respelled object_;
  std::size_t depth_ = 0;
};

} // namespace

std::optional<Respelled> respell_object(const View& view, Span hit, std::size_t from) {
  const QuotedStrings strings(view, hit.end - 1, from);
  if (!is_key_or_value(strings, hit)) {
    return std::nullopt;
  }
  const std::optional<std::size_t> brace = opening_brace(strings, hit.end);
  // An empty result still moves `from` on, so that the next hit does not search this far back again.
  Respelled object = brace ? IndentedObject(view, strings).read(*brace) : Respelled();
  object.end = std::max(object.end, hit.end);
  return object;
}

} // namespace annals::redact
