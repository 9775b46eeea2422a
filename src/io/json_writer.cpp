#include "io/json_writer.hpp"

#include "io/text.hpp"

namespace annals::io {

void JsonWriter::separate() {
  if (!out_.empty() && !is_one_of(out_.back(), "{[:")) {
    out_ += ',';
  }
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  out_ += ':';
  return *this;
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  separate();
  out_ += json;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  separate();
  out_ += '"';
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const auto last = static_cast<unsigned char>(text[std::max<std::size_t>(length, 1) - 1]);
    // DEL and the C1 controls are legal in JSON, but a terminal obeys them.
    const bool control = length == 1 ? last < 0x20 || last == 0x7F : length == 2 && text[0] == '\xC2' && last < 0xA0;
    if (length == 0) {
      out_ += "\\ufffd";
    } else if (control) {
      out_ += "\\u00" + to_hex(text.substr(length - 1, 1));
    } else {
      out_ += is_one_of(text[0], "\"\\") ? "\\" : "";
      out_ += text.substr(0, length);
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  out_ += '"';
  return *this;
}

} // namespace annals::io
