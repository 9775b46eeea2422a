// Locates the value assigned to a name: in code, dotenv, JSON, YAML, XML, headers, URLs and command lines.
#pragma once

#include "redact/rule.hpp"
#include "redact/values.hpp"

namespace annals::redact {

/// An unbroken value longer than this counts as a secret without being read to its end, so that rejecting a value takes
/// bounded time.
inline constexpr std::size_t max_judged_bytes = 200;

/// How far after a name the "value" member of its object is looked for.
inline constexpr std::size_t max_object_bytes = 512;

/// What ends a bare value in code.
inline constexpr std::string_view code_stops = ",;)]}";

/// How certain the syntax makes it that a value is data and belongs to the name.
enum class Form : std::uint8_t {
  literal,   ///< Quoted, or in a syntax that has no expressions.
  line_rest, ///< All that follows "name:" or "name =" on its line, as in YAML and INI but also in code.
  code,
  nearby, ///< Merely follows the name, as a call's argument or the next word does.
};

struct Value {
  Span span; ///< Begins at 0 if there is no value. An unquoted value is cut off just past `max_judged_bytes`.
  Form form = Form::code;
  std::string_view stops;
  bool quoted = false;

  /// `span` without the cut.
  [[nodiscard]] Span whole(const Site& site) const;
};

/// The value assigned to `name`. Takes bounded time, plus the length of a quoted value.
Value value_after(const Site& site, Span name);

/// The value that a type, a comparison, a call or a tag sets apart from `name`, if it stands out as a secret.
Value separate_value(const Site& site, Span name, Promise promise);

/// The quoted string at `at`, or else the bare word there, which also ends at any of `stops`.
Value value_at(const Site& site, std::size_t at, Form form, std::string_view stops);
/// As `value_at`, for a value that merely follows a name.
Value nearby_value(const Site& site, std::size_t at);

/// What a diff puts in place of `value` without repeating its name.
Value replacement_of(const Site& site, const Value& value);
/// The value on the next line, if that line and the line of `value` belong to one block and hold nothing else.
Value continuation_of(const Site& site, const Value& value);
/// An unquoted `value`, lengthened where punctuation or a space has cut a generated password short.
Value with_rest_of_password(const Site& site, const Value& value, Promise promise);

} // namespace annals::redact
