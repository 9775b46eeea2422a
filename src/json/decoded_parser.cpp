#include "json/decoded_parser.hpp"

#include "text/real_number.hpp"
#include "text/text.hpp"

namespace annals::json {
namespace {

using Word = Tape::Word;

constexpr std::size_t max_usual_depth = 64;
/// Any number of this many digits fits a signed word.
constexpr std::ptrdiff_t max_digits = 18;

/// Each `read` function returns false to give up. The `;` after the text fits nowhere, so none reads past it.
class TapeWriter {
public:
  TapeWriter(std::string_view text, std::span<const std::uint32_t> quotes, std::span<Word> words)
      : text_(text), at_(text.data()), quote_(quotes.data()), words_(words), out_(&words[1]) {}

  /// Whether the last `read_all` gave up for lack of words.
  [[nodiscard]] bool is_full() const {
    return std::to_address(words_.end()) - out_ < std::ptrdiff_t{max_usual_depth + 4};
  }

  [[gnu::flatten]] bool read_all() {
    std::array<Word*, max_usual_depth> parents;
    std::size_t depth = 0;
    char closer = '\0';
    while (!is_full() && (closer != '}' || read_key())) {
      if (const char first = next(); first == '{' || first == '[') {
        if (depth == max_usual_depth) {
          return false;
        }
        parents[depth++] = out_;
        *out_++ = Tape::word_of(*at_++);
        closer = closer_of(first);
        if (next() != closer) {
          continue;
        }
      } else if (depth == 0 || !read_scalar(first)) {
        return false;
      }
      while (next() == closer) {
        *out_++ = Tape::word_of(*at_++);
        *parents[--depth] |= static_cast<Word>(out_ - words_.data());
        if (depth == 0) {
          return next() == ';' && at_ == &text_.back();
        }
        closer = closer_of(Tape::kind_of(parents[depth - 1]));
      }
      if (*at_++ != ',') {
        return false;
      }
    }
    return false;
  }

private:
  static char closer_of(char opener) { return opener == '{' ? '}' : ']'; }

  /// Steps over spaces, and returns the byte after them.
  char next() {
    while (*at_ == ' ') [[unlikely]] {
      ++at_;
    }
    return *at_;
  }

  bool read_key() {
    if (next() != '"') {
      return false;
    }
    read_string();
    const char colon = next();
    ++at_;
    return colon == ':';
  }

  void read_string() {
    *out_++ = Tape::string_in_place(quote_[0] + 1, quote_[1] - quote_[0] - 1);
    at_ = text_.data() + quote_[1] + 1;
    quote_ += 2;
  }

  bool read_scalar(char first) {
    if (first == '"') {
      read_string();
      return true;
    }
    return first > '9' ? read_word("null") || read_word("false") || read_word("true") : read_number();
  }

  bool read_word(std::string_view word) {
    if (!std::string_view(at_, std::to_address(text_.end())).starts_with(word)) {
      return false;
    }
    *out_++ = Tape::word_of(*at_);
    at_ += word.size();
    return true;
  }

  bool read_number() {
    const char* begin = at_;
    const char* digits = at_ += *at_ == '-' ? 1 : 0;
    Word value = 0;
    for (; text::is_digit(*at_); ++at_) {
      value = (10 * value) + static_cast<Word>(*at_ - '0');
    }
    if (at_ == digits || at_ - digits > max_digits || (*digits == '0' && at_ - begin > 1)) {
      return false;
    }
    if (*at_ != '.') {
      *out_++ = Tape::word_of('l');
      *out_++ = digits == begin ? value : 0 - value;
      return true;
    }
    for (digits = ++at_; text::is_digit(*at_);) {
      ++at_;
    }
    *out_++ = Tape::word_of('d');
    *out_++ = std::bit_cast<Word>(text::real_number({begin, at_}).value_or(0));
    return at_ > digits;
  }

  std::string_view text_;
  const char* at_;
  const std::uint32_t* quote_;
  std::span<Word> words_;
  Word* out_;
};

} // namespace

Json DecodedParser::parse(std::string_view text, std::span<const std::uint32_t> quotes) {
  constexpr std::size_t first_words = 1024;
  words_.resize(std::max(words_.size(), first_words));
  while (text.size() <= Tape::max_bytes_in_place) {
    TapeWriter writer(text, quotes, words_);
    if (writer.read_all()) {
      tape_.open(words_.data(), std::to_address(text.begin()), {});
      return {&tape_, tape_.top()};
    }
    if (!writer.is_full()) {
      break;
    }
    words_.resize(2 * words_.size());
  }
  return {};
}

} // namespace annals::json
