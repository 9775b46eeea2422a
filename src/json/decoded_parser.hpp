// Parses JSON whose strings are decoded already, as the redactor's are. Having simdjson decode them a second time
// costs an ingest 6% more CPU.
#pragma once

#include "json/json.hpp"

namespace annals::json {

class DecodedParser {
public:
  /// `text` is an object or array whose strings have their escapes decoded, followed by a `;`. `quotes` has the offsets
  /// of the quotes round the strings. The result points into `text`, and equals what a Parser makes of the original.
  /// It is absent for invalid JSON and for the unusual, such as an exponent or deep nesting, which a Parser must judge.
  Json parse(std::string_view text, std::span<const std::uint32_t> quotes);

private:
  std::vector<Tape::Word> words_;
  Tape tape_;
};

} // namespace annals::json
