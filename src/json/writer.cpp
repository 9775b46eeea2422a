#include "json/writer.hpp"

#include "text/text.hpp"
#include "text/time.hpp"
#include "json/json.hpp"

namespace annals::json {

void Writer::separate() {
  constexpr std::size_t usual_bytes = 960;
  if (out_.empty()) {
    out_.reserve(usual_bytes);
  } else if (!text::is_one_of(out_.back(), "{[:")) {
    out_ += ',';
  }
}

void Writer::flush_if_long() {
  constexpr std::size_t enough = std::size_t{64} << 10;
  if (sink_ && out_.size() > enough) {
    sink_(std::string_view(out_).substr(0, out_.size() - 1));
    out_.erase(0, out_.size() - 1); // `separate` looks at the last character.
  }
}

Writer& Writer::key(std::string_view name) {
  value(name);
  out_ += ':';
  return *this;
}

Writer& Writer::raw(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

void Writer::put_character(std::string_view& text) {
  const std::size_t length = text::utf8_length(text);
  const auto last = static_cast<unsigned char>(text[std::max<std::size_t>(length, 1) - 1]);
  // DEL and the C1 controls are legal in JSON, but a terminal obeys them.
  const bool control = length == 1 ? last < 0x20 || last == 0x7F : length == 2 && text[0] == '\xC2' && last < 0xA0;
  if (length == 0) {
    out_ += "\\ufffd";
  } else if (control) {
    out_ += "\\u00" + text::to_hex(text.substr(length - 1, 1));
  } else {
    out_ += text::is_one_of(text[0], "\"\\") ? "\\" : "";
    out_ += text.substr(0, length);
  }
  text.remove_prefix(std::max<std::size_t>(length, 1));
}

Writer& Writer::parsed(std::string_view json) {
  separate();
  const std::string paired = without_lone_surrogates(text::trimmed(text::without_bom(json)));
  for (std::string_view rest = paired; !rest.empty();) {
    const std::string_view plain = rest.substr(0, text::printable_ascii_length(rest));
    out_ += plain;
    rest.remove_prefix(plain.size());
    if (!rest.empty() && text::is_space(rest.front())) { // A raw tab or line end can only be between tokens.
      rest.remove_prefix(1);
    } else if (!rest.empty()) {
      put_character(rest);
    }
  }
  return *this;
}

Writer& Writer::value(std::string_view text) {
  separate();
  out_ += '"';
  while (!text.empty()) {
    const std::string_view plain = text.substr(0, text::unescaped_length(text));
    out_ += plain;
    text.remove_prefix(plain.size());
    if (!text.empty()) {
      put_character(text);
    }
  }
  out_ += '"';
  return *this;
}

Writer& Writer::time(std::string_view name, std::optional<std::int64_t> milliseconds) {
  return nullable(name, milliseconds ? text::format_time(*milliseconds) : "");
}

void write_document(const Write& write, const std::function<void(Writer&)>& write_members) {
  Writer json(write);
  json.object([&] { write_members(json); });
  write(json.text());
  write("\n");
}

} // namespace annals::json
