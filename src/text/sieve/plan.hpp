// Chooses the three bytes of each keyword that the sieve looks for (its window), and which keywords share a bucket. A
// bucket passes an offset in a text if each of the next three bytes occurs at that position in one of its windows.
#pragma once

#include "text/keywords.hpp"

#include <array>
#include <span>

namespace annals::text::sieve {

inline constexpr std::size_t window_bytes = 3;
inline constexpr std::size_t bucket_count = 16;

/// AVX2 and NEON look a byte up by two nibbles. The high nibble is bits 3 to 6: it drops the top bit, which says
/// little, and overlaps the low nibble by one bit. That halves the number of bytes that a bucket passes by accident.
constexpr unsigned low_nibble(unsigned byte) {
  return byte % 16;
}
constexpr unsigned high_nibble(unsigned byte) {
  return (byte / 8) % 16;
}

/// An offset that holds a keyword's window goes on to be compared, which costs this many times more than to be passed.
inline constexpr float comparison_cost = 4;

/// The bytes whose low and high nibbles both have a bit here.
struct NibbleSet {
  unsigned low = 0;
  unsigned high = 0;

  auto operator<=>(const NibbleSet&) const = default;
};

/// What one window needs at each position, or what a bucket passes there.
using Window = std::array<NibbleSet, window_bytes>;

std::size_t window_count(const Keyword& keyword);
/// Past the keyword's end, any byte matches.
Window window_at(const Keyword& keyword, std::size_t start);

struct Placement {
  std::size_t window_start = 0;
  std::size_t bucket = 0;
};

/// Places each keyword so that the buckets pass little of a typical transcript. Any plan finds every keyword; a poor
/// plan is only slow.
std::vector<Placement> plan_for(std::span<const Keyword> keywords);

} // namespace annals::text::sieve
