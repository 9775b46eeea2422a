// The sieve's first step: table lookups on a vector of bytes, which find the few offsets where a window may begin.
#pragma once

#include "text/chunks.hpp"
#include "text/sieve/plan.hpp"

namespace annals::text::sieve {

inline constexpr std::size_t batch_bytes = 64 * chunk_bytes;

/// Offsets in a batch, with room to spare: writing past the last offset is quicker than an unpredictable branch.
using Offsets = std::array<std::uint16_t, batch_bytes + chunk_bytes>;

class Buckets {
public:
  /// Whether the processor can look up tables with its vectors.
  static bool are_supported() {
#ifdef __AARCH64EL__
    return true;
#else
    return chunk_kind() != ChunkKind::narrow;
#endif
  }
  static std::unique_ptr<const Buckets> of(std::span<const Keyword> keywords, std::span<const Placement> plan);

  Buckets() = default;
  Buckets(const Buckets&) = delete;
  Buckets& operator=(const Buckets&) = delete;
  virtual ~Buckets() = default;

  /// Tests `count` offsets, rounded up at most to whole chunks, and reads `window_bytes` more. Returns how many offsets
  /// passed.
  virtual std::size_t pass(const char* bytes, std::size_t count, Offsets& passed) const = 0;
};

} // namespace annals::text::sieve
