// A parsed document in simdjson's layout (see its doc/tape.md): a word for each token, and the strings in a separate
// buffer. Reading the tape through simdjson's DOM instead costs statistics over raw files 7% more CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace annals::json {

class Tape {
public:
  using Word = std::uint64_t;

  /// One of `{}[]"tfn`, or `l`, `u` or `d` for a number, whose value is the next word.
  static char kind_of(const Word* token) { return static_cast<char>(*token >> payload_bits); }

  static const Word* next_token(const Word* token) {
    const char kind = kind_of(token);
    return token + (kind == 'l' || kind == 'u' || kind == 'd' ? 2 : 1);
  }

  /// The token that follows all of `value`.
  [[nodiscard]] const Word* after(const Word* value) const {
    const char kind = kind_of(value);
    return kind == '{' || kind == '[' ? words_ + static_cast<std::uint32_t>(*value) : next_token(value);
  }

  static Word word_of(char kind, Word payload = 0) { return (static_cast<Word>(kind) << payload_bits) | payload; }

  /// simdjson stores a string's size before its text. This token is for a string that lies among other text, and holds
  /// the size plus one in bits that simdjson leaves at 0.
  static Word string_in_place(std::uint32_t offset, std::uint32_t size) {
    return word_of('"', ((Word{size} + 1) << 32U) | offset);
  }
  static constexpr std::size_t max_bytes_in_place = (std::size_t{1} << 24U) - 1;

  /// The text of a string token. The byte after the text can be read.
  [[nodiscard]] std::string_view text_of(const Word* string) const {
    const char* stored = strings_ + static_cast<std::uint32_t>(*string);
    if (const std::size_t size_and_one = (*string >> 32U) & max_bytes_in_place; size_and_one != 0) {
      return {stored, size_and_one - 1};
    }
    std::uint32_t size = 0;
    std::memcpy(&size, stored, sizeof size);
    return {stored + sizeof size, size};
  }

  /// Keys are short, and few of one length begin and end alike, so this seldom has to call memcmp in vain.
  static bool is_key(std::string_view text, std::string_view key) {
    return text.size() == key.size() &&
           (key.empty() || (text.front() == key.front() && text.back() == key.back() && text == key));
  }

  /// The value of the first member called `key`, or null.
  /// Inlined, so that the compiler works out the slot and the comparison of a literal key.
  [[nodiscard, gnu::always_inline]] const Word* member_of(const Word* object, std::string_view key) const {
    const std::size_t slot = slot_of(key);
    if (object != top() || ((shared_ >> slot) & 1U) != 0) {
      return search(object, key);
    }
    if (((taken_ >> slot) & 1U) == 0) {
      return nullptr;
    }
    const std::string_view name = text_of(top_keys_[slot]);
    return name.size() == key.size() && std::equal(key.begin(), key.end(), name.begin()) ? top_keys_[slot] + 1
                                                                                         : nullptr;
  }

  [[nodiscard]] const Word* top() const { return words_ + 1; }

  /// `real_numbers` is empty, or has an item for each `d` token: the digits of an out-of-range number, or else "".
  void open(const Word* words, const char* strings, std::vector<std::string> real_numbers);
  /// A `d` token as JSON.
  [[nodiscard]] std::string real_number(const Word* token) const;

private:
  static constexpr unsigned payload_bits = 56;
  static constexpr std::size_t slots = 64;

  /// Gives each of the usual keys of an entry a slot of its own.
  static constexpr std::size_t slot_of(std::string_view key) {
    const auto byte = [key](std::size_t at) { return std::size_t{static_cast<unsigned char>(key[at])}; };
    return key.empty() ? 0 : (key.size() + byte(0) + (11 * byte(key.size() - 1))) % slots;
  }

  [[nodiscard]] const Word* search(const Word* object, std::string_view key) const;

  const Word* words_ = nullptr;
  const char* strings_ = nullptr;
  std::map<const Word*, std::string> out_of_range_numbers_;
  // Nearly every lookup is in an entry's top object, some twenty of them a line, so its keys have a hash table.
  std::uint64_t taken_ = 0;
  std::uint64_t shared_ = 0; ///< The slots that several keys fall into.
  std::array<const Word*, slots> top_keys_{};
};

} // namespace annals::json
