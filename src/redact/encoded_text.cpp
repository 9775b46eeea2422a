#include "redact/encoded_text.hpp"

#include "redact/line_breaks.hpp"
#include "redact/line_prefix.hpp"
#include "text/chunks/planes.hpp"
#include "text/text.hpp"

#include <bit>

namespace annals::redact {
namespace {

constexpr std::size_t min_encoded_characters = 16;
constexpr std::size_t min_decoded_bytes = 8;
constexpr std::size_t max_row_width = 256;
constexpr unsigned base64_bits = 6;
constexpr unsigned hex_bits = 4;
constexpr std::uint8_t no_digit = 0xFF;
/// The test of a place needs this many bytes before it, and the rest of the chunks' overlap after it.
constexpr std::size_t lead_bytes = 2;

/// Both alphabets of base64.
constexpr auto base64_digits = [] {
  std::array<std::uint8_t, 256> table{};
  table.fill(no_digit);
  std::uint8_t value = 0;
  for (const char c : std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/")) {
    table.at(static_cast<unsigned char>(c)) = value++;
  }
  table.at('-') = table.at('+');
  table.at('_') = table.at('/');
  return table;
}();

std::uint8_t digit_value(char c, unsigned bits) {
  if (bits == base64_bits) {
    return base64_digits[static_cast<unsigned char>(c)];
  }
  return static_cast<std::uint8_t>(text::hex_value({&c, 1}, 1));
}

bool is_text_byte(char c) {
  return (static_cast<unsigned char>(c) >= ' ' && c != '\x7F') || text::is_space(c) || c == '\x1B';
}

/// Whether the 16 characters at `run` decode to ASCII text. In base64 the first three bytes may be a BOM.
bool opens_text(const char* run, unsigned bits) {
  std::uint32_t pending = 0;
  unsigned count = 0;
  for (const char c : std::string_view(run, min_encoded_characters).substr(bits == base64_bits ? 4 : 0)) {
    const std::uint8_t digit = digit_value(c, bits);
    if (digit == no_digit) {
      return c == '=';
    }
    pending = (pending << bits) | digit;
    if (count += bits; count >= 8) {
      count -= 8;
      if (const auto byte = static_cast<char>(pending >> count); !text::is_ascii(byte) || !is_text_byte(byte)) {
        return false;
      }
    }
  }
  return true;
}

/// The bits per character of the encoded text that starts at `at`; 0 if none starts there.
unsigned encoding_at(std::string_view text, std::size_t at) {
  if (text.size() - at < min_encoded_characters) {
    return 0;
  }
  if (text::is_digit(text[at]) && opens_text(&text[at], hex_bits)) {
    return hex_bits;
  }
  return opens_text(&text[at], base64_bits) ? base64_bits : 0;
}

/// As `read_row`, for a row of `od -c`, which gives each byte four columns after the offset.
std::size_t read_od_row(std::string_view row, std::string& bytes) {
  constexpr std::size_t cell_width = 4;
  const std::size_t offset = line_prefix_length(row);
  const std::size_t first = offset + text::before(row.substr(offset), " ").size();
  std::string read;
  for (std::size_t at = first; at < row.size(); at += cell_width) {
    const std::string_view cell = row.substr(at, cell_width);
    if (cell.size() < cell_width || cell.front() != ' ') {
      return npos;
    }
    read += cell.starts_with("   ") ? cell.back() : '\n';
  }
  if (first < offset + 6 || read.empty() || !text::is_digit(row[offset]) || !row.substr(first).starts_with("  ") ||
      text::is_hex(row[first + 2])) {
    return npos;
  }
  bytes += read;
  return first + 1;
}

/// Appends the bytes that one row of a dump gives in hex. Returns the column of the first, or `npos` if there is none.
std::size_t read_row(std::string_view row, std::string& bytes) {
  std::size_t first = read_od_row(row, bytes);
  if (first != npos) {
    return first;
  }
  std::size_t at = line_prefix_length(row.substr(0, row.find(':')));
  for (bool opens = true; (at = row.find_first_not_of(" \t", at)) != npos; opens = false) {
    const std::string_view word = row.substr(at, row.find_first_of(" \t", at) - at);
    const bool is_group = (word.size() == 2 || word.size() == 4) && text::hex_value(word, word.size()) >= 0;
    const bool is_offset = opens && word.size() >= 5 && text::is_digit(word.front());
    // Two spaces separate xxd's text column from its digits, but also the two halves of a hexdump row.
    if ((!is_group && !is_offset) || (first != npos && word.size() == 4 && row[at - 2] == ' ')) {
      break;
    }
    for (std::size_t pair = 0; is_group && pair < word.size(); pair += 2) {
      const auto byte = static_cast<char>(text::hex_value(word.substr(pair), 2));
      bytes += is_text_byte(byte) ? byte : '\n';
      first = std::min(first, at);
    }
    at += word.size();
  }
  return first;
}

/// The bytes of a chunk that may open a run of encoded text, and those that may open the row of a dump. Shifting a word
/// right by n tests the byte n places later.
inline std::array<std::uint64_t, 2> runs_and_rows(text::PlaneBatch::Bits bits) {
  const std::uint64_t digit = bits.within<'0', '9'>();
  const std::uint64_t alnum = digit | bits.within<'a', 'z', true>();
  const std::uint64_t space = bits.equal<' '>();

  // In base64 of ASCII, the first of each four characters is early in the alphabet, and only the last can be a sign.
  // In hex, the first of each two is a digit.
  const std::uint64_t three = alnum & (alnum >> 1U) & (alnum >> 2U);
  const std::uint64_t quad = three & bits.within<'A', 'f'>() & ~(space >> 3U);
  const std::uint64_t base64 = three & (quad >> 4U) & (quad >> 8U) & (quad >> 12U);
  const std::uint64_t two_bytes = three & digit & (digit >> 2U);
  const std::uint64_t four_bytes = two_bytes & (two_bytes >> 4U);
  const std::uint64_t opens_word = ~(alnum << 1U) | (bits.equal<'\\'>() << 2U);

  // A row has four single bytes or three pairs with spaces between, or an offset and three `od -c` cells.
  const std::uint64_t byte = digit & (alnum >> 1U);
  const std::uint64_t single = byte & (space >> 2U);
  const std::uint64_t twin = byte & (single >> 2U);
  const std::uint64_t two_singles = single & (single >> 3U);
  const std::uint64_t cell = space & (space >> 1U) & (space >> 2U) & ~(space >> 3U);
  const std::uint64_t spelt = digit & (cell >> 1U) & (cell >> 5U) & (cell >> 9U);

  constexpr std::uint64_t own = text::bits_below(lead_bytes + text::PlaneBatch::stride);
  return {own & opens_word & (base64 | (four_bytes & (four_bytes >> 8U))),
          own & (spelt | (two_singles & (two_singles >> 6U)) | (twin & (twin >> 5U) & (twin >> 10U)))};
}

[[gnu::noinline]] void add_places(std::string_view text, std::size_t base, std::uint64_t runs, std::uint64_t rows,
                                  std::vector<std::uint32_t>& places) {
  rows &= ~rows + 1; // One place is enough to find a row.
  for (std::uint64_t bits = runs | rows; bits != 0; bits &= bits - 1) {
    const auto bit = static_cast<unsigned>(std::countr_zero(bits));
    if (base + bit < text.size() && ((rows >> bit & 1U) != 0 || encoding_at(text, base + bit) != 0)) {
      places.push_back(static_cast<std::uint32_t>(base + bit));
    }
  }
}

} // namespace

void find_encoded(const text::PlaneBatch& batch, std::vector<std::uint32_t>& places) {
  if (batch.text().size() < min_encoded_characters) {
    return;
  }
  text::with_chunks([&]<typename>() {
    batch.where([](text::PlaneBatch::Bits bits) { return runs_and_rows(bits); },
                [&](std::size_t at, std::array<std::uint64_t, 2> found) {
                  const std::uint64_t fresh = ~text::bits_below(at > 0 ? lead_bytes : 0);
                  add_places(batch.text(), at, found[0] & fresh, found[1] & fresh, places);
                });
  });
}

std::optional<EncodedText> EncodedText::at(std::string_view scope, std::size_t at) {
  EncodedText encoded;
  if (const unsigned bits = encoding_at(scope, at); bits != 0) {
    encoded.read_run(scope, at, bits);
  } else {
    encoded.read_dump(scope, at);
  }
  return encoded.text_.size() >= min_decoded_bytes ? std::optional(std::move(encoded)) : std::nullopt;
}

void EncodedText::read_run(std::string_view scope, std::size_t at, unsigned bits_per_character) {
  bits_per_character_ = bits_per_character;
  std::uint32_t pending = 0;
  std::size_t bits = 0;
  while (true) {
    Line line{{at, at}, bits};
    bool is_text = true;
    for (; is_text && at < scope.size() && digit_value(scope[at], bits_per_character) != no_digit; ++at) {
      pending = (pending << bits_per_character) | digit_value(scope[at], bits_per_character);
      if (bits += bits_per_character; bits / 8 > text_.size()) {
        text_ += static_cast<char>(pending >> (bits % 8));
        is_text = is_text_byte(text_.back());
      }
    }
    const std::string_view added = std::string_view(text_).substr(line.bits_before / 8);
    const auto ascii_bytes = static_cast<std::size_t>(std::ranges::count_if(added, text::is_ascii));
    if (!lines_.empty() && (!is_text || 4 * ascii_bytes < 3 * added.size())) {
      text_.resize(line.bits_before / 8); // This line is not part of the encoded text.
      return;
    }
    const std::size_t digits_end = at;
    at += std::min(scope.substr(at, 2).find_first_not_of('='), scope.substr(at, 2).size());
    line.span.end = at;
    lines_.push_back(line);
    // Encoders wrap at 60, 64 or 76 characters, and terminals later.
    const bool is_full = is_text && at == digits_end && line.span.size() >= 32;
    if (at = is_full ? line_break_at(scope, at).resumes_at : 0;
        at == 0 || digit_value(scope[at], bits_per_character) == no_digit) {
      return;
    }
  }
}

void EncodedText::read_dump(std::string_view scope, std::size_t at) {
  const std::size_t from = at - std::min(at, max_row_width);
  std::size_t begin = from + (Span{from, at}.in(scope).rfind('\n') + 1);
  while (begin < scope.size()) {
    const std::string_view row = text::before(scope.substr(begin, max_row_width), "\n");
    const std::size_t bits_before = 8 * text_.size();
    const std::size_t first = row.size() < max_row_width ? read_row(row, text_) : npos;
    if (first == npos) {
      return;
    }
    lines_.push_back({{begin + first, begin + row.size()}, bits_before});
    begin += row.size() + 1;
  }
}

const EncodedText::Line& EncodedText::line_of(std::size_t bit) const {
  return *std::prev(std::ranges::upper_bound(lines_, bit, {}, &Line::bits_before));
}

Span EncodedText::origin(Span span) const {
  const std::size_t first_bit = 8 * span.begin;
  const std::size_t last_bit = (8 * span.end) - 1;
  const Line& first = line_of(first_bit);
  const Line& last = line_of(last_bit);
  if (is_dump()) {
    return {first.span.begin, last.span.end};
  }
  return {first.span.begin + ((first_bit - first.bits_before) / bits_per_character_),
          last.span.begin + ((last_bit - last.bits_before) / bits_per_character_) + 1};
}

} // namespace annals::redact
