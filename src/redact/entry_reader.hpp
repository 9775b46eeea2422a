// Gives the parsed form of an entry and the View that is scanned, with its strings decoded once for both.
#pragma once

#include "redact/view.hpp"
#include "json/decoded_parser.hpp"

namespace annals::redact {

class EntryReader {
public:
  /// As json::Parser::parse.
  json::Json read(std::string_view text, bool padded = false);

  /// The View of all that the last `read` has parsed. Null unless that was a bare object of at most
  /// json::Parser::max_kept_bytes: the two forms of a longer text must not take memory at the same time.
  [[nodiscard]] const View* view() const { return has_view_ ? &view_ : nullptr; }

  /// As json::Parser::trim.
  void trim() { parser_.trim(); }

private:
  View view_;
  bool has_view_ = false;
  json::DecodedParser decoded_parser_;
  json::Parser parser_;
};

} // namespace annals::redact
