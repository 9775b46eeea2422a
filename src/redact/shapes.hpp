// Addresses and the numbers of cards, accounts and phones have no keyword. One vector pass finds the places that have
// their punctuation.
#pragma once

#include "text/keywords.hpp"

#include <array>

namespace annals::text {
class PlaneBatch;
}

namespace annals::redact {

enum class Shape : std::uint8_t {
  at_sign,
  dotted_digits,
  colon_groups,
  hex_pairs,
  long_number,
  phone_number,
  iban,
  starred_hex
};

/// For each Shape, the rule to try there; `no_rule` if there is none.
using ShapeRules = std::array<std::uint32_t, 8>;
inline constexpr std::uint32_t no_rule = ~std::uint32_t{0};

/// Appends a hit of one byte, somewhere inside each candidate.
void find_shapes(const text::PlaneBatch& batch, const ShapeRules& rules, std::vector<text::Hit>& hits);

} // namespace annals::redact
