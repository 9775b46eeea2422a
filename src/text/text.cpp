#include "text/text.hpp"

#include "text/byte_lanes.hpp"
#include "text/chunks.hpp"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <utility>

namespace annals::text {
namespace {

/// `ends` takes one byte or a ByteLanes.
template <typename Ends>
std::size_t length_before(std::string_view text, const Ends& ends) {
  std::size_t length = 0;
  for (; length + sizeof(ByteLanes) <= text.size(); length += sizeof(ByteLanes)) {
    if (const std::uint32_t bits = lane_bits(ends(load_lanes(&text[length]))); bits != 0) {
      return length + static_cast<std::size_t>(std::countr_zero(bits));
    }
  }
  while (length < text.size() && ends(text[length]) == 0) {
    ++length;
  }
  return length;
}

} // namespace

bool is_listed(std::string_view word, std::string_view words) {
  if (word.empty() || word.size() > words.size()) {
    return false;
  }
  const std::size_t last = words.size() - word.size();
  const auto stands_at = [&](std::size_t at) {
    return (at == 0 || words[at - 1] == ' ') && (at == last || words[at + word.size()] == ' ') &&
           equal_caseless({&words[at], word.size()}, word);
  };
  // Few places have both the word's first byte and its last.
  constexpr signed char fold = 0x20;
  const auto front = static_cast<signed char>(word.front() | fold);
  const auto back = static_cast<signed char>(word.back() | fold);
  if (last + 1 < sizeof(ByteLanes)) {
    for (std::size_t at = 0; at <= last; ++at) {
      if (static_cast<signed char>(words[at] | fold) == front && stands_at(at)) {
        return !contains(word, " ");
      }
    }
    return false;
  }
  for (std::size_t next = 0; next <= last; next += sizeof(ByteLanes)) {
    const std::size_t at = std::min(next, last + 1 - sizeof(ByteLanes));
    for (unsigned bits = lane_bits(((load_lanes(&words[at]) | fold) == front) &
                                   ((load_lanes(&words[at + word.size() - 1]) | fold) == back));
         bits != 0; bits &= bits - 1) {
      if (stands_at(at + static_cast<std::size_t>(std::countr_zero(bits)))) {
        return !contains(word, " ");
      }
    }
  }
  return false;
}

bool is_plain_word(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char c) { return is_word(c) || is_one_of(c, "-./:@+"); });
}

std::string lowered(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

bool is_blank_line(std::string_view line) {
  return trimmed(without_bom(line)).empty();
}

std::string about(const std::string& path, const std::string& message) {
  return message.starts_with(path) ? message : path + ": " + message;
}

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : text.substr(at + mark.size());
}

std::string_view before(std::string_view text, std::string_view mark) {
  return text.substr(0, text.find(mark));
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const std::string_view mark(&separator, 1); !text.empty(); text = after(text, mark)) {
    parts.push_back(before(text, mark));
  }
  return parts;
}

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

int hex_value(std::string_view text, std::size_t digits) {
  if (text.size() < digits) {
    return -1;
  }
  int value = 0;
  for (const char c : text.substr(0, digits)) {
    if (!is_hex(c)) {
      return -1;
    }
    value = (value * 16) + (is_digit(c) ? c - '0' : to_lower(c) - 'a' + 10);
  }
  return value;
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string hex(2 * bytes.size(), '0');
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    hex[2 * at] = digits[static_cast<unsigned char>(bytes[at]) >> 4U];
    hex[(2 * at) + 1] = digits[static_cast<unsigned char>(bytes[at]) & 15U];
  }
  return hex;
}

std::size_t printable_ascii_length(std::string_view text) {
  return length_before(text, [](auto c) { return (c < ' ') | (c > '~'); });
}

std::size_t alnum_length(std::string_view text) {
  return length_before(text, [](auto c) { return ((c < '0') | (c > '9')) & (((c | ' ') < 'a') | ((c | ' ') > 'z')); });
}

std::size_t unescaped_length(std::string_view text) {
  return length_before(text, [](auto c) { return (c < ' ') | (c > '~') | (c == '"') | (c == '\\'); });
}

std::size_t utf8_length(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(text.front())));
  if (length == 0) {
    return 1;
  }
  return length <= text.size() && simdjson::validate_utf8(text.substr(0, length)) ? length : 0;
}

bool mend_utf8(char* text, std::size_t size, char substitute) {
  if (simdjson::validate_utf8(text, size)) {
    return false;
  }
  for (std::size_t i = 0; i < size;) {
    const std::size_t length = utf8_length({text + i, size - i});
    if (length == 0) {
      text[i] = substitute;
    }
    i += std::max<std::size_t>(length, 1);
  }
  return true;
}

std::string_view utf8_prefix(std::string_view text, std::size_t characters) {
  std::size_t size = 0;
  for (; characters > 0 && size < text.size(); --characters) {
    size += std::max<std::size_t>(utf8_length(text.substr(size)), 1);
  }
  return text.substr(0, size);
}

std::string_view foreign_format(std::string_view first_bytes) {
  using namespace std::string_view_literals;
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 12> signatures{{
      {"\xFF\xFE", "UTF-16 text"},
      {"\xFE\xFF", "UTF-16 text"},
      {"\x1F\x8B", "gzip data"},
      {"\x28\xB5\x2F\xFD", "zstd data"},
      {"\xFD\x37zXZ", "xz data"},
      {"\x04\x22\x4D\x18", "lz4 data"},
      {"7z\xBC\xAF", "a 7z archive"},
      {"PK\x03\x04", "a zip archive"},
      {"%PDF-", "a PDF document"},
      {"\x89PNG", "a PNG image"},
      {"\xFF\xD8\xFF", "a JPEG image"},
      {"\0\0\xFE\xFF"sv, "UTF-32 text"},
  }};
  for (const auto& [signature, name] : signatures) {
    if (first_bytes.starts_with(signature)) {
      return name;
    }
  }
  if (first_bytes.starts_with("BZh") && first_bytes.find("1AY&SY") == 4) {
    return "bzip2 data";
  }
  // Without a byte order mark, UTF-16 shows as a NUL in every other byte.
  const std::string_view head = first_bytes.substr(0, 8);
  bool alternates = head.size() == 8;
  for (std::size_t i = 1; i < head.size(); ++i) {
    alternates = alternates && (head[i] == '\0') != (head[i - 1] == '\0');
  }
  return alternates ? "UTF-16 text" : "";
}

std::size_t count_newlines(std::string_view text) {
  return with_chunks([text]<typename Chunk>() {
    std::size_t count = 0;
    std::string_view rest = text;
    for (; rest.size() >= chunk_bytes; rest.remove_prefix(chunk_bytes)) {
      const Chunk chunk{rest.data()}; // NOLINT(bugprone-suspicious-stringview-data-usage)
      count += static_cast<std::size_t>(std::popcount(chunk.equal('\n')));
    }
    return count + static_cast<std::size_t>(std::ranges::count(rest, '\n'));
  });
}

} // namespace annals::text
