// The quick test that lets a scan skip text without a learned value. A window is nine bytes near a value's start. The
// filter is bit sets, indexed by hashes of the windows.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace annals::text {
class HashFilter;
}

namespace annals::redact {

inline constexpr std::size_t window_bytes = 9;
/// A value has this many windows, each one byte after the last, so a scan need try only every fourth offset.
inline constexpr std::size_t max_windows = 4;
/// A value too short for `max_windows` has this many, and makes every scan try every second offset.
inline constexpr std::size_t min_windows = 2;

/// Safe to share between threads, if only one adds at a time.
class WindowFilter {
public:
  /// `key` has at least 16 bytes.
  explicit WindowFilter(std::string_view key);

  /// The hash of the window at the start of `text`.
  [[nodiscard]] std::uint32_t hash_of(std::string_view text) const;
  /// Adds the hashes of one value's windows. `bytes` is what those windows cover, or empty if that is not known.
  void add(std::span<const std::uint32_t> hashes, std::string_view bytes);

  /// Appends, in order, the offsets in `text` where a window passes: at least one for each added value that occurs.
  /// Whether the values' bytes were known changes only the false positives. `text` has View::padding.
  void find(std::string_view text, std::vector<std::uint32_t>& places) const;

private:
  void find_from(std::size_t first, std::string_view text, std::vector<std::uint32_t>& places) const;

  std::array<std::uint32_t, 4> key_{};
  // A place must pass one of the two quick filters, and then the large one.
  std::shared_ptr<text::HashFilter> by_window_;
  /// By a window's first four bytes and by its next four. One test with a cheap hash then covers two windows, which
  /// takes 0.6 of the time. It serves only while every value was learned by this process.
  std::shared_ptr<text::HashFilter> by_half_;
  std::vector<std::atomic<std::uint64_t>> large_; ///< Indexed by a hash's low bits.
  std::size_t values_ = 0;
  std::atomic<bool> has_all_halves_ = true;
  std::atomic<bool> has_short_value_ = false;
};

} // namespace annals::redact
