// The quick test that lets a scan pass over text without a learned value. A window is nine bytes near a value's start,
// and the gate is a filter of the windows' short keyed hashes.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace annals::redact {

inline constexpr std::size_t window_bytes = 9;
/// A value has so many windows, each a byte after the last, so a scan need try only every fourth place.
inline constexpr std::size_t max_windows = 4;
/// One that is too short for that has so many, and makes each scan try every second place.
inline constexpr std::size_t min_windows = 2;

/// Safe to share between threads.
class Gate {
public:
  /// `key` has at least 16 bytes.
  explicit Gate(std::string_view key);

  /// Of the window that `text` opens with.
  [[nodiscard]] std::uint32_t hash_of(std::string_view text) const;
  /// For the hashes of one value's windows.
  void open_for(std::span<const std::uint32_t> hashes);

  /// Appends places in `text`, which is padded as a View's, where a window passes. They are in order, and there is one
  /// at least for each value in it.
  void find(std::string_view text, std::vector<std::uint32_t>& places) const;

private:
  using Bits = std::vector<std::atomic<std::uint64_t>>;

  void find_from(std::size_t first, std::string_view text, std::vector<std::uint32_t>& places) const;

  std::array<std::uint32_t, 4> key_{};
  Bits first_;  ///< By a hash's high bits, and small enough for the processor's nearest caches.
  Bits second_; ///< By its low bits.
  std::atomic<bool> has_short_value_ = false;
};

} // namespace annals::redact
