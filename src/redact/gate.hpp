// The quick test that lets a scan pass over text without a learned value. Each value has a window, ten of its first
// bytes, and the gate is a filter of those windows' short keyed hashes.
#pragma once

#include "redact/view.hpp"

#include <atomic>

namespace annals::redact {

inline constexpr std::size_t window_bytes = 10;

/// Whether a scan tries these `window_bytes`. They hold nothing that JSON must escape, so raw JSON shows them too.
bool is_window(std::string_view bytes);

/// Safe to share between threads.
class Gate {
public:
  /// `key` has at least 16 bytes.
  explicit Gate(std::string_view key);

  /// 24 bits.
  [[nodiscard]] std::uint32_t hash_of(const char* window) const;
  void open_for(std::uint32_t hash);

  /// Appends the places in `text`, which is padded as a View's, where a window passes. In order.
  void find(std::string_view text, std::vector<std::uint32_t>& places) const;

private:
  /// 64 KiB. With 10,000 values, three windows in a thousand pass by chance.
  static constexpr unsigned slot_bits = 14;

  static std::uint32_t bits_of(std::uint32_t hash);

  std::array<std::uint64_t, 2> key_{};
  std::vector<std::atomic<std::uint32_t>> slots_;
};

} // namespace annals::redact
