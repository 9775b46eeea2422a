// The JSON structure of a View. Only strings are noted while decoding; the rest is read off the punctuation on demand.
#include "redact/view.hpp"

#include "text/text.hpp"

#include <algorithm>

namespace annals::redact {
namespace {

bool is_number_part(char c) {
  return text::is_digit(c) || text::is_one_of(c, "+-.eE");
}

} // namespace

std::size_t View::string_from(std::size_t offset) const {
  return count_up_to(string_count_, [this](std::size_t index) { return string_at(index).end; }, offset, last_string_);
}

std::size_t View::after_spaces(std::size_t offset) const {
  while (offset < size_ && text::is_space(buffer_[offset])) {
    ++offset;
  }
  return offset;
}

Span View::scope_at(std::size_t offset) const {
  if (const std::size_t index = string_from(offset); index < string_count_ && string_at(index).begin <= offset) {
    return string_at(index);
  }
  if (!is_json_ || offset >= size_ || (!text::is_digit(buffer_[offset]) && buffer_[offset] != '-')) {
    return {};
  }
  Span number{offset, offset};
  while (number.begin > 0 && is_number_part(buffer_[number.begin - 1])) {
    --number.begin;
  }
  while (number.end < size_ && is_number_part(buffer_[number.end])) {
    ++number.end;
  }
  return number;
}

Span View::scope_from(std::size_t offset) const {
  const std::size_t index = string_from(offset);
  const Span next = index < string_count_ ? string_at(index) : Span{size_, size_};
  for (; is_json_ && offset < next.begin; ++offset) {
    if (text::is_digit(buffer_[offset])) {
      return scope_at(offset);
    }
  }
  return next;
}

bool View::is_number(Span scope) const {
  return is_json_ && (scope.begin == 0 || buffer_[scope.begin - 1] != '"');
}

bool View::is_key(Span scope) const {
  const std::size_t next = after_spaces(scope.end + 1);
  return is_json_ && !is_number(scope) && next < size_ && buffer_[next] == ':';
}

Span View::value_of(Span scope) const {
  if (!is_key(scope)) {
    return {};
  }
  const std::size_t value = after_spaces(after_spaces(scope.end + 1) + 1);
  return scope_at(buffer_[value] == '"' ? value + 1 : value);
}

std::size_t View::end_of_siblings(Span scope, std::size_t reach) const {
  std::size_t end = scope.end;
  if (!is_json_ || is_number(scope)) {
    return end;
  }
  for (std::size_t index = string_from(end); index < string_count_ && end < scope.end + reach; ++index) {
    const Span next = string_at(index);
    const std::size_t comma = after_spaces(end + 1);
    if (buffer_[comma] != ',' || after_spaces(comma + 1) + 1 != next.begin || is_key(next)) {
      break;
    }
    end = next.end;
  }
  return end;
}

Span View::member_of(Span scope) const {
  const auto quoted = [this](Span span) { return is_number(span) ? span : Span{span.begin - 1, span.end + 1}; };
  if (const Span value = value_of(scope); !value.empty()) {
    return {quoted(scope).begin, quoted(value).end};
  }
  if (const std::size_t self = string_from(scope.begin); self > 0) {
    if (const Span key = string_at(self - 1); value_of(key) == scope) {
      return {quoted(key).begin, quoted(scope).end};
    }
  }
  return quoted(scope);
}

} // namespace annals::redact
