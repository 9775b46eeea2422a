#include "redact/shapes.hpp"

#include "io/byte_lanes.hpp"

#include <bit>

namespace annals::redact {
namespace {

constexpr std::size_t chunk_bytes = 64;

/// One bit a byte, for this chunk and the one before it.
struct Trail {
  std::uint64_t now = 0;
  std::uint64_t before = 0;

  void advance(std::uint64_t bits) {
    before = now;
    now = bits;
  }

  /// Bit i tells whether byte i - distance is in the class.
  [[nodiscard]] std::uint64_t back(unsigned distance) const {
    return (now << distance) | (before >> (chunk_bytes - distance));
  }
  [[nodiscard]] std::uint64_t back_2_to_4() const { return back(2) | back(3) | back(4); }
};

template <typename Test>
std::uint64_t classify(const char* chunk, const Test& test) {
  std::uint64_t bits = 0;
#pragma GCC unroll 4
  for (unsigned i = 0; i < chunk_bytes; i += sizeof(io::ByteLanes)) {
    bits |= std::uint64_t{io::lane_bits(test(io::load_lanes(chunk + i)))} << i;
  }
  return bits;
}

} // namespace

void find_shapes(const View& view, const ShapeRules& rules, std::vector<io::Hit>& hits) {
  static_assert(View::padding >= chunk_bytes);
  const std::string_view text = view.text();
  Trail digit;
  Trail hex;
  Trail dot;
  Trail colon;
  Trail dash;
  Trail octet;      // a digit after "digit."
  Trail two_octets; // the second such in a row
  Trail pair;       // the last byte of "hh:" or "hh-"
  Trail four_hex;
  Trail four_digits;
  for (std::size_t at = 0; at < text.size(); at += chunk_bytes) {
    const char* const chunk = text.data() + at;
    digit.advance(classify(chunk, [](io::ByteLanes c) { return (c >= '0') & (c <= '9'); }));
    hex.advance(digit.now | classify(chunk, [](io::ByteLanes c) { return ((c | 0x20) >= 'a') & ((c | 0x20) <= 'f'); }));
    dot.advance(classify(chunk, [](io::ByteLanes c) { return c == '.'; }));
    colon.advance(classify(chunk, [](io::ByteLanes c) { return c == ':'; }));
    dash.advance(classify(chunk, [](io::ByteLanes c) { return (c == '-') | (c == ' '); }));
    octet.advance(digit.now & dot.back(1) & digit.back(2));
    two_octets.advance(octet.now & octet.back_2_to_4());
    pair.advance((colon.now | dash.now) & hex.back(1) & hex.back(2));
    four_hex.advance(hex.now & hex.back(1) & hex.back(2) & hex.back(3));
    four_digits.advance(digit.now & digit.back(1) & digit.back(2) & digit.back(3));

    // Fourteen digits in a row, or two groups of four, that do not continue a hex string.
    const std::uint64_t unbroken =
        four_digits.now & four_digits.back(4) & four_digits.back(8) & four_digits.back(10) & ~hex.back(14);
    const std::uint64_t grouped = four_digits.now & dash.back(4) & four_digits.back(5) & ~hex.back(9);
    const std::array<std::uint64_t, 5> found{
        classify(chunk, [](io::ByteLanes c) { return c == '@'; }),
        octet.now & two_octets.back_2_to_4(),
        colon.now & four_hex.back(1), // Every address worth masking opens with a group of four digits.
        pair.now & pair.back(3) & pair.back(6) & pair.back(9) & pair.back(12),
        unbroken | grouped,
    };
    if ((found[0] | found[1] | found[2] | found[3] | found[4]) == 0) {
      continue;
    }
    for (std::size_t shape = 0; shape < found.size(); ++shape) {
      for (std::uint64_t bits = found[shape]; bits != 0 && rules[shape] != no_rule; bits &= bits - 1) {
        if (const auto offset = static_cast<std::uint32_t>(at) + static_cast<std::uint32_t>(std::countr_zero(bits));
            offset < text.size()) {
          hits.push_back({offset, offset + 1, rules[shape]});
        }
      }
    }
  }
}

} // namespace annals::redact
