// Where the value stands that a name is given: in code, dotenv, JSON, YAML, XML, headers, URLs and command lines.
#pragma once

#include "redact/rule.hpp"

namespace annals::redact {

/// An unbroken value longer than this is taken for a secret unseen, so that a refusal takes bounded time.
inline constexpr std::size_t max_judged_bytes = 200;

/// How sure it is that a value is data, and is the name's.
enum class Form : std::uint8_t {
  literal,   ///< Quoted, or in a syntax that has no expressions.
  line_rest, ///< All that follows "name:" or "name =" on its line, as in YAML and INI but also in code.
  code,
  nearby, ///< It merely follows the name, as a call's argument or the next word does.
};

struct Value {
  Span span; ///< It begins at 0 if there is no value. An unquoted one is cut off just past `max_judged_bytes`.
  Form form = Form::code;
  std::string_view stops;
  bool quoted = false;

  /// `span` without the cut.
  [[nodiscard]] Span whole(const Site& site) const;
};

/// Takes bounded time, but for a quoted value's length.
Value value_after(const Site& site, Span name);

} // namespace annals::redact
