#include "json/json.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace annals::json {
namespace {

/// Uses short escapes such as \n, since people read minified text. Writer uses \u00XX for every control character.
void add_quoted(std::string_view text, std::string& out) {
  constexpr std::string_view escaped = "\"\\\b\f\n\r\t";
  out += '"';
  for (const char c : text) {
    if (static_cast<unsigned char>(c) >= ' ' && c != '"' && c != '\\') {
      out += c;
    } else if (const std::size_t which = escaped.find(c); which != std::string_view::npos) {
      out.append({'\\', R"("\bfnrt)"[which]});
    } else {
      out += fmt::format("\\u{:04x}", int{c});
    }
  }
  out += '"';
}

} // namespace

std::vector<Json> Json::items() const {
  std::vector<Json> result;
  for (const Json item : each()) {
    result.push_back(item);
  }
  return result;
}

std::vector<std::string> Json::strings() const {
  std::vector<std::string> result;
  for (const Json item : each()) {
    if (item.is_string()) {
      result.emplace_back(item.string());
    }
  }
  return result;
}

std::vector<std::pair<std::string_view, Json>> Json::members() const {
  std::vector<std::pair<std::string_view, Json>> result;
  if (is_object()) {
    for (const Word* key = token_ + 1; Tape::kind_of(key) != '}'; key = tape_->after(key + 1)) {
      result.emplace_back(tape_->text_of(key), Json(tape_, key + 1));
    }
  }
  return result;
}

std::string Json::minified() const {
  std::string out;
  add_minified(out);
  return out;
}

void Json::add_minified(std::string& out) const {
  if (is_object() || is_array()) {
    out += kind();
    std::size_t count = 0; // Keys and values written so far.
    for (const Word *part = token_ + 1, *end = tape_->after(token_) - 1; part != end;
         part = tape_->after(part), ++count) {
      out += count == 0 ? "" : (is_object() && count % 2 == 1 ? ":" : ",");
      Json(tape_, part).add_minified(out);
    }
    out += is_object() ? '}' : ']';
  } else if (is_string()) {
    add_quoted(string(), out);
  } else if (kind() == 'l' || kind() == 'u') {
    out += kind() == 'l' ? std::to_string(static_cast<std::int64_t>(token_[1])) : std::to_string(token_[1]);
  } else {
    out += kind() == 'd' ? tape_->real_number(token_) : (kind() == 't' ? "true" : (kind() == 'f' ? "false" : "null"));
  }
}

bool Json::may_have_member(std::span<const std::string_view> keys,
                           const std::function<bool(std::size_t, Json)>& test) const {
  if (!is_object() && !is_array()) {
    return false;
  }
  // Two quick tests, which few other strings pass both: of the size with the first byte, and with the middle one.
  const auto bit_of = [](std::string_view text, std::size_t at) {
    // NOLINTNEXTLINE(*-simplify-subscript-expr,*-stringview-data-usage): the byte after a string can be read.
    return (text.size() + (4 * static_cast<std::size_t>(text.data()[at]))) % 64;
  };
  std::uint64_t firsts = 0;
  std::uint64_t middles = 0;
  for (const std::string_view key : keys) {
    firsts |= std::uint64_t{1} << bit_of(key, 0);
    middles |= std::uint64_t{1} << bit_of(key, key.size() / 2);
  }
  for (const Word *token = token_, *end = tape_->after(token_); token != end;) {
    if (Tape::kind_of(token) != '"') {
      token = Tape::next_token(token);
    } else if (const std::string_view text = tape_->text_of(token++);
               ((firsts >> bit_of(text, 0)) & (middles >> bit_of(text, text.size() / 2)) & 1U) != 0) {
      const auto key = std::ranges::find_if(keys, [text](std::string_view each) { return Tape::is_key(text, each); });
      if (key != keys.end() && test(static_cast<std::size_t>(key - keys.begin()), {tape_, token})) {
        return true;
      }
    }
  }
  return false;
}

std::vector<std::size_t> Json::ordinals_of(std::vector<Json> strings) const {
  std::ranges::sort(strings, {}, &Json::token_);
  std::vector<std::size_t> ordinals;
  std::size_t passed = 0;
  const Word* token = token_;
  for (const Json string : strings) {
    for (; token < string.token_; token = Tape::next_token(token)) {
      passed += Tape::kind_of(token) == '"' ? 1U : 0U;
    }
    ordinals.push_back(passed);
  }
  return ordinals;
}

} // namespace annals::json
