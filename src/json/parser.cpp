// Parses text into a tape, repairing what strict parsers refuse. The only file that uses simdjson's parser.
#include "json/json.hpp"

#include "text/real_number.hpp"
#include "text/text.hpp"

#include <simdjson.h>

#include <charconv>
#include <cmath>

namespace annals::json {

namespace dom = simdjson::dom;

namespace {

constexpr std::size_t max_depth = 1024;

/// Replaces the escape at `at` if it is a lone surrogate. Returns how many bytes to step over.
std::size_t repair_escape(std::string& text, std::size_t at) {
  const auto unit = [&](std::size_t i) {
    const std::string_view rest = std::string_view(text).substr(i);
    return rest.starts_with("\\u") ? text::hex_value(rest.substr(2), 4) : -1;
  };
  const int first = unit(at);
  if (first < 0xD800 || first > 0xDFFF) {
    return 2;
  }
  if (const int second = unit(at + 6); first < 0xDC00 && second >= 0xDC00 && second <= 0xDFFF) {
    return 12;
  }
  text.replace(at + 2, 4, "fffd");
  return 6;
}

/// Returns the length of the number at `at`. A number that is out of range is replaced by 0.0, and its digits go to
/// `real_numbers`; see Tape::open.
std::size_t repair_number(std::string& text, std::size_t at, std::vector<std::string>& real_numbers) {
  const std::string_view rest = std::string_view(text).substr(at);
  const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789+-.eE"));
  const std::string_view digits = number.substr(number.starts_with('-') ? 1 : 0);
  const auto overflows = [number](auto value) {
    const auto [end, error] = std::from_chars(number.begin(), number.end(), value);
    return end == number.end() && error == std::errc::result_out_of_range;
  };
  const bool is_whole = std::ranges::all_of(digits, text::is_digit);
  // The C library also takes "01", ".5" and "1.", which JSON does not.
  const std::string_view mantissa = digits.substr(0, digits.find_first_of("eE"));
  const std::string_view whole = text::before(mantissa, ".");
  const bool is_json = (whole == "0" || (!whole.empty() && whole.front() != '0')) && !mantissa.ends_with('.');
  const bool out_of_range = is_json && (!is_whole          ? std::isinf(text::real_number(number).value_or(0))
                                        : number == digits ? overflows(std::uint64_t{})
                                                           : overflows(std::int64_t{}));
  // Every real number gets an item, so that the items can be matched with the tape's real numbers in order.
  if (out_of_range || !is_whole) {
    real_numbers.emplace_back(out_of_range ? number : "");
  }
  if (out_of_range) {
    text.replace(at, number.size(), number.size(), ' ').replace(at, 3, "0.0");
  }
  return number.size();
}

std::string repaired(std::string_view original, std::vector<std::string>& real_numbers) {
  std::string text(original);
  text::mend_utf8(text.data(), text.size(), '?');
  bool in_string = false;
  for (std::size_t i = 0; i < text.size();) {
    if (in_string && text[i] == '\\') {
      i += repair_escape(text, i);
    } else if (!in_string && (text::is_digit(text[i]) || text[i] == '-')) {
      i += repair_number(text, i, real_numbers);
    } else {
      in_string ^= text[i++] == '"';
    }
  }
  return text;
}

} // namespace

std::string without_lone_surrogates(std::string_view json) {
  std::string text(json);
  for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at)) {
    at += repair_escape(text, at);
  }
  return text;
}

struct Parser::State {
  State() {
    // simdjson counts the document itself as one level.
    if (parser.allocate(0, max_depth + 1) != simdjson::SUCCESS) {
      throw std::bad_alloc();
    }
  }

  dom::parser parser;
  dom::document document;
  Tape tape;
  std::string_view error;
};

Parser::Parser() : state_(std::make_unique<State>()) {}

Parser::~Parser() = default;

Json Parser::parse(std::string_view text, bool padded) {
  text = text::trimmed(text::without_bom(text));
  if (!(text.starts_with('{') && text.ends_with('}')) && !(text.starts_with('[') && text.ends_with(']'))) {
    state_->error = "It is not one whole object or array.";
    return {};
  }
  return parse_value(text, padded);
}

Json Parser::parse_value(std::string_view text, bool padded) {
  static_assert(padding >= simdjson::SIMDJSON_PADDING);
  text = text::trimmed(text::without_bom(text));
  std::vector<std::string> real_numbers;
  dom::document& document = state_->document;
  simdjson::error_code status = state_->parser.parse_into_document(document, text.data(), text.size(), !padded).error();
  if (status != simdjson::SUCCESS && status != simdjson::MEMALLOC) {
    status = state_->parser.parse_into_document(document, repaired(text, real_numbers)).error();
  }
  if (status == simdjson::MEMALLOC) {
    throw std::bad_alloc();
  }
  if (status != simdjson::SUCCESS) {
    state_->error = simdjson::error_message(status);
    return {};
  }
  state_->tape.open(document.tape.get(), reinterpret_cast<const char*>(document.string_buf.get()),
                    std::move(real_numbers));
  return {&state_->tape, state_->tape.top()};
}

void Parser::trim() {
  if (state_->parser.capacity() > max_kept_bytes) {
    state_ = std::make_unique<State>();
  }
}

std::string_view Parser::error() const {
  return state_->error;
}

} // namespace annals::json
