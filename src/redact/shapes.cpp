#include "redact/shapes.hpp"

#include "text/chunks/planes.hpp"

#include <bit>

namespace annals::redact {
namespace {

using ShapeBits = std::array<std::uint64_t, std::tuple_size_v<ShapeRules>>;

/// The bits that end a run of eight.
inline std::uint64_t eight_of(std::uint64_t bits) {
  bits &= bits << 1U;
  bits &= bits << 2U;
  return bits & (bits << 4U);
}

/// Shifting a word left by n tests the byte n places earlier. No shape looks back further than the chunks overlap.
inline ShapeBits shapes_in(text::PlaneBatch::Bits bits) {
  const auto back_2_to_4 = [](std::uint64_t word) { return (word << 2U) | (word << 3U) | (word << 4U); };
  const std::uint64_t digit = bits.within<'0', '9'>();
  const std::uint64_t hex = digit | bits.within<'a', 'f', true>();
  const std::uint64_t colon = bits.equal<':'>();
  const std::uint64_t dash = bits.equal<'-'>() | bits.equal<' '>();
  const std::uint64_t sign = bits.within<'*', '+'>();
  const std::uint64_t octet = digit & (bits.equal<'.'>() << 1U) & (digit << 2U); // a digit after "digit."
  const std::uint64_t two_hex = hex & (hex << 1U);
  const std::uint64_t pair = (colon | dash) & (two_hex << 1U); // the last byte of "hh:" or "hh-"
  const std::uint64_t two_pairs = pair & (pair << 3U);
  const std::uint64_t two_digits = digit & (digit << 1U);
  const std::uint64_t four_digits = two_digits & (two_digits << 2U);
  const std::uint64_t eight_digits = four_digits & (four_digits << 4U);

  // Fourteen digits in a row, or two groups of four, that do not continue a hex string.
  const std::uint64_t unbroken = eight_digits & (eight_digits << 6U) & ~(hex << 14U);
  const std::uint64_t grouped = four_digits & (dash << 4U) & (four_digits << 5U) & ~(hex << 9U);

  // A digit after a sign and two more about ten bytes on; or the end of "415-555-2671" or "(415) 555-2671".
  const std::uint64_t signed_digit = digit & (sign << 1U);
  const std::uint64_t international = two_digits & (back_2_to_4(signed_digit) << 7U);
  const std::uint64_t north_american =
      four_digits & ((dash & (two_digits << 1U) & (digit << 3U) & (dash << 4U)) << 4U) & (two_digits << 10U);

  // The twelfth byte of a word that starts with two capitals and two digits, then has capitals, digits or spaces.
  const std::uint64_t capital = bits.within<'A', 'Z'>();
  const std::uint64_t code = capital | digit;
  const std::uint64_t country = two_digits & ((capital & (capital << 1U) & ~(code << 2U)) << 2U);

  // The eighth capital hex digit after a sign.
  const std::uint64_t starred = eight_of(hex & code) & (sign << 8U);
  return {
      bits.equal<'@'>(),
      octet & back_2_to_4(octet & back_2_to_4(octet)),
      colon & (two_hex << 1U) & (two_hex << 3U), // Every address worth masking opens with a group of four digits.
      two_pairs & (two_pairs << 6U) & (pair << 12U),
      unbroken | grouped,
      international | north_american,
      (country << 8U) & eight_of(code | dash),
      starred,
  };
}

[[gnu::noinline]] void add_hits(const ShapeBits& found, std::uint64_t fresh, std::size_t at, const ShapeRules& rules,
                                std::vector<text::Hit>& hits) {
  for (std::size_t shape = 0; shape < found.size(); ++shape) {
    for (std::uint64_t bits = found[shape] & fresh; bits != 0 && rules[shape] != no_rule; bits &= bits - 1) {
      const auto offset = static_cast<std::uint32_t>(at) + static_cast<std::uint32_t>(std::countr_zero(bits));
      hits.push_back({offset, offset + 1, rules[shape]});
    }
  }
}

} // namespace

void find_shapes(const text::PlaneBatch& batch, const ShapeRules& rules, std::vector<text::Hit>& hits) {
  text::with_chunks([&]<typename>() {
    batch.where([](text::PlaneBatch::Bits bits) { return shapes_in(bits); },
                [&](std::size_t at, const ShapeBits& found) {
                  const std::uint64_t seen = text::bits_below(at > 0 ? text::PlaneBatch::overlap : 0);
                  add_hits(found, text::bits_below(batch.text().size() - at) & ~seen, at, rules, hits);
                });
  });
}

} // namespace annals::redact
