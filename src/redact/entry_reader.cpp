#include "redact/entry_reader.hpp"

#include "text/text.hpp"

namespace annals::redact {

json::Json EntryReader::read(std::string_view text, bool padded) {
  const std::string_view object = text.substr(0, text.find_last_not_of("\r\n") + 1);
  has_view_ = text.size() <= json::Parser::max_kept_bytes && object.starts_with('{') && object.ends_with('}');
  const bool is_exact = has_view_ && view_.read_json(object, std::array{Span{0, object.size()}});
  const json::Json entry = is_exact ? decoded_parser_.parse(view_.text(), view_.quotes()) : json::Json();
  return entry ? entry : parser_.parse(text, padded);
}

} // namespace annals::redact
