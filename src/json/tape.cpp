#include "json/tape.hpp"

#include <fmt/format.h>

#include <bit>

namespace annals::json {

void Tape::open(const Word* words, const char* strings, std::vector<std::string> real_numbers) {
  words_ = words;
  strings_ = strings;
  out_of_range_numbers_.clear();
  auto number = real_numbers.begin();
  for (const Word* token = top(); number != real_numbers.end() && token != after(top()); token = next_token(token)) {
    if (kind_of(token) == 'd' && !(number++)->empty()) {
      out_of_range_numbers_.emplace(token, std::move(number[-1]));
    }
  }
  std::uint64_t taken = 0;
  std::uint64_t shared = 0;
  if (kind_of(top()) == '{') {
    for (const Word* key = top() + 1; kind_of(key) != '}'; key = after(key + 1)) {
      const std::size_t slot = slot_of(text_of(key));
      shared |= taken & (std::uint64_t{1} << slot);
      taken |= std::uint64_t{1} << slot;
      top_keys_[slot] = key;
    }
  }
  taken_ = taken;
  shared_ = shared;
}

const Tape::Word* Tape::search(const Word* object, std::string_view key) const {
  for (const Word* member = object + 1; kind_of(member) != '}'; member = after(member + 1)) {
    if (is_key(text_of(member), key)) {
      return member + 1;
    }
  }
  return nullptr;
}

std::string Tape::real_number(const Word* token) const {
  if (const auto found = out_of_range_numbers_.find(token); found != out_of_range_numbers_.end()) {
    return found->second;
  }
  const std::string text = fmt::format("{}", std::bit_cast<double>(token[1]));
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

} // namespace annals::json
