// Which three bytes of each keyword a sieve looks for, and which keywords share a bucket.
#pragma once

#include "io/keywords.hpp"

#include <array>
#include <span>

namespace annals::io::sieve {

inline constexpr std::size_t window_bytes = 3;
inline constexpr std::size_t bucket_count = 16;

/// The bytes whose low and high four bits both have a bit here.
struct NibbleSet {
  std::uint16_t low = 0;
  std::uint16_t high = 0;
};

/// Passes a place in a text if each of the next bytes is in its set.
using Bucket = std::array<NibbleSet, window_bytes>;

struct Plan {
  std::array<Bucket, bucket_count> buckets{};
  std::vector<std::size_t> window_starts; ///< One for each keyword. Some bucket passes that place in it.
};

/// Makes the buckets pass little of a usual transcript. Any plan finds every keyword; a poor one is only slow.
Plan plan_for(std::span<const Keyword> keywords);

} // namespace annals::io::sieve
